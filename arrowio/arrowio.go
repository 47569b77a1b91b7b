// Package arrowio connects inlay to Apache Arrow. Importing it adds the Arrow IPC formats (.arrow,
// .feather and .arrows) to every operation of package inlay, which links no Arrow code without it.
// Read and FromRecords exchange records with a Go program.
package arrowio

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
)

func init() {
	formats.Register(&formats.Format{
		Name: "arrow", Extensions: []string{"arrow", "feather", "ipc"}, Magics: []string{fileMagic, oldFeather},
		OpenFile: openIPC, NewWriter: newFileWriter,
	})
	formats.Register(&formats.Format{
		Name: "arrows", Extensions: []string{"arrows"}, Magics: []string{streamMagic},
		OpenFile: openIPC, NewWriter: newStreamWriter,
	})
}

// Read returns the rows of any source as Arrow records. Release the reader when done, and check its Err.
// A record that is retained stays valid for as long as it is needed.
func Read(ctx context.Context, src inlay.Source, read inlay.ReadOptions, resources inlay.Resources) (array.RecordReader, error) {
	schema, batches, err := inlay.ReadBatches(ctx, src, read, resources)
	if err != nil {
		return nil, err
	}
	r := &recordReader{batches: batches}
	if r.schema, err = schemaToArrow(schema); err != nil {
		batches.Close()
		return nil, err
	}
	r.Retain()
	return r, nil
}

type recordReader struct {
	holders atomic.Int64
	batches column.Reader
	schema  *arrow.Schema
	record  arrow.RecordBatch
	err     error
}

func (r *recordReader) Retain() { r.holders.Add(1) }

func (r *recordReader) Release() {
	if r.holders.Add(-1) == 0 {
		r.batches.Close()
	}
}

func (r *recordReader) Schema() *arrow.Schema          { return r.schema }
func (r *recordReader) RecordBatch() arrow.RecordBatch { return r.record }
func (r *recordReader) Record() arrow.RecordBatch      { return r.record }

func (r *recordReader) Err() error {
	if r.err == io.EOF {
		return nil
	}
	return r.err
}

// Next never releases a batch, so that the record may share its memory for good.
func (r *recordReader) Next() bool {
	var b *column.Batch
	if r.record = nil; r.err == nil {
		b, r.err = r.batches.Next()
	}
	if r.err == nil {
		r.record, r.err = new(assembler).record(r.schema, b)
	}
	return r.err == nil
}

// FromRecords is a source for any operation of package inlay. It can be read once, and the caller
// releases the reader afterwards. The name appears in errors.
func FromRecords(ctx context.Context, name string, records array.RecordReader) (inlay.Source, error) {
	schema, err := schemaFromArrow(ctx, records.Schema())
	if err != nil {
		return inlay.Source{}, inFile(name, err)
	}
	var started atomic.Bool
	return inlay.FromTable(name, &source{name: name, schema: schema, records: func(context.Context) (recordStream, error) {
		if started.Swap(true) {
			return nil, errs.Usagef("%s can be read only once, and this operation needs a second pass", name)
		}
		return callerRecords{records}, nil
	}}), nil
}

type callerRecords struct{ records array.RecordReader }

func (c callerRecords) Next() (arrow.RecordBatch, error) {
	record, err := nextRecord(c.records)
	if err == nil && !record.Schema().Equal(c.records.Schema()) {
		err = errors.New("a record's schema is not that of its reader")
	}
	return record, err
}

func (callerRecords) Close() {}

func nextRecord(r array.RecordReader) (arrow.RecordBatch, error) {
	if r.Next() {
		return r.RecordBatch(), nil
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	return nil, io.EOF
}
