package inlay

import (
	"cmp"
	"context"
	"errors"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/scan"
)

// writeTable writes all of a table to one output, and returns the number of rows.
func writeTable(ctx context.Context, table *scan.Table, dst Dest, o WriteOptions) (rows int64, err error) {
	if err := table.CheckNotBadRows(dst.path); err != nil {
		return 0, err
	}
	if dst.stream != nil {
		// Nothing can be taken back from a stream, so the types must be final first.
		if err := table.Settle(ctx); err != nil {
			return 0, err
		}
	}
	// write fills a new output under the schema that the table has now.
	write := func(pour func(*target, *sink) error) error {
		t, err := newTarget(ctx, table, dst.path, o)
		if err != nil {
			return err
		}
		out, err := dst.create(ctx, o.Overwrite)
		if err != nil {
			return err
		}
		s, err := t.fill(ctx, out, func(s *sink) error { return pour(t, s) })
		if err == nil {
			rows = s.rows
		}
		return err
	}
	err = table.Attempt(ctx, func() error {
		return write(func(t *target, s *sink) error {
			walkErr := table.Walk(ctx, t.keeps(), s.add)
			if !errors.Is(walkErr, column.ErrRetyped) {
				return walkErr
			}
			draft, err := t.draft(s)
			if draft == nil {
				return cmp.Or(err, walkErr)
			}
			redo, err := table.Redo(ctx)
			if err == nil {
				err = write(func(_ *target, s *sink) error { return patch(ctx, s, table.Schema(), draft, redo) })
			}
			if err == nil {
				return errSuperseded
			}
			return err
		})
	})
	if err == errSuperseded {
		err = nil
	}
	return rows, err
}

// errSuperseded discards a draft whose successor has been published.
var errSuperseded = errors.New("the draft is superseded")
