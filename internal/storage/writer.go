package storage

import (
	"context"
	"errors"
	"os"
	"sync"
)

const (
	// bufferSize is what small writes are gathered into.
	bufferSize = 256 << 10
	// directSize is the smallest write or copy that is worth a system call of its own.
	directSize = 64 << 10
	// writebackSize is how much is written before the disk is told to start on it, so that
	// it works beside the CPUs and the final sync has little to wait for.
	writebackSize = 2 << 20
)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// fileWriter appends to a local file. Its first failure is final.
type fileWriter struct {
	disk     disk
	file     *os.File
	path     string
	buffer   *[bufferSize]byte
	buffered int
	size     int64 // handed to the system
	started  int64 // of size, what the disk has been told to write
	err      error
}

func (w *fileWriter) Write(p []byte) (int, error) {
	if len(p) >= directSize {
		if w.flush() != nil || w.write(p) != nil {
			return 0, w.err
		}
		return len(p), nil
	}
	room, err := w.reserve(len(p))
	return copy(room, p), err
}

// reserve returns the next n bytes of the buffer, for the caller to fill.
func (w *fileWriter) reserve(n int) ([]byte, error) {
	if w.err != nil || w.buffered+n > bufferSize && w.flush() != nil {
		return nil, w.err
	}
	if w.buffer == nil {
		w.buffer = buffers.Get().(*[bufferSize]byte)
	}
	w.buffered += n
	return w.buffer[w.buffered-n : w.buffered], nil
}

func (w *fileWriter) flush() error {
	if w.buffered == 0 {
		return w.err
	}
	defer w.dropBuffer()
	return w.write(w.buffer[:w.buffered])
}

func (w *fileWriter) dropBuffer() {
	if w.buffer != nil {
		buffers.Put(w.buffer)
	}
	w.buffer, w.buffered = nil, 0
}

func (w *fileWriter) write(p []byte) error {
	for len(p) > 0 && w.ready() {
		var n int
		n, w.err = w.disk.writeAt(w.file, w.path, p[:min(len(p), writebackSize)], w.size)
		w.advance(int64(n))
		p = p[n:]
	}
	return w.err
}

func (w *fileWriter) ready() bool {
	if w.err == nil {
		w.err = context.Cause(w.disk.ctx)
	}
	return w.err == nil
}

func (w *fileWriter) advance(n int64) {
	w.size += n
	// The last pages stay out of it: writing to one that is under writeback may have to wait.
	if end := w.size &^ (writebackSize - 1); end > w.started {
		startWriteback(w.file, Range{w.started, end - w.started})
		w.started = end
	}
}

func (w *fileWriter) CopyFrom(src File, r Range) error {
	if r.Length < directSize {
		room, err := w.reserve(int(r.Length))
		if err == nil {
			w.err = ReadFull(src, room, r.Offset)
		}
		return w.err
	}
	if from, ok := src.(interface{ descriptor() *os.File }); ok && w.flush() == nil {
		r = w.copyInKernel(from.descriptor(), r)
	}
	if w.err == nil && r.Length > 0 {
		w.err = Copy(w, src, r)
	}
	return w.err
}

// copyInKernel returns what it could not copy.
func (w *fileWriter) copyInKernel(src *os.File, r Range) Range {
	for r.Length > 0 && w.ready() {
		to := Range{w.size, min(r.Length, writebackSize-w.size%writebackSize)}
		n, err := w.disk.move(Call{OpCopy, w.path, w.file, to}, func(length int64) (int64, error) {
			return copyRange(w.file, to.Offset, src, Range{r.Offset, length})
		})
		if errors.Is(err, errors.ErrUnsupported) || err == nil && n == 0 {
			break
		}
		w.err = err
		w.advance(n)
		r = r.after(n)
	}
	return r
}

// close may be called twice. What is still buffered is lost.
func (w *fileWriter) close() error {
	w.dropBuffer()
	if w.err == nil {
		w.err = &Error{"write", w.path, os.ErrClosed}
	}
	return w.file.Close()
}
