package json

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/errs"
)

// MaxRecordBytes is the longest text of one record.
const MaxRecordBytes = 64 << 20

// layout is how records follow one another.
type layout uint8

const (
	undecided layout = iota // at the start, and after an array
	lines                   // one on each line
	spread                  // one after another, each over any number of lines
	array
	wrapped // in an array that is a member of the input's one object
)

// position is a place between records, from which reading can start.
type position struct {
	offset int64
	line   int64 // counted from 0
	layout layout
}

// block is whole records and the gaps between them.
type block struct {
	data     []byte // padded
	from, to position
}

// splitter cuts text into blocks without parsing the records.
type splitter struct {
	name    string
	r       io.Reader
	size    int // to aim for
	live    bool
	unwraps func(key string) bool // nil if the input is never a wrapper
	free    chan []byte

	at      position
	pending []byte // read from at on
	eof     bool
	err     error // of the last read, kept until the lines that came with it are cut
}

func (s *splitter) errorAt(i int, err error) error {
	return &errs.Data{Path: s.name, Line: s.at.line + 1 + countLines(s.pending[:i]), Err: err}
}

func countLines(text []byte) int64 { return int64(bytes.Count(text, []byte{'\n'})) }

// fill reads until size bytes are pending, or for a live input, until any more are.
func (s *splitter) fill(size int) error {
	for len(s.pending) < size && !s.eof {
		if s.err != nil {
			return s.err
		}
		if len(s.pending)+padding >= cap(s.pending) {
			// A small input should not cost a large buffer.
			s.pending = slices.Grow(s.pending, min(size-len(s.pending), max(4*len(s.pending), int(s.at.offset), 32<<10))+padding)
		}
		n, err := s.r.Read(s.pending[len(s.pending):min(size, cap(s.pending)-padding)])
		s.pending, s.eof = s.pending[:len(s.pending)+n], err == io.EOF
		if !s.eof {
			s.err = err
		}
		if s.live && n > 0 {
			break
		}
	}
	return nil
}

// scan returns an observer of the pending text.
func (s *splitter) scan() *observer {
	padded := pad(s.pending)
	s.pending = padded[:len(s.pending)]
	o := &observer{scanner: scanner{comments: s.at.layout <= lines}}
	o.load(padded, 0)
	return o
}

// pass moves over pending text.
func (s *splitter) pass(n int) {
	s.at.offset += int64(n)
	s.at.line += countLines(s.pending[:n])
	s.pending = s.pending[n:]
}

// more reads on when the pending text holds no whole record.
func (s *splitter) more() error {
	if len(s.pending) <= MaxRecordBytes {
		return s.fill(min(max(2*len(s.pending), s.size), MaxRecordBytes+1))
	}
	// The cause may be a bracket or a quote that is missing.
	o := s.scan()
	start := o.gap(0)
	if o.record(o.skipped, start) == failed && o.fault.at < o.end()-padding {
		return s.errorAt(o.fault.at, o.fault.err)
	}
	return s.errorAt(start, errs.Unsupportedf("a record is longer than %d MiB; write the rows as JSON Lines or as an array", MaxRecordBytes>>20))
}

var errUnclosed = errors.New("the text ends inside the array of rows; it may have been cut short")

// next returns a block, or io.EOF.
func (s *splitter) next(ctx context.Context) (b block, err error) {
	if !s.live {
		err = s.fill(s.size)
	}
	for err == nil {
		if s.at.layout == undecided {
			err = s.decide(ctx)
			continue
		}
		inArray := s.at.layout >= array
		switch end, unopened := s.cut(); {
		case unopened == 0 && inArray:
			err = s.leaveArray(ctx)
		case unopened >= 0:
			return s.take(unopened + int(count(!inArray))), nil
		case s.eof && len(s.pending) > 0:
			return s.take(len(s.pending)), nil
		case end > 0:
			return s.take(end), nil
		case s.eof && inArray:
			err = s.errorAt(0, errUnclosed)
		case s.eof:
			err = io.EOF
		default:
			err = s.more()
		}
	}
	return block{}, err
}

// cut is balance for the pending text. Lines need no look at their brackets,
// and a broken one must not affect the next.
func (s *splitter) cut() (end, unopened int) {
	if s.at.layout == lines {
		if end = lastLineEnd(s.pending, s.live); end > 0 || s.live || s.eof {
			return end, -1
		}
	}
	return balance(s.pending, false)
}

// lastLineEnd prefers a line break between } and {, which cannot lie inside a record
// even if that has several lines.
func lastLineEnd(text []byte, live bool) int {
	last := bytes.LastIndexByte(text, '\n')
	for i := last; i >= 0 && !live; i = bytes.LastIndexByte(text[:i], '\n') {
		if i+1 < len(text) && text[i+1] == '{' && bytes.HasSuffix(bytes.TrimRight(text[:i], " \t\r\n"), []byte("}")) {
			return i + 1
		}
	}
	return last + 1
}

// take makes a block of pending text. The shorter of the block and the rest moves to another buffer.
func (s *splitter) take(n int) block {
	b, text := block{from: s.at}, s.pending[:n]
	s.pass(n)
	if b.to = s.at; n < len(s.pending) {
		b.data = pad(slices.Clip(text))
		return b
	}
	var buffer []byte
	select {
	case buffer = <-s.free:
	default:
	}
	s.pending = append(buffer[:0], s.pending...)
	b.data = pad(text)
	return b
}

// release lets a block's memory be used again. Unlike the other methods, any goroutine may call it.
func (s *splitter) release(b block) {
	if cap(b.data) <= 2*blockBytes {
		select {
		case s.free <- b.data:
		default:
		}
	}
}
