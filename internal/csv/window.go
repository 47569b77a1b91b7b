package csv

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
)

// window is some good rows of a block, few enough to stay in the cache while each column is
// read in turn. Field c of row r lies between bounds[r*stride+c] and the next entry, both excluded.
type window struct {
	*block
	bounds       []uint32
	rows, stride int
	width        int  // fields in a row
	keepAll      bool // only a blank line is skipped

	storage []uint32
	flaw    int // the first of block.flaws that is not passed
	blanks  int // lines that were skipped
	rejects []reject
}

// reject is a row that cannot be read.
type reject struct {
	from   int // its start in the block
	column string
	cause  error
}

// load finds the fields of the rows between two offsets. It may stop at the first bad row.
func (w *window) load(from, end int, stopAtReject bool) {
	flawed := w.flaw < len(w.flaws) && int(w.flaws[w.flaw]) < end
	if flawed || !w.loadRegular(from, end) {
		w.loadRowByRow(from, end, stopAtReject)
	}
}

// loadRegular takes the mask of field ends as it is, if every row has all its fields and the
// same line end. CRLF counts as one more field, which is empty.
func (w *window) loadRegular(from, end int) bool {
	perRow := 1
	if w.buf[end-1] == '\n' && end-2 >= from && w.buf[end-2] == '\r' {
		perRow = 2
	}
	breaks, count := countBits(w.breaks, from, end), countBits(w.ends, from, end)
	w.rows, w.stride = breaks/perRow, w.width+perRow-1
	if breaks%perRow != 0 || count != w.rows*w.stride {
		return false
	}
	first := from / 64
	w.storage, _ = column.Extend(w.storage[:0], 1+count+2*64+flattenSlack)
	flatten(w.storage[1:], w.ends[first:(end+63)/64], uint32(64*first))
	w.bounds = w.storage[countBits(w.ends, 64*first, from):][:count+1]
	w.bounds[0] = uint32(from - 1)

	last := w.buf[end-1]
	for at := w.stride; at <= count; at += w.stride {
		offset := w.bounds[at]
		if w.buf[offset] != last || perRow == 2 && w.buf[offset-1] != '\r' {
			return false
		}
	}
	return true
}

func (w *window) loadRowByRow(from, end int, stopAtReject bool) {
	w.rows, w.stride, w.bounds = 0, w.width+1, w.storage[:0]
	for from < end && (!stopAtReject || len(w.rejects) == 0) {
		last := nextBit(w.breaks, from)
		fields := countBits(w.ends, from, last+1)
		switch cause := w.checkFlaws(from, last); {
		case cause != nil:
			w.rejects = append(w.rejects, reject{from: from, cause: cause})
		case fields == w.width:
			w.bounds = append(w.bounds, uint32(from-1))
			for at := from - 1; at < last; {
				at = nextBit(w.ends, at+1)
				w.bounds = append(w.bounds, uint32(at))
			}
			w.rows++
		case w.isBare(w.buf[from:last], true) && (fields == 1 || !w.keepAll):
			w.blanks++
		default:
			w.rejects = append(w.rejects, reject{from: from, cause: &widthError{fields, w.width, parse.Excerpt(w.buf[from:last])}})
		}
		from = afterBreak(w.buf, last)
	}
	w.storage = w.bounds
}

type widthError struct {
	found, want int
	text        string
}

func (e *widthError) Error() string {
	noun := "fields"
	if e.found == 1 {
		noun = "field"
	}
	return fmt.Sprintf("the row has %d %s and the table has %d: %q", e.found, noun, e.want, e.text)
}

// isBare reports whether a line has only delimiters, and spaces if they are allowed.
func (d dialect) isBare(line []byte, spaces bool) bool {
	for _, c := range line {
		if c != d.delimiter && (!spaces || c != ' ' && c != '\t') {
			return false
		}
	}
	return true
}

var (
	errCharset  = errors.New("the text is not UTF-8, or not in the charset given; name its encoding with --charset, such as --charset windows-1252")
	errUnclosed = errors.New("a quote opens and is never closed")
)

// checkFlaws passes the flaws of one row, and returns the first that makes it unreadable.
func (w *window) checkFlaws(from, last int) (cause error) {
	first := w.flaw
	for w.flaw < len(w.flaws) && int(w.flaws[w.flaw]) <= last {
		w.flaw++
	}
	if first == w.flaw {
		return nil
	}
	if !utf8.Valid(w.buf[from:last]) {
		return errCharset
	}
	for _, flaw := range w.flaws[first:w.flaw] {
		at := int(flaw)
		if rest := w.buf[at:nextBit(w.ends, at)]; len(bytes.TrimLeft(rest, " ")) > 0 && !w.takenAsTyped(from, last) {
			return fmt.Errorf(`text follows a closing quote in %q: a quote was left open, or one inside a field is not doubled`,
				parse.Excerpt(w.buf[max(from, at-30):last]))
		}
	}
	return nil
}

// takenAsTyped reports whether a row's odd quotes can only be text. Programs that write
// tab-separated files often quote nothing, so a field may well start with a quotation.
func (w *window) takenAsTyped(from, last int) bool {
	row := w.buf[from:last]
	return w.delimiter == '\t' && !bytes.ContainsAny(row, "\r\n") && bytes.Count(row, []byte("\t")) == w.width-1
}

// rowStart returns the offset of a row.
func (w *window) rowStart(row int) int { return int(w.bounds[row*w.stride]) + 1 }

// keep leaves only the rows whose start passes a test.
func (w *window) keep(test func(from int) bool) {
	var kept []uint32
	for row := range w.rows {
		if test(w.rowStart(row)) {
			kept = append(kept, w.bounds[row*w.stride:][:w.width+1]...)
		}
	}
	w.bounds, w.stride, w.rows = kept, w.width+1, len(kept)/(w.width+1)
}
