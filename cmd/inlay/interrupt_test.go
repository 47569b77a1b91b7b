//go:build unix

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestOneInterruptEndsACommandWhoseOutputIsBlocked(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte("id,city\n"+strings.Repeat("1,Oslo\n", 200_000)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, flag := range []string{"--format=csv", "--format=table", "--json"} {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		var stderr strings.Builder
		cmd := exec.CommandContext(ctx, "inlay", "cat", path, flag)
		cmd.Stderr = &stderr
		out, err := cmd.StdoutPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err == nil {
			_, err = out.Read(make([]byte, 1))
		}
		if err == nil {
			time.Sleep(100 * time.Millisecond) // The pipe fills.
			err = cmd.Process.Signal(os.Interrupt)
		}
		if err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 2 || stderr.String() != "inlay: error: interrupted\n" {
			t.Errorf("%s: %v: %s", flag, err, &stderr)
		}
	}
}
