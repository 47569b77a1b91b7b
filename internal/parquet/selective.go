package parquet

import (
	"io"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
)

// NewBatch returns an empty batch of the file's schema, which is reused once it is released.
func (f *File) NewBatch() *column.Batch { return f.layout.batches.Get() }

// RowBytes estimates what one of the chunk's rows takes in a batch.
func (c Chunk) RowBytes() float64 { return bytesPerRow(c) }

// ScanHeaders builds what a page index would hold from the headers of the data pages, with one small
// read for each. The chunk must be outside lists and maps, so that its entries are its rows.
func (c Chunk) ScanHeaders() (pages []format.PageLocation, stats []format.Statistics, err error) {
	r := c.Pages()
	defer r.Close()
	r.ahead = headerGuess
	for row := int64(0); ; {
		p, err := r.NextHeader()
		switch {
		case err == io.EOF && row < c.Rows():
			return nil, nil, c.Locate(errFewRows)
		case err == io.EOF:
			return pages, stats, nil
		case err != nil:
			return nil, nil, err
		case p.Header.IsData() && p.Header.NumValues > 0 && row < c.Rows():
			entries := int64(p.Header.NumValues)
			pages = append(pages, format.PageLocation{Offset: p.Offset, CompressedPageSize: int32(p.Size()), FirstRowIndex: row})
			stats = append(stats, c.Trusted(&p.Header.Statistics, entries))
			row += entries
		}
	}
}
