package csv

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// head is the start of an input, from which its layout is found.
type head struct {
	name  string
	r     io.Reader
	live  bool
	at    position // of text
	text  []byte
	ended bool
}

// headBytes is read before anything is guessed, whatever the size of a block.
const headBytes = 256 << 10

// more doubles the text or, if the input is live, adds what has arrived.
func (h *head) more() error {
	if len(h.text) > MaxRowBytes {
		return rowTooLong(h.name, h.at.line)
	}
	want := min(max(2*len(h.text), headBytes), MaxRowBytes+2)
	for len(h.text) < want && !h.ended {
		room := want - len(h.text)
		if !h.live { // Many inputs are small.
			room = min(room, max(7*len(h.text), 8<<10))
		}
		h.text = slices.Grow(h.text, room)
		n, err := h.r.Read(h.text[len(h.text):min(cap(h.text), want)])
		if h.text, h.ended = h.text[:len(h.text)+n], err == io.EOF; err != nil && !h.ended {
			return err
		}
		if h.live && bytes.ContainsAny(h.text[len(h.text)-n:], "\r\n") {
			break
		}
	}
	return nil
}

func (h *head) drop(size int, lines int64) {
	h.text, h.at = h.text[size:], position{h.at.offset + int64(size), h.at.line + lines}
}

// line returns the first line, and its size with its end.
func (h *head) line() (text []byte, size int, err error) {
	for {
		end := bytes.IndexAny(h.text, "\r\n")
		switch {
		case end >= 0 && (h.text[end] == '\n' || end+1 < len(h.text) || h.ended):
			return h.text[:end], afterBreak(h.text, end), nil
		case h.ended:
			return h.text, len(h.text), nil
		}
		if err := h.more(); err != nil {
			return nil, 0, err
		}
	}
}

// skipLines drops lines without regard to quotes, as a title may have an odd one.
func (h *head) skipLines(n int) error {
	for range n {
		_, size, err := h.line()
		if err != nil || size == 0 {
			return err
		}
		h.drop(size, 1)
	}
	return nil
}

// separatorLine returns the delimiter that a first line such as sep=; names for Excel, or 0.
func (h *head) separatorLine() (byte, error) {
	text, _, err := h.line()
	if len(text) > 5 && text[0] == '"' {
		text = bytes.Replace(text[1:], []byte(`"`), nil, 1)
	}
	if len(text) < 5 || !bytes.EqualFold(text[:4], []byte("sep=")) || !isDelimiter(text[4]) ||
		!(dialect{delimiter: text[4]}).isBare(text[5:], false) {
		return 0, err
	}
	return text[4], err
}

// record is a row near the start of the input.
type record struct {
	fields [][]byte // as written
	end    int      // in the head's text, after the line end
	lines  int64    // up to end
	flawed bool     // it has text after a closing quote
}

func (r *record) width() int { return len(r.fields) }

// records cuts the first whole rows of the text into fields: 200, or fewer if they are wide.
// Of a row that is too wide for a table, it keeps one field too many.
func (h *head) records(d dialect) (records []record) {
	const mostRows, leastRows, mostFields = 200, 2 * mostTitleRows, 20_000
	b := &block{}
	b.reset(d, len(h.text))
	if b.buf = append(b.buf, h.text...); h.ended && len(h.text) > 0 && !isBreak(b.buf[len(b.buf)-1]) {
		b.buf = append(b.buf, '\n')
	}
	b.scan()
	b.cut(h.ended)
	lines, total := int64(0), 0
	for from := pad; from < b.end && len(records) < mostRows && (total < mostFields || len(records) < leastRows); {
		r, end := record{}, b.rowEnd(from)
		for at, last := from, nextBit(b.breaks, from); at <= last && r.width() <= column.MaxColumns; {
			stop := nextBit(b.ends, at)
			r.fields, at = append(r.fields, b.buf[at:stop]), stop+1
		}
		for ; len(b.flaws) > 0 && int(b.flaws[0]) < end; b.flaws = b.flaws[1:] {
			r.flawed = r.flawed || b.buf[b.flaws[0]] != ' '
		}
		lines += b.countLines(from, end)
		r.end, r.lines = min(end-pad, len(h.text)), lines
		records, from, total = append(records, r), end, total+r.width()
	}
	return records
}

var errNoText = errors.New("there is no table: the input is empty")

func (h *head) errorAt(line int64, err error) error {
	return &errs.Data{Path: h.name, Line: line, Err: err}
}
