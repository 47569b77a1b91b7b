package inlay

import (
	"context"
	"io"
	"iter"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/structs"
)

// ReaderOptions are the options of NewReader and Batches.
type ReaderOptions struct {
	Read ReadOptions
	Resources
}

// Reader yields the rows of a source as values of the struct type T. Pages are decoded ahead
// on other goroutines, so it must be closed. It is not safe for concurrent use.
type Reader[T any] struct {
	ctx       context.Context
	name      string
	rowGroups int
	rows      *structs.Rows[T]
	batches   column.Reader

	current *column.Batch // nil between batches
	at      []column.Position
	left    int // of its rows
	done    int64
	err     error
}

// NewReader opens a source of any format, and reads only the columns that T has fields for.
// A field that has no column, or a type that cannot share values with it, gives a *SchemaError.
// With opts.Read.Columns, the other fields are left zero. Where may name any column.
func NewReader[T any](ctx context.Context, src Source, opts ReaderOptions) (*Reader[T], error) {
	ctx = opts.context(ctx)
	table, err := openSettled(ctx, src, opts.Read)
	if err != nil {
		return nil, err
	}
	r := &Reader[T]{ctx: ctx, name: src.name()}
	if r.rows, err = structs.ForReading[T](table.Schema(), r.name, len(opts.Read.Columns) > 0); err != nil {
		table.Close()
		return nil, err
	}
	for _, f := range table.Files() {
		r.rowGroups += f.RowGroups
	}
	if !r.rows.Schema.Equal(table.Schema()) {
		table.Reshape(r.rows.Schema, adapt.Options{})
	}
	r.batches = closingReader{table.Read(ctx), table}
	r.at = make([]column.Position, len(r.rows.Schema.Leaves))
	return r, nil
}

// NumRowGroups counts the row groups of the source's Parquet files, for ReadOptions.RowGroup.
func (r *Reader[T]) NumRowGroups() int { return r.rowGroups }

// Read overwrites rows with the next ones, and returns how many there were. It returns fewer
// only at the end or before an error, and after the last row it returns 0 and io.EOF.
// What the rows refer to is never reused. A value that its field cannot hold is a *DataError.
func (r *Reader[T]) Read(rows []T) (n int, err error) {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	for n < len(rows) && r.err == nil {
		if r.current == nil {
			if r.current, r.err = r.batches.Next(); r.err != nil {
				break
			}
			r.left = r.current.Rows
			clear(r.at)
		}
		size := min(r.left, len(rows)-n)
		if r.err = r.assemble(rows[n : n+size]); r.err == nil {
			n += size
		}
	}
	if n > 0 && r.err == io.EOF {
		return n, nil
	}
	return n, r.err
}

func (r *Reader[T]) assemble(rows []T) error {
	if err := r.rows.Assemble(rows, r.current, r.at); err != nil {
		return adapt.Locate(err, r.name, r.done)
	}
	r.done += int64(len(rows))
	if r.left -= len(rows); r.left == 0 {
		r.current.Release()
		r.current = nil
	}
	return nil
}

// All yields the remaining rows, or an error last, and closes the reader when the loop ends.
func (r *Reader[T]) All() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		defer r.Close()
		rows := make([]T, 256)
		for {
			n, err := r.Read(rows)
			for _, row := range rows[:n] {
				if !yield(row, nil) {
					return
				}
			}
			if err != nil {
				if err != io.EOF {
					yield(*new(T), err)
				}
				return
			}
		}
	}
}

// Close stops the reader and closes its source. It may be called twice.
func (r *Reader[T]) Close() {
	if r.err != ErrClosed {
		r.err = ErrClosed
		r.batches.Close()
	}
}
