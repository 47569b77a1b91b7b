package expr

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/inlay/inlay/internal/column"
)

// condition is a node of a bound expression.
type condition interface {
	// eval sets a byte for each row: 1 if it passes, else 0.
	eval(e *Evaluator, mask []byte)
	decide(facts func(leaf int) Facts) Verdict
}

// Evaluator applies a predicate to batches. It keeps buffers and the results for dictionary
// entries, so each goroutine needs its own.
type Evaluator struct {
	root     condition
	columns  []column.Vector
	entries  []column.DictionaryCache[[]byte] // for each valueTest
	spare    [][]byte
	selected []int32
}

// NewEvaluator returns an evaluator of the predicate.
func (p *Predicate) NewEvaluator() *Evaluator {
	return &Evaluator{root: p.root, entries: make([]column.DictionaryCache[[]byte], p.tests)}
}

// Select returns the rows that pass, in ascending order, valid until the next call. There is
// a vector for each leaf of the predicate's Schema, of which only its Leaves are read.
func (e *Evaluator) Select(columns []column.Vector, rows int) []int32 {
	e.columns = columns
	mask := e.borrow((rows + 63) &^ 63)
	e.root.eval(e, mask[:rows])
	clear(mask[rows:])
	e.selected = appendMarked(e.selected[:0], mask)
	e.giveBack(mask)
	e.columns = nil
	return e.selected
}

func (e *Evaluator) borrow(n int) (mask []byte) {
	if last := len(e.spare) - 1; last >= 0 {
		mask, e.spare = e.spare[last], e.spare[:last]
	}
	mask, _ = column.Extend(mask[:0], n)
	return mask
}

func (e *Evaluator) giveBack(mask []byte) { e.spare = append(e.spare, mask) }

// appendMarked appends the positions of the ones in a mask whose length is a multiple of 64.
func appendMarked(positions []int32, mask []byte) []int32 {
	pack := func(eight []byte) uint64 { return binary.LittleEndian.Uint64(eight) * 0x0102040810204080 >> 56 }
	for at := 0; at < len(mask); at += 64 {
		m := (*[64]byte)(mask[at:])
		word := pack(m[0:]) | pack(m[8:])<<8 | pack(m[16:])<<16 | pack(m[24:])<<24 |
			pack(m[32:])<<32 | pack(m[40:])<<40 | pack(m[48:])<<48 | pack(m[56:])<<56
		for ; word != 0; word &= word - 1 {
			positions = append(positions, int32(at+bits.TrailingZeros64(word)))
		}
	}
	return positions
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

func invert(mask []byte) {
	words := column.As[uint64](mask)
	for i := range words {
		words[i] ^= 0x0101010101010101
	}
	for i := 8 * len(words); i < len(mask); i++ {
		mask[i] ^= 1
	}
}

// constant has the same verdict on any rows. Some is a test that BindPartly left open.
type constant Verdict

func constantOf(pass bool) constant { return constant(verdictOf(pass)) }

func (c constant) eval(_ *Evaluator, mask []byte) {
	column.AppendLevel(mask[:0], bit(Verdict(c) == All), len(mask))
}

// complement passes where a condition is FALSE or NULL.
type complement struct{ of condition }

func (c complement) eval(e *Evaluator, mask []byte) {
	c.of.eval(e, mask)
	invert(mask)
}

// junction is AND if all is set, else OR.
type junction struct {
	all   bool
	parts []condition
}

func (j junction) eval(e *Evaluator, mask []byte) {
	j.parts[0].eval(e, mask)
	for _, part := range j.parts[1:] {
		if bytes.IndexByte(mask, bit(j.all)) < 0 {
			return
		}
		other := e.borrow(len(mask))
		part.eval(e, other)
		words := len(mask) &^ 7
		combine(column.As[uint64](mask), column.As[uint64](other), j.all)
		combine(mask[words:], other[words:], j.all)
		e.giveBack(other)
	}
}

func combine[T uint8 | uint64](dst, src []T, and bool) {
	for i, x := range src[:len(dst)] {
		if and {
			dst[i] &= x
		} else {
			dst[i] |= x
		}
	}
}

// nullTest is IS NULL of any field outside lists and maps, read from the levels of its first leaf.
type nullTest struct {
	field, leaf *column.Field
	negated     bool
}

func (t nullTest) eval(e *Evaluator, mask []byte) {
	v, present, flip := &e.columns[t.leaf.First], t.field.Def, bit(t.negated)
	switch {
	case len(v.Def) == 0:
		constantOf(t.negated).eval(e, mask)
	case t.leaf.Rep == 0:
		for i, def := range v.Def[:len(mask)] {
			mask[i] = bit(def < present) ^ flip
		}
	default:
		row := 0
		for i, rep := range v.Rep {
			if rep == 0 {
				mask[row] = bit(v.Def[i] < present) ^ flip
				row++
			}
		}
	}
}

// valueTest compares one leaf with literals. NULLs never pass.
type valueTest struct {
	id      int
	leaf    *column.Field
	matcher matcher
	negated bool
}

func (t *valueTest) eval(e *Evaluator, mask []byte) {
	v := &e.columns[t.leaf.First]
	n := v.NumValues()
	if n == len(mask) {
		t.markValues(e, v, mask)
		return
	}
	values := e.borrow(n + 1) // trailing NULLs look one past the last value
	t.markValues(e, v, values[:n])
	next, present := 0, t.leaf.Def
	for i, def := range v.Def[:len(mask)] {
		isValue := bit(def == present)
		mask[i] = values[next] & isValue
		next += int(isValue)
	}
	e.giveBack(values)
}

func (t *valueTest) markValues(e *Evaluator, v *column.Vector, mask []byte) {
	if !v.Coded() {
		t.mark(&v.Values, mask)
		return
	}
	marks, known := e.entries[t.id].Get(v.Dict.ID)
	if !known {
		if *marks = (*marks)[:0]; t.id < testsWithTables && cap(*marks) < shortDictionary {
			*marks = make([]byte, 0, shortDictionary)
		}
	}
	if done := len(*marks); done < v.Dict.Len() {
		fresh := v.Dict.Slice(done, v.Dict.Len())
		*marks, _ = column.Extend(*marks, fresh.Len())
		t.mark(&fresh, (*marks)[done:])
	}
	lookUp(mask, *marks, v.Index)
}

func (t *valueTest) mark(values *column.Values, mask []byte) {
	t.matcher.mark(values, mask)
	if t.negated {
		invert(mask)
	}
}

// shortDictionary is the size of a table that any uint16 indexes, and so needs no bounds checks.
// Only the first few tests of an expression get one, since it may have thousands.
const shortDictionary, testsWithTables = 1 << 16, 8

func lookUp(mask, marks []byte, index []int32) {
	if len(marks) <= shortDictionary && cap(marks) >= shortDictionary {
		table := (*[shortDictionary]byte)(marks[:shortDictionary])
		for ; len(index) >= 8 && len(mask) >= 8; index, mask = index[8:], mask[8:] {
			mask[0], mask[1], mask[2], mask[3] = table[uint16(index[0])], table[uint16(index[1])], table[uint16(index[2])], table[uint16(index[3])]
			mask[4], mask[5], mask[6], mask[7] = table[uint16(index[4])], table[uint16(index[5])], table[uint16(index[6])], table[uint16(index[7])]
		}
	}
	mask = mask[:len(index)]
	for i, entry := range index {
		mask[i] = marks[entry]
	}
}

// pairTest compares two leaves row by row.
type pairTest struct {
	left, right *column.Field
	newOrder    func() order
	op          operator
	negated     bool
}

func (t *pairTest) eval(e *Evaluator, mask []byte) {
	a, b := &e.columns[t.left.First], &e.columns[t.right.First]
	order, i, j := t.newOrder(), 0, 0
	var passes [3]byte
	for o := range passes {
		passes[o] = bit(t.op.holds(o-1) != t.negated)
	}
	for row := range mask {
		hasA, hasB := len(a.Def) == 0 || a.Def[row] == t.left.Def, len(b.Def) == 0 || b.Def[row] == t.right.Def
		if mask[row] = 0; hasA && hasB {
			mask[row] = passes[order(a.Value(i), b.Value(j))+1]
		}
		i, j = i+int(bit(hasA)), j+int(bit(hasB))
	}
}
