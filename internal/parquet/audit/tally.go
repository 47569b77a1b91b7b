package audit

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/render"
)

// tally is what the values of a page or a chunk really are. It is worked out apart from
// the writer's statistics, so that a fault there cannot hide itself.
type tally struct {
	entries, rows, nulls, nans int64
	low, high                  []byte // of the values but NaN; nil if there are none
}

func (t *tally) widen(compare func(a, b []byte) int, value []byte) {
	if t.low == nil {
		t.low, t.high = append([]byte{}, value...), append([]byte{}, value...)
	} else if compare(value, t.high) > 0 {
		t.high = append(t.high[:0], value...)
	} else if compare(value, t.low) < 0 {
		t.low = append(t.low[:0], value...)
	}
}

// widenAtOnce takes in all the values, if their type has a quick way.
func (t *tally) widenAtOnce(compare func(a, b []byte) int, typ column.Type, values *column.Values) (done bool) {
	switch {
	case values.Len() == 0 || typ.Unsigned:
	case typ.Physical == column.Int32:
		return widenByAll(t, compare, column.As[int32](values.Data))
	case typ.Physical == column.Int64:
		return widenByAll(t, compare, column.As[int64](values.Data))
	case typ.Physical == column.Double:
		return widenByAll(t, compare, column.As[float64](values.Data))
	case typ.Physical >= column.ByteArray && typ.Logical == column.Decimal:
		return t.widenByKeys(compare, values, decimalKey)
	case typ.Physical >= column.ByteArray && !typ.IsFloat() && (!typ.IsText() || values.Width == 0 && values.ValidUTF8()):
		return t.widenByKeys(compare, values, prefixKey)
	}
	return false
}

// widenByKeys compares only the values whose key, which never falls as a value rises, is not between two others.
func (t *tally) widenByKeys(compare func(a, b []byte) int, values *column.Values, keyOf func([]byte) int64) (done bool) {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	if t.low != nil {
		low, high = keyOf(t.low), keyOf(t.high)
	}
	for i := range values.Len() {
		value := values.At(i)
		if key := keyOf(value); key <= low || key >= high {
			low, high = min(low, key), max(high, key)
			t.widen(compare, value)
		}
	}
	return true
}

func prefixKey(value []byte) int64 {
	if len(value) < 8 {
		var padded [8]byte
		copy(padded[:], value)
		return int64(binary.BigEndian.Uint64(padded[:])) ^ math.MinInt64
	}
	return int64(binary.BigEndian.Uint64(value)) ^ math.MinInt64
}

// decimalKey is a big-endian number, or the nearest int64.
func decimalKey(value []byte) (key int64) {
	if len(value) == 0 {
		return 0
	}
	sign := int64(int8(value[0])) >> 7
	if len(value) < 8 {
		key = sign
		for _, b := range value {
			key = key<<8 | int64(b)
		}
		return key
	}
	key = int64(binary.BigEndian.Uint64(value[len(value)-8:]))
	differs := byte(key>>63 ^ sign)
	for _, b := range value[:len(value)-8] {
		differs |= b ^ byte(sign)
	}
	if differs != 0 {
		return math.MaxInt64 ^ sign
	}
	return key
}

func widenByAll[T int32 | int64 | float64](t *tally, compare func(a, b []byte) int, numbers []T) (done bool) {
	low, high := numbers[0], numbers[0]
	for _, x := range numbers {
		switch {
		case x < low:
			low = x
		case x > high:
			high = x
		case math.IsNaN(float64(x)):
			return false
		}
	}
	t.widen(compare, column.Bytes([]T{low}))
	t.widen(compare, column.Bytes([]T{high}))
	return true
}

func (t *tally) add(compare func(a, b []byte) int, page *tally) {
	t.entries, t.rows, t.nulls, t.nans = t.entries+page.entries, t.rows+page.rows, t.nulls+page.nulls, t.nans+page.nans
	if page.low != nil {
		t.widen(compare, page.low)
		t.widen(compare, page.high)
	}
}

// contradiction returns the first claim of stored statistics that is untrue, or "".
func (t *tally) contradiction(k *chunkCheck, s *format.Statistics) string {
	c := k.Chunk
	// Writers disagree on whether an empty list counts as a NULL.
	if n := s.NullCount.Value; s.NullCount.Set && n >= 0 && n != t.nulls && (c.Leaf.Rep == 0 || n > t.nulls) {
		return fmt.Sprintf("%d NULLs, but there are %d", n, t.nulls)
	}
	if s.NaNCount.Set && s.NaNCount.Value != t.nans {
		return fmt.Sprintf("%d NaNs, but there are %d", s.NaNCount.Value, t.nans)
	}
	low, high := c.StoredBounds(s)
	if wrong := wrongBound(c.Leaf.Type, low, t.low, 1, s.IsMinValueExact.Value && !k.isLoose(low, t.low)); wrong != "" {
		return "a minimum of " + wrong
	}
	if wrong := wrongBound(c.Leaf.Type, high, t.high, -1, s.IsMaxValueExact.Value && !k.isLoose(high, t.high)); wrong != "" {
		return "a maximum of " + wrong
	}
	return ""
}

// isLoose reports whether a bound that is not the actual one is another entry of the dictionary.
// PyArrow writes such bounds for categories and calls them exact; they cannot make a reader skip a row.
func (k *chunkCheck) isLoose(bound, actual []byte) bool {
	if bytes.Equal(bound, actual) {
		return false
	}
	for i := range k.decoder.Dict.Len() {
		if bytes.Equal(k.decoder.Dict.At(i), bound) {
			return true
		}
	}
	return false
}

// wrongBound is given in inward the sign that comparing a bound with the values must not have.
func wrongBound(t column.Type, bound, actual []byte, inward int, exact bool) string {
	if bound == nil || actual == nil {
		return ""
	}
	mayBeCut := t.Physical == column.FixedLenByteArray && t.Logical != column.Decimal && !t.IsFloat()
	if width := t.Width(); width > 0 && len(bound) != width && !mayBeCut {
		return fmt.Sprintf("%d bytes, but the values have %d", len(bound), width)
	}
	if t.IsFloat() && math.IsNaN(column.FloatOf(bound)) {
		return "" // The specification has readers ignore it.
	}
	if order := column.Comparer(t)(bound, actual); order*inward > 0 || exact && order != 0 {
		return fmt.Sprintf("%s, but it is %s", spell(t, bound), spell(t, actual))
	}
	return ""
}

// spell shows a value in a message.
func spell(t column.Type, value []byte) string {
	if width := t.Width(); width > 0 && len(value) != width {
		return fmt.Sprintf("0x%.32x", value)
	}
	if t.IsText() {
		return fmt.Sprintf("%.60q", value)
	}
	return fmt.Sprintf("%.80s", render.String(t, value))
}
