// Package parse turns text into stored values, exactly or with an error, and holds the rules
// by which the text of numbers and dates is given a type.
package parse

import (
	"encoding/binary"
	"math"
)

// Number is decimal text taken apart. Its value is Mantissa × 10^Exponent, unless it is Long.
type Number struct {
	Mantissa uint64
	Exponent int32 // of the last written digit
	Whole    int32 // digits before the point once the exponent is applied, without leading zeros
	Form     Form
}

// Form records how a number was written.
type Form uint16

// The marks of a Form.
const (
	Minus          Form = 1 << iota
	Plus                // a leading +
	Padded              // a needless leading zero, as in 007
	Point               // a decimal point
	BareExponent        // 1e5
	SignedExponent      // 1e+5, 1e-5
	Long                // over 19 significant digits, so Mantissa is meaningless
	Infinite
	NaN

	fractional = Point | BareExponent | SignedExponent | Infinite | NaN
)

// maxExponent is far beyond every type, and keeps exponents from overflowing.
const maxExponent = 100_000_000

// IsInteger reports whether the number was written as bare digits.
func (n Number) IsInteger() bool { return n.Form&fractional == 0 }

// ScanNumber reads the number at the start of text and returns its length, or 0 if there is none.
// It accepts more than JSON does: +1, 01, .5 and 5. are numbers.
func ScanNumber(text []byte) (n Number, size int) {
	start := 0
	if len(text) > 0 {
		switch text[0] {
		case '-':
			n.Form, start = Minus, 1
		case '+':
			n.Form, start = Plus, 1
		}
	}
	mantissa, i := digitRun(0, text, start)
	whole, scale := i-start, 0
	if i < len(text) && text[i] == '.' {
		n.Form |= Point
		point := i + 1
		mantissa, i = digitRun(mantissa, text, point)
		scale = i - point
	}
	if whole+scale == 0 || whole+scale > maxExponent {
		return Number{}, 0
	}
	if whole == 0 || text[start] == '0' {
		if whole > 1 {
			n.Form |= Padded
		}
		whole -= leadingZeros(text[start:i])
	}
	if whole+scale > 19 {
		n.Form |= Long
	}
	exponent := 0
	if i+1 < len(text) && text[i]|0x20 == 'e' {
		var form Form
		exponent, form, i = scanExponent(text, i)
		n.Form |= form
	}
	n.Mantissa, n.Exponent, n.Whole = mantissa, int32(exponent-scale), int32(whole+exponent)
	return n, i
}

// ParseNumber reads text that is one number, NaN or an infinity.
func ParseNumber(text []byte) (Number, bool) {
	n, size := ScanNumber(text)
	if size == 0 {
		return nonFinite(text)
	}
	return n, size == len(text)
}

func nonFinite(text []byte) (Number, bool) {
	var n Number
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		if text[0] == '-' {
			n.Form = Minus
		}
		text = text[1:]
	}
	switch string(text) {
	case "NaN", "nan", "NAN":
		n.Form = NaN
	case "Inf", "inf", "INF", "Infinity", "infinity", "INFINITY":
		n.Form |= Infinite
	default:
		return Number{}, false
	}
	return n, true
}

// digitRun adds the digits from text[i] on to value, which wraps past 19 digits.
func digitRun(value uint64, text []byte, i int) (uint64, int) {
	for ; i+8 <= len(text); i += 8 {
		word := binary.LittleEndian.Uint64(text[i:]) ^ Zeros
		if NonDigits(word) != 0 {
			break
		}
		value = value*1e8 + EightDigits(word)
	}
	for ; i < len(text) && text[i]-'0' < 10; i++ {
		value = value*10 + uint64(text[i]-'0')
	}
	return value, i
}

// Zeros is "00000000". XOR with it turns eight digits into their values.
const Zeros = 0x3030303030303030

// NonDigits sets the top bit of the first byte of word that is above 9, and of none before it.
func NonDigits(word uint64) uint64 { return (word + 0x7676767676767676 | word) & 0x8080808080808080 }

// EightDigits joins eight digit values, the most significant in the lowest byte.
func EightDigits(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00FF00FF00FF00FF
	word = word * (100<<16 + 1) >> 16 & 0x0000FFFF0000FFFF
	return word * (10000<<32 + 1) >> 32
}

func leadingZeros(digits []byte) (n int) {
	for _, c := range digits {
		if c == '0' {
			n++
		} else if c != '.' {
			break
		}
	}
	return n
}

func scanExponent(text []byte, at int) (exponent int, form Form, end int) {
	start, form := at+1, BareExponent
	if text[start] == '-' || text[start] == '+' {
		start, form = start+1, SignedExponent
	}
	for end = start; end < len(text) && text[end]-'0' < 10; end++ {
		exponent = min(exponent*10+int(text[end]-'0'), maxExponent)
	}
	if end == start {
		return 0, 0, at
	}
	if text[at+1] == '-' {
		exponent = -exponent
	}
	return exponent, form, end
}

// Int64 returns the value of a number that is bare digits and in range.
func (n Number) Int64() (int64, bool) {
	if n.Form&Minus != 0 {
		return -int64(n.Mantissa), n.Form&(fractional|Long) == 0 && n.Mantissa <= 1<<63
	}
	return int64(n.Mantissa), n.Form&(fractional|Long) == 0 && n.Mantissa <= math.MaxInt64
}

// Int reads an int64 written as bare digits with an optional sign.
func Int(text []byte) (int64, bool) {
	n, size := ScanNumber(text)
	value, ok := n.Int64()
	return value, ok && size == len(text) && size > 0
}

// Bool reads true and false in lower, upper or title case.
func Bool(text []byte) (value, ok bool) {
	switch string(text) {
	case "true", "True", "TRUE":
		return true, true
	case "false", "False", "FALSE":
		return false, true
	}
	return false, false
}

// appendSignificant appends the digits of a number's text, without its leading zeros.
func appendSignificant(dst, text []byte) []byte {
	for _, c := range text {
		if c|0x20 == 'e' {
			break
		}
		if c-'0' < 10 && (c != '0' || len(dst) > 0) {
			dst = append(dst, c)
		}
	}
	return dst
}
