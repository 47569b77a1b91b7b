// Package workspace is a private temporary folder for inputs that can be read only once,
// and for Parquet copies of sources, which SQL and the viewer can then read at random.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
)

// Workspace is safe for concurrent use.
type Workspace struct {
	// OverwriteBadRows lets the file that recipes name for bad rows replace one that exists.
	OverwriteBadRows bool

	dir     string
	lock    *flock.Flock
	names   atomic.Int64
	footers scan.Footers

	mu      sync.Mutex
	copies  map[string]*entry
	recent  []*entry // the passing copies, the last used last
	badRows []setAside
}

// New makes the folder, which only this user can enter.
func New() (*Workspace, error) {
	sweep()
	dir, err := os.MkdirTemp("", folderPrefix)
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("making a temporary folder: %w; set TMPDIR to one that can be written", err)
	}
	w := &Workspace{dir: dir, copies: map[string]*entry{}}
	if w.lock, err = hold(dir); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Close removes the folder and all in it.
func (w *Workspace) Close() error { return errors.Join(w.lock.Close(), os.RemoveAll(w.dir)) }

// KeepFooters returns a context under which a long footer is parsed once for many operations.
func (w *Workspace) KeepFooters(ctx context.Context) context.Context { return w.footers.In(ctx) }

// NewPath returns an unused path with the given ending.
func (w *Workspace) NewPath(suffix string) string {
	return filepath.Join(w.dir, strconv.FormatInt(w.names.Add(1), 10)+suffix)
}

// Save stores a stream under its file name, which gives its format, and returns its path.
func (w *Workspace) Save(ctx context.Context, name string, r io.Reader) (string, error) {
	if !filepath.IsLocal(name) || name == "." || strings.ContainsAny(name, "/\\\x00") {
		return "", errs.Usagef("%q is not the name of a file", name)
	}
	dir := w.NewPath("")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = errors.Join(copyUntilDone(ctx, file, r), file.Close())
	}
	if err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	return path, nil
}

// copyUntilDone returns when ctx ends even if a read of an idle pipe never does.
func copyUntilDone(ctx context.Context, w io.Writer, r io.Reader) error {
	copied := make(chan error, 1)
	go func() {
		_, err := io.Copy(w, r)
		copied <- err
	}()
	select {
	case err := <-copied:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Rereadable returns a path that can be read many times: its own, unless it is - or a pipe.
func (w *Workspace) Rereadable(ctx context.Context, path string, stdin io.Reader) (string, error) {
	if path == "-" {
		return w.saveStream(ctx, "stdin", stdin)
	}
	if storage.IsURL(path) {
		return path, nil
	}
	if info, err := storage.Stat(ctx, path); err != nil || !info.Stream {
		return path, nil //nolint:nilerr // It may be a glob; if not, whoever reads it reports the error.
	}
	pipe, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer pipe.Close()
	return w.saveStream(ctx, filepath.Base(path), pipe)
}

// saveStream adds the extension that the content suggests, since only a stream may go without one.
func (w *Workspace) saveStream(ctx context.Context, name string, r io.Reader) (string, error) {
	path, err := w.Save(ctx, name, r)
	if named, _ := formats.OfPath(name); err != nil || named != nil {
		return path, err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	start, err := io.ReadAll(io.LimitReader(file, 4096))
	if err = errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	renamed := path + "." + cmp.Or(formats.OfContent(start, nil), formats.OfText(start)).Extensions[0]
	return renamed, os.Rename(path, renamed)
}

// Plain takes the folder out of a message, so that a saved file goes by the name that the user knows.
func (w *Workspace) Plain(message string) string {
	return regexp.MustCompile(regexp.QuoteMeta(w.dir)+`[/\\](\d+[/\\])?`).ReplaceAllString(message, "")
}

// PlainError is Plain for an error, whose causes it keeps.
func (w *Workspace) PlainError(err error) error {
	if err == nil || !strings.Contains(err.Error(), w.dir) {
		return err
	}
	return &reworded{w.Plain(err.Error()), err}
}

type reworded struct {
	message string
	cause   error
}

func (e *reworded) Error() string { return e.message }
func (e *reworded) Unwrap() error { return e.cause }
