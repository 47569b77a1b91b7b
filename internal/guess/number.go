package guess

import (
	"bytes"
	"net/netip"
	"unicode"
	"unicode/utf8"

	"github.com/inlay/inlay/internal/parse"
)

const typesetMinus = "−"

// respell returns a number as package parse reads it: with a point, a plain minus and no
// separators of thousands, which it reports. It may use buffer, and returns nil for text
// that is no number with this decimal mark.
func respell(buffer, text []byte, point byte) (plain []byte, groups marks) {
	rest, out := text, buffer
	switch {
	case len(rest) > 0 && (rest[0] == '-' || rest[0] == '+'):
		out, rest = append(out, rest[0]), rest[1:]
	case bytes.HasPrefix(rest, []byte(typesetMinus)):
		out, rest = append(out, '-'), rest[len(typesetMinus):]
	}
	sign, lead := len(out), countDigits(rest)
	out, rest = append(out, rest[:lead]...), rest[lead:]
	if separator := groupSeparator(rest, point); len(separator) > 0 {
		if lead == 0 || lead > 3 || out[sign] == '0' || isAddress(text) {
			return nil, 0
		}
		for bytes.HasPrefix(rest, separator) {
			if rest = rest[len(separator):]; countDigits(rest) != 3 {
				return nil, 0
			}
			out, rest = append(out, rest[:3]...), rest[3:]
		}
		if groups = sawGroup; separator[0] == ' ' {
			groups |= sawSpaceGroup
		}
	}
	if len(rest) > 0 && rest[0] == point {
		if point == ',' && (lead == 0 || countDigits(rest[1:]) == 0) {
			return nil, 0
		}
		out, rest = append(out, '.'), rest[1:]
	}
	if groups != 0 && countDigits(rest) != len(rest) || len(rest) > 0 && rest[0] == '.' {
		return nil, 0
	}
	return append(out, rest...), groups
}

func countDigits(text []byte) (n int) {
	for n < len(text) && text[n]-'0' < 10 {
		n++
	}
	return n
}

// groupSeparator returns the separator of thousands that text starts with.
func groupSeparator(text []byte, point byte) []byte {
	switch r, size := utf8.DecodeRune(text); r {
	case rune(point):
	case '.', ',', ' ', '\'', '’', '\u00a0', '\u2009', '\u202f':
		return text[:size]
	}
	return nil
}

func isAddress(text []byte) bool {
	if len(text) < len("1.100.100.100") || bytes.Count(text, []byte(".")) != 3 {
		return false
	}
	_, err := netip.ParseAddr(string(text))
	return err == nil
}

func isNumber(text []byte) bool {
	var t Tally
	t.addNumber(text)
	return t.out&asNumber != asNumber
}

// IsAmount reports whether text is a number with a currency sign, a unit or an accountant's minus.
func IsAmount(text []byte) bool {
	text = trim(text)
	bare := bytes.TrimFunc(text, func(r rune) bool {
		return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) || r == '%' || r == '(' || r == ')' || r == '-'
	})
	if number, unit, found := bytes.Cut(bare, []byte(" ")); found && len(unit) <= 5 && countDigits(unit) == 0 {
		bare = number
	}
	return len(bare) < len(text) && countDigits(bare) > 0 && isNumber(bare)
}

// looksLikeCodes reports whether signs and exponents are more likely parts of phone
// numbers, as in +4930123456, or of codes, as in 12E3.
func looksLikeCodes(n *parse.Numbers) bool {
	measured := n.Forms&(parse.Point|parse.SignedExponent) != 0
	return !measured && (n.Forms&parse.BareExponent != 0 || n.Forms&(parse.Plus|parse.Minus) == parse.Plus)
}
