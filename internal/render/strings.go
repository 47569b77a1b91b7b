package render

import (
	"slices"

	"github.com/inlay/inlay/internal/column"
)

// maxBulkText bounds the text for which the room of the worst case is set aside.
const maxBulkText = 8 << 20

// stringFiller returns the filler of strings in JSON or CSV.
func (s style) stringFiller(f frame) filler {
	quote, bulk := s.quoter(), s.stringPutter()
	portable, out := fillStrings(f, `"`, &jsonSpecial, quote), f.sheet()
	if !s.json {
		portable = fillStrings(f, "", csvSpecial(s.delimiter), quote)
	}
	if bulk == nil || len(out.glue) > maxBulkGlue {
		return portable
	}
	return func(t *table, values *column.Values) {
		n, offsets := values.Len(), values.Offsets
		if n == 0 || values.Size() > maxBulkText || s.json && !values.ValidUTF8() {
			portable(t, values)
			return
		}
		const longestEscape = len(`\u0000`)
		out.open(t, f, n, longestEscape*values.Size()+n*len(out.glue))
		for len(offsets) > 1 {
			done := bulk(out, values.Data, offsets)
			if offsets, out.ends = offsets[done:], out.ends[done:]; len(offsets) > 1 {
				at := len(quote(out.out[:out.at], values.Data[offsets[0]:offsets[1]]))
				out.ends[0], out.at = at+out.after, at+copy(out.out[at:], out.glue)
				offsets, out.ends = offsets[1:], out.ends[1:]
			}
		}
		t.data = out.out[:out.at-len(f.before)]
	}
}

// fillStrings scans the values as one text, so that those without a special byte cost a move.
// Such a value goes between two marks; quote takes the others.
func fillStrings(f frame, mark string, special *byteSet, quote Appender) filler {
	glue := f.glue()
	return func(t *table, values *column.Values) {
		if values.Len() == 0 {
			return
		}
		data, start := values.Data[:values.Offsets[values.Len()]], int(values.Offsets[0])
		out, next := append(t.data, f.before...), -1
		for _, offset := range values.Offsets[1:] {
			end := int(offset)
			if next < start {
				next = start + special.index(data[start:])
			}
			text := data[start:end]
			if next < end || mark == "" && fragile(text) {
				out = quote(out, text)
			} else {
				out = appendMarked(out, text, mark)
			}
			t.ends, start = append(t.ends, len(out)+len(f.after)), end
			out = slices.Grow(out, len(glue)+slack)
			out = out[:len(out)+move(out[len(out):cap(out)], glue)]
		}
		t.data = out[:len(out)-len(f.before)]
	}
}

func appendMarked(dst, text []byte, mark string) []byte {
	dst = slices.Grow(dst, len(text)+2+slack)
	at, dst := len(dst), dst[:cap(dst)]
	dst[at] = '"'
	at += len(mark)
	at += move(dst[at:], text)
	dst[at] = '"'
	return dst[:at+len(mark)]
}
