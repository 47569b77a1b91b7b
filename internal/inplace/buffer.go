package inplace

import (
	"bytes"
	"context"
	"io"

	"github.com/inlay/inlay/internal/storage"
)

// bufferBytes is what a buffer or a Stage keeps in memory.
const bufferBytes = 8 << 20

// buffer is a temporary storage.File that moves from memory to disk when it grows large.
type buffer struct {
	ctx     context.Context
	name    string
	memory  []byte
	scratch storage.ScratchFile
}

func newBuffer(ctx context.Context, name string) *buffer { return &buffer{ctx: ctx, name: name} }

func (b *buffer) Write(p []byte) (n int, err error) {
	if b.scratch == nil && len(b.memory)+len(p) <= bufferBytes {
		b.memory = append(b.memory, p...)
		return len(p), nil
	}
	if b.scratch == nil {
		if b.scratch, err = storage.Scratch(b.ctx); err != nil {
			return 0, err
		}
		if _, err = b.scratch.Write(b.memory); err != nil {
			return 0, err
		}
		b.memory = nil
	}
	return b.scratch.Write(p)
}

// writeTo writes all the bytes to w.
func (b *buffer) writeTo(w io.Writer) error {
	if b.scratch != nil {
		return storage.Copy(w, b.scratch, storage.Range{Length: b.Info().Size})
	}
	_, err := w.Write(b.memory)
	return err
}

func (b *buffer) ReadAt(p []byte, offset int64) (int, error) {
	if b.scratch != nil {
		return b.scratch.ReadAt(p, offset)
	}
	return bytes.NewReader(b.memory).ReadAt(p, offset)
}

func (b *buffer) Info() storage.Info {
	if b.scratch != nil {
		return storage.Info{Path: b.name, Size: b.scratch.Info().Size}
	}
	return storage.Info{Path: b.name, Size: int64(len(b.memory))}
}

func (b *buffer) Prefetch([]storage.Range) {}

func (b *buffer) Close() error {
	if b.scratch != nil {
		return b.scratch.Close()
	}
	return nil
}
