package arrowio

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/work"
)

// source is a column.Source of Arrow records.
type source struct {
	name   string
	schema *column.Schema
	keys   []format.KeyValue
	borrow bool // see shredder
	// records starts a pass. A record is valid until the next is asked for, unless it is retained.
	records func(context.Context) (recordStream, error)
}

type recordStream interface {
	Next() (arrow.RecordBatch, error)
	Close()
}

func (s *source) Schema() *column.Schema       { return s.schema }
func (s *source) KeyValues() []format.KeyValue { return s.keys }
func (s *source) Settle(context.Context) error { return nil }

func (s *source) Read(ctx context.Context, fields []int) (column.Reader, error) {
	records, err := s.records(ctx)
	if err != nil {
		return nil, err
	}
	c := &cutter{source: s, stream: records}
	c.shredder = &shredder{schema: s.schema.Select(fields), fields: fields, borrow: s.borrow, dictionaries: map[*column.Field]knownDictionary{}}
	c.shredder.pool = column.NewPool(c.shredder.schema)
	for i := 0; fields == nil && i < len(s.schema.Fields); i++ {
		c.shredder.fields = append(c.shredder.fields, i)
	}
	return &batchReader{work.NewStream(ctx, 2*work.Threads(ctx), c.next), records}, nil
}

type batchReader struct {
	*work.Stream[*column.Batch]
	records recordStream
}

func (r *batchReader) Close() {
	r.Stream.Close()
	r.records.Close()
}

// cutter cuts records, which may be of any size, into batches.
type cutter struct {
	*source
	stream      recordStream
	shredder    *shredder
	record      arrow.RecordBatch
	done, total int // rows of record
	step        int
}

func (c *cutter) next(context.Context) (_ work.Job[*column.Batch], err error) {
	const mostRows, fewestRows, widestBatch = 64 << 10, 2048, 16 << 20
	for c.done >= c.total {
		if c.record, err = c.stream.Next(); err == io.EOF {
			return nil, err
		} else if err != nil {
			return nil, inFile(c.name, err)
		}
		size := 0
		for _, i := range c.shredder.fields {
			size += bufferBytes(c.record.Column(i).Data())
		}
		c.done, c.total = 0, int(c.record.NumRows())
		rowBytes := size/max(c.total, 1) + 1
		c.step = min(max(column.BatchBytes/rowBytes, min(fewestRows, widestBatch/rowBytes), 1), mostRows)
	}
	record, from, rows := c.record, c.done, min(c.step, c.total-c.done)
	c.done += rows
	record.Retain()
	return func(int) (*column.Batch, error) {
		defer record.Release()
		b, err := c.shredder.batch(record, from, rows)
		return b, adapt.Locate(err, c.name, 0)
	}, nil
}

func bufferBytes(data arrow.ArrayData) (size int) {
	for _, buffer := range data.Buffers() {
		if buffer != nil {
			size += buffer.Len()
		}
	}
	for _, child := range data.Children() {
		size += bufferBytes(child)
	}
	return size
}
