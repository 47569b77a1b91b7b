package render

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"

	"github.com/x448/float16"
)

// AppendDouble appends the shortest text that reads back as x and that no reader takes for an
// integer: 1.0, 0.1, 2.5e-7, 1e16, NaN, inf, -inf.
func AppendDouble(dst []byte, x float64) []byte {
	dst, out := spare(dst)
	return dst[:len(dst)+putDouble(out, x)]
}

// AppendFloat is AppendDouble for the digits that tell one float32 from the next.
func AppendFloat(dst []byte, x float32) []byte { return AppendDouble(dst, widen(x)) }

// widen returns the double that has the same shortest text as a float32.
func widen(x float32) float64 {
	single := math.Float32bits(x)
	exponent, significand := 150-int(single>>23&0xff), uint64(single&(1<<23-1))
	// A small power of two is not exact in the digits that shortest keeps.
	if exponent >= 1 && exponent <= 60 && (significand != 0 || exponent < 30) {
		head, last, places := shortest(significand|1<<23, exponent)
		return math.Copysign(float64(int64(head*10+last))/math.Pow10(places+1), float64(x))
	}
	if x == 0 {
		return float64(x)
	}
	var text [24]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(text[:0], float64(x), 'e', -1, 32)), 64)
	return wide
}

func appendAnyDouble(dst []byte, x float64) []byte {
	start, magnitude := len(dst), math.Abs(x)
	switch {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 1):
		return append(dst, "inf"...)
	case math.IsInf(x, -1):
		return append(dst, "-inf"...)
	case x == 0 || 1e-4 <= magnitude && magnitude < 1e16:
		if dst = strconv.AppendFloat(dst, x, 'f', -1, 64); bytes.IndexByte(dst[start:], '.') < 0 {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	dst = strconv.AppendFloat(dst, x, 'e', -1, 64)
	at := bytes.LastIndexByte(dst, 'e') + 1
	exponent := bytes.TrimLeft(dst[at:], "+-0")
	if dst[at] == '-' {
		at++
	}
	return append(dst[:at], exponent...)
}

func appendFloat16(dst, v []byte) []byte {
	half := float16.Frombits(le.Uint16(v))
	x := float64(half.Float32())
	// From 1024 on every value is whole, and fewer digits would be no shorter.
	for precision := 0; math.Abs(x) < 1024 && precision < 4; precision++ {
		short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', precision, 64), 64)
		if float16.Fromfloat32(float32(short)) == half {
			return AppendDouble(dst, short)
		}
	}
	if math.Abs(x) < 1024 {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 4, 64), 64)
	}
	return AppendDouble(dst, x)
}

var powersOfFive = [...]uint64{
	1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625, 1220703125,
	6103515625, 30517578125, 152587890625, 762939453125, 3814697265625, 19073486328125,
}

// The bits of 1e-4 and of 2^52, between which shortest applies.
const smallestPlain, firstWhole = 0x3f1a36e2eb1c432d, 0x4330000000000000

// shortest finds the digits of significand / 2^exponent, for an exponent from 1 to 66: head, which
// has places of them after the decimal point, and a last one that is 0 unless it is needed.
//
// It scales the float by the power of ten that makes the gap to its neighbours between 0.1
// and 1. In this range that takes one exact multiplication. At most one integer then lies
// within half a gap; if none does, the nearest tenth always will. No boundary is an integer,
// and a power of two, whose lower gap is narrower, is one.
func shortest(significand uint64, exponent int) (head, last uint64, places int) {
	gap, places := scaleFor(exponent)
	head, fraction := bits.Mul64(significand, gap)
	last, rest := bits.Mul64(fraction, 10)
	_, up := bits.Add64(rest, 1<<63-1+last&1, 0) // to the nearest, and a tie to even
	last += up
	beyond, up := bits.Add64(fraction, gap>>1, 0)
	head += up
	if beyond < gap {
		last = 0
	}
	return head, last, places
}

// scaleFor returns the power of ten that shortest scales by, and the scaled gap as a fraction of 2^64.
func scaleFor(exponent int) (gap uint64, places int) {
	places = exponent * 78913 >> 18 // times log10(2)
	return powersOfFive[places] << ((64 + places - exponent) & 63), places
}

// putDouble writes what AppendDouble appends, and returns its length.
func putDouble(whole *slot, x float64) int {
	sign, magnitude := int(math.Float64bits(x)>>63), math.Float64bits(x)&(1<<63-1)
	whole[0] = '-'
	out := (*[40]byte)(whole[sign:])
	if magnitude-smallestPlain >= firstWhole-smallestPlain {
		if magnitude == 0 {
			return sign + copy(out[:], "0.0")
		}
		return len(appendAnyDouble(whole[:0], x))
	}
	head, last, places := shortest(magnitude&(1<<52-1)|1<<52, 1075-int(magnitude>>52))
	point := 16 - places // of the sixteen digits in head
	if head < 1e15 {
		head, last, point = head*10+last, 0, point-1
	}
	a, b := digits8(head/1e8), digits8(head%1e8)
	digits := 8 - bits.LeadingZeros64(a)>>3
	if b != 0 {
		digits = 16 - bits.LeadingZeros64(b)>>3
	}
	if last != 0 {
		digits = 17
	}
	a, b, last = a|zeros, b|zeros, last|'0'
	switch {
	case point <= 0:
		at := (2 - point) & 7
		le.PutUint64(out[:], zeros-2<<8) // 0.000000
		le.PutUint64(out[at:], a)
		le.PutUint64(out[at+8:], b)
		out[at+16] = byte(last)
		return sign + at + digits
	case point < 8:
		le.PutUint64(out[:], a)
		le.PutUint64(out[point+1:], a>>(8*point&63))
		le.PutUint64(out[9:], b)
	default:
		le.PutUint64(out[:], a)
		le.PutUint64(out[8:], b)
		le.PutUint64(out[point+1:], b>>(8*(point-8)))
	}
	out[point], out[17] = '.', byte(last)
	return sign + max(digits, point+1) + 1
}
