package xlsx

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/klauspost/compress/zip"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/csv"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parse"
)

// mostSharedBytes bounds the shared strings, which have to be in memory.
const mostSharedBytes = 512 << 20

// walk calls visit with each tag of a part that opens an element, and checks that the part is whole.
func walk(ctx context.Context, part *zip.File, root string, visit func(*tags) error) error {
	r, err := part.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	t, whole := newTags(r), false
	for n := 0; err == nil; n++ {
		if err = t.next(); err == nil && t.opens {
			err = visit(t)
		}
		if whole = whole || t.closes && t.is(root); err == nil && n%4096 == 0 {
			err = ctx.Err()
		}
	}
	switch {
	case err != io.EOF:
		return err
	case !whole:
		return errXML
	}
	return nil
}

func readSharedStrings(ctx context.Context, part *zip.File) (shared column.Values, err error) {
	if part == nil {
		return shared, nil
	}
	err = walk(ctx, part, "sst", func(t *tags) (err error) {
		if t.is("si") {
			shared.Data, err = t.richText(shared.Data)
			shared.EndValue()
		}
		if shared.Size() > mostSharedBytes {
			return errs.Unsupportedf("the shared strings are larger than the limit of %d MiB", mostSharedBytes>>20)
		}
		return err
	})
	return shared, err
}

// extractor writes the rows of a sheet as lines of CSV. How wide the table is shows only at the
// end, so each line is preceded by what padding needs: see padder.
type extractor struct {
	book     *workbook
	shared   *column.Values
	out      *bufio.Writer
	skipRows int
	comma    bool // write numbers with a decimal comma

	first, width int // of the columns that have values
	cells        []csv.Cells
	uncached     int // formulas without a result

	row, written int // the current row, and the last that was written, from 1
	line         []byte
	isRow        bool // it has a value, or a cell that is there for no other reason
	column       int  // of the current cell, from 0
	fields       int  // in line
	value        []byte
}

func (e *extractor) visit(t *tags) error {
	switch {
	case t.is("c"):
		return e.readCell(t)
	case t.is("row"):
		e.endRow()
		previous := e.row
		e.row++
		for name, value := t.attribute(); len(name) > 0; name, value = t.attribute() {
			if string(name) == "r" {
				e.row = index(value)
			}
		}
		if e.row <= previous || e.row > MaxRows {
			return fmt.Errorf("row %d follows row %d", e.row, previous)
		}
	}
	return nil
}

func (e *extractor) endRow() {
	if e.isRow && e.width > 0 { // Nothing is written for a sheet without values.
		var header [3 * binary.MaxVarintLen32]byte
		sizes := header[:0]
		for _, n := range [...]int{e.row - e.written - 1, max(e.fields, 1), len(e.line)} {
			sizes = binary.AppendUvarint(sizes, uint64(n))
		}
		_, _ = e.out.Write(sizes) // Flush reports the error.
		_, _ = e.out.Write(e.line)
		e.written = e.row
	}
	e.line, e.isRow, e.column, e.fields = e.line[:0], false, -1, 0
}

// index reads a number that counts something, or returns -1.
func index(text []byte) int {
	if n, ok := parse.Int(bytes.TrimSpace(text)); ok && n >= 0 && n < 1<<31 {
		return int(n)
	}
	return -1
}

// columnOf reads the letters of a reference such as AB12.
func columnOf(reference []byte) int {
	n := 0
	for _, c := range reference {
		if c < 'A' || n > MaxColumns {
			break
		}
		n = 26*n + int(c|0x20-'a') + 1
	}
	return n - 1
}

func appendColumnName(dst []byte, column int) []byte {
	if column >= 26 {
		dst = appendColumnName(dst, column/26-1)
	}
	return append(dst, byte('A'+column%26))
}

// The kinds of cell, by the attribute t.
const (
	numberCell = iota
	sharedCell
	textCell
	boolCell
	otherCell // an error such as #N/A, or an ISO date
)

func kindOf(t []byte) int {
	switch string(t) {
	case "n", "":
		return numberCell
	case "s":
		return sharedCell
	case "str", "inlineStr":
		return textCell
	case "b":
		return boolCell
	}
	return otherCell
}

func (e *extractor) readCell(t *tags) error {
	previous, kind, style := e.column, numberCell, 0
	e.column++
	for name, value := t.attribute(); len(name) > 0; name, value = t.attribute() {
		switch string(name) {
		case "r":
			e.column = columnOf(value)
		case "s":
			style = index(value)
		case "t":
			kind = kindOf(value)
		}
	}
	if e.column <= previous || e.column >= MaxColumns || e.row == 0 {
		return fmt.Errorf("the cells of row %d are out of order", e.row)
	}
	found, err := e.readValue(t, kind)
	if err == nil && found && e.row > e.skipRows {
		err = e.addField(kind, style)
	}
	if e.isRow = e.isRow || found || style == 0; err != nil && err != io.EOF {
		return fmt.Errorf("cell %s%d: %w", appendColumnName(nil, e.column), e.row, err)
	}
	return err
}

// readValue moves to the end of a cell.
func (e *extractor) readValue(t *tags, kind int) (found bool, err error) {
	formula := false
	for done := t.closes; !done && err == nil; {
		switch err = t.next(); {
		case err != nil:
		case t.is("v") && t.opens:
			e.value, err = t.content(e.value[:0])
			if found = len(e.value) > 0 || kind == textCell; kind == textCell && err == nil {
				e.value, err = decodeEscapes(e.value, 0)
			}
		case t.is("is") && t.opens:
			e.value, err = t.richText(e.value[:0])
			found = true
		case t.is("f"):
			formula = true
		case t.is("c"):
			done = true
		}
	}
	e.uncached += bit(formula && !found)
	return found, err
}

func (e *extractor) addField(kind, style int) error {
	for e.fields = max(e.fields, 1); e.fields <= e.column; e.fields++ {
		e.line = append(e.line, ',')
	}
	e.first, e.width = min(e.first, e.column), max(e.width, e.fields)
	switch kind {
	case numberCell:
		return e.addNumber(style)
	case boolCell:
		e.cells[e.column] = max(e.cells[e.column], csv.Values)
		e.line = strconv.AppendBool(e.line, string(e.value) != "0" && string(e.value) != "false")
	case sharedCell:
		i := index(e.value)
		if i < 0 || i >= e.shared.Len() {
			return errors.New("it refers to a shared string that is missing")
		}
		e.line = appendQuoted(e.line, e.shared.At(i))
	default:
		e.line = appendQuoted(e.line, e.value)
	}
	if len(e.line) > csv.MaxRowBytes {
		return errs.Unsupportedf("the row is longer than the limit of %d MiB", csv.MaxRowBytes>>20)
	}
	return nil
}

func (e *extractor) addNumber(style int) error {
	var format numberFormat
	if style >= 0 && style < len(e.book.formats) {
		format = e.book.formats[style]
	}
	start := len(e.line)
	line, ok := e.book.appendNumber(e.line, bytes.TrimSpace(e.value), format)
	if e.line = line; !ok {
		return fmt.Errorf("%q is not a number", parse.Excerpt(e.value))
	}
	e.cells[e.column] = max(e.cells[e.column], csv.Values+csv.Cells(bit(bytes.IndexByte(e.line[start:], '.') >= 0)))
	if e.comma && !format.date && !format.clock {
		e.line = appendQuoted(e.line[:start], bytes.ReplaceAll(e.line[start:], []byte("."), []byte(",")))
	}
	return nil
}

func appendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for quote := bytes.IndexByte(text, '"'); quote >= 0; quote = bytes.IndexByte(text, '"') {
		dst, text = append(append(dst, text[:quote+1]...), '"'), text[quote+1:]
	}
	return append(append(dst, text...), '"')
}
