package expr

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"github.com/inlay/inlay/internal/column"
)

// pattern is a LIKE pattern, cut at each %. Taking the leftmost match of each piece in turn
// needs no backtracking.
type pattern struct {
	pieces []piece
	fold   bool
}

// piece is runs of literal text with one _ between each two.
type piece [][]byte

// newPattern reports false for a pattern that ends in its escape character.
func newPattern(t column.Type, text, escape string, fold bool) (m matcher, ok bool) {
	p := &pattern{pieces: []piece{{{}}}, fold: fold}
	escaped := false
	for len(text) > 0 {
		_, size := utf8.DecodeRuneInString(text)
		char, last := text[:size], &p.pieces[len(p.pieces)-1]
		text = text[size:]
		switch {
		case !escaped && char == escape:
			escaped = true
		case !escaped && char == "%":
			p.pieces = append(p.pieces, piece{{}})
		case !escaped && char == "_":
			*last = append(*last, nil)
		default:
			run := &(*last)[len(*last)-1]
			if escaped = false; fold {
				*run = appendLower(*run, []byte(char))
			} else {
				*run = append(*run, char...)
			}
		}
	}
	if !fold && len(p.pieces) == 1 && len(p.pieces[0]) == 1 {
		return newSet(t, p.pieces[0]), !escaped
	}
	return p, !escaped
}

func appendLower(dst, text []byte) []byte {
	for i := 0; i < len(text); {
		if c := text[i]; c < utf8.RuneSelf {
			dst = append(dst, c+bit(c-'A' < 26)<<5)
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		dst = utf8.AppendRune(dst, unicode.ToLower(r))
		i += size
	}
	return dst
}

func (p *pattern) mark(values *column.Values, mask []byte) {
	var lower []byte
	for i := range mask {
		x := values.At(i)
		if p.fold {
			lower = appendLower(lower[:0], x)
			x = lower
		}
		mask[i] = bit(p.matches(x))
	}
}

func (p *pattern) matches(s []byte) bool {
	s, ok := p.pieces[0].cutFront(s)
	last := len(p.pieces) - 1
	if !ok || last == 0 {
		return ok && len(s) == 0
	}
	s, ok = p.pieces[last].cutBack(s)
	for i := 1; ok && i < last; i++ {
		s, ok = p.pieces[i].cutFirst(s)
	}
	return ok
}

func (p piece) cutFront(s []byte) (rest []byte, ok bool) {
	for i, run := range p {
		if i > 0 {
			_, size := utf8.DecodeRune(s)
			if s = s[size:]; size == 0 {
				return nil, false
			}
		}
		if s, ok = bytes.CutPrefix(s, run); !ok {
			return nil, false
		}
	}
	return s, true
}

func (p piece) cutBack(s []byte) (rest []byte, ok bool) {
	for i := len(p) - 1; ; i-- {
		if s, ok = bytes.CutSuffix(s, p[i]); !ok || i == 0 {
			return s, ok
		}
		_, size := utf8.DecodeLastRune(s)
		if s = s[:len(s)-size]; size == 0 {
			return nil, false
		}
	}
}

// cutFirst returns what follows the leftmost match.
func (p piece) cutFirst(s []byte) (rest []byte, ok bool) {
	for {
		at := bytes.Index(s, p[0])
		if at < 0 {
			return nil, false
		}
		if rest, ok = p.cutFront(s[at:]); ok || at == len(s) {
			return rest, ok
		}
		_, size := utf8.DecodeRune(s[at:])
		s = s[at+size:]
	}
}

// within uses the literal text that every match starts with.
func (p *pattern) within(least, most []byte) Verdict {
	prefix := p.pieces[0][0]
	anyRest := len(p.pieces) == 2 && len(p.pieces[0]) == 1 && len(p.pieces[1]) == 1 && len(p.pieces[1][0]) == 0
	switch {
	case bytes.Equal(least, most):
		if p.fold {
			least = appendLower(nil, least)
		}
		return verdictOf(p.matches(least))
	case p.fold:
		return Some
	case bytes.Compare(most, prefix) < 0 || bytes.Compare(least[:min(len(least), len(prefix))], prefix) > 0:
		return None
	case anyRest && bytes.HasPrefix(least, prefix) && bytes.HasPrefix(most, prefix):
		return All
	}
	return Some
}
