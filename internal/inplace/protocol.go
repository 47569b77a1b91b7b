package inplace

import (
	"context"
	"fmt"
	"io"

	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
)

const (
	// alignment keeps a trailer within one sector and one page, so that neither a kill nor
	// a power failure can tear it.
	alignment = 8
	// hopBytes bounds the padding that a reader can see. Trino refuses a footer of over 15 MB.
	hopBytes = 8 << 20
)

// tail is the end of a file that is being extended.
type tail struct {
	ctx    context.Context
	editor storage.Editor
	footer int64 // where the footer that readers see starts
	size   int64
}

// extend adds row groups at f.Size and a footer after them. If it fails, the file is as it was.
func (f *File) extend(ctx context.Context, groups *buffer, footer []byte) error {
	err := f.cutUnfinished()
	if err != nil {
		return err
	}
	t, length := &tail{ctx, f.editor, f.FooterOffset, f.Size}, groups.Info().Size
	if length > hopBytes {
		err = t.makeRoom(f.Size+length, f.FooterLength)
	}
	if err == nil {
		err = t.advance(f.Size+length, footer, func() error {
			return groups.writeTo(io.NewOffsetWriter(f.editor, f.Size))
		})
	}
	if err != nil {
		if undo := f.cutUnfinished(); undo != nil {
			return fmt.Errorf("%w; taking the append back failed too (%w), so check whether the new rows are there", err, undo)
		}
	}
	return err
}

func (f *File) cutUnfinished() error {
	if f.editor.Info().Size == f.Size {
		return nil
	}
	if err := f.editor.Truncate(f.Size); err != nil {
		return err
	}
	return f.editor.Sync()
}

// advance puts a footer at or just after an offset, and makes it the one that readers see.
//
//  1. A trailer at the new end claims all bytes from the present footer on. Readers decode
//     that footer and ignore the rest as padding.
//  2. The new bytes go into the padding.
//  3. The trailer is overwritten with the new footer's true length.
//
// Each step is on disk before the next starts, and only the eight-byte writes change what is seen.
func (t *tail) advance(offset int64, footer []byte, fill func() error) error {
	end := (max(offset, t.size) + int64(len(footer)) + alignment - 1) / alignment * alignment
	start := end - int64(len(footer))
	if err := t.commit(parquet.AppendTrailer(nil, int(end-t.footer)), end); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	if err := t.commit(footer, start); err != nil {
		return err
	}
	t.footer, t.size = start, end+parquet.TrailerSize
	return t.commit(parquet.AppendTrailer(nil, len(footer)), end)
}

func (t *tail) commit(data []byte, offset int64) error {
	if err := context.Cause(t.ctx); err != nil {
		return err
	}
	if _, err := t.editor.WriteAt(data, offset); err != nil {
		return err
	}
	return t.editor.Sync()
}

// makeRoom moves copies of the footer along in hops, until nothing before end is in use.
func (t *tail) makeRoom(end, footerLength int64) error {
	footer := make([]byte, footerLength)
	err := storage.ReadFull(t.editor, footer, t.footer)
	for err == nil && t.footer < end {
		err = t.advance(min(t.size+hopBytes, end), footer, func() error { return nil })
	}
	return err
}
