//go:build unix

// Package crash tests appends by the built program under kills, signals and rivals.
// With -full they run with 200 kills and 800 appends.
package crash

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/testenv"
)

var full = flag.Bool("full", false, "run every test at its full size")

func size(quick, whole int) int {
	if *full {
		return whole
	}
	return quick
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func command(t *testing.T, args ...string) *exec.Cmd { return exec.Command(testenv.Binary(t), args...) }

func inlay(t *testing.T, args ...string) string {
	t.Helper()
	out, err := command(t, args...).CombinedOutput()
	if err != nil {
		t.Errorf("inlay %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// writeRows writes a CSV file whose column n counts from first.
func writeRows(t *testing.T, path string, first, rows int) string {
	text := []byte("n,text\n")
	for n := first; n < first+rows; n++ {
		text = fmt.Appendf(text, "%d,x%x\n", n, uint64(n)*0x9e3779b97f4a7c15)
	}
	if err := os.WriteFile(path, text, 0o644); err != nil {
		t.Error(err)
	}
	return path
}

// start returns a new Parquet file whose column n counts from 0.
func start(t *testing.T, rows int) string {
	path := filepath.Join(t.TempDir(), "t.parquet")
	inlay(t, "convert", writeRows(t, path+".csv", 0, rows), path)
	return path
}

// reading is what one peer made of a file.
type reading struct {
	Rows, Sum int
	Error     string
}

func counted(rows int) reading { return reading{Rows: rows, Sum: rows * (rows - 1) / 2} }

// startPeers returns the function that reads a file with DuckDB, Polars, PyArrow and fastparquet.
func startPeers(t *testing.T) func(path string) map[string]reading {
	cmd := exec.CommandContext(t.Context(), testenv.Need(t, "INLAY_PYTHON"), "-Wignore", "readers.py")
	cmd.Stderr = os.Stderr
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The context has ended it.
	answers := json.NewDecoder(out)
	return func(path string) (readings map[string]reading) {
		_, err := io.WriteString(in, path+"\n")
		must(t, err)
		must(t, answers.Decode(&readings))
		return readings
	}
}
