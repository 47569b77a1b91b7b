package scan

import (
	"context"
	"errors"
	"math"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
)

// window is an offset and a limit, used up as rows go by.
type window struct{ skip, left int64 }

// everything is the window of a table without offset and limit.
var everything = window{left: math.MaxInt64}

func (t *Table) window() window {
	w := window{skip: t.options.Offset, left: math.MaxInt64}
	if t.options.Limit != nil {
		w.left = *t.options.Limit
	}
	return w
}

// take returns which of the next rows lie in the window.
func (w *window) take(rows int64) (from, end int64) {
	from = min(w.skip, rows)
	end = from + min(w.left, rows-from)
	w.skip, w.left = w.skip-from, w.left-(end-from)
	return from, end
}

var errWindowFull = errors.New("the limit is reached")

// through runs a walk, and passes on to visit the parts of its pieces that lie in the window.
func (w window) through(walk func(Visitor) error, visit Visitor) error {
	if w.left == 0 {
		return nil
	}
	err := walk(func(p Piece) (err error) {
		if from, end := w.take(p.Rows()); from < end {
			err = visit(p.Slice(from, end))
		}
		if p.Release(); err == nil && w.left == 0 {
			return errWindowFull
		}
		return err
	})
	if err == errWindowFull {
		return nil
	}
	return err
}

// Count returns the number of rows that the table yields, from the footers where it can.
// It sets no bad rows aside.
func (t *Table) Count(ctx context.Context) (int64, error) { return t.count(ctx, t.window()) }

func (t *Table) count(ctx context.Context, w window) (rows int64, err error) {
	if t.Stored() && t.options.Where == "" && t.options.RowGroup == nil {
		for _, m := range t.members {
			rows += m.Rows
		}
		from, end := w.take(rows)
		return end - from, nil
	}
	err = t.Attempt(ctx, func() error {
		rows = 0
		return t.walkInOrder(ctx, view{schema: column.NewSchema(nil)}, w, func(parquet.Span) bool { return true }, func(p Piece) error {
			rows += p.Rows()
			p.Release()
			return nil
		})
	})
	return rows, err
}

// CountAll is Count for a command that reads the table no further: it sets bad rows aside.
func (t *Table) CountAll(ctx context.Context) (rows int64, err error) {
	err = t.loggingBadRows(ctx, func() (err error) {
		rows, err = t.Count(ctx)
		return err
	})
	return rows, err
}

// countFromStart turns an offset and a limit that count from the last row into ordinary ones.
func (t *Table) countFromStart(ctx context.Context) error {
	rows, err := t.count(ctx, everything)
	w := t.window()
	from, end := w.take(rows)
	t.options.Offset, t.options.Limit, t.options.FromEnd = rows-end, new(end-from), false
	return err
}

// Selection says how the rows that a table yields relate to those of its inputs.
type Selection struct {
	Offset   int64 // rows left out before the first
	Cut      bool  // some rows are left out
	Shuffled bool  // rows are filtered or reordered
}

// Selection describes the table's choice of rows.
func (t *Table) Selection(ctx context.Context) (Selection, error) {
	o := &t.options
	s := Selection{Offset: o.Offset, Shuffled: o.Where != "" || len(o.SortBy) > 0}
	s.Cut = o.Offset > 0 || o.Limit != nil || o.RowGroup != nil || o.Where != ""
	if o.RowGroup == nil {
		return s, nil
	}
	before := *o.RowGroup
	for _, m := range t.members {
		if before >= m.RowGroups {
			before, s.Offset = before-m.RowGroups, s.Offset+m.Rows
			continue
		}
		f, done, err := m.reopenParquet(ctx, t.account)
		if err != nil {
			return s, err
		}
		for _, group := range f.Meta.RowGroups[:min(before, len(f.Meta.RowGroups))] {
			s.Offset += group.NumRows
		}
		done()
		break
	}
	return s, nil
}
