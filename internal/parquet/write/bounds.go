package write

import (
	"math"
	"unicode/utf8"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
)

const (
	// boundBytes is the length that text and binary bounds are cut to.
	boundBytes = 64
	// longestBound is the length past which a bound that cannot be cut is left out.
	longestBound = 4096
)

// bounds are the least and greatest of some values, as statistics hold them.
type bounds struct {
	state              boundsState
	min, max           []byte
	minLoose, maxLoose bool // the bound may be no value of the rows
	nans               int
}

type boundsState uint8

const (
	noValues boundsState = iota
	bounded
	unbounded // a NaN, or a type without an order
)

// order computes the bounds of one type.
type order struct {
	t       column.Type
	compare func(a, b []byte) int // nil if statistics have no order for the type
}

func orderOf(t column.Type) order {
	if !parquet.HasOrder(t) {
		return order{t: t}
	}
	return order{t, column.Comparer(t)}
}

// bytewise reports whether values sort as their bytes do.
func (o order) bytewise() bool {
	return o.t.Physical >= column.ByteArray && o.t.Logical != column.Decimal && o.t.Logical != column.Float16
}

// of returns the bounds of values, in memory of their own.
func (o order) of(values *column.Values) bounds {
	if values.Len() == 0 {
		return bounds{}
	}
	candidates := values
	if o.t.Physical == column.Double && o.compare != nil {
		candidates = narrowDoubles(values)
	}
	low, high, ok := o.extremes(candidates)
	if !ok {
		return o.withoutBounds(values.Len(), values.At)
	}
	return o.between(candidates.At(low), candidates.At(high))
}

// withoutBounds counts the NaNs among n values.
func (o order) withoutBounds(n int, value func(i int) []byte) bounds {
	b := bounds{state: unbounded}
	for i := 0; i < n && o.t.IsFloat(); i++ {
		if math.IsNaN(column.FloatOf(value(i))) {
			b.nans++
		}
	}
	return b
}

// between returns the bounds whose extremes are the given values.
func (o order) between(low, high []byte) bounds {
	b := bounds{state: bounded, min: low, max: high}
	// A bound must be valid for its type, which the start of a document is not.
	if o.t.Physical == column.ByteArray && o.bytewise() && o.t.Logical != column.JSON && o.t.Logical != column.BSON {
		b.min, b.minLoose = shorten(low, o.t.IsText()), len(low) > boundBytes
		if above := shortAbove(high, o.t.IsText()); above != nil {
			b.max, b.maxLoose = above, true
		}
	}
	if max(len(b.min), len(b.max)) > longestBound {
		return bounds{state: unbounded}
	}
	both := append(append(make([]byte, 0, len(b.min)+len(b.max)), b.min...), b.max...)
	b.min, b.max = both[:len(b.min):len(b.min)], both[len(b.min):]
	if o.t.IsFloat() { // The format wants a range with a zero at its end to hold both zeros.
		if column.FloatOf(b.min) == 0 {
			b.min[len(b.min)-1] = 0x80
		}
		if column.FloatOf(b.max) == 0 {
			b.max[len(b.max)-1] = 0
		}
	}
	return b
}

// shorten cuts a value to boundBytes, and text between characters.
func shorten(value []byte, text bool) []byte {
	if len(value) <= boundBytes {
		return value
	}
	n := boundBytes
	for text && n > 0 && !utf8.RuneStart(value[n]) {
		n--
	}
	return value[:n]
}

// shortAbove returns a short value above a long one, or nil if there is none or no need.
func shortAbove(value []byte, text bool) []byte {
	if len(value) <= boundBytes {
		return nil
	}
	for prefix := shorten(value, text); len(prefix) > 0; {
		last, size := rune(prefix[len(prefix)-1]), 1
		if text {
			last, size = utf8.DecodeLastRune(prefix)
		}
		prefix = prefix[: len(prefix)-size : len(prefix)-size]
		switch {
		case !text && last < 0xff:
			return append(prefix, byte(last+1))
		case text && last != utf8.RuneError && utf8.ValidRune(last+1):
			return utf8.AppendRune(prefix, last+1)
		}
	}
	return nil
}

// widen makes b cover other too.
func (o order) widen(b *bounds, other bounds) {
	if b.state != bounded || other.state != bounded {
		if other.state > b.state {
			*b = other
		}
		return
	}
	if c := o.compare(other.min, b.min); c < 0 || c == 0 && !other.minLoose {
		b.min, b.minLoose = other.min, other.minLoose
	}
	if c := o.compare(other.max, b.max); c > 0 || c == 0 && !other.maxLoose {
		b.max, b.maxLoose = other.max, other.maxLoose
	}
}

// ofEntries returns the bounds of the dictionary entries that indices use, and compares
// each entry at most once.
func (o order) ofEntries(entries *column.Values, indices []int32) bounds {
	if len(indices) == 0 {
		return bounds{}
	}
	if o.compare == nil {
		return bounds{state: unbounded}
	}
	used := borrow[uint8](entries.Len())
	defer recycle(used)
	clear(used)
	if len(used) <= len(indices)/16 {
		// Marking can stop once both of the dictionary's own extremes have turned up.
		low, high, ok := o.extremes(entries)
		for ok && len(indices) > 0 {
			n := min(len(indices), 1024)
			mark(used, indices[:n])
			if indices = indices[n:]; used[low] != 0 && used[high] != 0 {
				return o.between(entries.At(low), entries.At(high))
			}
		}
	}
	mark(used, indices)
	values := keepMarked(entries, used)
	defer recycleValues(&values)
	if b := o.of(&values); b.nans == 0 {
		return b
	}
	return o.withoutBounds(len(indices), func(i int) []byte { return entries.At(int(indices[i])) })
}

func mark(used []uint8, indices []int32) {
	for _, index := range indices {
		used[index] = 1
	}
}

// keepMarked copies the marked entries into pooled memory.
func keepMarked(entries *column.Values, used []uint8) column.Values {
	positions, n := borrow[int32](len(used)+1), 0
	defer recycle(positions)
	for i, mark := range used {
		positions[n] = int32(i)
		n += int(mark)
	}
	kept := column.Values{Width: entries.Width}
	gatherValues(&kept, entries, positions[:n])
	return kept
}

// gatherValues is Values.Gather on pooled memory.
func gatherValues(dst, src *column.Values, positions []int32) {
	reserveValues(dst, len(positions), src.SizeOf(positions))
	dst.Gather(src, positions)
}
