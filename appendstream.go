package inlay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/inplace"
)

// StreamError reports a stream that was appended only in part. The rows stored are its first ones.
type StreamError struct {
	Dest         string
	AppendedRows int64
	// NextLine is the first line of the input that is not stored, counted from 1, or 0 if that is unknown.
	NextLine int64
	Err      error
}

func (e *StreamError) Error() string {
	message := fmt.Sprintf("%v\n%d rows are safely in %s", e.Err, e.AppendedRows, e.Dest)
	if e.AppendedRows == 1 {
		message = fmt.Sprintf("%v\n1 row is safely in %s", e.Err, e.Dest)
	}
	if e.NextLine > 0 {
		message += fmt.Sprintf("; line %d is the first that is not", e.NextLine)
	}
	return message
}

func (e *StreamError) Unwrap() error { return e.Err }

func (s Source) isStream() bool {
	return len(s.parts) == 1 && s.parts[0].open != nil && s.parts[0].open.Stream != nil
}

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

var errInterrupted = errors.New("interrupted")

// drainTime is how long a stopped stream is still read, for what the producer has already sent.
const drainTime = 100 * time.Millisecond

// stoppableReader fails with errInterrupted soon after stop is closed, even if its source is blocked.
// That is not io.EOF, so that half a line is not taken for the last row.
type stoppableReader struct {
	source   io.Reader
	stop     <-chan struct{}
	deadline <-chan time.Time
	buffer   []byte // an abandoned Read may still write to it
	err      error

	began, ended atomic.Bool
}

func (r *stoppableReader) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	type outcome struct {
		n   int
		err error
	}
	done := make(chan outcome, 1)
	r.buffer, _ = column.Extend(r.buffer[:0], len(p))
	go func(buffer []byte) {
		n, err := r.source.Read(buffer)
		done <- outcome{n, err}
	}(r.buffer)
	for {
		select {
		case read := <-done:
			r.began.Store(r.began.Load() || read.n > 0)
			r.ended.Store(read.err == io.EOF)
			// The signal that stops us often kills the producer too, in the middle of a line.
			if r.err = read.err; r.err == io.EOF && r.stopped() {
				r.err = errInterrupted
			}
			return copy(p, r.buffer[:read.n]), r.err
		case <-r.stop:
			r.stop, r.deadline = nil, time.After(drainTime)
		case <-r.deadline:
			r.err = errInterrupted
			return 0, r.err
		}
	}
}

func (r *stoppableReader) stopped() bool {
	select {
	case <-r.stop:
		return true
	default:
		return r.deadline != nil
	}
}
