package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/inlay/inlay/internal/sql"
)

// TestSQL runs the transcript that suits this build, which has SQL only with cgo.
func TestSQL(t *testing.T) {
	script := "testdata/sql/present.txtar"
	if sql.Available() != nil {
		script = "testdata/sql/absent.txtar"
	}
	testscript.Run(t, testscript.Params{
		Files:               []string{script},
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"status": status},
	})
}
