//go:build !purego

package render

import "unicode/utf8"

// quoting tells stringsAVX512 what to do, by the byte.
type quoting struct {
	// anywhere is 0, needsQuotes, needsCare, or the character that follows escape in its place.
	anywhere    [utf8.RuneSelf]byte
	first, last [256]byte // 0, needsQuotes or needsCare
	escape      byte
}

const needsQuotes, needsCare = 1, 0x80

func jsonQuoting() *quoting {
	q := &quoting{escape: '\\'}
	for c := range q.first {
		q.first[c] = needsQuotes
	}
	for c := range q.anywhere {
		if q.anywhere[c] = shortEscapes[c]; c < ' ' && shortEscapes[c] == 0 {
			q.anywhere[c] = needsCare
		}
	}
	return q
}

func csvQuoting(delimiter byte) *quoting {
	q := &quoting{escape: '"'}
	for c := range q.first {
		q.first[c] = byte(needsQuotes * count(fragile([]byte{byte(c), 'a'})))
		q.last[c] = byte(needsQuotes * count(fragile([]byte{'a', byte(c)})))
	}
	q.first["\ufeff"[0]] = needsCare
	q.anywhere['\n'], q.anywhere['\r'], q.anywhere[delimiter], q.anywhere['"'] = needsQuotes, needsQuotes, needsQuotes, '"'
	return q
}

//go:noescape
func stringsAVX512(s *sheet, data []byte, offsets []uint32, q *quoting) (done int)

// stringPutter returns the bulk writer of strings in a style, or nil if there is none.
func (s style) stringPutter() func(out *sheet, data []byte, offsets []uint32) int {
	var q *quoting
	switch {
	case !hasAVX512():
		return nil
	case s.json:
		q = jsonQuoting()
	case s.delimiter[0] < utf8.RuneSelf:
		q = csvQuoting(s.delimiter[0])
	default:
		return nil
	}
	return func(out *sheet, data []byte, offsets []uint32) int { return stringsAVX512(out, data, offsets, q) }
}
