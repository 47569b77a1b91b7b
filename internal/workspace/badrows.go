package workspace

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/inlay/inlay/internal/storage"
)

// setAside is the bad rows that one copy met, in a file of the workspace.
type setAside struct {
	sources []string
	path    string
}

// publishBadRows writes to target the bad rows of every copy so far. Those of a source
// that has been read again, alone or among others, are there only once.
func (w *Workspace) publishBadRows(ctx context.Context, target string, latest setAside) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	out, err := storage.Create(ctx, target, w.OverwriteBadRows || len(w.badRows) > 0)
	if err != nil {
		return err
	}
	defer out.Abort()
	w.badRows = append(slices.DeleteFunc(w.badRows, func(earlier setAside) bool {
		return !slices.ContainsFunc(earlier.sources, func(source string) bool { return !slices.Contains(latest.sources, source) })
	}), latest)
	for _, rows := range w.badRows {
		file, err := os.Open(rows.path)
		if err != nil {
			return err
		}
		_, err = io.Copy(out, file)
		if file.Close(); err != nil {
			return err
		}
	}
	return out.Commit()
}
