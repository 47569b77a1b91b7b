package json

import (
	"bytes"
	"errors"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// badRow is a record that cannot be read.
type badRow struct {
	start int64 // the line
	raw   []byte
	err   *errs.Data
	// fatal means that the record has no clear end, or passes a limit of the whole table.
	fatal bool
}

// sifter goes through a block that has a fault, record by record.
type sifter struct {
	name string
	block
	checker *observer
	stop    bool // at the first bad row
	bad     []badRow

	counted int // the place that line is of
	line    int64
}

// sift gives each valid record to use, which returns a fault if it finds the record bad too.
func (s *sifter) sift(use func(i int) *fault) {
	o := s.checker
	for i := o.gap(0); i < o.end(); {
		o.loadBlock(s.block)
		next := o.record(o.skipped, i)
		f := &o.fault
		if next != failed {
			f = use(i)
		}
		if f != nil {
			if next = s.setAside(i, next, f); next == failed || s.stop {
				return
			}
		}
		i = o.gap(next)
	}
}

// setAside notes the bad record at i, and returns where it ends.
func (s *sifter) setAside(i, next int, f *fault) int {
	text := s.data[i : len(s.data)-padding]
	at, cause := min(f.at-i, len(text)), f.err
	switch {
	case next != failed:
	case s.from.layout == lines:
		size := bytes.IndexByte(text, '\n')
		if size < 0 {
			size = len(text)
		}
		if next = i + size; at > size {
			at, cause = size, errors.New("invalid JSON: the line ends before its record does")
		}
	case text[0]|0x20 == '{':
		if size, _ := balance(text, true); size > 0 {
			next = i + size
		}
	default:
		next = s.checker.skip(i, 0)
	}
	s.line, s.counted = s.line+countLines(s.data[s.counted:i]), i
	row := badRow{start: s.from.line + s.line + 1, fatal: next == failed || errors.Is(cause, errTooWide)}
	row.err = &errs.Data{Path: s.name, Line: row.start + countLines(text[:at]), Err: cause}
	if f.field != nil {
		row.err.Column = f.field.Path()
	}
	if next != failed {
		row.raw = bytes.Clone(bytes.TrimRight(s.data[i:next], "\r"))
	}
	s.bad = append(s.bad, row)
	return next
}

// outcome is what a worker made of a block.
type outcome struct {
	from, to position
	bad      []badRow

	seen *shape // from observing
	rows int

	batch   *column.Batch // from shredding
	tallies []tally       // for each of the shredder's nodes
	nodes   []*node       // of which only the fields may be read
	retyped bool
	block   block // if the pass keeps blocks, for its reader to release
}

func (o *observer) loadBlock(b block) {
	o.load(b.data, b.from.offset)
	o.comments = b.from.layout == lines
}

// each calls read for every record of the loaded text, and reports whether all were read.
func (o *observer) each(read func(i int) int) bool {
	for i := o.gap(0); i < o.end(); i = o.gap(i) {
		if i = read(i); i == failed {
			return false
		}
	}
	return true
}

func (src *source) newSifter(b block) *sifter {
	checker := &observer{}
	checker.loadBlock(b)
	return &sifter{name: src.input.Name, block: b, checker: checker, stop: src.options.BadRow == nil}
}

// observe finds the shape of a block's valid records.
func (src *source) observe(b block) outcome {
	o, out := &observer{words: src.words}, outcome{from: b.from, to: b.to, seen: &shape{role: src.role}}
	o.loadBlock(b)
	if o.each(func(i int) int { out.rows++; return o.record(out.seen, i) }) {
		return out
	}
	o.loadBlock(b)
	out.seen, out.rows = &shape{role: src.role}, 0
	s := src.newSifter(b)
	s.sift(func(i int) *fault {
		if out.rows++; o.record(out.seen, i) == failed {
			return &o.fault
		}
		return nil
	})
	out.bad = s.bad
	return out
}

// shred reads a block's records into a batch.
func (src *source) shred(s *shredder, p *plan, b block) outcome {
	out := outcome{from: b.from, to: b.to, batch: p.pool.Get(), nodes: s.nodes}
	s.loadBlock(b)
	if s.begin(out.batch, b.data); !s.each(s.row) {
		out.batch.Reset()
		src.shredWithCare(s, p, b, &out)
	}
	if !s.final {
		out.tallies = make([]tally, len(s.nodes))
		for i, n := range s.nodes {
			out.tallies[i] = n.tally
		}
	}
	return out
}

// shredWithCare tries each record on a batch of its own first, so that a bad one leaves no trace.
func (src *source) shredWithCare(s *shredder, p *plan, b block, out *outcome) {
	trial, sifter := newShredder(p, src.words), src.newSifter(b)
	trial.final = s.final
	trial.begin(column.NewBatch(p.schema), b.data)
	s.begin(out.batch, b.data)
	sifter.sift(func(i int) *fault {
		if trial.batch.Reset(); trial.row(i) != failed {
			s.row(i)
			return nil
		}
		// The other values of a row that is set aside count towards the guess, as they do in Settle.
		if !s.final && (trial.fault.guessed || !sifter.stop) {
			out.retyped, sifter.stop = true, true
		}
		return &trial.fault
	})
	out.bad = sifter.bad
}
