package inlay

import (
	"io"
	"sync/atomic"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
)

// sink is one output being written, in any format.
type sink struct {
	column.Writer
	parquet *write.Writer // the same writer, if the format is Parquet
	out     storage.Output
	counted countingWriter
	rows    int64
}

// add is a scan.Visitor.
func (s *sink) add(p scan.Piece) error {
	s.rows += p.Rows()
	if p.Batch != nil {
		return s.Write(p.Batch)
	}
	return s.parquet.WriteSpan(p.Span)
}

// finishedSize is the bytes of the output after Finish.
func (s *sink) finishedSize() int64 {
	if s.parquet != nil {
		return s.parquet.Size()
	}
	return s.counted.bytes.Load()
}

// size estimates the bytes of the output so far.
func (s *sink) size() (int64, error) {
	if s.parquet != nil {
		return s.parquet.Size(), nil
	}
	if w, ok := s.Writer.(interface{ Size() (int64, error) }); ok {
		return w.Size()
	}
	return s.counted.bytes.Load(), nil
}

type countingWriter struct {
	io.Writer
	bytes atomic.Int64
}

func (w *countingWriter) Write(data []byte) (int, error) {
	w.bytes.Add(int64(len(data)))
	return w.Writer.Write(data)
}
