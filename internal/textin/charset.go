package textin

import (
	"bytes"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const replacement = "\ufffd"

// replacements spell U+FFFD in the charsets that have it: UTF-8, both UTF-16s and GB18030.
var replacements = [][]byte{[]byte(replacement), []byte("\xfd\xff"), []byte("\xff\xfd"), []byte("\x84\x31\xa4\x37")}

// decoderFor decodes a charset, or the one that a byte-order mark names.
func decoderFor(charset encoding.Encoding) transform.Transformer {
	var decoder transform.Transformer = charset.NewDecoder()
	if charset == unicode.UTF8 {
		decoder = transform.Nop // The readers check it.
	} else if _, err := charset.NewEncoder().String(replacement); err != nil {
		decoder = spoiler{decoder, nil}
	}
	return spoiler{unicode.BOMOverride(decoder), replacements}
}

// spoiler makes invalid UTF-8, whose line the readers name, of the U+FFFD that
// a decoder puts for bad bytes without an error.
type spoiler struct {
	transform.Transformer
	genuine [][]byte // the bytes that do stand for U+FFFD
}

func (s spoiler) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if !s.hasGenuine(src) {
		written, read, err = s.Transformer.Transform(dst, src, atEOF)
		spoil(dst[:written])
		return written, read, err
	}
	// With just enough room for one character, a decoder shows which bytes it came from.
	for room := 1; written+room <= len(dst); room++ {
		out := dst[written : written+room]
		n, used, err := s.Transformer.Transform(out, src[read:], atEOF)
		if !s.hasGenuine(src[read : read+used]) {
			spoil(out[:n])
		}
		if written, read = written+n, read+used; err != transform.ErrShortDst {
			return written, read, err
		}
		if n > 0 {
			room = 0
		}
	}
	return written, read, transform.ErrShortDst
}

func (s spoiler) hasGenuine(src []byte) bool {
	return slices.ContainsFunc(s.genuine, func(spelling []byte) bool { return bytes.Contains(src, spelling) })
}

func spoil(text []byte) {
	for at := bytes.Index(text, []byte(replacement)); at >= 0; at = bytes.Index(text, []byte(replacement)) {
		text = text[at+copy(text[at:], "\xff\xff\xff"):]
	}
}
