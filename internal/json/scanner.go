package json

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
)

// padding is the zeros that follow a scanner's text. They end every token,
// so loops need no other test for the end and may load whole words.
const padding = 32

// pad appends the padding to text.
func pad(text []byte) []byte { return append(text, make([]byte, padding)...) }

// failed is the position that a method returns once it has set the scanner's fault.
const failed = -1

// fault is why a value could not be read.
type fault struct {
	at    int
	err   error
	field *column.Field // where the value did not fit, if that is the cause
	// guessed means that a wider guess would have held the value.
	guessed bool
}

// scanner reads tokens. Its methods take a position and return the one after what they read.
type scanner struct {
	data      []byte // padded
	fault     fault
	unescaped []byte
	// comments lets gap pass whole lines of them. In an array they could mislead the splitter.
	comments bool
}

func (s *scanner) end() int { return len(s.data) - padding }

func (s *scanner) word(i int) uint64 { return binary.LittleEndian.Uint64(s.data[i : i+8]) }

func (s *scanner) fail(at int, err error) int {
	s.fault = fault{at: at, err: err}
	return failed
}

func (s *scanner) expected(at int, what string) int {
	if at >= s.end() {
		return s.fail(at, fmt.Errorf("invalid JSON: the text ends where %s should be", what))
	}
	return s.fail(at, fmt.Errorf("invalid JSON: expected %s, found %q", what, s.excerpt(at)))
}

func (s *scanner) excerpt(at int) string {
	found, _, _ := bytes.Cut(s.data[at:min(at+100, s.end())], []byte("\n"))
	return parse.Excerpt(bytes.TrimSuffix(found, []byte("\r")))
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func (s *scanner) space(i int) int {
	for isSpace(s.data[i]) {
		i++
	}
	return i
}

// gap passes what may lie between records: space, commas, the record separators and byte order
// marks of files that were joined, and the fences of text that was copied from Markdown.
func (s *scanner) gap(i int) int {
	for {
		switch c := s.data[i]; {
		case c == '{':
			return i
		case isSpace(c) || c == ',' || c == 0x1e:
			i++
		case string(s.data[i:i+3]) == "\ufeff":
			i += 3
		case string(s.data[i:i+3]) == "```":
			for i += 3; s.data[i]|0x20-'a' < 26; {
				i++
			}
		case s.comments && string(s.data[i:i+2]) == "//" && bytes.IndexByte(s.data[i:], '\n') > 0:
			i += bytes.IndexByte(s.data[i:], '\n')
		default:
			return i
		}
	}
}

// The lowest and the highest bit of each byte of a word.
const ones, tops = 0x0101010101010101, 0x8080808080808080

// plainBytes counts the bytes of a word that precede a quote, a backslash, a control character
// or a byte beyond ASCII.
func plainBytes(word uint64) int {
	// XOR with 2 moves the quote next to the control characters.
	return bits.TrailingZeros64((word^2*ones-0x21*ones|(word^'\\'*ones-ones)|word)&tops) >> 3
}

var errNotUTF8 = errors.New("the text is not UTF-8, or not in the charset given; name its encoding with --charset")

// string reads the string that starts at i. Its text is valid until the next call.
func (s *scanner) string(i int) (text []byte, next int) {
	start, escaped := i+1, false
	for i = start; ; {
		n := plainBytes(s.word(i))
		if i += n; n == 8 {
			continue
		}
		switch c := s.data[i]; {
		case c == '"' && !escaped:
			return s.data[start:i], i + 1
		case c == '"':
			s.unescaped = append(s.unescaped, s.data[start:i]...)
			return s.unescaped, i + 1
		case c == '\\':
			if !escaped {
				s.unescaped, escaped = s.unescaped[:0], true
			}
			s.unescaped = append(s.unescaped, s.data[start:i]...)
			if i = s.escape(i); i == failed {
				return nil, failed
			}
			start = i
		case c < ' ' && (c == '\n' || c == '\r' || i >= s.end()):
			return nil, s.fail(i, errors.New("invalid JSON: a string is not closed on its line"))
		case c < ' ':
			return nil, s.fail(i, fmt.Errorf("invalid JSON: a string holds the control character %q without an escape", c))
		}
		for s.data[i] >= utf8.RuneSelf {
			_, size := utf8.DecodeRune(s.data[i:])
			if size == 1 {
				return nil, s.fail(i, errNotUTF8)
			}
			i += size
		}
	}
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// escape adds the meaning of the escape at i to unescaped.
func (s *scanner) escape(i int) int {
	if c := shortEscapes[s.data[i+1]]; c != 0 {
		s.unescaped = append(s.unescaped, c)
		return i + 2
	}
	r, ok := s.codeUnit(i)
	if !ok {
		return s.expected(i, "an escape such as \\n or \\u00e9")
	}
	if utf16.IsSurrogate(r) {
		low, _ := s.codeUnit(i + 6)
		if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
			return s.fail(i, fmt.Errorf("%s is half of a character, which UTF-8 cannot hold", s.data[i:i+6]))
		}
		i += 6
	}
	s.unescaped = utf8.AppendRune(s.unescaped, r)
	return i + 6
}

func (s *scanner) codeUnit(i int) (rune, bool) {
	unit, err := strconv.ParseUint(string(s.data[i+2:i+6]), 16, 16)
	if err != nil || s.data[i] != '\\' || s.data[i+1] != 'u' {
		return 0, false
	}
	return rune(unit), true
}

// token is a value that is not an object or an array.
type token struct {
	kind   kind   // 0 for null, and kindText for any string until it is known to be a moment
	text   []byte // of a string, without its quotes and escapes
	number parse.Number
	moment parse.Moment
}

// scalar reads a token. It takes NaN and the infinities for numbers, since Python writes them bare.
func (s *scanner) scalar(i int, t *token) (next int) {
	c := s.data[i]
	if c == '"' {
		t.kind = kindText
		t.text, next = s.string(i)
		return next
	}
	if digit := i + int(count(c == '-')); s.data[digit]-'0' < 10 {
		n, size := parse.ScanNumber(s.data[i:])
		t.kind, t.text, t.number = kindNumber, s.data[i:i+size], n
		if n.Form&parse.Padded != 0 || n.Form&parse.Point != 0 && s.data[i+bytes.IndexByte(t.text, '.')+1]-'0' > 9 {
			return s.expected(i, "a number without a leading zero or a bare point")
		}
		return i + size
	}
	for next = i + int(count(c == '-')); s.data[next]|0x20-'a' < 26; {
		next++
	}
	switch t.text = s.data[i:next]; {
	case string(t.text) == "null":
		t.kind = 0
	case string(t.text) == "true" || string(t.text) == "false":
		t.kind = kindBool
	case isNonFinite(t.text):
		t.kind = kindNumber
		t.number, _ = parse.ParseNumber(t.text)
	default:
		return s.expected(i, "a value")
	}
	return next
}

func isNonFinite(text []byte) bool {
	return string(text) == "NaN" || string(text) == "Infinity" || string(text) == "-Infinity"
}

func count(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

// member reads from an object's opening brace, if first, or else from the end of a member's value.
// It returns the next key and where its value starts, or no key and the end of the object.
func (s *scanner) member(i int, first bool) (key []byte, next int, more bool) {
	if i, more = s.entry(i, first, '}'); !more {
		return nil, i, false
	}
	if s.data[i] != '"' {
		return nil, s.expected(i, "a key in double quotes"), false
	}
	if key, i = s.string(i); i == failed {
		return nil, failed, false
	}
	if i = s.space(i); s.data[i] != ':' {
		return nil, s.expected(i, "a colon"), false
	}
	return key, s.space(i + 1), true
}

// entry is member without the key, for the object or array that closer ends.
func (s *scanner) entry(i int, first bool, closer byte) (next int, more bool) {
	switch i = s.space(i + int(count(first))); {
	case s.data[i] == closer:
		return i + 1, false
	case first:
		return i, true
	case s.data[i] != ',':
		return s.expected(i, "a comma or "+string(closer)), false
	}
	if i = s.space(i + 1); s.data[i] == closer { // a trailing comma
		return i + 1, false
	}
	return i, true
}

// appendCompact appends JSON without spaces or trailing commas, and with a bare NaN or infinity in quotes.
func appendCompact(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		start := i
		switch c := text[i]; {
		case c == '"':
			for i++; text[i] != '"'; i++ {
				i += int(count(text[i] == '\\'))
			}
			dst = append(dst, text[start:i+1]...)
		case c == 'N' || c == 'I' || c == '-' && text[i+1] == 'I':
			i += bytes.IndexAny(text[i+1:], "Ny") + 1
			dst = append(append(append(dst, '"'), text[start:i+1]...), '"')
		case c|0x20 == '}' && dst[len(dst)-1] == ',':
			dst[len(dst)-1] = c
		case c > ' ':
			dst = append(dst, c)
		}
	}
	return dst
}
