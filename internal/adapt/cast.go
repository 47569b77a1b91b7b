package adapt

import (
	"sync"

	"github.com/inlay/inlay/internal/column"
)

// converter appends a value's new form to dst, or says why the value would change.
type converter func(dst, value []byte) ([]byte, error)

// cast changes the type of one leaf's values.
type cast struct {
	from, to column.Type
	convert  converter

	mu           sync.Mutex
	dictionaries column.DictionaryCache[castDictionary]
}

// castDictionary is a dictionary with its entries cast. An entry that cannot be cast gets a
// placeholder, since it is an error only if a row refers to it.
type castDictionary struct {
	column.Dictionary
	failed []bool // by entry, as far as the last failure
}

// newCast returns nil if no value of one type is a value of the other.
func newCast(from, to column.Type) *cast {
	convert := converterFor(from, to)
	if convert == nil {
		return nil
	}
	return &cast{from: from, to: to, convert: convert}
}

// vector replaces the values of v. On failure it returns the number of the value at fault.
func (c *cast) vector(v *column.Vector) (failedAt int, err error) {
	src := v.Values
	v.Values = column.Values{Width: c.to.Width()}
	if !v.Coded() {
		return c.values(&v.Values, &src, 0)
	}
	entries := v.Dict
	cast := c.dictionary(&entries)
	v.Dict = cast.Dictionary
	if len(cast.failed) > 0 {
		for i, entry := range v.Index {
			if int(entry) < len(cast.failed) && cast.failed[entry] {
				_, err = c.convert(nil, entries.At(int(entry)))
				return i, err
			}
		}
	}
	return 0, nil
}

func (c *cast) dictionary(src *column.Dictionary) castDictionary {
	c.mu.Lock()
	defer c.mu.Unlock()
	d, known := c.dictionaries.Get(src.ID)
	if !known {
		// Vectors may still refer to an evicted dictionary, so its memory is not reused.
		*d = castDictionary{}
		d.ID, d.Width = column.NewDictionaryID(), c.to.Width()
	}
	for d.Len() < src.Len() {
		if entry, err := c.values(&d.Values, &src.Values, d.Len()); err != nil {
			d.Add(make([]byte, d.Width))
			d.failed = append(append(d.failed, make([]bool, entry-len(d.failed))...), true)
		}
	}
	return *d
}

// values appends the values of src from the given one on, up to the first that fails.
func (c *cast) values(dst, src *column.Values, from int) (failedAt int, err error) {
	n := src.Len()
	if rest := src.Slice(from, n); widenAll(dst, &rest, c.from, c.to) {
		return 0, nil
	}
	if dst.Data == nil {
		dst.Data = make([]byte, 0, n*max(dst.Width, 8))
	}
	for i := from; i < n; i++ {
		data, err := c.convert(dst.Data, src.At(i))
		if err != nil {
			return i, err
		}
		dst.Data = data
		dst.EndValue()
	}
	return 0, nil
}

// widenAll does the common casts that cannot fail in one loop, and reports whether this is one.
func widenAll(dst, src *column.Values, from, to column.Type) bool {
	signed32 := from.Physical == column.Int32 && from.IsInteger() && !from.Unsigned
	switch {
	case signed32 && to == column.Int64Type:
		widen[int32, int64](dst, src)
	case signed32 && to == column.DoubleType:
		widen[int32, float64](dst, src)
	case from == column.FloatType && to == column.DoubleType:
		widen[float32, float64](dst, src)
	default:
		return false
	}
	return true
}

func widen[From, To column.Number](dst, src *column.Values) {
	var added []byte
	dst.Data, added = column.Extend(dst.Data, src.Len()*dst.Width)
	out := column.As[To](added)
	for i, value := range column.As[From](src.Data) {
		out[i] = To(value)
	}
}

// sameBytes reports whether every value of from is stored and ordered alike in to.
func sameBytes(from, to column.Type) bool {
	switch {
	case from == to:
		return true
	case from.Physical != to.Physical || from.Length != to.Length:
		return false
	case from.IsInteger() && to.IsInteger():
		return bitsOf(from) < bitsOf(to) && (from.Unsigned || !to.Unsigned) ||
			bitsOf(from) == bitsOf(to) && from.Unsigned == to.Unsigned
	case from.Logical == column.Decimal && to.Logical == column.Decimal:
		return from.Scale == to.Scale && from.Precision <= to.Precision
	}
	return from.IsText() && (to == column.StringType || to == column.BinaryType)
}

func bitsOf(integer column.Type) int {
	if integer.Logical == column.Integer {
		return int(integer.Bits)
	}
	return 8 * integer.Width()
}
