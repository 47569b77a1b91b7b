package csv

import (
	"bytes"
	"encoding/binary"
	"unsafe"
)

// cells is one column of a window, for loops that cannot afford to check bounds.
type cells struct {
	text   unsafe.Pointer
	bounds unsafe.Pointer
	step   int
}

func (w *window) cells(field int) cells {
	return cells{unsafe.Pointer(unsafe.SliceData(w.buf)), unsafe.Pointer(&w.bounds[field]), 4 * w.stride}
}

// span returns the offset and length of a row's field, quotes included.
func (c cells) span(row int) (from, size int) {
	pair := (*[2]uint32)(unsafe.Add(c.bounds, row*c.step))
	return int(pair[0]) + 1, int(pair[1]-pair[0]) - 1
}

// bare is span without the quotes, if the field starts with one.
func (c cells) bare(row int) (from, size int) {
	if from, size = c.span(row); c.at(from) == '"' {
		return from + 1, size - 2
	}
	return from, size
}

func (c cells) at(offset int) byte { return *(*byte)(unsafe.Add(c.text, offset)) }

// word loads eight bytes, which may reach up to pad bytes outside the text.
func (c cells) word(offset int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(c.text, offset))[:])
}

func (c cells) bytes(from, size int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(c.text, from)), size)
}

// appendUnquoted appends the text of a field that starts with a quote. If anything but spaces
// follows the closing quote, the field is taken as typed.
func appendUnquoted(dst, field []byte) []byte {
	start := len(dst)
	for rest := field[1:]; ; {
		quote := bytes.IndexByte(rest, '"')
		if quote >= 0 && quote+1 < len(rest) && rest[quote+1] == '"' {
			dst, rest = append(dst, rest[:quote+1]...), rest[quote+2:]
			continue
		}
		if quote < 0 || quote+1 < len(rest) && len(bytes.TrimLeft(rest[quote+1:], " ")) > 0 {
			return append(dst[:start], field...)
		}
		return append(dst, rest[:quote]...)
	}
}

// unquote returns the text of a field, which may be in *scratch, and whether it is bare and empty.
func (d dialect) unquote(field []byte, scratch *[]byte) (text []byte, null bool) {
	if d.spaced {
		field = bytes.TrimLeft(field, " ")
	}
	if len(field) > 0 && field[0] == '"' {
		*scratch = appendUnquoted((*scratch)[:0], field)
		return *scratch, false
	}
	return field, len(field) == 0
}
