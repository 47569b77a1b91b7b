package inplace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/storage"
)

const (
	// foldBytes bounds the stored rows that one append decodes and writes again.
	foldBytes = 4 << 20
	// slackBytes of dead bytes are always tolerated, so that a small file is not replaced at every append.
	slackBytes = 512 << 10
)

// Addition is rows to append.
type Addition struct {
	// Schema is the file's, or one that also holds the file's rows; then the file is rewritten.
	Schema *column.Schema
	Rows   int64
	// Write gives the rows to a writer of Schema.
	Write func(*write.Writer) error
	// Options apply to the new rows. Their Metadata is for the whole file.
	Options write.Options
}

// Append adds the rows, all or none. They are encoded and checked before the file is touched.
func (f *File) Append(ctx context.Context, add Addition) error {
	if !add.Schema.Equal(f.Schema) || f.ShortChunkSizes() {
		return f.rewriteWith(ctx, add)
	}
	base := f.Size
	if !f.editor.InPlace() {
		base = f.FooterOffset
	}
	kept, groups := f.unfolded(add), newBuffer(ctx, f.Name)
	defer groups.Close()
	added, err := f.encode(ctx, groups, base, kept, add)
	if err != nil {
		return err
	}
	meta, err := f.footerWith(kept, added, add.Options)
	if err != nil {
		return err
	}
	footer, length := meta.Append(nil), groups.Info().Size
	live := liveBytes(meta.RowGroups[:kept]) + length + int64(len(footer))
	dead := base + length + int64(len(footer)) - live
	if rivals := length > hopBytes && length > live/3; dead > max(live, slackBytes) || rivals && f.editor.InPlace() {
		// A file may be writable in a directory that is not, and then it can only grow.
		out, err := f.editor.Replace()
		if err == nil {
			return f.reclaim(ctx, out, meta, kept, shifted{groups, base}, add.Options)
		} else if !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	if f.editor.InPlace() {
		return f.extend(ctx, groups, footer)
	}
	return f.replaceFooter(groups, footer)
}

// unfolded returns how many row groups stay as they are. The rest join the incoming rows, as
// digits of a binary counter carry: each small group that stays has at least twice the rows
// of the next, so they are few, and a row is written again only a logarithmic number of times.
func (f *File) unfolded(add Addition) int {
	groups := f.Meta.RowGroups
	limit := cmp.Or(add.Options.RowGroupRows, write.DefaultRowGroupRows)
	for rows, size := add.Rows, int64(0); len(groups) > 0 && !add.Options.KeepRowGroups; groups = groups[:len(groups)-1] {
		last := groups[len(groups)-1:]
		size += liveBytes(last)
		if n := last[0].NumRows; n >= 2*rows || rows+n > limit || size > foldBytes {
			break
		}
		rows += last[0].NumRows
	}
	return len(groups)
}

// encode writes the folded row groups and the new rows as they will lie from base on.
func (f *File) encode(ctx context.Context, out *buffer, base int64, kept int, add Addition) ([]format.RowGroup, error) {
	options := f.Styled(add.Options, nil)
	options.Paths = parquet.ElementPaths(f.Meta.Schema)
	w, err := write.NewFragment(ctx, storage.ToWriter(out), f.Schema, options, base)
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	for group := kept; group < len(f.Meta.RowGroups); group++ {
		if err := column.Each(f.Span(group).Reader(ctx), w.Write); err != nil {
			return nil, err
		}
	}
	if err := add.Write(w); err != nil {
		return nil, err
	}
	err = w.Finish()
	return w.RowGroups(), err
}

// Styled returns options under which new chunks get the codec and bloom filters of the file's last.
// m maps the file to the schema that is written, and is nil if that is the file's.
func (f *File) Styled(options write.Options, m *adapt.Mapping) write.Options {
	if len(f.Meta.RowGroups) == 0 || len(f.Schema.Leaves) == 0 {
		return options
	}
	last, leaves := f.Meta.RowGroups[len(f.Meta.RowGroups)-1].Columns, len(f.Schema.Leaves)
	if options.DefaultCompression == nil {
		options.DefaultCompression = &write.Compression{Codec: codec.Codec(last[0].MetaData.Codec)}
	}
	if m != nil {
		leaves = len(m.To.Leaves)
	}
	columns := map[int]write.ColumnOptions{}
	maps.Copy(columns, options.Columns)
	for leaf := range leaves {
		source := leaf
		if m != nil {
			if _, missing := m.Constant(leaf); missing {
				continue
			}
			source = m.Source(leaf)
		}
		if c, stored := columns[leaf], &last[source].MetaData; stored.BloomFilterOffset.Set && stored.Type != format.Type(column.Boolean) {
			c.Bloom = true
			columns[leaf] = c
		}
	}
	options.Columns = columns
	return options
}

// footerWith keeps the file's own schema elements, column orders and writer's name, by which
// readers know how far to trust the old chunks.
func (f *File) footerWith(kept int, added []format.RowGroup, options write.Options) (_ *format.FileMetaData, err error) {
	meta := *f.Meta
	meta.RowGroups, meta.NumRows = slices.Concat(meta.RowGroups[:kept], added), 0
	write.SetOrdinals(meta.RowGroups)
	for i := range meta.RowGroups {
		meta.NumRows += meta.RowGroups[i].NumRows
	}
	// fastparquet takes shortcuts in files with its name that are wrong for other writers' pages.
	if strings.Contains(meta.CreatedBy, "fastparquet") {
		meta.CreatedBy = options.CreatedBy
	}
	if options.Metadata != nil {
		meta.KeyValueMetadata, err = options.Metadata(meta.NumRows)
	}
	return &meta, err
}

// liveBytes counts the chunks, indexes and bloom filters of row groups.
func liveBytes(groups []format.RowGroup) (size int64) {
	for i := range groups {
		for j := range groups[i].Columns {
			c := &groups[i].Columns[j]
			size += c.MetaData.TotalCompressedSize + int64(c.MetaData.BloomFilterLength.Value) +
				int64(c.ColumnIndexLength.Value) + int64(c.OffsetIndexLength.Value)
		}
	}
	return size
}
