package inlay

import (
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/inlay/inlay/internal/column"
)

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
