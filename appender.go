package inlay

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/inplace"
)

// Appender adds rows to a Parquet file in place, or to a dataset, as they arrive. It stores them
// whenever FlushRows have gathered or the first has waited FlushEvery, and on Flush and Close.
// Each time all of them become durable or none does, and the destination stays readable throughout.
//
// It is safe for concurrent use, and other processes may append to the same destination.
// Once storing has failed, every call returns a *StreamError that counts the rows that are safe.
type Appender[T any] struct {
	dest    *appender
	batcher *inplace.Batcher
	ctx     context.Context
	detach  func() bool
	// fit, if set, casts rows to the file's types at once, so that a misfit is not found only at a flush.
	fit *adapt.Mapping

	mu     sync.Mutex
	rows   *shredder[T]
	closed bool
}

// NewAppender checks that the struct type T fits the destination, and returns a *SchemaError if not.
// opts.Read is not used. Cancelling ctx is Abort.
func NewAppender[T any](ctx context.Context, to string, opts AppendOptions) (*Appender[T], error) {
	ctx = opts.context(ctx)
	rows, err := newStructShredder[T](ctx)
	if err != nil {
		return nil, err
	}
	return startAppender(ctx, rows, to, opts)
}

func startAppender[T any](ctx context.Context, rows *shredder[T], to string, opts AppendOptions) (*Appender[T], error) {
	if opts.Dataset.OverwritePartitions {
		return nil, errs.Usagef("an Appender cannot overwrite partitions, since each flush would replace the one before")
	}
	dest, err := newAppender(ctx, to, opts)
	if err == nil {
		err = dest.look(ctx)
	}
	if err == nil {
		err = dest.check(&arrival{name: rows.name, schema: rows.schema})
	}
	if err != nil {
		return nil, err
	}
	a := &Appender[T]{dest: dest, batcher: dest.newBatcher(ctx, rows.name), ctx: ctx, rows: rows}
	untyped := func(leaf *column.Field) bool { return leaf.Type.Logical == column.Null }
	if s := dest.schema(); dest.file != nil && !opts.ByName && !s.Equal(rows.schema) && !slices.ContainsFunc(s.Leaves, untyped) {
		if a.fit, err = adapt.NewMapping(rows.schema, s, adapt.Options{}); err != nil {
			return nil, adapt.Locate(err, rows.name, 0)
		}
	}
	a.detach = context.AfterFunc(ctx, a.batcher.Abort)
	return a, nil
}

// Append adds rows, which are not yet durable when it returns. They are copied, and stay together.
// If a column cannot hold one of their values, it returns a *DataError, adds none of them, and can be called again.
func (a *Appender[T]) Append(rows ...T) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return ErrClosed
	}
	b := a.rows.pool.Get()
	a.rows.done = 0
	if err := cmp.Or(a.failure(a.ctx.Err()), a.rows.shred(b, rows)); err != nil || b.Rows == 0 {
		b.Release()
		return err
	}
	if a.fit != nil {
		var err error
		if b, err = a.fit.Batch(b); err != nil {
			return adapt.Locate(err, a.rows.name, 0)
		}
	}
	return a.failure(a.batcher.Add(b))
}

// Flush returns once all the rows appended so far are durable.
func (a *Appender[T]) Flush() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return ErrClosed
	}
	return a.failure(a.batcher.Flush())
}

// Close is Flush and then Abort. With Create, the destination exists afterwards even if it got no rows.
func (a *Appender[T]) Close() error {
	defer a.Abort()
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return ErrClosed
	}
	a.closed = true
	err := a.batcher.Flush()
	if err == nil && a.dest.schema() == nil && a.Stored() == 0 {
		err = a.batcher.Store(a.batcher.NewStage(a.rows.schema))
	}
	return a.failure(err)
}

// Abort drops the rows that are not yet durable. It does nothing after Close, so it suits defer.
func (a *Appender[T]) Abort() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closed = true
	a.detach()
	a.batcher.Abort()
}

// Stored counts the rows of this appender that are durable. They are always its first ones.
func (a *Appender[T]) Stored() int64 { return a.batcher.Stored().Rows }

func (a *Appender[T]) failure(err error) error {
	if err == nil {
		return nil
	}
	return &StreamError{Dest: a.dest.result.Dest, AppendedRows: a.Stored(), Err: cmp.Or(a.ctx.Err(), err)}
}
