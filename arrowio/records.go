package arrowio

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

// recordReader assembles records ahead of its caller.
type recordReader struct {
	holders    atomic.Int64
	cancel     context.CancelFunc
	batches    column.Reader
	stream     *work.Stream[arrow.RecordBatch]
	assemblers sync.Pool
	schema     *arrow.Schema
	record     arrow.RecordBatch
	err        error
}

// newRecordReader takes over batches, which cancel interrupts.
func newRecordReader(ctx context.Context, cancel context.CancelFunc, schema *arrow.Schema, batches column.Reader) *recordReader {
	r := &recordReader{cancel: cancel, batches: batches, schema: schema, assemblers: sync.Pool{New: func() any { return new(assembler) }}}
	r.stream = work.NewStream(ctx, min(work.Threads(ctx), 8), func(context.Context) (work.Job[arrow.RecordBatch], error) {
		b, err := batches.Next()
		return func(int) (arrow.RecordBatch, error) { return r.assemble(b) }, err
	})
	r.Retain()
	return r
}

func (r *recordReader) assemble(b *column.Batch) (arrow.RecordBatch, error) {
	a := r.assemblers.Get().(*assembler)
	l := &lease{Allocator: memory.DefaultAllocator, end: func() { b.Release(); r.assemblers.Put(a) }}
	l.buffers.Store(1)
	defer l.Free(nil)
	a.lease = l
	return a.record(r.schema, b)
}

// lease lends the memory of a batch and an assembler to the buffers of one record.
// A record that is never released merely keeps it from being reused.
type lease struct {
	memory.Allocator // The buffers are not resizable, so only Free is called.
	buffers          atomic.Int64
	end              func()
}

func (l *lease) Free([]byte) {
	if l.buffers.Add(-1) == 0 {
		l.end()
	}
}

func (r *recordReader) Retain() { r.holders.Add(1) }

func (r *recordReader) Release() {
	if r.holders.Add(-1) == 0 {
		r.cancel()
		r.stream.Close()
		r.batches.Close()
		r.drop()
	}
}

func (r *recordReader) drop() {
	if r.record != nil {
		r.record.Release()
		r.record = nil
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

func (r *recordReader) Next() bool {
	r.drop()
	r.record, r.err = r.stream.Next()
	return r.err == nil
}
