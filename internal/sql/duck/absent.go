//go:build !(cgo && ((linux && (amd64 || arm64)) || darwin || (windows && amd64)))

package duck

import (
	"context"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// Available reports why this build has no SQL.
func Available() error {
	return errs.Unsupportedf("this build of inlay has no SQL, which needs cgo; " +
		"install a C++ compiler and build with CGO_ENABLED=1, on Linux, macOS or Windows")
}

// Query fails.
func Query(context.Context, Config, string, func(column.Source) error) error { return Available() }
