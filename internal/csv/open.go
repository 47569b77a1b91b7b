// Package csv reads delimited text as a table, in parallel, with the types of the whole input.
//
// Open finds the layout and guesses types from the start of the input. A read then has three stages:
// a chopper cuts blocks of whole rows and finds the masks of their fields; workers decode each block,
// a window of rows and a column at a time, and tally what they see; and the reader merges the tallies
// in order, and ends with column.ErrRetyped if they no longer give the types that it was decoding.
package csv

import (
	"context"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/guess"
	"github.com/inlay/inlay/internal/textin"
)

// Open reads the start of an input. The source is also a column.Resumer.
func Open(ctx context.Context, in textin.Input, o textin.Options) (column.Source, error) {
	return open(ctx, &table{input: in, options: o})
}

// Sheet is what a spreadsheet knows beyond the text of its rows.
type Sheet struct {
	Cells []Cells // for each column
	io.Closer
}

// Cells says what a column of a sheet has beside text.
type Cells uint8

// The kinds of column, each with more than the one before.
const (
	OnlyText  Cells = iota // never guessed to be numbers or booleans
	Values                 // numbers, dates or booleans
	Fractions              // numbers, whose point is known to be a decimal point
)

// OpenSheet is Open for the rows of a spreadsheet, written with commas and LF. Messages count
// rows, and so not the line breaks inside cells. The source is an io.Closer.
func OpenSheet(ctx context.Context, in textin.Input, o textin.Options, sheet Sheet) (column.Source, error) {
	o.Delimiter = ","
	t := &table{input: in, options: o, dialect: dialect{sheet: true}, cells: sheet.Cells}
	if _, err := open(ctx, t); err != nil {
		return nil, err
	}
	return struct {
		*table
		io.Closer
	}{t, sheet.Closer}, nil
}

func open(ctx context.Context, t *table) (_ column.Source, err error) {
	if t.rules.DecimalComma = t.options.DecimalComma; t.options.DateFormat != "" {
		if t.rules.DateFormat, err = guess.ParseDateFormat(t.options.DateFormat); err != nil {
			return nil, err
		}
	}
	stream, err := t.openAt(ctx, 0)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil || !t.options.Live {
			stream.close()
		}
	}()
	h := &head{name: t.input.Name, r: stream, live: t.options.Live, at: position{0, 1}}
	l, err := t.findLayout(h)
	if err == nil {
		err = t.adopt(ctx, h, l)
	}
	if err != nil {
		return nil, err
	}
	t.sample(l)
	if err := t.lookAhead(ctx, h, stream); err != nil {
		return nil, err
	}
	t.opened = slices.Clone(t.findings)
	t.report(ctx)
	return t, nil
}

// findLayout reads until the head has a header and a row.
func (t *table) findLayout(h *head) (*layout, error) {
	delimiter, err := parseDelimiter(t.options.Delimiter)
	if err != nil {
		return nil, err
	}
	named, err := h.separatorLine()
	skip := bit(named != 0 && !t.sheet)
	if skip > 0 && delimiter == 0 {
		delimiter = named
	}
	if t.options.SkipRows != nil {
		skip = max(skip, *t.options.SkipRows)
	}
	if err == nil {
		err = h.skipLines(skip)
	}
	for ; err == nil; err = h.more() {
		l := t.bestLayout(h, delimiter)
		if rows := len(l.records) - l.first; rows > bit(!t.options.NoHeader) || h.ended || rows > 0 && len(h.text) > MaxRowBytes {
			return l, nil
		}
		if last := len(l.records) - 1; last >= 0 && l.first > last { // all blank so far
			h.drop(l.records[last].end, l.records[last].lines)
		}
	}
	return nil, err
}

// adopt takes the table's columns from a layout, and leaves the head and the layout with only its rows.
func (t *table) adopt(ctx context.Context, h *head, l *layout) error {
	t.dialect, t.rules.MayUseComma = l.dialect, l.delimiter == ';' || t.sheet
	first, err := t.firstRow(h, l)
	if err != nil {
		return err
	}
	t.width = first.width()
	written, exact := make([]string, t.width), make([]string, t.width)
	passed := l.first
	if !t.options.NoHeader {
		var scratch []byte
		for i, field := range first.fields {
			text, _ := l.unquote(field, &scratch)
			exact[i], written[i] = string(text), string(l.cell(field))
			if written[i] == "" && t.options.Schema == nil {
				exact[i] = ""
			}
		}
		passed++
	} else if t.width == 1 {
		passed = 0 // Blank lines are NULLs.
	}
	names, renamed := uniqueNames(written)
	if err := t.bindColumns(names, exact); err != nil {
		return err
	}
	t.noteLayout(ctx, h, l, renamed)
	if passed > 0 {
		h.drop(l.records[passed-1].end, l.records[passed-1].lines)
	}
	t.start, l.records = h.at, rebase(l.records, passed)
	t.keepAll = t.options.Schema != nil || slices.ContainsFunc(t.columns, func(col *tableColumn) bool { return !col.field.Nullable })
	return nil
}

// rebase drops the first records, and counts the lines of the others from there.
func rebase(records []record, passed int) []record {
	for i := len(records) - 1; i >= passed && passed > 0; i-- {
		records[i].lines -= records[passed-1].lines
	}
	return records[passed:]
}

// firstRow returns a row that is as wide as the table.
func (t *table) firstRow(h *head, l *layout) (*record, error) {
	if t.options.Schema != nil && t.options.NoHeader {
		return &record{fields: make([][]byte, len(t.options.Schema.Fields))}, nil
	}
	line := h.at.line
	if l.first > 0 {
		line += l.records[l.first-1].lines
	}
	if l.first == len(l.records) {
		if l.first > 0 && l.records[l.first-1].end < len(h.text) || l.first == 0 && len(h.text) > 0 {
			return nil, h.errorAt(line, errUnclosed)
		}
		return nil, h.errorAt(0, errNoText)
	}
	first := &l.records[l.first]
	if err := checkFirstRow(first, !t.options.NoHeader); err != nil {
		return nil, h.errorAt(line, err)
	}
	return first, nil
}
