// Package storage reads byte ranges and publishes outputs whole or not at all, on local disks
// and on remote back ends.
package storage

import (
	"bytes"
	"io"
	"time"
)

// Info describes a file or a directory.
type Info struct {
	Path    string
	Size    int64
	ModTime time.Time
	Version string // changes when a remote object is replaced
	Dir     bool
}

// Range is a run of bytes in a file.
type Range struct{ Offset, Length int64 }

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
	_, err := io.CopyN(o.Writer, io.NewSectionReader(src, r.Offset, r.Length), r.Length)
	return err
}

func (streamOutput) Commit() error { return nil }
func (streamOutput) Abort()        {}
