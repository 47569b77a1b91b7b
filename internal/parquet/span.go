package parquet

import (
	"context"
	"io"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

// Span is a run of stored rows, seen under a table's schema. It is what lets a writer copy chunks.
type Span struct {
	File     *File
	RowGroup int
	From, To int64          // rows of the row group; To is not included
	Map      *adapt.Mapping // from File.Schema; nil means that schema itself
}

// Span returns a whole row group under the file's own schema.
func (f *File) Span(rowGroup int) Span {
	return Span{File: f, RowGroup: rowGroup, To: f.Meta.RowGroups[rowGroup].NumRows}
}

// Rows is the number of rows in the span.
func (s Span) Rows() int64 { return s.To - s.From }

// Whole reports whether the span is all of its row group.
func (s Span) Whole() bool { return s.From == 0 && s.To == s.File.Meta.RowGroups[s.RowGroup].NumRows }

// Schema is that of the span's batches.
func (s Span) Schema() *column.Schema {
	if s.Map != nil {
		return s.Map.To
	}
	return s.File.Schema
}

// chunks yields the chunks that reading the span needs.
func (s Span) chunks(yield func(Chunk) bool) {
	if s.Map != nil {
		for _, leaf := range s.Map.Needs() {
			if !yield(s.File.Chunk(s.RowGroup, leaf)) {
				return
			}
		}
		return
	}
	for leaf := range s.File.Schema.Leaves {
		if !yield(s.File.Chunk(s.RowGroup, leaf)) {
			return
		}
	}
}

// StoredSize is the span's share of the compressed bytes of the chunks that it needs.
// Its Reader reports that much progress as done, and none as known.
func (s Span) StoredSize() int64 {
	var size int64
	for c := range s.chunks {
		size += min(max(c.Meta.MetaData.TotalCompressedSize, 0), s.File.Size)
	}
	return share(size, s.Rows(), s.File.Meta.RowGroups[s.RowGroup].NumRows)
}

func share(size, part, whole int64) int64 {
	if part >= whole {
		return size
	}
	return int64(float64(size) * float64(part) / float64(whole))
}

// Reader decodes the span. Unless it is small or ctx is serial, its columns are decoded
// side by side and ahead of the caller. The file must stay open until the reader is closed.
func (s Span) Reader(ctx context.Context) column.Reader {
	const (
		small = 256 << 10 // stored bytes that do not repay goroutines
		ahead = 3
	)
	d := newSpanDecoder(s, work.Memory(ctx))
	if d.stored < small {
		ctx = work.Serial(ctx)
	}
	if work.Threads(ctx) == 1 || s.Rows() <= int64(d.batchRows) {
		return &spanReader{decoder: d, next: func() (*column.Batch, error) {
			finish, err := d.decode(ctx)
			if err != nil {
				return nil, err
			}
			return finish(0)
		}}
	}
	d.spreadLargeColumns(ctx)
	stream := work.NewStream(ctx, ahead, d.decode)
	return &spanReader{decoder: d, next: stream.Next, stream: stream}
}

type spanReader struct {
	decoder *spanDecoder
	next    func() (*column.Batch, error)
	stream  *work.Stream[*column.Batch]
	err     error
}

func (r *spanReader) Next() (b *column.Batch, err error) {
	if r.err == nil {
		b, r.err = r.next()
	}
	return b, r.err
}

func (r *spanReader) Close() {
	if r.stream != nil {
		r.stream.Close()
	}
	if r.decoder != nil {
		r.decoder.close()
	}
	r.decoder, r.err = nil, io.EOF
}

// Reader decodes every row group in turn, under the file's own schema.
func (f *File) Reader(ctx context.Context) column.Reader { return &fileReader{ctx: ctx, file: f} }

type fileReader struct {
	ctx     context.Context
	file    *File
	group   int
	current column.Reader
}

func (r *fileReader) Next() (*column.Batch, error) {
	for ; r.group < len(r.file.Meta.RowGroups); r.group++ {
		if r.current == nil {
			r.current = r.file.Span(r.group).Reader(r.ctx)
		}
		if b, err := r.current.Next(); err != io.EOF {
			return b, err
		}
		r.current.Close()
		r.current = nil
	}
	return nil, io.EOF
}

func (r *fileReader) Close() {
	if r.group = len(r.file.Meta.RowGroups); r.current != nil {
		r.current.Close()
	}
}
