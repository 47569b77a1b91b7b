package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"inlay": main})
}

// TestScripts runs the transcripts in testdata. Beside testscript's own commands they have
// "status N PROGRAM ARG..." and "filler OUT FILE...", and the conditions [corpus] and [peers], with $CORPUS and $PYTHON.
func TestScripts(t *testing.T) {
	outside := map[string]string{"corpus": os.Getenv("INLAY_CORPUS"), "peers": os.Getenv("INLAY_PYTHON")}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": status, "filler": filler},
		Setup: func(env *testscript.Env) error {
			env.Setenv("CORPUS", outside["corpus"])
			env.Setenv("PYTHON", outside["peers"])
			env.Setenv("AWS_EC2_METADATA_DISABLED", "true")
			return nil
		},
		Condition: func(name string) (bool, error) {
			value, known := outside[name]
			if !known || value == "" && os.Getenv("CI") != "" {
				return false, errors.New("the condition " + name + " is unknown, or unmet in CI")
			}
			return value != "", nil
		},
	})
}

// filler writes the records of files, each between runs of 100,000 plain ones.
func filler(ts *testscript.TestScript, _ bool, args []string) {
	run := strings.Repeat(`{"id":1,"n":1,"user":{"name":"a"}}`+"\n", 100_000)
	text := []byte(run)
	for _, name := range args[1:] {
		text = append(text, ts.ReadFile(name)+run...)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), text, 0o600))
}

// status runs a program that must end with the given exit code.
func status(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
	if strings.Contains(ts.ReadFile("stderr"), "internal error") {
		ts.Fatalf("the program panicked")
	}
}
