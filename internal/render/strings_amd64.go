//go:build !purego

package render

import (
	"sync"
	"unicode/utf8"
)

// quoting tells stringsAVX2 what to do. A byte's mark is 0, needsQuotes, needsCare, or the
// character that follows escape in its place.
type quoting struct {
	controls    [16]byte  // the marks of the bytes below 16
	below32     byte      // the mark of the bytes from 16 to 31
	bytes       [2]byte   // the other bytes that have a mark
	marks       [2]byte   // and their marks
	first, last [256]byte // 0, needsQuotes or needsCare, at the ends of a string
	escape      byte
}

const needsQuotes, needsCare = 1, 0x80

var jsonQuoting = sync.OnceValue(func() *quoting {
	q := &quoting{escape: '\\', below32: needsCare, bytes: [2]byte{'"', '\\'}, marks: [2]byte{'"', '\\'}}
	for c := range q.first {
		q.first[c] = needsQuotes
	}
	for c := range q.controls {
		if q.controls[c] = shortEscapes[c]; shortEscapes[c] == 0 {
			q.controls[c] = needsCare
		}
	}
	return q
})

func csvQuoting(delimiter byte) *quoting {
	q := &quoting{escape: '"', bytes: [2]byte{'"', delimiter}, marks: [2]byte{'"', needsQuotes}}
	for c := range q.first {
		q.first[c] = byte(needsQuotes * count(fragile([]byte{byte(c), 'a'})))
		q.last[c] = byte(needsQuotes * count(fragile([]byte{'a', byte(c)})))
	}
	q.first["\ufeff"[0]] = needsCare
	q.controls['\n'], q.controls['\r'] = needsQuotes, needsQuotes
	return q
}

// spreads is by a bit for each of eight bytes. As VPSHUFB takes it, it picks them with the ninth before each one whose bit is set.
var spreads = sync.OnceValue(func() *[256][16]byte {
	all := new([256][16]byte)
	for marked := range all {
		picks := all[marked][:0]
		for i := range byte(8) {
			if marked>>i&1 != 0 {
				picks = append(picks, 8)
			}
			picks = append(picks, i)
		}
	}
	return all
})

//go:noescape
func stringsAVX2(s *sheet, data []byte, offsets []uint32, q *quoting, spreads *[256][16]byte) (done int)

// stringPutter returns the bulk writer of strings in a style, or nil if there is none.
func (s style) stringPutter() func(out *sheet, data []byte, offsets []uint32) int {
	var q *quoting
	switch {
	case !hasAVX2():
		return nil
	case s.json:
		q = jsonQuoting()
	case s.delimiter[0] < utf8.RuneSelf:
		q = csvQuoting(s.delimiter[0])
	default:
		return nil
	}
	return func(out *sheet, data []byte, offsets []uint32) int {
		return stringsAVX2(out, data[:cap(data)], offsets, q, spreads())
	}
}
