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
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/tablemeta"
	"github.com/inlay/inlay/internal/work"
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
// As usual in Arrow, a record is valid until the next one, or if it is retained, until it is released.
func Read(ctx context.Context, src inlay.Source, read inlay.ReadOptions, resources inlay.Resources) (array.RecordReader, error) {
	ctx, cancel := context.WithCancel(ctx)
	schema, batches, err := inlay.ReadBatches(ctx, src, read, resources)
	if err != nil {
		cancel()
		return nil, err
	}
	arrowSchema, err := schemaToArrow(ctx, schema, tablemeta.Of(batches))
	if err != nil {
		cancel()
		batches.Close()
		return nil, err
	}
	return newRecordReader(work.With(ctx, work.Env{Threads: resources.Threads}), cancel, arrowSchema, batches), nil
}

// FromRecords is a source for any operation of package inlay. It can be read once, and the caller
// releases the reader afterwards. The name appears in errors.
func FromRecords(ctx context.Context, name string, records array.RecordReader) (inlay.Source, error) {
	var started atomic.Bool
	s := &source{name: name, records: func(context.Context) (recordStream, error) {
		if started.Swap(true) {
			return nil, errs.Usagef("%s can be read only once, and this operation needs a second pass", name)
		}
		return callerRecords{records}, nil
	}}
	if err := s.describe(ctx, records.Schema()); err != nil {
		return inlay.Source{}, inFile(name, err)
	}
	return inlay.FromTable(name, s), nil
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
