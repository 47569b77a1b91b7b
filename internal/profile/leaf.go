package profile

import (
	"slices"

	"github.com/inlay/inlay/internal/column"
)

// leafProfile accumulates one leaf column.
type leafProfile struct {
	leaf       *column.Field
	defs, reps []int64 // entries at each level
	compare    func(a, b []byte) int
	min, max   []byte // nil until there is a value
	tally      tally
	measure    measure // nil for types that are not quantities
}

// measure accumulates the mean and the histogram of numbers, dates or times.
type measure interface {
	// add returns the places of the least and the greatest value, or -1 if it cannot tell them.
	add(values *column.Values, weights []int64, s *scratch) (least, most int)
	summarise(s *Summary, bins int)
}

// scratch is a worker's memory.
type scratch struct {
	counts  []int32 // by dictionary entry; all zero between uses
	used    []int32
	entries column.Values
	weights []int64
	ones    []int64
	hashes  []uint64
	ticks   []int64
	floats  []float64
}

func newLeafProfile(leaf *column.Field, memory int64) *leafProfile {
	return &leafProfile{
		leaf: leaf, defs: make([]int64, leaf.Def+1), reps: make([]int64, leaf.Rep+1), compare: column.Comparer(leaf.Type),
		tally: newTally(leaf.Type, memory), measure: newMeasure(leaf.Type),
	}
}

func countLevels(counts []int64, levels []uint8, entries int) {
	last := len(counts) - 1
	for level := range last {
		n := column.CountLevel(levels, uint8(level))
		counts[level], entries = counts[level]+int64(n), entries-n
	}
	counts[last] += int64(entries)
}

func (p *leafProfile) add(v *column.Vector, s *scratch) {
	countLevels(p.defs, v.Def, v.Len)
	countLevels(p.reps, v.Rep, v.Len)
	if v.NumValues() == 0 {
		return
	}
	values, weights := s.weigh(v)
	p.tally.add(values, weights, s)
	least, most := -1, -1
	if p.measure != nil {
		least, most = p.measure.add(values, weights, s)
	}
	if least >= 0 {
		p.bound(values.At(least))
		p.bound(values.At(most))
		return
	}
	for i := range weights {
		p.bound(values.At(i))
	}
}

func (p *leafProfile) bound(value []byte) {
	switch {
	case p.min == nil:
		p.min, p.max = append([]byte{}, value...), append([]byte{}, value...)
	case p.compare(value, p.max) > 0:
		p.max = append(p.max[:0], value...)
	case p.compare(value, p.min) < 0:
		p.min = append(p.min[:0], value...)
	}
}

// weigh returns a vector's values with how often each counts: for a dictionary, the entries
// that are used, in the order of their first use.
func (s *scratch) weigh(v *column.Vector) (*column.Values, []int64) {
	if !v.Coded() {
		n := v.Values.Len()
		if len(s.ones) < n {
			s.ones = slices.Repeat([]int64{1}, 2*n)
		}
		return &v.Values, s.ones[:n]
	}
	if len(s.counts) < v.Dict.Len() {
		s.counts = make([]int32, 2*v.Dict.Len())
	}
	s.used, _ = column.Extend(s.used[:0], len(v.Index))
	counts, used, n := s.counts, s.used, 0
	for _, entry := range v.Index {
		seen := counts[entry]
		used[n], counts[entry] = entry, seen+1
		if seen == 0 {
			n++
		}
	}
	s.weights = s.weights[:0]
	for _, entry := range used[:n] {
		s.weights, counts[entry] = append(s.weights, int64(counts[entry])), 0
	}
	s.entries.Reset(v.Dict.Width)
	s.entries.Gather(&v.Dict.Values, used[:n])
	return &s.entries, s.weights
}

// occurrences counts a field that holds the leaf. Below floor, the list around it has no entry.
func (p *leafProfile) occurrences(f *column.Field, floor uint8) (present, nulls int64) {
	return total(p.reps[:f.Rep+1]) - total(p.defs[:f.Def]), total(p.defs[floor:f.Def])
}

func total(counts []int64) (sum int64) {
	for _, n := range counts {
		sum += n
	}
	return sum
}

func (p *leafProfile) summarise(s *Summary, options Options) {
	if s.Count == 0 {
		return
	}
	switch t := p.leaf.Type; t.Logical {
	case column.Interval, column.Geometry, column.Geography, column.Unknown: // these have no order
	default:
		s.Min, s.Max = &Value{t, p.min}, &Value{t, p.max}
	}
	p.tally.summarise(s, options.Common)
	if p.measure != nil {
		p.measure.summarise(s, options.Bins)
	}
}
