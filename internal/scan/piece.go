package scan

import (
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
)

// Piece is some consecutive rows of a table: a batch, or if Batch is nil, a span that is still stored.
type Piece struct {
	Batch *column.Batch
	Span  parquet.Span
}

// Visitor takes over a piece. A span is valid only until the visitor returns.
type Visitor func(Piece) error

// Rows is the number of rows.
func (p Piece) Rows() int64 {
	if p.Batch != nil {
		return int64(p.Batch.Rows)
	}
	return p.Span.To - p.Span.From
}

// Slice returns the rows from up to end. Both pieces must be released.
func (p Piece) Slice(from, end int64) Piece {
	switch b := p.Batch; {
	case b == nil:
		p.Span.From, p.Span.To = p.Span.From+from, p.Span.From+end
	case from == 0 && end == p.Rows():
		p.Batch = b.View(b.Schema, b.Rows, b.Columns)
		p.Batch.NextLine = b.NextLine
	default:
		p.Batch = b.Slice(int(from), int(end))
	}
	return p
}

// Release gives up a piece that is not passed on.
func (p Piece) Release() {
	if p.Batch != nil {
		p.Batch.Release()
	}
}
