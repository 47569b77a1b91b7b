package csv

import (
	"context"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/textin"
	"github.com/inlay/inlay/internal/work"
)

// reader delivers the batches of a pass while its tallies agree with the guess.
type reader struct {
	*pass
	ctx     context.Context
	visible int // columns of the table when the read began

	held    int           // rows of NULLs that no data has followed yet
	due     int           // those that data did follow
	dueEnd  int64         // the line after them
	waiting *column.Batch // after the due rows
	blanks  int
	err     error // after the waiting batch
}

func (t *table) read(ctx context.Context, fields []int, from bookmark) (column.Reader, error) {
	t.mu.Lock()
	schema := t.schema
	t.mu.Unlock()
	columns, extra := slices.Clip(fields), len(schema.Fields)
	if fields == nil {
		extra = 0
	}
	// The columns that are left out for being empty are read too, to see that they are.
	for i := extra; i < len(t.columns) && (fields == nil || len(fields) > 0); i++ {
		columns = append(columns, i)
	}
	r := &reader{pass: t.newPass(ctx, schema.Select(fields), columns), ctx: ctx, visible: len(schema.Fields), held: from.held}
	if err := r.begin(ctx, from.position); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *reader) Next() (*column.Batch, error) {
	for r.due == 0 && r.waiting == nil && r.err == nil {
		r.err = r.advance()
	}
	b := r.waiting
	switch {
	case r.due > 0:
		return r.nulls(), nil
	case b == nil:
		return nil, r.err
	}
	r.waiting = nil
	return b, nil
}

// advance takes the next block.
func (r *reader) advance() error {
	out, err := r.outcomes.Next()
	if err == io.EOF {
		r.finish()
	}
	if err != nil {
		return err
	}
	failed := len(out.bad) > 0 && !r.tolerant
	if failed && !r.options.Live {
		return out.bad[0].err
	}
	if r.merge(r.pass, &out); r.isRetyped() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.resume = bookmark{out.start, r.held}
		return column.ErrRetyped
	}
	if out.misfit != nil {
		return out.misfit
	}
	for _, name := range out.padded {
		textin.NoteDroppedZeros(r.ctx, r.input.Name, name)
	}
	if out.batch.Rows > 0 || len(out.bad) > 0 {
		r.due, r.dueEnd, r.held = r.held, out.start.line, 0
	}
	if out.batch.Rows > 0 {
		r.waiting = out.batch
	} else {
		out.batch.Release()
	}
	r.held, r.blanks = r.held+out.held, r.blanks+out.blanks
	for _, row := range out.bad {
		if failed {
			return row.err
		}
		if err := r.options.BadRow(row.err.Line, row.raw, causeOf(row.err)); err != nil {
			r.waiting, r.due = nil, 0
			return err
		}
	}
	return nil
}

// isRetyped reports whether the findings have moved away from what this read delivers.
func (r *reader) isRetyped() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	plan := *r.plan.Load()
	for slot, i := range r.columns[:len(r.output.Fields)] {
		if r.findings[i].reading != plan[slot].reading {
			return true
		}
	}
	return len(r.schema.Fields) != r.visible
}

// nulls returns some of the rows that were held back.
func (r *reader) nulls() *column.Batch {
	b := r.pool.Get()
	b.Rows = min(r.due, max(column.BatchBytes/(len(b.Columns)+1), 1))
	for i := range b.Columns {
		b.Columns[i].Len, b.Columns[i].Def = b.Rows, column.AppendLevel(b.Columns[i].Def, 0, b.Rows)
		if b.Schema.Leaves[i].Rep > 0 {
			b.Columns[i].Rep = column.AppendLevel(b.Columns[i].Rep, 0, b.Rows)
		}
	}
	if r.due -= b.Rows; r.due == 0 {
		b.NextLine = r.dueEnd
	}
	return b
}

func (r *reader) finish() {
	r.merge(r.pass, &outcome{next: theEnd})
	r.report(r.ctx)
	if r.held > 0 {
		work.Notef(r.ctx, "%s: skipped %s below the data; with --schema every row is kept", r.input.Name, count(r.held, "empty row"))
	}
	if r.blanks > 0 {
		work.Notef(r.ctx, "%s: skipped %s", r.input.Name, count(r.blanks, "blank line"))
	}
}

func (r *reader) Close() { r.close() }
