package render

import (
	"bytes"
	"math"
	"unicode/utf8"
)

// byteSet is four bytes, and all that are less than below when taken as signed.
// Its index method returns the place of the first of them in a text, or the text's length.
type byteSet struct {
	bytes [4]byte
	below int8
}

func (s *byteSet) indexPortable(text []byte) int {
	for i, c := range text {
		if int8(c) < s.below || c == s.bytes[0] || c == s.bytes[1] || c == s.bytes[2] || c == s.bytes[3] {
			return i
		}
	}
	return len(text)
}

// jsonSpecial holds what needs an escape, and the bytes beyond ASCII, which need a check.
var jsonSpecial = byteSet{[4]byte{'"', '\\', '"', '\\'}, ' '}

// AppendQuoted appends text as a JSON string. JSON cannot hold a byte that is not UTF-8, so such
// a byte XX becomes \udcXX, as in Python's surrogateescape, from which it can be recovered.
func AppendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	start := 0
	for i := jsonSpecial.index(text); i < len(text); i += jsonSpecial.index(text[i:]) {
		if n := multibytePrefix(text[i:]); n > 0 {
			i += n
			continue
		}
		dst = appendEscape(append(dst, text[start:i]...), text[i])
		i++
		start = i
	}
	return append(append(dst, text[start:]...), '"')
}

// multibytePrefix measures the valid characters beyond ASCII that text starts with.
func multibytePrefix(text []byte) (n int) {
	for n < len(text) && text[n] >= utf8.RuneSelf {
		_, size := utf8.DecodeRune(text[n:])
		if size == 1 {
			break
		}
		n += size
	}
	return n
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't', '\b': 'b', '\f': 'f'}

func appendEscape(dst []byte, c byte) []byte {
	const hex = "0123456789abcdef"
	switch {
	case shortEscapes[c] != 0:
		return append(dst, '\\', shortEscapes[c])
	case c >= utf8.RuneSelf:
		return append(dst, '\\', 'u', 'd', 'c', hex[c>>4], hex[c&15])
	}
	return append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
}

func csvSpecial(delimiter string) *byteSet {
	return &byteSet{[4]byte{'"', '\n', '\r', delimiter[0]}, math.MinInt8}
}

// fragile reports whether a CSV reader could change text that has no special byte in it: take it
// for NULL, trim it, or drop it as a comment or a byte order mark.
func fragile(text []byte) bool {
	if len(text) == 0 {
		return true
	}
	first, last := text[0], text[len(text)-1]
	return first <= ' ' || last <= ' ' || first == '#' || first == 0xef && string(text[:min(3, len(text))]) == "\ufeff"
}

// appendCSV appends text as a CSV field, in quotes if it needs them.
func (s *byteSet) appendCSV(dst, text []byte) []byte {
	if s.index(text) == len(text) && !fragile(text) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for i := bytes.IndexByte(text, '"'); i >= 0; i = bytes.IndexByte(text, '"') {
		dst, text = append(append(dst, text[:i+1]...), '"'), text[i+1:]
	}
	return append(append(dst, text...), '"')
}
