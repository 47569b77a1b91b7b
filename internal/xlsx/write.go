package xlsx

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/render"
	"github.com/inlay/inlay/internal/work"
)

// WriterOptions say how a sheet is written.
type WriterOptions struct {
	Sheet    string // Sheet1 if empty
	NoHeader bool
}

// writer turns batches into XML on all workers, and deflates it in order.
type writer struct {
	*skeleton
	archive  *zip.Writer
	sheet    io.Writer
	blocks   *work.Blocks
	encoders []encoder // one for each worker
	rows     int
}

// cellsPerBlock makes about a megabyte of XML.
const cellsPerBlock = 1 << 15

// NewWriter returns a writer of a workbook with one sheet.
func NewWriter(ctx context.Context, out io.Writer, schema *column.Schema, o WriterOptions) (column.Writer, error) {
	if len(schema.Fields) > MaxColumns {
		return nil, errs.Unsupportedf("the table has %d columns and a sheet holds %d; choose some with --columns", len(schema.Fields), MaxColumns)
	}
	s, err := newSkeleton(cmp.Or(o.Sheet, "Sheet1"), columnWidths(schema), !o.NoHeader)
	if err != nil {
		return nil, err
	}
	w := &writer{skeleton: s, archive: zip.NewWriter(out), encoders: make([]encoder, work.Threads(ctx))}
	w.archive.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, 2) })
	if err := w.start(schema, o); err != nil {
		return nil, err
	}
	w.blocks = work.NewBlocks(ctx, w.sheet, 1<<20)
	return w, nil
}

// columnWidths are wide enough for dates, which Excel would show as ####.
func columnWidths(schema *column.Schema) []float64 {
	const mostSet = 256 // excelize takes quadratic time
	widths := make([]float64, min(len(schema.Fields), mostSet))
	for i := range widths {
		f, least := schema.Fields[i], 12
		if f.Type.Logical == column.Timestamp || f.Type.Physical == column.Int96 {
			least = 24
		}
		widths[i] = float64(max(min(utf8.RuneCountInString(f.Name)+2, 50), least))
	}
	return widths
}

func (w *writer) start(schema *column.Schema, o WriterOptions) (err error) {
	text := append([]byte(nil), w.before...)
	if !o.NoHeader {
		text, w.rows = append(text, `<row r="1">`...), 1
		for i, f := range schema.Fields {
			text = appendStyle(append(appendColumnName(append(text, `<c r="`...), i), `1"`...), w.header)
			if text, err = appendText(text, []byte(f.Name)); err != nil {
				return &errs.Data{Column: f.Name, Err: err}
			}
		}
		text = append(text, "</row>"...)
	}
	for _, part := range w.parts {
		if err := w.archive.Copy(part); err != nil {
			return err
		}
	}
	const firstDOSDate = 1<<5 | 1                                                                                                             // so that equal tables give equal files
	if w.sheet, err = w.archive.CreateHeader(&zip.FileHeader{Name: sheetPart, Method: zip.Deflate, ModifiedDate: firstDOSDate}); err == nil { //nolint:staticcheck // Modified would add an extra field
		_, err = w.sheet.Write(text)
	}
	return err
}

func (w *writer) Write(b *column.Batch) error {
	defer b.Release()
	if w.rows+b.Rows > MaxRows {
		return errs.Unsupportedf("the table has more rows than the %d of a sheet, header included; "+
			"choose some with --limit or --where, or make several files with split --rows %d --format xlsx", MaxRows, MaxRows-1)
	}
	step := max(cellsPerBlock/max(len(b.Schema.Fields), 1), 1)
	for from := 0; from < b.Rows; from += step {
		part, first := b.Slice(from, min(from+step, b.Rows)), w.rows+1
		w.rows += part.Rows
		err := w.blocks.Submit(func(worker int, dst []byte) ([]byte, error) {
			defer part.Release()
			return w.encoders[worker].appendRows(dst, part, first, &w.styles)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) Finish() error {
	if err := w.blocks.Finish(); err != nil {
		return err
	}
	if _, err := w.sheet.Write(w.rest); err != nil {
		return err
	}
	return w.archive.Close()
}

func (w *writer) Abort() { w.blocks.Abort() }

// encoder holds the XML of each column's cells, from after their reference. That of a NULL is empty.
type encoder struct{ columns []column.Values }

func (e *encoder) appendRows(dst []byte, b *column.Batch, first int, s *styles) (_ []byte, err error) {
	e.columns, _ = column.Extend(e.columns[:0], len(b.Schema.Fields))
	for i, f := range b.Schema.Fields {
		cells, encode := &e.columns[i], s.cellFunc(f)
		cells.Reset(0)
		for row, text := range render.TextCells(b, f) {
			if text != nil {
				if cells.Data, err = encode(cells.Data, text); err != nil {
					return dst, &errs.Data{Column: f.Name, Err: fmt.Errorf("cell %s%d: %w", appendColumnName(nil, i), first+row, err)}
				}
			}
			cells.EndValue()
		}
	}
	var buffer [12]byte
	for row := range b.Rows {
		number := append(strconv.AppendInt(buffer[:0], int64(first+row), 10), '"')
		dst = append(append(append(dst, `<row r="`...), number...), '>')
		empty := len(dst)
		for i := range e.columns {
			if cell := e.columns[i].At(row); len(cell) > 0 {
				dst = append(append(appendColumnName(append(dst, `<c r="`...), i), number...), cell...)
			}
		}
		if len(dst) == empty { // A bare cell tells a row of NULLs from a gap.
			dst = append(append(append(dst, `<c r="A`...), number...), "/>"...)
		}
		dst = append(dst, "</row>"...)
	}
	return dst, nil
}
