// Package json reads JSON Lines and JSON arrays as tables, streamed and in parallel.
//
// A splitter cuts the text into blocks of whole records. An observer finds the shape of the first
// block, from which a plan is guessed; shredders then parse blocks straight into columns. When
// a value does not fit the guess, Settle observes the blocks that were not yet read.
package json

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/textin"
	"github.com/inlay/inlay/internal/work"
)

// blockBytes is the text in a block. Types are guessed from half as much.
const blockBytes = 2 << 20

// source is a column.Source and a column.Resumer.
type source struct {
	input   textin.Input
	options textin.Options
	words   words
	role    role
	size    int // of a block
	unwraps func(key string) bool
	// recordBytes is the mean size of the first records.
	recordBytes int

	mu      sync.Mutex
	plan    *plan
	final   bool // the plan will not change
	seen    *shape
	known   position // seen covers all before it
	retyped position // of the first row that a read could not deliver
	live    *pass    // of a live input, until it is read
}

// Open reads an array of objects, objects one after another, or the array in a wrapper
// such as {"data": […]}.
func Open(ctx context.Context, in textin.Input, o textin.Options) (column.Source, error) {
	if o.Live {
		return OpenLines(ctx, in, o)
	}
	return open(ctx, in, o, blockBytes, func(key string) bool {
		named := func(f *column.Field) bool { return f.Name == key && f.Kind == column.List }
		return !slices.ContainsFunc(o.Types, named) && (o.Schema == nil || !slices.ContainsFunc(o.Schema.Fields, named))
	})
}

// OpenLines is Open for JSON Lines, where an object is always a row and never a wrapper.
func OpenLines(ctx context.Context, in textin.Input, o textin.Options) (column.Source, error) {
	return open(ctx, in, o, blockBytes, nil)
}

func open(ctx context.Context, in textin.Input, o textin.Options, size int, unwraps func(string) bool) (column.Source, error) {
	s := &source{input: in, options: o, size: size, unwraps: unwraps, role: record, recordBytes: 16}
	var err error
	if s.words, err = newWords(&o); err != nil {
		return nil, err
	}
	if len(o.Types) > 0 {
		s.role = namedRecord
	}
	s.seen = &shape{role: s.role}
	p, err := s.startPass(ctx, position{}, size/2)
	if err != nil {
		return nil, err
	}
	if !o.Live || o.Schema == nil {
		err = s.observeHead(ctx, p)
	}
	if err == nil {
		err = s.makePlan(ctx, o.Live || o.Schema != nil || s.final)
	}
	if err != nil || !o.Live {
		p.close()
	}
	if err != nil {
		return nil, err
	}
	if o.Live {
		s.live = p
	}
	return s, nil
}

// observeHead reads up to the first block that has a record, or a bad row that ends the reading.
func (s *source) observeHead(ctx context.Context, p *pass) error {
	for s.seen.kinds == 0 || p.eof {
		b, err := p.next(ctx)
		if s.final = err == io.EOF; err != nil {
			if s.final || s.seen.kinds != 0 {
				return nil // The rows before an error can be read.
			}
			return err
		}
		if s.options.Live {
			p.held = append(p.held, b)
		}
		out := s.observe(b)
		s.recordBytes = max(len(b.data)/(out.rows+1), 16)
		if err := s.absorb(&out); err != nil && (!s.options.Live || s.seen.kinds == 0) {
			return err
		} else if s.options.Live && s.seen.kinds != 0 {
			return nil
		}
	}
	return nil
}

// absorb adds what was observed in a block.
func (s *source) absorb(out *outcome) error {
	s.seen.merge(out.seen)
	for _, row := range out.bad {
		if row.fatal || s.options.BadRow == nil {
			return row.err
		}
	}
	if s.seen.size() > maxShapes {
		return &errs.Data{Path: s.input.Name, Err: errTooWide}
	}
	s.known = out.to
	return nil
}

func (s *source) makePlan(ctx context.Context, final bool) error {
	if fixed := s.options.Schema; fixed != nil {
		_, named := s.seen.index[mapColumn]
		isMap := len(fixed.Fields) == 1 && fixed.Fields[0].Name == mapColumn && fixed.Fields[0].Kind == column.Map
		s.plan, s.final = newPlan(fixed, isMap && !named && s.seen.narrowest > 0), true
		return nil
	}
	p, err := guessPlan(s.seen, &s.options)
	if err != nil {
		return &errs.Data{Path: s.input.Name, Err: err}
	}
	if s.plan, s.final = p, final; final {
		p.report(ctx, s.input.Name)
	}
	return nil
}

func (s *source) Schema() *column.Schema {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.plan.schema
}

func (s *source) Settle(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.final {
		return nil
	}
	p, err := s.startPass(ctx, s.known, s.size)
	if err != nil {
		return err
	}
	defer p.close()
	p.run(ctx, func(_ int, b block) outcome { return s.observe(b) })
	for {
		out, err := p.stream.Next()
		if err == io.EOF {
			return s.makePlan(ctx, true)
		}
		if err == nil {
			err = s.absorb(&out)
		}
		if err != nil {
			return err
		}
	}
}

func (s *source) Read(ctx context.Context, fields []int) (column.Reader, error) {
	return s.read(ctx, position{}, fields)
}

func (s *source) Resume(ctx context.Context) (column.Reader, error) {
	s.mu.Lock()
	from := s.retyped
	s.mu.Unlock()
	return s.read(ctx, from, nil)
}

func (s *source) read(ctx context.Context, from position, fields []int) (_ column.Reader, err error) {
	s.mu.Lock()
	r := &reader{ctx: ctx, source: s, plan: s.plan, final: s.final, fields: fields, pass: s.live}
	s.live = nil
	s.mu.Unlock()
	r.schema = r.plan.schema.Select(fields)
	switch {
	case r.pass != nil:
	case s.options.Live:
		return nil, errors.New("a live input can be read only once")
	default:
		// A record has a level in every column, however few keys it has.
		size := s.recordBytes * (4 << 20 / (len(r.plan.schema.Leaves) + 1))
		if r.pass, err = s.startPass(ctx, from, min(size, s.size)); err != nil {
			return nil, err
		}
	}
	shredders := make([]*shredder, work.Threads(ctx))
	plans := make([]*plan, len(shredders))
	r.shared.Store(r.plan)
	r.pass.keeps = fields == nil && s.Grows()
	r.pass.run(ctx, func(worker int, b block) outcome {
		p := r.shared.Load()
		if plans[worker] != p {
			shredders[worker], plans[worker] = newShredder(p, s.words), p
			shredders[worker].final = r.final
		}
		out := s.shred(shredders[worker], p, b)
		for _, f := range shredders[worker].padded {
			textin.NoteDroppedZeros(ctx, s.input.Name, f.Path())
		}
		return out
	})
	return r, nil
}
