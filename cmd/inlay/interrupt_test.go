//go:build unix

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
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

func TestADoubledSignalDoesNotCutShortTheLastFlush(t *testing.T) {
	const rows = 90_000 // more than a pipe holds, and fewer than a flush
	var stdout strings.Builder
	cmd := exec.CommandContext(t.Context(), "inlay", "append", "-", "--to", filepath.Join(t.TempDir(), "t.parquet"), "--create")
	cmd.Stdout = &stdout
	in, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		_, err = in.Write([]byte("id,city\n" + strings.Repeat("1,Oslo\n", rows)))
	}
	if err != nil {
		t.Fatal(err)
	}
	time.Sleep(500 * time.Millisecond)
	for range 2 {
		_ = cmd.Process.Signal(syscall.SIGTERM) // It may have ended.
		time.Sleep(20 * time.Millisecond)
	}
	if err := cmd.Wait(); err != nil || !strings.HasPrefix(stdout.String(), "appended 90000 rows") {
		t.Errorf("%v: %s", err, &stdout)
	}
}
