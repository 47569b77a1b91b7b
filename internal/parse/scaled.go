package parse

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/inlay/inlay/internal/column"
)

var (
	errNotNumber = errors.New("it is not a number")
	errFraction  = errors.New("it would lose digits after the point")
	errRange     = errors.New("it is out of range")
)

// magnitude appends |text| × 10^scale as 64-bit limbs, the lowest first, if that is an
// integer of at most the given number of digits.
func magnitude(limbs []uint64, text []byte, precision, scale int) (_ []uint64, negative bool, err error) {
	n, size := ScanNumber(text)
	if size == 0 || size < len(text) {
		return nil, false, errNotNumber
	}
	negative, shift := n.Form&Minus != 0, int(n.Exponent)+scale
	switch {
	case n.Mantissa == 0 && n.Form&Long == 0:
		return append(limbs, 0), false, nil
	case int(n.Whole)+scale > precision:
		return nil, false, errRange
	case n.Form&Long == 0 && shift >= 0:
		limbs = append(limbs, n.Mantissa)
	default:
		digits := appendSignificant(make([]byte, 0, 48), text)
		trimmed := bytes.TrimRight(digits, "0")
		if shift += len(digits) - len(trimmed); shift < 0 {
			return nil, false, errFraction
		}
		for part := range slices.Chunk(trimmed, 19) {
			value, _ := digitRun(0, part, 0)
			limbs = multiplyAdd(limbs, Pow10[len(part)], value)
		}
	}
	for ; shift > 0; shift -= 19 {
		limbs = multiplyAdd(limbs, Pow10[min(shift, 19)], 0)
	}
	return limbs, negative, nil
}

// Pow10 holds the powers of ten that fit in 64 bits.
var Pow10 = [20]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

func multiplyAdd(limbs []uint64, factor, carry uint64) []uint64 {
	for i, limb := range limbs {
		high, low := bits.Mul64(limb, factor)
		limbs[i], carry = bits.Add64(low, carry, 0)
		carry += high
	}
	if carry != 0 {
		limbs = append(limbs, carry)
	}
	return limbs
}

// integerFunc also serves decimals that are stored as integers. 7.0 and 7e3 are integers.
func integerFunc(t column.Type) Func {
	width, size, precision := t.Width(), 8*t.Width(), 20
	switch t.Logical {
	case column.Integer:
		size = min(size, int(t.Bits))
	case column.Decimal:
		precision = t.Precision
	}
	highest, lowest := uint64(1)<<(size-1)-1, uint64(1)<<(size-1)
	if t.Unsigned {
		highest, lowest = math.MaxUint64>>(64-size), 0
	}
	return func(dst, text []byte) ([]byte, error) {
		limbs, negative, err := magnitude(make([]uint64, 0, 2), text, precision, t.Scale)
		switch {
		case err != nil:
			return dst, err
		case len(limbs) > 1 || !negative && limbs[0] > highest || negative && limbs[0] > lowest:
			return dst, errRange
		case negative:
			limbs[0] = -limbs[0]
		}
		return appendInt(dst, int64(limbs[0]), width), nil
	}
}

func appendInt(dst []byte, value int64, width int) []byte {
	if width == 4 {
		return binary.LittleEndian.AppendUint32(dst, uint32(value))
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(value))
}

// wideDecimalFunc writes big-endian two's complement, as short as can be if the type has no length.
func wideDecimalFunc(t column.Type) Func {
	const mostDigits = 10_000
	return func(dst, text []byte) ([]byte, error) {
		if t.Precision > mostDigits {
			return dst, fmt.Errorf("decimals of over %d digits are not read", mostDigits)
		}
		limbs, negative, err := magnitude(make([]uint64, 0, 4), text, t.Precision, t.Scale)
		if err != nil {
			return dst, err
		}
		var sign byte
		if negative { // -x is ^(x-1)
			sign = 0xFF
			for i, borrow := 0, uint64(1); borrow != 0; i++ {
				limbs[i], borrow = bits.Sub64(limbs[i], 0, borrow)
			}
		}
		last := len(limbs) - 1
		need := 8*last + bits.Len64(limbs[last])/8 + 1
		if t.Length > 0 && need > t.Length {
			return dst, errRange
		}
		dst, out := column.Extend(dst, max(need, t.Length))
		for i := range out {
			var b byte
			if i/8 <= last {
				b = byte(limbs[i/8] >> (i % 8 * 8))
			}
			out[len(out)-1-i] = b ^ sign
		}
		return dst, nil
	}
}
