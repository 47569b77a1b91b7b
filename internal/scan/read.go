package scan

import (
	"context"
	"io"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

// Read returns the table's rows as batches.
func (t *Table) Read(ctx context.Context) column.Reader {
	return pull(ctx, func(ctx context.Context, visit Visitor) error { return t.Walk(ctx, nil, visit) })
}

// pull turns a walk that yields only batches into a Reader.
func pull(ctx context.Context, walk func(context.Context, Visitor) error) column.Reader {
	r := &walkReader{batches: make(chan *column.Batch)}
	ctx, r.cancel = context.WithCancel(ctx)
	go func() {
		defer close(r.batches)
		r.err = work.Guard(func() error {
			return walk(ctx, func(p Piece) error {
				select {
				case r.batches <- p.Batch:
					return nil
				case <-ctx.Done():
					return ctx.Err()
				}
			})
		})
	}()
	return r
}

type walkReader struct {
	batches chan *column.Batch
	cancel  context.CancelFunc
	err     error // set before batches is closed
}

func (r *walkReader) Next() (*column.Batch, error) {
	if b, ok := <-r.batches; ok {
		return b, nil
	}
	if r.err != nil {
		return nil, r.err
	}
	return nil, io.EOF
}

func (r *walkReader) Close() {
	r.cancel()
	for b := range r.batches {
		b.Release()
	}
}
