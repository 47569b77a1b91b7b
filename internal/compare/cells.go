package compare

import (
	"bytes"
	"math"

	"github.com/inlay/inlay/internal/column"
)

// worker is the memory for comparing one column at a time.
type worker struct {
	taker  column.Taker
	taken  [2]column.Vector
	values [2]column.Values
}

// paired returns one side's cells of the paired rows.
func (w *worker) paired(slot int, leaf *column.Field, s *side) *column.Vector {
	v, rows := &s.batch.Columns[leaf.First], s.paired
	if int(rows[len(rows)-1]-rows[0]) == len(rows)-1 {
		from := v.Advance(leaf, column.Position{}, int(rows[0]))
		return new(v.Slice(from, v.Advance(leaf, from, len(rows))))
	}
	w.taken[slot].Reset(leaf)
	w.taker.Load(leaf, v)
	w.taker.Take(&w.taken[slot], rows)
	return &w.taken[slot]
}

// differences appends the numbers of the pairs of rows that differ in a column.
func (w *worker) differences(changed []int32, leaf *column.Field, a, b *side) []int32 {
	x, y := w.paired(0, leaf, a), w.paired(1, leaf, b)
	sameNulls := x.NumValues() == x.Len && y.NumValues() == y.Len || bytes.Equal(x.Def, y.Def)
	if sameNulls && leaf.Type.Width() > 0 && bytes.Equal(x.Plain(&w.values[0]).Data, y.Plain(&w.values[1]).Data) {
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
