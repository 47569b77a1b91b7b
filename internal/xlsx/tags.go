package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// tags reads XML a tag at a time, without allocating. A sheet has four tags for each cell,
// and encoding/xml would take most of the time of a conversion.
type tags struct {
	r *bufio.Reader

	// These hold until the next call of next.
	name          []byte // without its namespace
	attributes    []byte
	opens, closes bool   // both for <c/>
	text          []byte // what follows, as written
	literal       []byte // a CDATA section before text
}

// longestText is ample for a cell's 32,767 characters, each written as an entity.
const longestText = 1 << 20

var errXML = errors.New("its XML is damaged")

func newTags(r io.Reader) *tags {
	t := &tags{r: bufio.NewReaderSize(r, longestText)}
	_, _ = t.r.ReadSlice('<') // An error comes again.
	return t
}

// piece returns what lies before the next <, which only starts a tag.
func (t *tags) piece() ([]byte, error) {
	piece, err := t.r.ReadSlice('<')
	switch {
	case err == nil:
		return piece[:len(piece)-1], nil
	case err == io.EOF && len(piece) > 0:
		return piece, nil
	case err == bufio.ErrBufferFull:
		return nil, errors.New("a cell has more than 1 MiB of text")
	}
	return nil, err
}

// next moves to the next tag, or returns io.EOF. Comments and CDATA are tags without a name.
func (t *tags) next() error {
	piece, err := t.piece()
	if err != nil {
		return err
	}
	if t.literal = nil; len(piece) > 0 && piece[0] == '!' {
		return t.section(piece)
	}
	end := bytes.IndexByte(piece, '>')
	if end < 1 {
		return errXML
	}
	tag := piece[:end]
	t.text, t.opens, t.closes = piece[end+1:], tag[0] != '/', tag[0] == '/' || tag[end-1] == '/'
	from, at := 0, 0
	for ; at < end && tag[at] > ' ' && (tag[at] != '/' || at == 0); at++ {
		if tag[at] == ':' || tag[at] == '/' {
			from = at + 1
		}
	}
	t.name, t.attributes = tag[from:at], tag[at:]
	return nil
}

func (t *tags) section(piece []byte) error {
	body, isData := bytes.CutPrefix(piece, []byte("![CDATA["))
	end := []byte("]]>")
	if !isData {
		end = []byte("-->")
	}
	body = bytes.Clone(body)
	for from := 0; !bytes.Contains(body[from:], end); {
		more, err := t.piece()
		if err != nil || len(body) > longestText {
			return errXML
		}
		from, body = len(body), append(append(body, '<'), more...)
	}
	t.name, t.opens, t.closes = nil, false, false
	if body, t.text, _ = bytes.Cut(body, end); isData {
		t.literal = body
	}
	return nil
}

func (t *tags) is(name string) bool { return string(t.name) == name }

// attribute takes the next attribute of the tag. The name is empty after the last.
func (t *tags) attribute() (name, value []byte) {
	rest, at := t.attributes, 0
	for at < len(rest) && rest[at] != '"' && rest[at] != '\'' {
		at++
	}
	end := at + 1
	for end < len(rest) && rest[end] != rest[at] {
		end++
	}
	if end >= len(rest) {
		return nil, nil
	}
	for name = rest[:at]; len(name) > 0 && name[0] <= ' '; {
		name = name[1:]
	}
	for len(name) > 0 && (name[len(name)-1] <= ' ' || name[len(name)-1] == '=') {
		name = name[:len(name)-1]
	}
	t.attributes = rest[end+1:]
	return name, rest[at+1 : end]
}

// content appends the text of the element that was just opened, and moves to its end.
func (t *tags) content(dst []byte) ([]byte, error) {
	for start := len(dst); !t.closes; {
		text := t.text
		if bytes.IndexByte(text, '\r') >= 0 {
			text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
		}
		var ok bool
		if dst, ok = appendUnescaped(append(dst, t.literal...), text); !ok || len(dst)-start > longestText {
			return dst, errXML
		}
		if err := t.next(); err != nil {
			return dst, err
		}
	}
	return dst, nil
}

var entityNames = [...]string{"lt", "gt", "amp", "quot", "apos"}

func appendUnescaped(dst, text []byte) (_ []byte, ok bool) {
	for {
		before, rest, found := bytes.Cut(text, []byte("&"))
		if dst = append(dst, before...); !found {
			return dst, true
		}
		var entity []byte
		entity, text, _ = bytes.Cut(rest, []byte(";"))
		if named := slices.Index(entityNames[:], string(entity)); named >= 0 {
			dst = append(dst, `<>&"'`[named])
			continue
		}
		digits, base := bytes.TrimPrefix(entity, []byte("#")), 10
		if hex, ok := bytes.CutPrefix(entity, []byte("#x")); ok {
			digits, base = hex, 16
		}
		code, err := strconv.ParseInt(string(digits), base, 32)
		if err != nil || len(digits) == len(entity) || !utf8.ValidRune(rune(code)) {
			return dst, false
		}
		dst = utf8.AppendRune(dst, rune(code))
	}
}

// richText appends the runs of an <si> or <is> that was just opened, without phonetic guides.
func (t *tags) richText(dst []byte) (_ []byte, err error) {
	start, phonetic := len(dst), false
	for done := t.closes; !done && err == nil; {
		switch err = t.next(); {
		case err != nil:
		case len(dst)-start > longestText:
			err = errXML
		case t.is("t") && t.opens && !phonetic:
			dst, err = t.content(dst)
		case t.is("rPh"):
			phonetic = !t.closes
		case t.is("si") || t.is("is"):
			done = true
		}
	}
	if err != nil {
		return dst, err
	}
	return decodeEscapes(dst, start)
}

// escapeAt reads _xHHHH_, a spreadsheet's way to write a UTF-16 unit that XML forbids.
func escapeAt(text []byte) (rune, bool) {
	if len(text) < 7 || text[0] != '_' || text[1] != 'x' || text[6] != '_' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(unit), err == nil
}

// decodeEscapes replaces the escapes of text[from:], in place.
func decodeEscapes(text []byte, from int) ([]byte, error) {
	if !bytes.Contains(text[from:], []byte("_x")) {
		return text, nil
	}
	out := text[:from]
	for rest := text[from:]; len(rest) > 0; {
		r, ok := escapeAt(rest)
		if !ok {
			out, rest = append(out, rest[0]), rest[1:]
			continue
		}
		rest = rest[7:]
		if utf16.IsSurrogate(r) {
			low, _ := escapeAt(rest)
			if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
				return out, errors.New("the text has half of a character")
			}
			rest = rest[7:]
		}
		out = utf8.AppendRune(out, r)
	}
	return out, nil
}
