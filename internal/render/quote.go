package render

import "unicode/utf8"

// AppendQuoted appends text as a JSON string. JSON cannot hold a byte that is not UTF-8, so such
// a byte XX becomes \udcXX, as in Python's surrogateescape, from which it can be recovered.
func AppendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	start := 0
	for i := 0; i < len(text); {
		c := text[i]
		if c >= utf8.RuneSelf {
			if _, size := utf8.DecodeRune(text[i:]); size > 1 {
				i += size
				continue
			}
		} else if c >= ' ' && c != '"' && c != '\\' {
			i++
			continue
		}
		dst = appendEscape(append(dst, text[start:i]...), c)
		i++
		start = i
	}
	return append(append(dst, text[start:]...), '"')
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
