package expr

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/inlay/inlay/internal/column"
)

// matcher is a set of values of one type.
type matcher interface {
	// mark sets a byte for each value: 1 if it is in the set, else 0.
	mark(values *column.Values, mask []byte)
	// within says how many of the possible values from least to most are in the set.
	within(least, most []byte) Verdict
}

// order compares two values and returns -1, 0 or 1.
type order = func(a, b []byte) int

// limit is one end of an interval; without a value there is no end.
type limit struct {
	value []byte
	open  bool
}

// interval is the values between two limits.
type interval struct {
	typ       column.Type
	order     order
	low, high limit
}

func newInterval(t column.Type, low, high limit) *interval {
	return &interval{t, column.Comparer(t), low, high}
}

func (r *interval) reachesLow(x []byte) bool {
	return r.low.value == nil || r.order(x, r.low.value) >= int(bit(r.low.open))
}

func (r *interval) keepsToHigh(x []byte) bool {
	return r.high.value == nil || r.order(r.high.value, x) >= int(bit(r.high.open))
}

func (r *interval) within(least, most []byte) Verdict {
	switch {
	case !r.reachesLow(most) || !r.keepsToHigh(least):
		return None
	case r.reachesLow(least) && r.keepsToHigh(most):
		return All
	}
	return Some
}

func (r *interval) mark(values *column.Values, mask []byte) {
	switch r.typ.Physical {
	case column.Int32:
		markIntegers(r, column.As[uint32](values.Data), mask)
	case column.Int64:
		markIntegers(r, column.As[uint64](values.Data), mask)
	case column.Float:
		markFloats(r, column.As[float32](values.Data), mask)
	case column.Double:
		markFloats(r, column.As[float64](values.Data), mask)
	default:
		for i := range mask {
			x := values.At(i)
			mask[i] = bit(r.reachesLow(x) && r.keepsToHigh(x))
		}
	}
}

// markIntegers tests both ends with one unsigned comparison, which wraps rightly for either sign.
func markIntegers[T uint32 | uint64](r *interval, values []T, mask []byte) {
	var least T
	if !r.typ.Unsigned {
		least = ^(^least >> 1)
	}
	from, to := T(0), ^T(0) // counted from the least value
	if r.low.value != nil {
		from = T(column.IntOf(r.low.value)) - least
	}
	if r.high.value != nil {
		to = T(column.IntOf(r.high.value)) - least
	}
	lowOpen, highOpen := T(bit(r.low.open)), T(bit(r.high.open))
	if from > to || to-from < lowOpen+highOpen {
		clear(mask)
		return
	}
	first, span, done := least+from+lowOpen, to-from-lowOpen-highOpen, 0
	if words, is := any(values).([]uint64); is {
		done = markWordBlocks(mask, words, uint64(first), uint64(span))
	}
	markInSpan(mask[done:], values[done:], first, span)
}

func markInSpan[T uint32 | uint64](mask []byte, values []T, first, span T) {
	for i, x := range values[:len(mask)] {
		mask[i] = bit(x-first <= span)
	}
}

func markFloats[T float32 | float64](r *interval, values []T, mask []byte) {
	nan := encodeFloat(r.typ, math.NaN())
	takesNaN := bit(r.within(nan, nan) == All)
	from, to := r.low.closed(math.Inf(-1)), r.high.closed(math.Inf(1))
	if math.IsNaN(to) && r.high.value != nil && math.IsNaN(column.FloatOf(r.high.value)) {
		to = math.Inf(1)
	}
	done := 0
	if doubles, is := any(values).([]float64); is {
		done = markDoubleBlocks(mask, doubles, from, to, takesNaN)
	}
	markBetween(mask[done:], values[done:], from, to, takesNaN)
}

func markBetween[T float32 | float64](mask []byte, values []T, from, to float64, takesNaN byte) {
	for i, x := range values[:len(mask)] {
		wide := float64(x)
		mask[i] = bit(wide >= from)&bit(wide <= to) | bit(math.IsNaN(wide))&takesNaN
	}
}

// closed returns the last number inside a limit that faces the given infinity, or NaN if there is none.
func (l limit) closed(outside float64) float64 {
	if l.value == nil {
		return outside
	}
	switch x := column.FloatOf(l.value); {
	case !l.open:
		return x
	case x == -outside:
		return math.NaN()
	default:
		return math.Nextafter(x, -outside)
	}
}

// set is the values of an IN list or of an equality.
type set struct {
	order   order
	members [][]byte // ascending and distinct
	only    *interval
	words   map[uint64]struct{} // of integers
	texts   map[string]struct{} // of types whose equal values have equal bytes
}

func newSet(t column.Type, members [][]byte) *set {
	s := &set{order: column.Comparer(t)}
	slices.SortFunc(members, s.order)
	s.members = slices.CompactFunc(members, func(a, b []byte) bool { return s.order(a, b) == 0 })
	integer := t.Physical == column.Int32 || t.Physical == column.Int64
	switch {
	case len(s.members) == 1 && (integer || t.IsFloat()):
		s.only = newInterval(t, limit{value: members[0]}, limit{value: members[0]})
	case integer:
		s.words = make(map[uint64]struct{}, len(s.members))
		for _, m := range s.members {
			s.words[word(m)] = struct{}{}
		}
	case !t.IsFloat() && t.Logical != column.Decimal && t.Physical != column.Int96:
		s.texts = make(map[string]struct{}, len(s.members))
		for _, m := range s.members {
			s.texts[string(m)] = struct{}{}
		}
	}
	return s
}

func word(value []byte) uint64 {
	if len(value) == 4 {
		return uint64(binary.LittleEndian.Uint32(value))
	}
	return binary.LittleEndian.Uint64(value)
}

func (s *set) within(least, most []byte) Verdict {
	switch at, found := slices.BinarySearchFunc(s.members, least, s.order); {
	case found && s.order(least, most) == 0:
		return All
	case at == len(s.members) || s.order(s.members[at], most) > 0:
		return None
	}
	return Some
}

func (s *set) mark(values *column.Values, mask []byte) {
	if s.only != nil {
		s.only.mark(values, mask)
		return
	}
	for i := range mask {
		var found bool
		switch x := values.At(i); {
		case s.words != nil:
			_, found = s.words[word(x)]
		case len(s.texts) == 1:
			found = string(x) == string(s.members[0])
		case s.texts != nil:
			_, found = s.texts[string(x)]
		default:
			_, found = slices.BinarySearchFunc(s.members, x, s.order)
		}
		mask[i] = bit(found)
	}
}
