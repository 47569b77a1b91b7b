package textin

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

const replacement = "\ufffd"

// decoderFor decodes a charset other than UTF-8. Decoders put U+FFFD for bytes that the charset lacks.
// Where that cannot be a character of the text, it becomes invalid UTF-8, whose line the readers name.
func decoderFor(charset encoding.Encoding) transform.Transformer {
	if _, err := charset.NewEncoder().String(replacement); err == nil {
		return charset.NewDecoder()
	}
	return spoiler{charset.NewDecoder()}
}

type spoiler struct{ transform.Transformer }

func (s spoiler) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = s.Transformer.Transform(dst, src, atEOF)
	for rest := dst[:written]; ; {
		at := bytes.Index(rest, []byte(replacement))
		if at < 0 {
			return written, read, err
		}
		rest = rest[at+copy(rest[at:], "\xff\xff\xff"):]
	}
}
