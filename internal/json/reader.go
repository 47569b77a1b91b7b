package json

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/work"
)

// pass is one reading of the input, block by block.
type pass struct {
	splitter
	held   []block // already cut, to be given first
	keeps  bool    // each block goes with its outcome
	closer io.Closer
	cancel context.CancelFunc
	stream *work.Stream[outcome]
}

func (s *source) startPass(ctx context.Context, from position, size int) (*pass, error) {
	ctx, cancel := context.WithCancel(ctx)
	r, err := s.input.OpenAt(ctx, from.offset)
	if err != nil {
		cancel()
		return nil, err
	}
	p := &pass{closer: r, cancel: cancel, splitter: splitter{
		name: s.input.Name, r: r, size: size, live: s.options.Live, at: from, free: make(chan []byte, work.Threads(ctx)+1),
	}}
	if from.offset == 0 {
		p.unwraps = s.unwraps
	}
	return p, nil
}

// run starts the workers.
func (p *pass) run(ctx context.Context, do func(worker int, b block) outcome) {
	ahead := min(2*work.Threads(ctx), max(int(work.Memory(ctx)/4/blockBytes), 2))
	p.stream = work.NewStream(ctx, ahead, func(ctx context.Context) (_ work.Job[outcome], err error) {
		var b block
		if len(p.held) > 0 {
			b, p.held = p.held[0], p.held[1:]
		} else if b, err = p.next(ctx); err != nil {
			return nil, err
		}
		return func(worker int) (outcome, error) {
			out := do(worker, b)
			if p.keeps {
				out.block = b
			} else {
				p.release(b)
			}
			return out, nil
		}, nil
	})
}

func (p *pass) close() {
	p.cancel() // A worker may be waiting for a pipe.
	if p.stream != nil {
		p.stream.Close()
	}
	if p.closer != nil {
		p.closer.Close()
		p.closer = nil
	}
}

// reader parses every field even if few are wanted, so that the same rows are bad
// and the same guesses fail whatever is asked for.
type reader struct {
	ctx    context.Context
	source *source
	plan   *plan
	shared atomic.Pointer[plan] // plan, for the workers
	final  bool
	pass   *pass
	fields []int
	schema *column.Schema // of those fields
	err    error
}

func (r *reader) Next() (*column.Batch, error) {
	for r.err == nil {
		out, err := r.pass.stream.Next()
		if r.err = err; err != nil {
			if err == io.EOF && !r.final {
				r.source.confirm(r.ctx, r.plan)
			}
			break
		}
		if r.pass.keeps {
			out = r.grow(out)
		}
		if r.err = r.accept(&out); out.batch.Rows > 0 && (r.err == nil || r.source.options.Live) {
			return out.batch.Select(r.schema, r.fields), nil
		}
		out.batch.Release()
	}
	return nil, r.err
}

func (r *reader) accept(out *outcome) error {
	if !r.final && r.source.advance(r.plan, out) {
		return column.ErrRetyped
	}
	out.batch.NextLine = out.to.line + 1
	for _, row := range out.bad {
		err := error(row.err)
		if report := r.source.options.BadRow; report != nil && !row.fatal {
			err = report(row.start, row.raw, &errs.Data{Column: row.err.Column, Err: row.err.Err})
		}
		if err != nil {
			out.batch.NextLine = row.start
			return err
		}
	}
	return nil
}

func (r *reader) Close() { r.pass.close() }

// advance keeps what a read under a guess learnt from a block, so that Settle can start after it.
// It reports whether the guess failed.
func (s *source) advance(p *plan, out *outcome) (retyped bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if out.retyped {
		s.retyped = out.from
		return true
	}
	// Nothing is learnt of the fields that the user gave types, and a later map may absorb them.
	if s.plan == p && len(s.options.Types) == 0 && out.to.offset > s.known.offset && (len(out.bad) == 0 || s.options.BadRow != nil) {
		for i, n := range out.nodes {
			if g, guessed := p.guesses[n.field]; guessed {
				g.shape.tally.merge(&out.tallies[i])
			}
		}
		s.known = out.to
	}
	return false
}

// confirm records that every row fitted a guess.
func (s *source) confirm(ctx context.Context, p *plan) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.plan == p && !s.final {
		s.final = true
		p.report(ctx, s.input.Name)
	}
}
