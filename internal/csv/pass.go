package csv

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

// pass decodes some columns of the input, on all workers.
type pass struct {
	*table
	// columns are those of the batches, then those that are only tallied or checked.
	columns []int
	pool    *column.Pool // nil if there are no batches
	output  *column.Schema
	plan    atomic.Pointer[[]finding] // how to read each of columns
	budget  int                       // for one dictionary
	// tolerant says that bad rows are left out; otherwise a block ends at the first.
	tolerant bool

	from     position
	stream   *stream
	chopper  *chopper
	outcomes *work.Stream[outcome]
	closing  sync.Once
	unwatch  func() bool
}

// newPass plans to deliver the first columns as the fields of output, which may be nil.
func (t *table) newPass(ctx context.Context, output *column.Schema, columns []int) *pass {
	p := &pass{table: t, output: output, columns: slices.Clone(columns), tolerant: t.options.BadRow != nil, from: t.start}
	if output != nil {
		p.pool = column.NewPool(output)
	}
	if p.tolerant || t.options.Live { // Every pass has to find the same rows bad.
		chosen := make([]bool, len(t.columns))
		for _, i := range columns {
			chosen[i] = true
		}
		for i, col := range t.columns {
			if col.fixed && !chosen[i] {
				p.columns = append(p.columns, i)
			}
		}
	}
	p.budget = dictionaryBudget(work.Memory(ctx), work.Threads(ctx), len(p.columns))
	p.refresh()
	return p
}

// refresh has the blocks that are not yet started read by the latest findings.
func (p *pass) refresh() {
	p.mu.Lock()
	defer p.mu.Unlock()
	plan := make([]finding, len(p.columns))
	for slot, i := range p.columns {
		plan[slot] = p.findings[i]
	}
	p.plan.Store(&plan)
}

func (t *table) newChopper(r io.Reader, at position) *chopper {
	return &chopper{dialect: t.dialect, name: t.input.Name, r: r, size: t.blockBytes(), live: t.options.Live, at: at, first: true}
}

func (p *pass) begin(ctx context.Context, from position) (err error) {
	p.mu.Lock()
	p.stream, p.live = p.live, nil
	p.mu.Unlock()
	switch {
	case p.stream != nil:
	case p.options.Live:
		return errors.New("a live input can be read only once")
	default:
		if p.stream, err = p.openAt(ctx, from.offset); err != nil {
			return err
		}
	}
	p.from, p.chopper, p.unwatch = from, p.newChopper(p.stream, from), context.AfterFunc(ctx, p.stream.cancel)
	workers := make([]*worker, work.Threads(ctx))
	p.outcomes = work.NewStream(ctx, len(workers)+2, func(context.Context) (work.Job[outcome], error) {
		b, err := p.chopper.next()
		return func(i int) (outcome, error) {
			if workers[i] == nil {
				workers[i] = p.newWorker()
			}
			defer blocks.Put(b)
			return workers[i].run(b), nil
		}, err
	})
	return nil
}

func (p *pass) close() {
	p.closing.Do(func() {
		p.unwatch()
		p.stream.cancel()
		p.outcomes.Close()
		p.stream.close()
	})
}
