// Package xlsx reads and writes one sheet of an Excel workbook.
//
// excelize handles the workbook: its sheets, styles and packaging. The cells are streamed here,
// because its row reader gives neither their types nor errors, and its writer cuts doubles to 15 digits.
// A sheet is read as CSV, so that headers, titles and types are found in the same way.
package xlsx

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/csv"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/textin"
	"github.com/inlay/inlay/internal/work"
)

// The size of a sheet.
const (
	MaxRows    = 1 << 20
	MaxColumns = 1 << 14
)

// Open reads the sheet that the options name, or else the first visible one that has cells.
// The source is an io.Closer, which frees its scratch file.
func Open(ctx context.Context, f storage.File, o textin.Options) (column.Source, error) {
	scratch, err := storage.Scratch(ctx)
	if err != nil {
		return nil, err
	}
	name := f.Info().Path
	var e *extractor
	// A damaged workbook can make excelize panic.
	if err = work.Guard(func() (err error) { e, err = extract(ctx, f, scratch, o); return err }); err != nil {
		scratch.Close()
		return nil, &errs.Data{Path: name, Err: err}
	}
	if e.uncached > 0 {
		work.Notef(ctx, "%s: %d formulas have no stored result and are read as NULL; open and save the workbook to compute them", name, e.uncached)
	}
	in := textin.Input{Name: name, Open: func(context.Context) (io.ReadCloser, error) {
		rows := bufio.NewReaderSize(io.NewSectionReader(scratch, 0, scratch.Info().Size), 64<<10)
		return io.NopCloser(&padder{rows: rows, first: e.first, width: e.width}), nil
	}}
	source, err := csv.OpenSheet(ctx, in, o, csv.Sheet{Cells: e.cells[e.first:e.width], Closer: scratch})
	if err != nil {
		scratch.Close()
	}
	return source, err
}

func extract(ctx context.Context, f storage.File, out io.Writer, o textin.Options) (*extractor, error) {
	book, err := openWorkbook(f)
	if err != nil {
		return nil, err
	}
	candidates := slices.DeleteFunc(slices.Clone(book.sheets), func(s sheet) bool { return s.hidden })
	if o.Sheet != "" {
		chosen, err := book.choose(o.Sheet)
		if candidates = []sheet{chosen}; err != nil {
			return nil, err
		}
	}
	shared, err := readSharedStrings(ctx, book.strings)
	if err != nil {
		return nil, fmt.Errorf("cannot read the shared strings: %w", err)
	}
	for _, s := range candidates {
		e := &extractor{
			book: book, shared: &shared, out: bufio.NewWriterSize(out, 256<<10),
			comma: o.DecimalComma != nil && *o.DecimalComma, first: MaxColumns, cells: make([]csv.Cells, MaxColumns),
		}
		if o.SkipRows != nil {
			e.skipRows = *o.SkipRows
		}
		if offset, err := s.part.DataOffset(); err == nil {
			f.Prefetch([]storage.Range{{Offset: offset, Length: min(int64(s.part.CompressedSize64), f.Info().Size-offset)}})
		}
		if err := walk(ctx, s.part, "worksheet", e.visit); err != nil {
			return nil, fmt.Errorf("sheet %q: %w", s.name, err)
		}
		if e.endRow(); e.width == 0 {
			continue
		}
		if o.Sheet == "" && len(book.sheets) > 1 {
			work.Notef(ctx, "%s: read sheet %q of %s; --sheet chooses another", f.Info().Path, s.name, sheetNames(book.sheets))
		}
		e.shared = nil
		return e, e.out.Flush()
	}
	return nil, errors.New("there is no table: the sheet is empty")
}

// padder turns an extractor's output into CSV whose rows are all as wide, without the empty
// columns on the left. Each line comes after the number of blank rows above it, of its
// fields, and of its bytes.
type padder struct {
	rows         *bufio.Reader
	first, width int
	line         []byte
	unread       []byte
}

func (p *padder) Read(dst []byte) (n int, err error) {
	for n < len(dst) && err == nil {
		if len(p.unread) == 0 {
			err = p.next()
		}
		copied := copy(dst[n:], p.unread)
		n, p.unread = n+copied, p.unread[copied:]
	}
	return n, err
}

func (p *padder) next() error {
	var sizes [3]int
	for i := range sizes {
		size, err := binary.ReadUvarint(p.rows)
		if sizes[i] = int(size); err != nil {
			return err
		}
	}
	blanks, fields, size := sizes[0], sizes[1], sizes[2]
	margin := min(p.first, size)
	if _, err := p.rows.Discard(margin); err != nil {
		return err
	}
	line, text := column.Extend(column.AppendLevel(p.line[:0], '\n', blanks), size-margin)
	if _, err := io.ReadFull(p.rows, text); err != nil {
		return err
	}
	p.line = append(column.AppendLevel(line, ',', p.width-max(fields, p.first+1)), '\n')
	p.unread = p.line
	return nil
}
