package inlay

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/inplace"
)

// stream holds a file's lock only to learn its types, and while it flushes.
func (a *appender) stream(ctx context.Context, src Source) error {
	if err := a.look(ctx); err != nil {
		return err
	}
	// Cancelling ends the input, and not the work on what has arrived.
	in := &stoppableReader{source: src.parts[0].open.Stream, stop: ctx.Done()}
	lasting := context.WithoutCancel(ctx)
	rows, err := a.open(lasting, FromReader(src.name(), in), true)
	if err != nil {
		a.result.Interrupted = errors.Is(err, errInterrupted)
		if !in.began.Load() && (a.result.Interrupted || in.ended.Load() && a.schema() != nil) {
			return nil
		}
		return a.streamError(err, inplace.Mark{})
	}
	defer rows.close()
	if rows.table.Files()[0].Format.OpenText == nil {
		return a.add(ctx, func() (*arrival, error) { return rows, nil })
	}
	if err := a.check(rows); err != nil {
		return a.streamError(err, inplace.Mark{})
	}
	return a.follow(lasting, rows)
}

// check refuses rows that cannot fit, so that a stream does not learn of it only at its first flush.
func (a *appender) check(rows *arrival) (err error) {
	switch {
	case a.schema() == nil:
	case a.dataset != nil:
		_, err = a.dataset.schemaFor(rows.name, rows.schema)
	default:
		_, err = a.wanted(a.schema(), rows)
	}
	return err
}

// widenExcept unites fields as ByName does, but for those whose types the user has named.
func widenExcept(named []*column.Field) func(old, seen *column.Field) *column.Field {
	return func(old, seen *column.Field) *column.Field {
		before := column.NewSchema([]*column.Field{old})
		var union adapt.Union
		union.Add("", before)
		union.Add("", column.NewSchema([]*column.Field{seen}))
		after, err := union.Schema(nil)
		if err != nil || slices.ContainsFunc(named, func(f *column.Field) bool {
			was, err := before.Lookup(f.Name)
			is, _ := after.Lookup(f.Name)
			return err == nil && (is == nil || is.TypeName() != was.TypeName())
		}) {
			return old
		}
		return after.Fields[0]
	}
}

// follow stores the rows of a live table until it ends, is stopped or fails.
func (a *appender) follow(ctx context.Context, rows *arrival) error {
	reading, cancel := context.WithCancel(ctx)
	defer cancel()
	batcher := a.newBatcher(ctx, rows.name)
	batcher.Failed = func(error) { cancel() }
	defer batcher.Abort()
	err := column.Each(rows.table.Read(reading), batcher.Add)
	if a.result.Interrupted = errors.Is(err, errInterrupted); a.result.Interrupted {
		err = nil
	}
	// What was read from a pipe cannot be read again, so the rows before a bad one are stored too.
	if err = cmp.Or(batcher.Flush(), err); err == nil && a.schema() == nil && a.result.AppendedRows == 0 {
		err = batcher.Store(batcher.NewStage(rows.schema))
	}
	if err != nil {
		return a.streamError(err, batcher.Stored())
	}
	return nil
}

// newBatcher returns a batcher whose flushes go to the destination. name stands for its rows in errors.
func (a *appender) newBatcher(ctx context.Context, name string) *inplace.Batcher {
	return &inplace.Batcher{
		Rows: a.FlushRows, Every: a.FlushEvery,
		NewStage: func(schema *column.Schema) *inplace.Stage { return a.newStage(ctx, name, schema) },
		Store: func(stage *inplace.Stage) error {
			err := a.add(ctx, func() (*arrival, error) { return stagedArrival(name, stage), nil })
			if data := (*DataError)(nil); errors.As(err, &data) && data.Path == name && data.Row > 0 {
				data.Row += a.result.AppendedRows
			}
			return err
		},
	}
}

func (a *appender) streamError(err error, stored inplace.Mark) error {
	if stored.Rows == 0 {
		stored.NextLine = 1
	}
	return &StreamError{Dest: a.result.Dest, AppendedRows: stored.Rows, NextLine: stored.NextLine, Err: err}
}
