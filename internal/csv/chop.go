package csv

import (
	"bytes"
	"io"
	"slices"
	"sync"

	"github.com/inlay/inlay/internal/errs"
)

// MaxRowBytes is the longest row, and so the longest cell.
const MaxRowBytes = 32 << 20

// chopper cuts an input into blocks of whole rows. Whether a line break ends a row depends on
// every quote before it, so this is the serial part of a read; it only finds masks.
type chopper struct {
	dialect
	name string
	r    io.Reader
	size int
	live bool // cut a block from whatever has arrived

	at           position
	tail         []byte // read, and after the last whole row
	first, ended bool
}

// blocks gives a worker the one that it used last, which is in its cache, and spares small inputs an allocation.
var blocks = sync.Pool{New: func() any { return &block{} }}

// next returns a block, or io.EOF.
func (c *chopper) next() (*block, error) {
	b := blocks.Get().(*block)
	b.reset(c.dialect, max(c.size, len(c.tail)))
	b.buf = append(b.buf, c.tail...)
	var lines int
	for want := c.size; ; {
		if err := c.fill(b, want); err != nil {
			return nil, err
		}
		size := len(b.buf) - pad
		if size == 0 {
			blocks.Put(b)
			return nil, io.EOF
		}
		if lines = b.scan(); b.cut(c.ended) {
			break
		}
		if c.ended {
			b.end, b.unclosed = afterBreak(b.buf, pad+bytes.IndexAny(b.buf[pad:], "\r\n")), true
			break
		}
		if size > MaxRowBytes {
			return nil, rowTooLong(c.name, c.at.line)
		}
		if size >= want {
			want = min(2*size, MaxRowBytes+2)
		}
	}
	c.tail = append(c.tail[:0], b.buf[b.end:]...)
	passed := int64(lines) - countLineEnds(c.tail)
	if c.sheet {
		passed = b.countLines(pad, b.end)
	}
	b.start, c.at = c.at, position{c.at.offset + int64(b.end-pad), c.at.line + passed}
	b.next, b.tiny = c.at, c.first && c.ended && len(b.buf) < c.size/4
	c.first = false
	return b, nil
}

func rowTooLong(name string, line int64) error {
	return &errs.Data{Path: name, Line: line, Err: errs.Unsupportedf(
		"the row is longer than the limit of %d MiB, or a quote that opens here is never closed", MaxRowBytes>>20)}
}

// cut finds the last whole row. A CR at the very end may yet be followed by LF.
func (b *block) cut(ended bool) bool {
	limit := len(b.buf)
	if !ended && b.buf[limit-1] == '\r' {
		limit--
	}
	b.end = b.lastRowEnd(limit)
	return b.end > pad
}

// fill reads until the block holds want bytes or, if the input is live, until a line ends.
// It ends the last line of the input.
func (c *chopper) fill(b *block, want int) error {
	b.buf = slices.Grow(b.buf, max(pad+want-len(b.buf), 0)+2*pad)
	for !c.ended && len(b.buf) < pad+want {
		had := len(b.buf)
		n, err := c.r.Read(b.buf[had : pad+want])
		if b.buf, c.ended = b.buf[:had+n], err == io.EOF; err != nil && !c.ended {
			return err
		}
		if c.live && bytes.ContainsAny(b.buf[had:], "\r\n") {
			break
		}
	}
	if c.ended && len(b.buf) > pad && !isBreak(b.buf[len(b.buf)-1]) {
		b.buf = append(b.buf, '\n')
	}
	return nil
}
