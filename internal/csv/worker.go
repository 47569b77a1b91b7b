package csv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/guess"
)

// outcome is what came of a block.
type outcome struct {
	batch       *column.Batch // nil if the pass has none
	start, next position
	held        int // rows of bare delimiters at its end, which are not in the batch
	blanks      int
	bad         []badRow
	padded      []string // columns whose numbers have lost zeros in front

	// These have an entry for each column of the pass.
	tallies  []guess.Tally
	culprits []culprit
	misfit   error // about the first guessed value that could not be read
}

type badRow struct {
	raw []byte
	err *errs.Data
}

// worker decodes blocks, one at a time.
type worker struct {
	*pass
	decoders []*decoder
	window   window
	spare    []column.Vector // for columns that are not delivered
	lines    position        // a row of the block, with its offset there
}

func (p *pass) newWorker() *worker {
	return &worker{pass: p, decoders: make([]*decoder, len(p.columns)), window: window{width: p.width, keepAll: p.keepAll}}
}

func (k *worker) run(b *block) outcome {
	out := outcome{start: b.start, next: b.next, culprits: make([]culprit, len(k.decoders))}
	if k.pool != nil {
		out.batch = k.pool.Get()
	}
	k.startBlock(b)
	w, end := &k.window, b.end
	if b.unclosed {
		w.rejects = append(w.rejects, reject{from: pad, cause: errUnclosed})
		k.collectBad(&out)
		end = pad
	} else if !k.keepAll {
		end = k.holdBack(&out)
	}
	for from := pad; from < end && (k.tolerant || len(out.bad) == 0); {
		stop := k.windowEnd(from, end)
		w.load(from, stop, !k.tolerant)
		k.decodeWindow(&out)
		k.collectBad(&out)
		from = stop
	}
	out.blanks += w.blanks
	out.tallies = make([]guess.Tally, len(k.decoders))
	for slot, d := range k.decoders {
		d.tallyFastPaths()
		if out.tallies[slot] = d.tally; d.padded {
			out.padded = append(out.padded, d.col.field.Name)
		}
	}
	if out.batch != nil {
		if out.batch.NextLine = b.next.line - b.countLines(end, b.end); len(out.bad) > 0 && !k.tolerant {
			out.batch.NextLine = out.bad[0].err.Line
		}
	}
	return out
}

func (k *worker) startBlock(b *block) {
	if !b.unclosed {
		b.findFlaws()
	}
	k.window.block, k.window.flaw, k.window.blanks = b, 0, 0
	k.lines = position{pad, b.start.line}
	plan, budget := *k.plan.Load(), k.budget
	if b.tiny {
		budget = 0 // Its few values do not repay a dictionary's memory.
	}
	for slot, d := range k.decoders {
		if d == nil || d.parser.Reading != plan[slot].reading {
			// What d tallied is in the outcomes of earlier blocks.
			k.decoders[slot] = k.newDecoder(k.table.columns[k.columns[slot]], &plan[slot], budget)
		}
		k.decoders[slot].startBlock()
	}
}

// holdBack returns where the lines without data at the end of the block start. They are rows
// only if data follows them, which a later block will show.
func (k *worker) holdBack(out *outcome) (end int) {
	b := k.window.block
	for end = b.end; end > pad; {
		last := end - 1 - bit(b.buf[end-1] == '\n' && end-2 >= pad && b.buf[end-2] == '\r')
		from := b.lastRowEnd(last)
		line := b.buf[from:last]
		if !b.isBare(line, true) {
			break
		}
		switch {
		case bytes.Count(line, []byte{b.delimiter}) != k.width-1:
			out.blanks++
		case b.isBare(line, b.spaced):
			out.held++
		default: // The spaces are values.
			return end
		}
		end = from
	}
	return end
}

// windowEnd cuts a window that fits the first-level cache, or has enough rows to repay
// the visit to each column.
func (k *worker) windowEnd(from, end int) int {
	if stop := from + max(24<<10, min(k.width<<10, 256<<10), k.width<<9); stop < end {
		return k.window.rowEnd(stop)
	}
	return end
}

func (k *worker) decodeWindow(out *outcome) {
	w := &k.window
	if k.tolerant || k.options.Live {
		k.dropMisfits()
	}
	for slot, d := range k.decoders {
		delivered := out.batch != nil && slot < len(k.output.Fields)
		switch {
		case delivered:
			f := k.output.Fields[slot]
			d.decode(w, out.batch.Columns[f.First:f.End])
		case d.guessing && !d.tally.Final() || !d.guessing && !k.tolerant && !k.options.Live:
			d.decode(w, k.spareFor(d))
		default:
			continue
		}
		k.takeMisfits(slot, d, out)
	}
	if out.batch != nil {
		out.batch.Rows += w.rows
	}
}

// dropMisfits takes out of the window the rows that do not fit a fixed type or, if
// the pass is not tolerant, the first bad row and all after it.
func (k *worker) dropMisfits() {
	w := &k.window
	for _, d := range k.decoders {
		if !d.guessing {
			d.decode(w, k.spareFor(d))
			k.takeMisfits(0, d, nil)
		}
	}
	if len(w.rejects) == 0 {
		return
	}
	k.sortRejects()
	w.keep(func(from int) bool {
		i, bad := slices.BinarySearchFunc(w.rejects, from, func(r reject, from int) int { return cmp.Compare(r.from, from) })
		return !bad && (k.tolerant || i == 0)
	})
}

func (k *worker) spareFor(d *decoder) []column.Vector {
	leaves := []*column.Field{{Type: d.parser.Type}}
	if d.nested != nil {
		leaves = d.nested.batch.Schema.Leaves
	}
	k.spare, _ = column.Extend(k.spare[:0], len(leaves))
	for i, leaf := range leaves {
		k.spare[i].Reset(leaf)
	}
	return k.spare
}

func (k *worker) takeMisfits(slot int, d *decoder, out *outcome) {
	for _, m := range d.misfits {
		if !d.guessing {
			k.window.rejects = append(k.window.rejects, reject{m.from, d.col.field.Name, m.cause})
		} else if out.culprits[slot].line == 0 {
			out.culprits[slot] = culprit{k.lineOf(m.from), m.text}
		}
		if d.guessing && m.cause != nil && out.misfit == nil {
			out.misfit = &errs.Data{Path: k.input.Name, Line: k.lineOf(m.from), Column: d.col.field.Name, Err: m.cause}
		}
	}
}

// sortRejects puts them in order, with the first cause for each row.
func (k *worker) sortRejects() {
	w := &k.window
	slices.SortStableFunc(w.rejects, func(a, b reject) int { return cmp.Compare(a.from, b.from) })
	w.rejects = slices.CompactFunc(w.rejects, func(a, b reject) bool { return a.from == b.from })
}

func (k *worker) collectBad(out *outcome) {
	w := &k.window
	k.sortRejects()
	for _, r := range w.rejects {
		end, cause := w.end, r.cause
		if !w.unclosed {
			end = w.rowEnd(r.from)
		}
		if !k.tolerant {
			cause = k.advise(r, out)
		}
		out.bad = append(out.bad, badRow{
			bytes.Clone(w.buf[r.from:end]),
			&errs.Data{Path: k.input.Name, Line: k.lineOf(r.from), Column: r.column, Err: cause},
		})
		if !k.tolerant {
			break
		}
	}
	w.rejects = w.rejects[:0]
}

func (k *worker) advise(r reject, out *outcome) error {
	switch {
	case r.cause == errCharset:
		return r.cause
	case errors.As(r.cause, new(*widthError)) && out.start == k.start && r.from == pad:
		return fmt.Errorf("%w; if the first line is no header use --skip-rows, if the fields are cut "+
			"wrongly use --delimiter, or set such rows aside with --bad-rows FILE", r.cause)
	}
	return fmt.Errorf("%w; --bad-rows FILE sets such rows aside", r.cause)
}

// lineOf returns the line on which a row of the block starts.
func (k *worker) lineOf(from int) int64 {
	b := k.window.block
	if at := int(k.lines.offset); from >= at {
		k.lines.line += b.countLines(at, from)
	} else {
		k.lines.line -= b.countLines(from, at)
	}
	k.lines.offset = int64(from)
	return k.lines.line
}
