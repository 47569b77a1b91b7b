package arrowio

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/textin"
	"github.com/inlay/inlay/internal/work"
)

const (
	fileMagic   = "ARROW1"
	streamMagic = "\xff\xff\xff\xff"
	oldFeather  = "FEA1"
)

// inFile names the file in an error about its content.
func inFile(name string, err error) error {
	if errors.As(err, new(*storage.Error)) || errors.Is(err, context.Canceled) {
		return err
	}
	return &errs.Data{Path: name, Err: err}
}

// guarded turns the panics of arrow-go, which trusts its input, into errors.
func guarded[T any](read func() (T, error)) (value T, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
		if err != nil && err != io.EOF {
			err = fmt.Errorf("the Arrow data is damaged or truncated: %w", err)
		}
	}()
	return read()
}

// boundedAllocator refuses a size that no buffer of the file can decompress to.
// Its memory is the garbage collector's, so that batches may share it.
type boundedAllocator struct {
	memory.GoAllocator
	limit int64
}

func (a *boundedAllocator) Allocate(size int) []byte {
	if size < 0 || int64(size) > a.limit {
		panic(fmt.Sprintf("a buffer claims %d bytes", size))
	}
	return a.GoAllocator.Allocate(size)
}

func (a *boundedAllocator) Reallocate(size int, old []byte) []byte {
	if size <= cap(old) {
		return old[:size]
	}
	grown := a.Allocate(size)
	copy(grown, old)
	return grown
}

// ipcFile is Arrow IPC data in either framing.
type ipcFile struct {
	storage.File
	size    int64
	options []ipc.Option
}

func openIPC(ctx context.Context, file storage.File, _ textin.Options) (column.Source, error) {
	const bestRatio, largestBuffer = 1 << 15, 8 << 30
	size := file.Info().Size
	f := &ipcFile{file, size, []ipc.Option{
		ipc.WithAllocator(&boundedAllocator{limit: min(size*bestRatio, max(size, largestBuffer))}),
		ipc.WithBodySizeLimit(size), ipc.WithMetadataSizeLimit(size),
	}}
	s := &source{name: file.Info().Path, borrow: true}
	head := make([]byte, min(size, int64(len(fileMagic))))
	err := storage.ReadFull(file, head, 0)
	var schema *arrow.Schema
	switch {
	case err != nil:
		return nil, err
	case size == 0:
		err = errors.New("the file is empty")
	case bytes.HasPrefix(head, []byte(oldFeather)):
		err = errs.Unsupportedf("Feather version 1 is not supported; save it again as version 2")
	case string(head) == fileMagic:
		s.records = f.fileRecords
		if schema, err = guarded(f.fileSchema); err == io.EOF {
			err = io.ErrUnexpectedEOF
		}
	case bytes.HasPrefix(head, []byte(streamMagic)):
		s.records = f.streamRecords
		schema, err = guarded(f.streamSchema)
	default:
		err = errors.New("not an Arrow file: it starts neither with ARROW1 nor as a stream does")
	}
	if err == nil {
		err = s.describe(ctx, schema)
	}
	if err != nil {
		return nil, inFile(s.name, err)
	}
	return s, nil
}

func (f *ipcFile) openFile() (*ipc.FileReader, error) {
	return ipc.NewFileReader(io.NewSectionReader(f, 0, f.size), f.options...)
}

func (f *ipcFile) fileSchema() (*arrow.Schema, error) {
	if err := f.verifyFile(); err != nil {
		return nil, err
	}
	r, err := f.openFile()
	if err != nil {
		return nil, err
	}
	return r.Schema(), nil
}

// fileRecords reads and decompresses records side by side, as far as memory allows.
func (f *ipcFile) fileRecords(ctx context.Context) (recordStream, error) {
	r, err := guarded(f.openFile)
	if err != nil {
		return nil, inFile(f.Info().Path, err)
	}
	n, next := r.NumRecords(), 0
	share := f.size / int64(max(n, 1))
	work.Progress(ctx, 0, share*int64(n))
	f.Prefetch([]storage.Range{{Length: f.size}})
	ahead := min(int64(work.Threads(ctx)+1), work.Memory(ctx)/(4*share+1))
	return work.NewStream(ctx, max(int(ahead), 1), func(context.Context) (work.Job[arrow.RecordBatch], error) {
		if next == n {
			return nil, io.EOF
		}
		i := next
		job := func(int) (arrow.RecordBatch, error) {
			defer work.Progress(ctx, share, 0)
			record, err := guarded(func() (arrow.RecordBatch, error) { return r.RecordBatchAt(i) })
			if err == io.EOF {
				err = io.ErrUnexpectedEOF
			}
			return record, err
		}
		if next++; i > 0 {
			return job, nil
		}
		// The first record joins the pieces of each dictionary, which must not happen side by side.
		record, err := job(0)
		return func(int) (arrow.RecordBatch, error) { return record, nil }, err
	}), nil
}

func (f *ipcFile) openStream() (*ipc.Reader, error) {
	return ipc.NewReader(bufio.NewReader(io.NewSectionReader(f, 0, f.size)), f.options...)
}

func (f *ipcFile) streamSchema() (*arrow.Schema, error) {
	if err := f.verifyStream(); err != nil {
		return nil, err
	}
	r, err := f.openStream()
	if err != nil {
		return nil, err
	}
	return r.Schema(), nil
}

func (f *ipcFile) streamRecords(ctx context.Context) (recordStream, error) {
	r, err := guarded(f.openStream)
	if err != nil {
		return nil, inFile(f.Info().Path, err)
	}
	f.Prefetch([]storage.Range{{Length: f.size}})
	return work.NewStream(ctx, 2, func(context.Context) (work.Job[arrow.RecordBatch], error) {
		record, err := guarded(func() (arrow.RecordBatch, error) { return nextRecord(r) })
		if err == nil {
			record.Retain() // For good: the garbage collector frees it.
		}
		return func(int) (arrow.RecordBatch, error) { return record, nil }, err
	}), nil
}
