// Package storage reads byte ranges and publishes outputs whole or not at all, on local disks
// and on remote back ends.
package storage

import (
	"bytes"
	"fmt"
	"io"
	"time"
)

// Info describes a file or a directory.
type Info struct {
	Path    string // safe to show: a URL has lost its password and query
	Size    int64
	ModTime time.Time
	Version string // changes when a remote object is replaced
	Dir     bool
	Stream  bool // a pipe or a device, which can be read only once
	// Address is the whole URL where Path is only part of it. It must never be shown.
	Address string `json:"-"`
	// Tail is the last bytes of a remote object, if they came with its description.
	Tail string `json:"-"`

	pin *pin
}

// Same reports whether two descriptions of a path are of the same content.
func (i Info) Same(other Info) bool {
	if i.Version != "" || other.Version != "" {
		return i.Version == other.Version
	}
	return i.Size == other.Size && i.ModTime.Equal(other.ModTime)
}

// Range is a run of bytes in a file.
type Range struct{ Offset, Length int64 }

// End is the offset just past the range.
func (r Range) End() int64 { return r.Offset + r.Length }

func (r Range) after(n int64) Range { return Range{r.Offset + n, r.Length - n} }

// File is an open input, safe for concurrent reads, and bound to the context that it was opened with.
type File interface {
	io.ReaderAt
	io.Closer
	Info() Info
	// Prefetch announces ranges that will be read soon, so that a remote back end can join
	// them and fetch them side by side. It does not wait, and memory stays bounded.
	Prefetch(ranges []Range)
}

// Output is a file being written. No reader sees it before Commit.
type Output interface {
	io.Writer
	// CopyFrom appends a range of src, inside the kernel or the object store where it can.
	CopyFrom(src File, r Range) error
	// Commit makes the output durable and gives it its name.
	Commit() error
	// Abort discards the output. It does nothing after Commit, so it suits defer.
	Abort()
}

// Editor is a file held for a change. Close lets the next writer in.
type Editor interface {
	// File's Info follows WriteAt and Truncate.
	File
	// InPlace reports whether WriteAt, Truncate and Sync work. An object store has only Replace.
	InPlace() bool
	io.WriterAt
	Truncate(size int64) error
	Sync() error
	// Replace starts the file's next content, which keeps its mode and owner. Where there are
	// no locks, Commit fails with ErrChanged if another writer came first: start again.
	// After Commit the editor is good only for Close.
	Replace() (Output, error)
}

// FromReaderAt adapts a caller's reader, which Close leaves open.
func FromReaderAt(name string, r io.ReaderAt, size int64) File {
	return &readerFile{r, Info{Path: name, Size: size}}
}

// FromBytes returns a file held in memory.
func FromBytes(name string, data []byte) File {
	return FromReaderAt(name, bytes.NewReader(data), int64(len(data)))
}

type readerFile struct {
	io.ReaderAt
	info Info
}

func (f *readerFile) Info() Info       { return f.info }
func (f *readerFile) Prefetch([]Range) {}
func (f *readerFile) Close() error     { return nil }

// ToWriter adapts a stream. What was written to it cannot be taken back.
func ToWriter(w io.Writer) Output { return streamOutput{w} }

type streamOutput struct{ io.Writer }

func (o streamOutput) CopyFrom(src File, r Range) error {
	return Copy(o.Writer, src, r)
}

func (streamOutput) Commit() error { return nil }
func (streamOutput) Abort()        {}

// ReadFull fills p from an offset. A file that ends too soon is an error that names it.
func ReadFull(src File, p []byte, offset int64) error {
	n, err := src.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case err == io.EOF:
		return fmt.Errorf("%s ends before byte %d: %w", src.Info().Path, offset+int64(len(p)), io.ErrUnexpectedEOF)
	}
	return err
}

// Copy writes a range of src to w through memory.
func Copy(w io.Writer, src File, r Range) error {
	src.Prefetch([]Range{r})
	buffer := make([]byte, min(r.Length, 1<<20))
	for r.Length > 0 {
		part := buffer[:min(r.Length, int64(len(buffer)))]
		if err := ReadFull(src, part, r.Offset); err != nil {
			return err
		}
		if _, err := w.Write(part); err != nil {
			return err
		}
		r = r.after(int64(len(part)))
	}
	return nil
}
