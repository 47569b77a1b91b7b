package render

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"

	"github.com/inlay/inlay/internal/column"
)

// slot has room for any number or instant, and for the whole words that are stored past its end.
type slot = [48]byte

// spare returns dst with room for a slot after its end, and that slot.
func spare(dst []byte) ([]byte, *slot) {
	dst = slices.Grow(dst, len(slot{}))
	return dst, (*slot)(dst[len(dst):cap(dst)])
}

// zeros turns eight digit values into their characters.
const zeros = 0x3030303030303030

// digits8 spreads n < 10^8 over eight bytes, the first digit in the lowest, by halving in lanes.
func digits8(n uint64) uint64 {
	high := n * 109951163 >> 40
	fours := high | (n-high*10000)<<32
	high = fours * 10486 >> 20 & 0x7f_0000007f
	twos := fours<<16 - high*(100<<16-1)
	high = twos * 103 >> 10 & 0x000f_000f_000f_000f
	return twos<<8 - high*(10<<8-1)
}

// putInt writes n and returns its length.
func putInt(out *slot, n int64) int {
	out[0] = '-'
	at, u := int(uint64(n)>>63), uint64(max(n, -n))
	if u < 1e8 {
		d := digits8(u)
		skip := bits.TrailingZeros64(d|1<<56) & 56
		le.PutUint64(out[at:], (d|zeros)>>skip)
		return at + 8 - skip>>3
	}
	if u >= 1e16 {
		return len(strconv.AppendInt(out[:0], n, 10))
	}
	d := digits8(u / 1e8)
	skip := bits.TrailingZeros64(d) & 56
	le.PutUint64(out[at:], (d|zeros)>>skip)
	at += 8 - skip>>3
	le.PutUint64(out[at:], digits8(u%1e8)|zeros)
	return at + 8
}

func appendInt(dst []byte, n int64) []byte {
	dst, out := spare(dst)
	return dst[:len(dst)+putInt(out, n)]
}

func decimalText(t column.Type) Appender {
	return func(dst, v []byte) []byte {
		if n, fits := unscaled(t.Physical, v); fits {
			return placePoint(appendInt(dst, n), len(dst), t.Scale)
		}
		n := new(big.Int).SetBytes(v)
		if v[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(v))))
		}
		return placePoint(n.Append(dst, 10), len(dst), t.Scale)
	}
}

// unscaled returns the integer of a decimal, if it fits.
func unscaled(storage column.Physical, v []byte) (n int64, fits bool) {
	switch {
	case storage == column.Int32 || storage == column.Int64:
		return column.IntOf(v), true
	case len(v) == 0:
		return 0, true
	case len(v) == 16:
		n = int64(binary.BigEndian.Uint64(v[8:]))
		return n, int64(le.Uint64(v)) == n>>63
	}
	n = int64(int8(v[0]))
	for _, b := range v[1:] {
		if n<<8>>8 != n {
			return 0, false
		}
		n = n<<8 | int64(b)
	}
	return n, true
}

// unscaleAll is unscaled for each of the values.
func unscaleAll(out []int64, storage column.Physical, values *column.Values) (fit bool) {
	done, width := 0, values.Width
	switch {
	case storage == column.Int32:
		for i, n := range column.As[int32](values.Data) {
			out[i] = int64(n)
		}
		return true
	case storage == column.FixedLenByteArray && width > 0 && width <= 8:
		for ; done*width+8 <= len(values.Data); done++ {
			out[done] = int64(binary.BigEndian.Uint64(values.Data[done*width:])) >> ((64 - 8*width) & 63)
		}
	}
	for fit = true; done < len(out) && fit; done++ {
		out[done], fit = unscaled(storage, values.At(done))
	}
	return fit
}

// maxPutScale is the largest scale of decimalPutter.
const maxPutScale = 16

// decimalPutter returns a function that writes an integer divided by 10^scale.
func decimalPutter(scale int) func(*slot, int64) int {
	if scale == 0 {
		return putInt
	}
	unit, shift := uint64(math.Pow10(scale)), uint64(math.Pow10(-scale&7))
	return func(out *slot, n int64) int {
		magnitude := uint64(max(n, -n))
		whole, part := magnitude/unit, magnitude%unit*shift
		at := 2
		if out[0], out[1] = '-', '0'; n >= 0 || whole > 0 {
			at = putInt(out, int64(whole)*(n>>63|1))
		}
		out[at] = '.'
		if scale > 8 {
			le.PutUint64(out[at+9:], digits8(part%1e8)|zeros)
			part /= 1e8
		}
		le.PutUint64(out[at+1:], digits8(part)|zeros)
		return at + 1 + scale
	}
}

// placePoint divides the integer at dst[start:] by 10^scale, keeping every digit.
func placePoint(dst []byte, start, scale int) []byte {
	if scale < 0 {
		return appendInt(append(dst, 'e'), int64(-scale))
	}
	if scale == 0 {
		return dst
	}
	if dst[start] == '-' {
		start++
	}
	if missing := scale + 1 - (len(dst) - start); missing > 0 {
		dst, _ = column.Extend(dst, missing)
		copy(dst[start+missing:], dst[start:])
		for i := range missing {
			dst[start+i] = '0'
		}
	}
	return slices.Insert(dst, len(dst)-scale, '.')
}
