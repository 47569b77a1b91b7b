package cli

import (
	"context"
	"io"
	"os"
	"time"
)

// writeGrace is how long a write may still block once the command has been interrupted.
const writeGrace = 250 * time.Millisecond

// interruptible gives up a write that nobody reads, so that an interrupted command can clean up and end.
// Nothing else is hurried: a last flush takes the time that it needs.
type interruptible struct {
	ctx context.Context
	to  io.Writer
	err error
}

// newInterruptible leaves alone a regular file, which waits for no reader.
func newInterruptible(ctx context.Context, to io.Writer) io.Writer {
	if f, is := to.(*os.File); is {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			return to
		}
	}
	return &interruptible{ctx: ctx, to: to}
}

func (w *interruptible) Write(data []byte) (int, error) {
	if w.err != nil {
		return 0, w.err
	}
	var (
		n   int
		err error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		n, err = w.to.Write(data)
	}()
	select {
	case <-done:
		return n, err
	case <-w.ctx.Done():
	}
	select {
	case <-done:
		return n, err
	case <-time.After(writeGrace):
		w.err = w.ctx.Err()
		return 0, w.err
	}
}
