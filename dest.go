package inlay

import (
	"context"
	"io"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
)

// Dest is where an operation writes.
type Dest struct {
	path   string
	stream io.Writer
}

// ToFile is a path or URL. The output appears there whole or not at all.
func ToFile(path string) Dest { return Dest{path: path} }

// ToWriter is a stream, which gets CSV unless WriteOptions.Format names another format.
// After an error it lacks the format's trailer.
func ToWriter(w io.Writer) Dest { return Dest{path: "-", stream: w} }

// check refuses an empty name, which a script gives for a variable that is not set.
func (d Dest) check() error {
	if d.stream == nil && (d.path == "" || d.path == "-") {
		return errs.Usagef("the output needs a name, and %q is none", d.path)
	}
	return nil
}

// create starts the output.
func (d Dest) create(ctx context.Context, overwrite bool) (storage.Output, error) {
	if d.stream != nil {
		return storage.ToWriter(d.stream), nil
	}
	return storage.Create(ctx, d.path, overwrite)
}

// name stands for the output in results.
func (d Dest) name() string { return storage.Redact(d.path) }
