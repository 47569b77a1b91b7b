// Package testenv gives tests what lies outside the repository: peers, servers and a corpus.
// A test that lacks one is skipped, except in CI, where it fails.
package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Need returns an environment variable that .ci/run sets.
func Need(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		if os.Getenv("CI") != "" {
			t.Fatalf("%s must be set in CI", name)
		}
		t.Skipf("%s is not set; see docs/development.md", name)
	}
	return value
}

// Corpus is the folder that holds parquet-testing/ and space_missions.parquet.
func Corpus(t testing.TB) string {
	t.Helper()
	return Need(t, "INLAY_CORPUS")
}

// Python runs a script in the interpreter that has the peers, and returns what it printed, trimmed.
func Python(t testing.TB, script string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Need(t, "INLAY_PYTHON"), append([]string{"-c", script}, args...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("python: %v\n%s%s", err, out, stderr.Bytes())
	}
	return strings.TrimSpace(string(out))
}

// Binary is the path of the program, without cgo. The go command builds it and keeps it in its cache.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatalf("building inlay: %v\n%s", err, path)
	}
	return path
}

var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("INLAY_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	// With -exec, go run links the program into the build cache and hands over its path.
	cmd := exec.Command("go", "run", "-exec", "echo", "github.com/inlay/inlay/cmd/inlay")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOARCH=") // for this machine, also when the tests run under an emulator
	var out []byte
	var err error
	// The first run links in a temporary folder; the second finds the cached copy.
	for range 2 {
		if out, err = cmd.CombinedOutput(); err != nil {
			break
		}
		cmd = &exec.Cmd{Path: cmd.Path, Args: cmd.Args, Env: cmd.Env}
	}
	return strings.TrimSpace(string(out)), err
})
