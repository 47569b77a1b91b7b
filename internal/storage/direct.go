package storage

import (
	"os"
	"runtime"
	"sync/atomic"

	"github.com/inlay/inlay/internal/work"
)

// maxDirect bounds the memory of direct writers. Further outputs use the page cache.
const maxDirect = 6

var directWriters atomic.Int32

// directWriter sends whole blocks to the disk past the page cache. An output is synced
// anyway, and filling the cache would cost several times the CPU of the write itself.
// One block is filled while the other is written.
type directWriter struct {
	disk         disk
	file         *os.File
	path         string
	block, spare []byte
	free         func()
	pending      chan error // nil unless spare is being written
}

// newDirectWriter returns nil if the file system or the limit does not allow one.
func newDirectWriter(d disk, f *os.File, path string) *directWriter {
	if directWriters.Add(1) <= maxDirect {
		if memory, free := startDirect(f, 2*blockSize); memory != nil {
			return &directWriter{disk: d, file: f, path: path, block: memory[:blockSize], spare: memory[blockSize:], free: free}
		}
	}
	directWriters.Add(-1)
	return nil
}

// send starts to write the block, and returns the failure of the one before.
func (w *directWriter) send(offset int64) error {
	if err := w.wait(); err != nil {
		return err
	}
	block, done := w.block, make(chan error, 1)
	w.block, w.spare, w.pending = w.spare, block, done
	go func() {
		done <- work.Guard(func() error {
			_, err := w.disk.writeAt(w.file, w.path, block, offset)
			return err
		})
	}()
	// The new goroutine would otherwise wait for a free CPU, and the disk with it.
	runtime.Gosched()
	return nil
}

func (w *directWriter) wait() error {
	if w.pending == nil {
		return nil
	}
	defer func() { w.pending = nil }()
	return <-w.pending
}

// finish writes the last part of a block, through the page cache because it is not aligned.
func (w *directWriter) finish(tail Range) error {
	err := w.wait()
	if err == nil {
		err = failure("write", w.path, endDirect(w.file))
	}
	if err == nil {
		_, err = w.disk.writeAt(w.file, w.path, w.block[:tail.Length], tail.Offset)
	}
	return err
}

func (w *directWriter) close() {
	_ = w.wait()
	w.free()
	directWriters.Add(-1)
}
