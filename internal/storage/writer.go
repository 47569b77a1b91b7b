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
	// largeSize is the smallest write or copy that is worth a system call of its own.
	largeSize = 64 << 10
	// blockSize is how much the disk is given at a time while an output grows, so that
	// it works beside the CPUs and the final sync has little to wait for.
	blockSize = 2 << 20
)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// fileWriter appends to a local file: through the page cache at first, and past it from the
// end of a block on, if it can. Its first failure is final.
type fileWriter struct {
	disk     disk
	file     *os.File
	path     string
	buffer   *[bufferSize]byte
	buffered int
	size     int64 // handed to the system or to direct
	direct   *directWriter
	err      error
}

func (w *fileWriter) Write(p []byte) (int, error) {
	if len(p) < largeSize {
		room, err := w.reserve(len(p))
		return copy(room, p), err
	}
	if w.drain() != nil || w.write(p) != nil {
		return 0, w.err
	}
	return len(p), nil
}

// reserve returns the next n bytes of the buffer, for the caller to fill.
func (w *fileWriter) reserve(n int) ([]byte, error) {
	if w.err != nil || w.buffered+n > bufferSize && w.drain() != nil {
		return nil, w.err
	}
	if w.buffer == nil {
		w.buffer = buffers.Get().(*[bufferSize]byte)
	}
	w.buffered += n
	return w.buffer[w.buffered-n : w.buffered], nil
}

// drain empties the buffer.
func (w *fileWriter) drain() error {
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

// step is how much of n bytes fits into the current block.
func (w *fileWriter) step(n int64) int64 { return min(n, blockSize-w.size%blockSize) }

func (w *fileWriter) write(p []byte) error {
	for len(p) > 0 && w.ready() {
		n := int(w.step(int64(len(p))))
		if w.direct != nil {
			copy(w.direct.at(w.size), p[:n])
		} else {
			n, w.err = w.disk.writeAt(w.file, w.path, p[:n], w.size)
		}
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
	if w.size += n; w.size%blockSize != 0 || w.err != nil {
		return
	}
	if w.direct != nil {
		w.err = w.direct.send(w.size - blockSize)
		return
	}
	startWriteback(w.file, Range{w.size - blockSize, blockSize})
	w.direct = newDirectWriter(w.disk, w.file, w.path)
}

func (w *fileWriter) CopyFrom(src File, r Range) error {
	if r.Length < largeSize {
		room, err := w.reserve(int(r.Length))
		if err == nil {
			w.err = ReadFull(src, room, r.Offset)
		}
		return w.err
	}
	src.Prefetch([]Range{r})
	for _ = w.drain(); r.Length > 0 && w.ready(); {
		part := Range{r.Offset, w.step(r.Length)}
		if w.direct != nil {
			w.err = ReadFull(src, w.direct.at(w.size)[:part.Length], part.Offset)
			w.advance(part.Length)
		} else if n := w.copyInKernel(src, part); n > 0 {
			part.Length = n
		} else if w.err == nil {
			w.err = Copy(w, src, part)
			_ = w.drain()
		}
		r = r.after(part.Length)
	}
	return w.err
}

// copyInKernel returns 0 if the two files do not allow it.
func (w *fileWriter) copyInKernel(src File, r Range) int64 {
	from, ok := src.(interface{ descriptor() *os.File })
	if !ok {
		return 0
	}
	n, err := w.disk.move(Call{OpCopy, w.path, w.file, Range{w.size, r.Length}}, func(length int64) (int64, error) {
		return copyRange(w.file, w.size, from.descriptor(), Range{r.Offset, length})
	})
	if !errors.Is(err, errors.ErrUnsupported) {
		w.err = err
	}
	if n > 0 {
		w.advance(n)
	}
	return n
}

// flush hands every byte to the system, and has the disk start on the last of them.
func (w *fileWriter) flush() error {
	if w.drain() != nil {
		return w.err
	}
	tail := Range{w.size - w.size%blockSize, w.size % blockSize}
	if w.direct != nil {
		w.err = w.direct.finish(tail)
		w.dropDirect()
	}
	startWriteback(w.file, tail)
	return w.err
}

func (w *fileWriter) dropDirect() {
	if w.direct != nil {
		w.direct.close()
		w.direct = nil
	}
}

// close may be called twice. What was not flushed is lost.
func (w *fileWriter) close() error {
	w.dropBuffer()
	w.dropDirect()
	if w.err == nil {
		w.err = &Error{"write", w.path, os.ErrClosed}
	}
	return w.file.Close()
}

// Draft returns what has been written to an output so far, if it is on a local disk.
// The file can be read until the output ends.
func Draft(out Output) (File, bool) {
	w, ok := out.(interface{ draft() (File, bool) })
	if !ok {
		return nil, false
	}
	return w.draft()
}

func (w *fileWriter) draft() (File, bool) {
	return borrowedFile{&localFile{w.disk, w.file, Info{Path: w.path, Size: w.size + int64(w.buffered)}}}, w.flush() == nil
}

type borrowedFile struct{ *localFile }

func (borrowedFile) Close() error { return nil }
