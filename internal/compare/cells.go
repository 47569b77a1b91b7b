package compare

import (
	"bytes"
	"math"
	"slices"

	"github.com/inlay/inlay/internal/column"
)

// worker is the memory for comparing one column at a time.
type worker struct {
	taker  column.Taker
	values [2]column.Values
	// paired holds each side's cells of the paired rows, in the leaves of that column; taken is memory for them.
	paired [2]column.Batch
	taken  [2][]column.Vector
}

func (w *worker) load(slot int, f *column.Field, s *side) {
	b, rows := &w.paired[slot], s.paired
	if b.Schema = s.batch.Schema; b.Columns == nil {
		b.Columns = make([]column.Vector, len(b.Schema.Leaves))
	}
	for len(w.taken[slot]) < f.End-f.First {
		w.taken[slot] = append(w.taken[slot], column.Vector{})
	}
	for i, leaf := range b.Schema.Leaves[f.First:f.End] {
		v, taken := &s.batch.Columns[leaf.First], &w.taken[slot][i]
		if int(rows[len(rows)-1]-rows[0]) == len(rows)-1 {
			b.Columns[leaf.First] = v.Rows(leaf, int(rows[0]), len(rows))
			continue
		}
		taken.Reset(leaf)
		w.taker.Load(leaf, v)
		w.taker.Take(taken, rows)
		b.Columns[leaf.First] = *taken
	}
}

// sameBytes reports whether two vectors hold the same stored values. Those that do not may still be equal.
func (w *worker) sameBytes(x, y *column.Vector) bool {
	sameNulls := x.NumValues() == x.Len && y.NumValues() == y.Len || bytes.Equal(x.Def, y.Def)
	if x.Len != y.Len || !sameNulls || !bytes.Equal(x.Rep, y.Rep) {
		return false
	}
	p, q := x.Plain(&w.values[0]), y.Plain(&w.values[1])
	if p.Width > 0 || p.Len() == 0 {
		return p.Len() == 0 || bytes.Equal(p.Data, q.Data)
	}
	pStart, qStart := p.Offsets[0], q.Offsets[0]
	return slices.EqualFunc(p.Offsets, q.Offsets, func(i, j uint32) bool { return i-pStart == j-qStart }) &&
		bytes.Equal(p.Data[pStart:p.Offsets[p.Len()]], q.Data[qStart:q.Offsets[q.Len()]])
}

// differences appends the numbers of the pairs of rows that differ in a column.
func (w *worker) differences(changed []int32, f *column.Field, a, b *side) []int32 {
	w.load(0, f, a)
	w.load(1, f, b)
	if f.Kind == column.Leaf {
		return w.leafDifferences(changed, f)
	}
	return w.nestedDifferences(changed, f, len(a.paired))
}

// stretchRows of a nested column are compared as bytes. Only a stretch that differs is spelled row by row.
const stretchRows = 256

func (w *worker) nestedDifferences(changed []int32, f *column.Field, rows int) []int32 {
	var (
		cursors [2]column.Cursor
		texts   [2][]byte
	)
	schema, spell := w.paired[0].Schema, newSpeller(f, false)
	cursors[0].Reset(&w.paired[0])
	cursors[1].Reset(&w.paired[1])
	for from := 0; from < rows; from += stretchRows {
		n := min(stretchRows, rows-from)
		differs := func(leaf *column.Field) bool {
			x, y := cursors[0].Ahead(leaf, n), cursors[1].Ahead(leaf, n)
			return !w.sameBytes(&x, &y)
		}
		if !slices.ContainsFunc(schema.Leaves[f.First:f.End], differs) {
			cursors[0].Pass(f, schema, n)
			cursors[1].Pass(f, schema, n)
			continue
		}
		for pair := from; pair < from+n; pair++ {
			for i := range cursors {
				if texts[i] = texts[i][:0]; cursors[i].Null(f) {
					cursors[i].Skip(f)
				} else {
					texts[i] = spell(texts[i], &cursors[i])
				}
			}
			if !bytes.Equal(texts[0], texts[1]) {
				changed = append(changed, int32(pair))
			}
		}
	}
	return changed
}

func (w *worker) leafDifferences(changed []int32, leaf *column.Field) []int32 {
	x, y := &w.paired[0].Columns[leaf.First], &w.paired[1].Columns[leaf.First]
	if w.sameBytes(x, y) {
		return changed
	}
	left, right, order := cells{vector: x}, cells{vector: y}, column.Comparer(leaf.Type)
	for pair := range int32(x.Len) {
		p, q := left.next(), right.next()
		switch {
		case (p == nil) != (q == nil):
		case bytes.Equal(p, q):
			continue
		case order(p, q) == 0 && (!leaf.Type.IsFloat() || math.IsNaN(column.FloatOf(p))):
			continue // one value stored in two ways
		}
		changed = append(changed, pair)
	}
	return changed
}

// cells reads a flat vector row by row.
type cells struct {
	vector     *column.Vector
	row, value int
}

// next returns nil for NULL.
func (c *cells) next() []byte {
	if c.row++; len(c.vector.Def) > 0 && c.vector.Def[c.row-1] == 0 {
		return nil
	}
	c.value++
	if value := c.vector.Value(c.value - 1); value != nil {
		return value
	}
	return []byte{}
}
