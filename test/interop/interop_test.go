// Package interop tests the built program against other engines, from their side: the tests are in Python.
package interop

import (
	"os"
	"os/exec"
	"testing"

	"github.com/inlay/inlay/internal/testenv"
)

func run(t *testing.T, module string) {
	python := testenv.Need(t, "INLAY_PYTHON")
	if testing.Short() {
		t.Skip("it starts other engines")
	}
	cmd := exec.CommandContext(t.Context(), python, "-B", "-Wignore", "-m", "unittest", module)
	cmd.Env = append(os.Environ(), "INLAY_BINARY="+testenv.Binary(t))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestMergeAndAppend(t *testing.T) { run(t, "test_schemas") }
func TestPandasAndArrow(t *testing.T) { run(t, "test_metadata") }
func TestSparkAndHive(t *testing.T)   { run(t, "test_spark") }
func TestVerbsAndCorpus(t *testing.T) { run(t, "test_verbs") }
