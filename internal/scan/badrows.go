package scan

import (
	"bytes"
	"context"
	"fmt"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// BadRows is the file for the rows of text that cannot be read. Without a Path they are errors.
type BadRows struct {
	Path      string
	Overwrite bool
}

// badRowLog sets aside the bad rows of one walk, as they were written. A nil log
// drops them, for the passes that only look at the input.
type badRowLog struct {
	out   storage.Output
	count int64
	first string
}

func (l *badRowLog) add(path string, line int64, raw []byte, cause error) error {
	if l == nil {
		return nil
	}
	if l.count++; l.count == 1 {
		l.first = fmt.Sprintf("%s, line %d: %v", path, line, cause)
	}
	_, err := l.out.Write(raw)
	if err == nil && !bytes.HasSuffix(raw, []byte("\n")) {
		_, err = l.out.Write([]byte("\n"))
	}
	return err
}

// CheckNotBadRows refuses an input or an output that is also the file of bad rows.
func (t *Table) CheckNotBadRows(path string) error {
	if bad := t.options.BadRows.Path; bad != "" && storage.SamePlace(bad, path) {
		return errs.Usagef("--bad-rows names %s, which this command also reads or writes; give the bad rows a file of their own", storage.Redact(bad))
	}
	return nil
}

// loggingBadRows runs a walk, and publishes its bad rows if it succeeds.
func (t *Table) loggingBadRows(ctx context.Context, walk func() error) error {
	file := &t.options.BadRows
	if file.Path == "" {
		return walk()
	}
	for _, m := range t.members {
		if err := t.CheckNotBadRows(m.name()); err != nil {
			return err
		}
	}
	// A stream that is told to stop still hands in the rows that it has set aside.
	out, err := storage.Create(context.WithoutCancel(ctx), file.Path, file.Overwrite)
	if err != nil {
		return err
	}
	defer out.Abort()
	log := &badRowLog{out: out}
	t.log = log
	defer func() { t.log = nil }()
	walkErr := walk()
	if walkErr != nil && !t.options.Text.Live {
		return walkErr
	}
	if err := out.Commit(); err != nil {
		return err
	}
	file.Overwrite = true // it is ours now, should the table be read again
	switch {
	case log.count == 1:
		work.Notef(ctx, "1 bad row is set aside in %s: %s", storage.Redact(file.Path), log.first)
	case log.count > 1:
		work.Notef(ctx, "%d bad rows are set aside in %s; the first is %s", log.count, storage.Redact(file.Path), log.first)
	}
	return walkErr
}
