package json

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/work"
)

// headBytes is how much of the text its layout is judged by.
const headBytes = 1 << 20

// decide finds the layout from the pending text, or reads more of it.
func (s *splitter) decide(ctx context.Context) error {
	s.pass(s.scan().gap(0))
	first, rest, whole := bytes.Cut(s.pending, []byte{'\n'})
	switch {
	case len(s.pending) == 0 && s.eof:
		return io.EOF
	case len(s.pending) > 0 && s.pending[0] == '[':
		s.pass(1)
		s.at.layout = array
	case !s.eof && (s.live && !whole || !s.live && len(s.pending) < headBytes):
		if s.live {
			return s.more()
		}
		return s.fill(headBytes)
	case s.unwraps != nil && s.enterWrapper(ctx):
		s.at.layout = wrapped
	case !whole || !bytes.HasPrefix(first, []byte("{")) || bytes.HasSuffix(bytes.TrimRight(first, " \t\r,"), []byte("}")),
		bytes.HasPrefix(rest, []byte(`{"`)) && !bytes.HasSuffix(bytes.TrimSpace(first), []byte("[")): // The first line is broken.
		s.at.layout = lines
	default:
		s.at.layout = spread
	}
	return nil
}

// survey is what the members of an object look like.
type survey struct {
	tables, others []string // the keys of arrays of objects, and the rest
	rows           int      // where the first of those arrays has its first element
	end            int      // of the object, or failed
}

// survey reads an object as member does, as far as it can.
func (o *observer) survey(i int, first bool) (s survey) {
	key, i, more := o.member(i, first)
	for ; more; key, i, more = o.member(i, false) {
		name := string(key)
		if c := o.data[o.space(i+1)]; o.data[i] != '[' || c != '{' && (c != ']' || !slices.Contains(rowKeys, name)) {
			s.others = append(s.others, name)
		} else if s.tables = append(s.tables, name); len(s.tables) == 1 {
			s.rows = i + 1
		}
		if o.data[i] != '[' {
			i = o.skip(i, 1)
		} else if size, _ := balance(o.data[i:o.end()], true); size > 0 {
			i += size
		} else {
			i = o.expected(o.end(), "]")
		}
		if i == failed {
			break
		}
	}
	s.end = i
	return s
}

var (
	// rowKeys name the rows of a response, whatever else it holds.
	rowKeys = []string{"data", "results", "records", "rows", "features"}
	// envelopeWords are in the keys that describe a response rather than a thing.
	envelopeWords = []string{
		"count", "total", "pag", "next", "prev", "cursor", "offset", "limit", "more", "meta", "link",
		"status", "success", "kind", "version", "etag", "odata", "schema",
	}
)

func isEnvelopeKey(key string) bool {
	key = strings.ToLower(key)
	return slices.ContainsFunc(envelopeWords, func(word string) bool { return strings.Contains(key, word) })
}

// enterWrapper moves into the rows of an input such as {"data": [{…}], "page": 1}. An object
// that may be a record in its own right, such as an order and its items, is left whole.
func (s *splitter) enterWrapper(ctx context.Context) bool {
	o := s.scan()
	if o.data[0] != '{' {
		return false
	}
	found := o.survey(0, true)
	if len(found.tables) != 1 || !s.unwraps(found.tables[0]) || found.end != failed && o.gap(found.end) < o.end() {
		return false
	}
	key := found.tables[0]
	if !slices.Contains(rowKeys, key) && slices.ContainsFunc(found.others, func(k string) bool { return !isEnvelopeKey(k) }) {
		return false
	}
	work.Notef(ctx, "%s: the rows are those under %s; --from jsonl reads the whole object as one row", s.name, listNames(found.tables))
	s.noteLeftOut(ctx, found.others)
	s.pass(found.rows)
	return true
}

func (s *splitter) noteLeftOut(ctx context.Context, keys []string) {
	for _, key := range keys[:min(len(keys), 8)] {
		work.Notef(ctx, "%s: left out %s, which is beside the rows", s.name, listNames([]string{key}))
	}
}

// leaveArray passes the bracket that is pending, and the rest of a wrapper.
func (s *splitter) leaveArray(ctx context.Context) error {
	if s.pending[0] != ']' {
		return s.errorAt(0, errors.New("invalid JSON: a } has no {"))
	}
	s.pass(1)
	wasWrapped := s.at.layout == wrapped
	if s.at.layout, s.unwraps = undecided, nil; !wasWrapped {
		return nil
	}
	if err := s.fill(MaxRecordBytes); err != nil {
		return err
	}
	o := s.scan()
	found := o.survey(0, false)
	switch {
	case found.end == failed && s.eof:
		return s.errorAt(min(o.fault.at, o.end()), o.fault.err)
	case len(found.tables) > 0 || !s.eof || o.gap(found.end) < o.end():
		return s.errorAt(0, errors.New("more rows follow the array that was read; --from jsonl reads each whole object as one row"))
	}
	s.noteLeftOut(ctx, found.others)
	s.pass(len(s.pending))
	return nil
}
