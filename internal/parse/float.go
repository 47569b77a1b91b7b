package parse

//go:generate go run powers_gen.go

import (
	"bytes"
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

// ExactPowers are the powers of ten that a double holds.
var ExactPowers = [...]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
	1e19, 1e20, 1e21, 1e22,
}

// Float returns the double nearest to the number, which was read from text, and whether
// it is faithful: less than one unit of the last written digit away.
func (n Number) Float(text []byte) (value float64, faithful bool) {
	decided := false
	if n.Form&(Long|Infinite|NaN) == 0 {
		value, faithful, decided = Scale(n.Mantissa, int(n.Exponent))
	}
	switch {
	case decided:
	case n.Form&NaN != 0:
		return math.Float64frombits(0x7FF8 << 48), true
	case n.Form&Infinite != 0:
		value, faithful = math.Inf(1), true
	default:
		value, _ = strconv.ParseFloat(string(text), 64) // Out of range is an infinity, which is not near.
		return value, near(value, appendSignificant(make([]byte, 0, 32), text), int(n.Exponent))
	}
	return math.Float64frombits(math.Float64bits(value) | uint64(n.Form&Minus)<<63), faithful
}

// Scale returns the double nearest to mantissa × 10^exponent, and whether it is less than
// 10^exponent away. It leaves undecided the rare cases that need more than 128 bits.
func Scale(mantissa uint64, exponent int) (value float64, faithful, decided bool) {
	if mantissa < 1<<53 && uint(-exponent) < uint(len(ExactPowers)) {
		return float64(int64(mantissa)) / ExactPowers[-exponent], true, true
	}
	if mantissa == 0 {
		return 0, true, true
	}
	return ScaleLong(mantissa, exponent)
}

// ScaleLong is Scale without the shortcut for short mantissas, whose branch costs more than it
// saves where short and long ones alternate. The mantissa is not zero.
//
// It is the method of Eisel and Lemire. The bits of the product below the double's 53 are
// the rounding error, which gives faithfulness for one more multiplication.
func ScaleLong(mantissa uint64, exponent int) (value float64, faithful, decided bool) {
	if uint(exponent-minPower) >= uint(len(powers)) {
		return 0, false, false
	}
	power, shift := &powers[exponent-minPower], bits.LeadingZeros64(mantissa)
	high, low := bits.Mul64(mantissa<<(shift&63), power[0])
	extra, _ := bits.Mul64(mantissa<<(shift&63), power[1])
	low, carry := bits.Add64(low, extra, 0)
	high += carry

	top := high >> 63
	drop := (10 + top) & 63
	rest := high<<((64-drop)&63) | low>>drop // in units of 2^-64 of the double's last bit
	significand := high>>drop + rest>>63
	biased := exponent*217706>>16 + 1086 - shift + int(top) // 217706/2^16 is log2(10)
	miss, _ := bits.Mul64(rest^uint64(int64(rest)>>63), mantissa)

	const slack = 8 // covers the truncation of the power and of the products
	decided = rest-(1<<63-slack) > 2*slack && miss-significand+slack > 2*slack && uint(biased-1) < 2045
	return math.Float64frombits(uint64(biased-1)<<52 + significand), miss < significand, decided
}

// near reports whether |value| is less than 10^exponent from digits × 10^exponent.
func near(value float64, digits []byte, exponent int) bool {
	const mostDigits = 1100 // no double has more
	value = math.Abs(value)
	switch {
	case len(digits) == 0:
		return true
	case value == 0 || value > math.MaxFloat64 || len(digits) > mostDigits:
		return false
	}
	var text, rounded [48]byte
	if bytes.Equal(digits, appendSignificant(rounded[:0], strconv.AppendFloat(text[:0], value, 'e', len(digits)-1, 64))) {
		return true
	}
	units := new(big.Rat).SetFloat64(value)
	power := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(exponent, -exponent))), nil))
	if exponent > 0 {
		power.Inv(power)
	}
	written, _ := new(big.Rat).SetString(string(digits))
	units.Mul(units, power).Sub(units, written)
	return units.Abs(units).Cmp(big.NewRat(1, 1)) < 0
}

// holds reports whether value, a float of any width, stands for the number read from text.
// Zeros at the end do not count as written, since the shortest text of a float has them.
func (n Number) holds(value float64, text []byte) bool {
	digits := appendSignificant(make([]byte, 0, 32), text)
	trimmed := bytes.TrimRight(digits, "0")
	return near(value, trimmed, int(n.Exponent)+len(digits)-len(trimmed))
}
