package inlay

import (
	"context"
	"errors"
	"iter"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/structs"
)

// Vector is one column of a Batch. Values is a slice with an element for each row, of any type that
// a struct's field could have for that column. Nulls says which rows are NULL, and is nil if none is.
type Vector = structs.Vector

// Batch is some rows, column by column, for programs that learn their columns only as they run.
type Batch struct {
	// Columns and Rows are set by Batches. Writers do not need them.
	Columns []Column
	Rows    int
	Vectors []Vector
}

// Batches yields the rows of a source as batches, which the caller may keep, or an error last.
// A source without rows yields one batch of none.
//
// Integers and floats have their own width; text and decimals are strings; dates and timestamps
// are time.Time, and times of day time.Duration. A list is a slice, a map a slice of structs with
// a Key and a Value, and a struct has the fields F0, F1 and so on. Within those, NULL is nil.
func Batches(ctx context.Context, src Source, opts ReaderOptions) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		schema, batches, err := ReadBatches(ctx, src, opts.Read, opts.Resources)
		if err != nil {
			yield(Batch{}, err)
			return
		}
		columns, vectors, done := describeColumns(schema), structs.NewVectors(schema), int64(0)
		give := func(b *column.Batch) error {
			defer b.Release()
			values, err := vectors.Assemble(b)
			if err != nil {
				return adapt.Locate(err, src.name(), done)
			}
			if done += int64(b.Rows); !yield(Batch{columns, b.Rows, values}, nil) {
				return ErrClosed
			}
			return nil
		}
		if err = column.Each(batches, give); err == nil && done == 0 {
			err = give(column.NewBatch(schema))
		}
		if err != nil && !errors.Is(err, ErrClosed) {
			yield(Batch{}, err)
		}
	}
}

// NewBatchWriter is NewWriter for batches with the given columns.
func NewBatchWriter(ctx context.Context, dst Dest, columns []Column, opts WriterOptions) (*Writer[Batch], error) {
	rows, err := newBatchShredder(columns)
	if err != nil {
		return nil, err
	}
	return startWriter(ctx, rows, dst, opts)
}

// NewBatchAppender is NewAppender for batches with the given columns.
func NewBatchAppender(ctx context.Context, to string, columns []Column, opts AppendOptions) (*Appender[Batch], error) {
	rows, err := newBatchShredder(columns)
	if err != nil {
		return nil, err
	}
	return startAppender(opts.context(ctx), rows, to, opts)
}
