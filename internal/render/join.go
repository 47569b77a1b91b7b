package render

import (
	"slices"

	"github.com/inlay/inlay/internal/column"
)

// slack is how far a fixed-width move may reach past the end of a piece.
const slack = 32

// table holds pieces of text end to end. Piece i is data[ends[i+1]:ends[i+2]],
// and piece -1 stands for NULL.
type table struct {
	data []byte
	ends []int
}

func newTable(null string, pieces ...string) (t table) {
	t.reset(null)
	for _, piece := range pieces {
		t.data = append(t.data, piece...)
		t.end()
	}
	return t
}

func (t *table) reset(null string) {
	t.data, t.ends = append(t.data[:0], null...), append(t.ends[:0], 0, len(null))
}

// end makes a piece of what was appended to data since the last one.
func (t *table) end() { t.ends = append(t.ends, len(t.data)) }

func (t *table) count() int { return len(t.ends) - 2 }

func (t *table) piece(i int32) []byte { return t.data[t.ends[i+1]:t.ends[i+2]] }

// run chooses a piece of a table for each slot: a row, or an entry of a list.
// kernels_amd64.s knows its layout.
type run struct {
	table
	index []int32
	size  int // the chosen pieces take no more
}

// choose returns a run in which only the NULL piece may be chosen twice.
func (t *table) choose(index []int32) run { return t.repeat(index, len(t.data)+len(index)*t.ends[1]) }

func (t *table) repeat(index []int32, size int) run {
	t.data = slices.Grow(t.data, slack)
	return run{*t, index, size}
}

// join adds a piece for each slot of the runs, made of their pieces in turn.
func (t *table) join(runs []run) {
	size, slots := slack, len(runs[0].index)
	for i := range runs {
		size += runs[i].size
		if len(runs[i].index) != slots {
			panic("the columns of a nested field disagree on its shape")
		}
	}
	if slots == 0 {
		return
	}
	t.data, t.ends = column.Grow(t.data, size), slices.Grow(t.ends, slots)
	ends := t.ends[len(t.ends):][:slots]
	joinPieces(t.data[:cap(t.data)], len(t.data), ends, runs)
	t.data, t.ends = t.data[:ends[slots-1]], t.ends[:len(t.ends)+slots]
}

// joinPortable writes each slot's pieces from out[at:], and where each slot ends.
func joinPortable(out []byte, at int, ends []int, runs []run) {
	for slot := range ends {
		for i := range runs {
			r := &runs[i]
			at += move(out[at:], r.piece(r.index[slot]))
		}
		ends[slot] = at
	}
}

// move is copy, without a call for short text that has slack after it. out must have slack too.
func move(out, text []byte) int {
	if len(text) > 32 || cap(text) < 32 {
		return copy(out, text)
	}
	from, to := (*[32]byte)(text[:32]), (*[32]byte)(out)
	*(*[16]byte)(to[:]) = *(*[16]byte)(from[:])
	*(*[16]byte)(to[16:]) = *(*[16]byte)(from[16:])
	return len(text)
}
