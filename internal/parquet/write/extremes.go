package write

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/inlay/inlay/internal/column"
)

// extremes finds the least and the greatest of at least one value.
func (o order) extremes(v *column.Values) (low, high int, ok bool) {
	switch t := o.t; {
	case o.compare == nil:
		return 0, 0, false
	case t.Physical == column.Double:
		return numberExtremes(column.As[float64](v.Data))
	case t.Physical == column.Float:
		return numberExtremes(column.As[float32](v.Data))
	case t.Physical == column.Int64 && t.Unsigned:
		return numberExtremes(column.As[uint64](v.Data))
	case t.Physical == column.Int64:
		return numberExtremes(column.As[int64](v.Data))
	case t.Physical == column.Int32 && t.Unsigned:
		return numberExtremes(column.As[uint32](v.Data))
	case t.Physical == column.Int32:
		return numberExtremes(column.As[int32](v.Data))
	case t.Physical == column.Boolean:
		return max(bytes.IndexByte(v.Data, 0), 0), max(bytes.IndexByte(v.Data, 1), 0), true
	case t.Physical == column.ByteArray && o.bytewise():
		low, high = textExtremes(v)
		return low, high, true
	case v.Width >= 4 && v.Width <= 16:
		low, high = fixedExtremes(v, t.Logical == column.Decimal)
		return low, high, true
	}
	for i := range v.Len() {
		switch value := v.At(i); {
		case o.t.Logical == column.Float16 && math.IsNaN(column.FloatOf(value)):
			return 0, 0, false
		case o.compare(value, v.At(low)) < 0:
			low = i
		case o.compare(value, v.At(high)) > 0:
			high = i
		}
	}
	return low, high, true
}

func numberExtremes[T column.Number](values []T) (low, high int, ok bool) {
	least, greatest := values[0], values[0]
	for i, v := range values {
		switch {
		case v > greatest:
			greatest, high = v, i
		case v >= least:
		case v < least:
			least, low = v, i
		default: // NaN
			return 0, 0, false
		}
	}
	return low, high, true
}

// textExtremes settles most values by their first eight bytes.
func textExtremes(v *column.Values) (low, high int) {
	data, start := v.Data, v.Offsets[0]
	lowKey, highKey := uint64(math.MaxUint64), uint64(0)
	for i, end := range v.Offsets[1:] {
		var key uint64
		if int(start)+8 <= len(data) {
			key = binary.BigEndian.Uint64(data[start:]) &^ (math.MaxUint64 >> (8 * min(end-start, 8)))
		} else {
			var padded [8]byte
			copy(padded[:], data[start:end])
			key = binary.BigEndian.Uint64(padded[:])
		}
		if key <= lowKey && bytes.Compare(data[start:end], v.At(low)) <= 0 {
			low, lowKey = i, key
		}
		if key >= highKey && bytes.Compare(data[start:end], v.At(high)) >= 0 {
			high, highKey = i, key
		}
		start = end
	}
	return low, high
}

// fixedExtremes compares big-endian values of 4 to 16 bytes by two words, which may overlap.
func fixedExtremes(v *column.Values, signed bool) (low, high int) {
	be, width := binary.BigEndian, v.Width
	var sign uint64
	if signed {
		sign = 1 << 63
	}
	least, greatest := [2]uint64{math.MaxUint64, math.MaxUint64}, [2]uint64{}
	for i := range v.Len() {
		var first, last uint64
		if value := v.Data[i*width:][:width]; width >= 8 {
			first, last = be.Uint64(value)^sign, be.Uint64(value[width-8:])
		} else {
			first, last = uint64(be.Uint32(value))<<32^sign, uint64(be.Uint32(value[width-4:]))
		}
		if below(first, last, least[0], least[1]) {
			low, least = i, [2]uint64{first, last}
		}
		if below(greatest[0], greatest[1], first, last) {
			high, greatest = i, [2]uint64{first, last}
		}
	}
	return low, high
}

// below compares two numbers of two words each.
func below(aFirst, aLast, bFirst, bLast uint64) bool {
	_, borrowed := bits.Sub64(aLast, bLast, 0)
	_, borrowed = bits.Sub64(aFirst, bFirst, borrowed)
	return borrowed != 0
}
