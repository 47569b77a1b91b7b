package inplace

import (
	"cmp"
	"context"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/storage"
)

// WriteFile writes a whole Parquet file with the rows that pour gives, and commits it or aborts it.
func WriteFile(ctx context.Context, out storage.Output, schema *column.Schema, options write.Options, pour func(*write.Writer) error) error {
	defer out.Abort()
	w, err := write.New(ctx, out, schema, options)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := pour(w); err != nil {
		return err
	}
	if err := w.Finish(); err != nil {
		return err
	}
	return out.Commit()
}

// DeadBytes counts what the footer does not refer to: old footers, folded row groups and unfinished appends.
func (f *File) DeadBytes() int64 {
	return f.editor.Info().Size - liveBytes(f.Meta.RowGroups) - f.FooterLength - int64(len(parquet.Magic)) - parquet.TrailerSize
}

// rewriteWith replaces the file by one of another schema. Chunks that need no change are copied.
func (f *File) rewriteWith(ctx context.Context, add Addition) error {
	m, err := adapt.NewMapping(f.Schema, add.Schema, adapt.Options{})
	if err != nil {
		return adapt.Locate(err, f.Name, 0)
	}
	options := add.Options
	options.DefaultCompression, options.Compression = cmp.Or(options.Compression, options.DefaultCompression), nil
	out, err := f.editor.Replace()
	if err != nil {
		return err
	}
	return WriteFile(ctx, out, add.Schema, f.Styled(options, m), func(w *write.Writer) error {
		if err := copyGroups(w, f.File, len(f.Meta.RowGroups), m); err != nil {
			return err
		}
		return add.Write(w)
	})
}

// reclaim writes the row groups of meta to out without the dead bytes between them.
// Those from kept on are in added, and not yet in the file.
func (f *File) reclaim(ctx context.Context, out storage.Output, meta *format.FileMetaData, kept int, added shifted, options write.Options) error {
	// The new row groups are read as a file of their own, under our name, so that their statistics are trusted.
	own := parquet.NewFooter(f.Schema)
	own.RowGroups, own.CreatedBy = meta.RowGroups[kept:], options.CreatedBy
	options = write.Options{KeepRowGroups: true, CreatedBy: options.CreatedBy,
		Metadata: func(int64) ([]format.KeyValue, error) { return meta.KeyValueMetadata, nil }}
	return WriteFile(ctx, out, f.Schema, options, func(w *write.Writer) error {
		if _, err := added.Write(parquet.AppendFooter(nil, own)); err != nil {
			return err
		}
		size := added.base + added.Info().Size
		fresh, err := parquet.OpenAt(storage.FromReaderAt(f.Name, added, size), size)
		if err != nil {
			return err
		}
		if err := copyGroups(w, f.File, kept, nil); err != nil {
			return err
		}
		return copyGroups(w, fresh, len(own.RowGroups), nil)
	})
}

// replaceFooter is the append of an object store, which copies the old bytes on its side.
func (f *File) replaceFooter(groups *buffer, footer []byte) error {
	out, err := f.editor.Replace()
	if err != nil {
		return err
	}
	defer out.Abort()
	if err := out.CopyFrom(f.editor, storage.Range{Length: f.FooterOffset}); err != nil {
		return err
	}
	if err := groups.writeTo(out); err != nil {
		return err
	}
	if _, err := out.Write(parquet.AppendTrailer(footer, len(footer))); err != nil {
		return err
	}
	return out.Commit()
}

// copyGroups writes the row groups before end.
func copyGroups(w *write.Writer, f *parquet.File, end int, m *adapt.Mapping) error {
	for group := range end {
		span := f.Span(group)
		if span.Map = m; span.Rows() > 0 {
			if err := w.WriteSpan(span); err != nil {
				return err
			}
		}
	}
	return nil
}

// shifted shows a buffer at the offset that its bytes are meant for, after zeros.
type shifted struct {
	*buffer
	base int64
}

func (s shifted) ReadAt(p []byte, offset int64) (int, error) {
	gap := int(min(max(s.base-offset, 0), int64(len(p))))
	if clear(p[:gap]); gap == len(p) {
		return gap, nil
	}
	n, err := s.buffer.ReadAt(p[gap:], offset+int64(gap)-s.base)
	return gap + n, err
}
