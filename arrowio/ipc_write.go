package arrowio

import (
	"bufio"
	"context"
	"io"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/tablemeta"
	"github.com/inlay/inlay/internal/work"
)

// framing is what arrow-go's writers of files and of streams have in common.
type framing interface {
	Write(arrow.RecordBatch) error
	Close() error
}

// ipcWriter assembles records side by side, and writes them in order.
type ipcWriter struct {
	out        *bufio.Writer
	framing    framing
	schema     *arrow.Schema
	queue      *work.Queue[assembled]
	assemblers sync.Pool
}

type assembled struct {
	record arrow.RecordBatch
	by     *assembler
}

func newFileWriter(ctx context.Context, out io.Writer, s *column.Schema, o formats.WriterOptions) (column.Writer, error) {
	return newIPCWriter(ctx, out, s, o, func(out io.Writer, options []ipc.Option) (framing, error) {
		return ipc.NewFileWriter(out, options...)
	})
}

func newStreamWriter(ctx context.Context, out io.Writer, s *column.Schema, o formats.WriterOptions) (column.Writer, error) {
	return newIPCWriter(ctx, out, s, o, func(out io.Writer, options []ipc.Option) (framing, error) {
		return ipc.NewWriter(out, options...), nil
	})
}

func newIPCWriter(
	ctx context.Context, out io.Writer, s *column.Schema, o formats.WriterOptions, frame func(io.Writer, []ipc.Option) (framing, error),
) (column.Writer, error) {
	options, err := compression(o.Compression)
	if err != nil {
		return nil, err
	}
	w := &ipcWriter{out: bufio.NewWriterSize(out, 64<<10), assemblers: sync.Pool{New: func() any { return new(assembler) }}}
	if w.schema, err = schemaToArrow(ctx, s, tablemeta.Of(o.Table)); err != nil {
		return nil, err
	}
	if w.framing, err = frame(w.out, append(options, ipc.WithSchema(w.schema), ipc.WithCompressConcurrency(work.Threads(ctx)))); err != nil {
		return nil, err
	}
	w.queue = work.NewQueue(ctx, work.Threads(ctx)+2, w.commit)
	return w, nil
}

// compression is off by default, since readers map an Arrow file into memory.
func compression(name string) ([]ipc.Option, error) {
	if name == "" {
		return nil, nil
	}
	switch c, level, err := codec.Parse(name); {
	case err != nil || c == codec.Uncompressed:
		return nil, err
	case c == codec.LZ4Raw:
		return []ipc.Option{ipc.WithLZ4()}, nil
	case c == codec.Zstd:
		return []ipc.Option{ipc.WithZstdLevel(max(level, 1))}, nil
	}
	return nil, errs.Usagef("Arrow has no %s compression; use none, lz4 or zstd", name)
}

func (w *ipcWriter) Write(b *column.Batch) error {
	return w.queue.Submit(func(int) (assembled, error) {
		a := w.assemblers.Get().(*assembler)
		record, err := a.record(w.schema, b)
		return assembled{record, a}, err
	})
}

func (w *ipcWriter) commit(a assembled) error {
	err := w.framing.Write(a.record)
	a.by.batch.Release()
	w.assemblers.Put(a.by)
	return err
}

func (w *ipcWriter) Finish() error {
	err := w.queue.Wait()
	if err == nil {
		err = w.framing.Close()
	}
	if err == nil {
		err = w.out.Flush()
	}
	return err
}

func (w *ipcWriter) Abort() { w.queue.Abort() }
