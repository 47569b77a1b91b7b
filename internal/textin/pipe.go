package textin

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// FromPipe returns the text of a stream, and a function that frees what it holds. The bytes
// are kept in a scratch file as they are read, unless the input is live: then it opens once.
func FromPipe(ctx context.Context, name string, r io.Reader, charset string, live bool) (Input, func(), error) {
	ctx, cancel := context.WithCancel(ctx)
	p, release := &pipe{}, func() { cancel() }
	in, err := newInput(name, charset, live, p.open)
	if err == nil && !live {
		scratch, scratchErr := storage.Scratch(ctx)
		if err = scratchErr; err == nil {
			r, p.spool = io.TeeReader(r, scratch), scratch
			release = func() { cancel(); scratch.Close() }
		}
	}
	if err != nil {
		cancel()
		return Input{}, nil, err
	}
	p.ahead = startReadAhead(ctx, r, live)
	return in, release, nil
}

type pipe struct {
	spool  io.ReaderAt // nil if live
	opened atomic.Bool

	mu    sync.Mutex
	ahead *readAhead
	taken int64 // from ahead, and so in the spool
}

func (p *pipe) open(ctx context.Context) (io.ReadCloser, error) {
	if p.opened.Swap(true) && p.spool == nil {
		return nil, errors.New("a live input cannot be read twice")
	}
	return io.NopCloser(&pipeReader{ctx: ctx, pipe: p}), nil
}

type pipeReader struct {
	ctx context.Context
	*pipe
	offset int64
}

func (r *pipeReader) Read(p []byte) (n int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.offset < r.taken {
		n, err = r.spool.ReadAt(p[:min(int64(len(p)), r.taken-r.offset)], r.offset)
		if n > 0 && err == io.EOF {
			err = nil
		}
	} else {
		n, err = r.ahead.read(r.ctx, p)
		r.taken += int64(n)
	}
	r.offset += int64(n)
	work.Progress(r.ctx, int64(n), 0)
	return n, err
}
