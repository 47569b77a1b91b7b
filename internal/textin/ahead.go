package textin

import (
	"context"
	"io"

	"github.com/inlay/inlay/internal/work"
)

// readAhead reads on a goroutine of its own. That overlaps decompression with parsing,
// and lets a reader give up on a pipe that sends nothing.
type readAhead struct {
	full    chan chunk
	free    chan []byte
	done    chan struct{}
	current chunk
	taken   int // of current
}

type chunk struct {
	data []byte
	err  error
}

const (
	chunkBytes  = 256 << 10
	chunksAhead = 16
)

// startReadAhead reads until r or ctx ends. If live, it hands over whatever has arrived.
func startReadAhead(ctx context.Context, r io.Reader, live bool) *readAhead {
	a := &readAhead{full: make(chan chunk, chunksAhead), free: make(chan []byte, chunksAhead+2), done: make(chan struct{})}
	go func() {
		defer close(a.done)
		for c := (chunk{}); c.err == nil && ctx.Err() == nil; {
			select {
			case c.data = <-a.free:
			default:
				c.data = make([]byte, 0, chunkBytes)
			}
			c.err = work.Guard(func() error { return c.fill(r, live) })
			select {
			case a.full <- c:
			case <-ctx.Done():
			}
		}
	}()
	return a
}

func (c *chunk) fill(r io.Reader, live bool) error {
	for len(c.data) < cap(c.data) && (!live || len(c.data) == 0) {
		n, err := r.Read(c.data[len(c.data):cap(c.data)])
		if c.data = c.data[:len(c.data)+n]; err != nil {
			return err
		}
	}
	return nil
}

// read waits for some bytes, and then takes all that are there and fit.
func (a *readAhead) read(ctx context.Context, p []byte) (n int, err error) {
	for {
		copied := copy(p[n:], a.current.data[a.taken:])
		n, a.taken = n+copied, a.taken+copied
		if n == len(p) || n > 0 && (len(a.full) == 0 || a.current.err != nil) {
			return n, nil
		}
		if a.current.err != nil {
			return 0, a.current.err
		}
		select {
		case next := <-a.full:
			if a.current.data != nil {
				a.free <- a.current.data[:0]
			}
			a.current, a.taken = next, 0
		case <-ctx.Done():
			return n, context.Cause(ctx)
		}
	}
}

type contextReader struct {
	ctx   context.Context
	ahead *readAhead
}

func (r contextReader) Read(p []byte) (int, error) { return r.ahead.read(r.ctx, p) }
