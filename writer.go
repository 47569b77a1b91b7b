package inlay

import (
	"cmp"
	"context"
	"io"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/work"
)

// WriterOptions are the options of NewWriter and NewBatchWriter.
type WriterOptions struct {
	Write WriteOptions
	// Dataset, if any of it is set, makes the destination a directory of Parquet files.
	Dataset DatasetOptions
	Resources
}

// Writer streams rows to one output, which appears when Close succeeds and not otherwise.
// It is not safe for concurrent use. After an error, every call returns that error.
type Writer[T any] struct {
	rows    *shredder[T]
	pending *column.Batch
	feed    *feed
	cancel  context.CancelCauseFunc
	done    chan struct{} // closed when the output is published or discarded
	outcome error         // set before that
	err     error
}

// NewWriter starts an output whose columns are the fields of the struct type T, as docs/library.md
// describes. The format is that of the name, and Parquet for a stream, unless
// opts.Write.Format names one. End the writer with Close or Abort.
func NewWriter[T any](ctx context.Context, dst Dest, opts WriterOptions) (*Writer[T], error) {
	rows, err := newStructShredder[T](opts.context(ctx))
	if err != nil {
		return nil, err
	}
	return startWriter(ctx, rows, dst, opts)
}

func startWriter[T any](ctx context.Context, rows *shredder[T], dst Dest, opts WriterOptions) (*Writer[T], error) {
	if dst.stream != nil {
		opts.Write.Format = cmp.Or(opts.Write.Format, "parquet")
	}
	w := &Writer[T]{rows: rows, pending: rows.pool.Get(), done: make(chan struct{})}
	w.feed = &feed{schema: rows.schema, batches: make(chan *column.Batch, 1), opened: make(chan struct{})}
	ctx, w.cancel = context.WithCancelCause(ctx)
	go func() {
		defer close(w.done)
		w.outcome = work.Guard(func() error {
			_, err := Convert(ctx, FromTable(rows.name, w.feed), dst, ConvertOptions{Write: opts.Write, Dataset: opts.Dataset, Resources: opts.Resources})
			return err
		})
	}()
	// Wrong options and an output that exists are known before the first row is asked for.
	select {
	case <-w.feed.opened:
		return w, nil
	case <-w.done:
		return nil, w.end(w.outcome)
	}
}

// Write adds rows. They are copied, so the caller may change them once it returns.
// A value that its column cannot hold is a *DataError, and fails the writer.
func (w *Writer[T]) Write(rows ...T) error {
	for len(rows) > 0 && w.err == nil {
		// Few enough that long rows cannot make a batch much larger than is meant.
		n := min(len(rows), w.rows.step)
		if err := w.rows.shred(w.pending, rows[:n]); err != nil {
			return w.end(err)
		}
		if rows = rows[n:]; w.rows.isFull(w.pending, n) {
			w.send()
		}
	}
	select {
	case <-w.done:
		return w.end(w.outcome)
	default:
		return w.err
	}
}

func (w *Writer[T]) send() {
	select {
	case w.feed.batches <- w.pending:
		w.pending = w.rows.pool.Get()
	case <-w.done:
		_ = w.end(w.outcome) // It is kept in w.err.
	}
}

// Close writes what is pending and publishes the output.
func (w *Writer[T]) Close() error {
	if w.err == nil && w.pending.Rows > 0 {
		w.send()
	}
	if w.err != nil {
		return w.err
	}
	close(w.feed.batches)
	<-w.done
	_ = w.end(w.outcome)
	return w.outcome
}

// Abort discards the output; a stream is left without its trailer. It does nothing after Close,
// so it suits defer.
func (w *Writer[T]) Abort() { _ = w.end(nil) }

// end stops the conversion, and returns the error of all later calls.
func (w *Writer[T]) end(cause error) error {
	if w.err == nil {
		w.err = cmp.Or(cause, ErrClosed)
		w.cancel(w.err)
		<-w.done
	}
	return w.err
}

// feed is a column.Source and its one Reader, whose batches are pushed to it.
type feed struct {
	schema  *column.Schema
	batches chan *column.Batch
	opened  chan struct{}

	ctx      context.Context
	fields   []int
	selected *column.Schema
}

func (f *feed) Schema() *column.Schema       { return f.schema }
func (f *feed) Settle(context.Context) error { return nil }
func (f *feed) Close()                       {}

func (f *feed) Read(ctx context.Context, fields []int) (column.Reader, error) {
	if f.ctx != nil {
		return nil, errs.Usagef("these options need a second pass over the rows, which a Writer does not keep")
	}
	f.ctx, f.fields, f.selected = ctx, fields, f.schema.Select(fields)
	close(f.opened)
	return f, nil
}

func (f *feed) Next() (*column.Batch, error) {
	select {
	case b, ok := <-f.batches:
		if !ok {
			return nil, cmp.Or(f.ctx.Err(), io.EOF)
		}
		return b.Select(f.selected, f.fields), nil
	case <-f.ctx.Done():
		return nil, f.ctx.Err()
	}
}
