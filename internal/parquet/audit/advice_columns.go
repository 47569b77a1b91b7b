package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
)

func (a *adviser) adviseOnChunks(f *parquet.File) {
	const worthCompressing = 1 << 20
	var (
		unbounded, delta = make([]bool, len(f.Schema.Leaves)), make([]bool, len(f.Schema.Leaves))
		uncompressed     int64
		oldLZ4           bool
	)
	for c := range chunksOf(f) {
		m, leaf := &c.Meta.MetaData, c.Leaf.First
		unbounded[leaf] = unbounded[leaf] || lacksBounds(c)
		delta[leaf] = delta[leaf] || slices.ContainsFunc(m.Encodings, func(e format.Encoding) bool {
			return e >= format.DeltaBinaryPacked && e <= format.DeltaByteArray
		})
		if oldLZ4 = oldLZ4 || m.Codec == format.LZ4; m.Codec == format.Uncompressed {
			uncompressed += m.TotalCompressedSize
		}
	}
	zstd := rewrite("convert", f, "--compression zstd") // Naming a codec also has missing statistics made.
	if names := marked(f, unbounded); names != nil {
		a.give("no_statistics", f.Name, zstd,
			"there is no usable minimum and maximum for %s, so filters on them skip nothing", listed(names))
	}
	if names := marked(f, delta); names != nil {
		a.give("delta_encoding", f.Name, rewrite("convert", f, reencode(names)),
			"fastparquet can misread, without an error, the delta encodings of %s", listed(names))
	}
	if oldLZ4 {
		a.give("deprecated_codec", f.Name, zstd, "it uses the deprecated LZ4 codec, whose framing differs from engine to engine")
	} else if uncompressed > worthCompressing {
		a.give("uncompressed", f.Name, zstd, "%s of its data are not compressed", size(uncompressed))
	}
}

// lacksBounds passes floats that have other statistics, since a NaN is a good reason to give no bounds.
func lacksBounds(c parquet.Chunk) bool {
	stats, t := c.Stats(), c.Leaf.Type
	return parquet.HasOrder(t) && c.Leaf.Rep == 0 && stats.MinValue == nil && stats.NullCount.Value < c.Meta.MetaData.NumValues &&
		(!t.IsFloat() || !stats.NullCount.Set)
}

func marked(f *parquet.File, marks []bool) (names []string) {
	for i, leaf := range f.Schema.Leaves {
		if marks[i] {
			for leaf.Rep > 0 {
				leaf = leaf.Parent
			}
			names = append(names, leaf.Path())
		}
	}
	return slices.Compact(names)
}

// reencode gives the flags that replace the encodings of some columns.
func reencode(names []string) string {
	flags := make([]string, len(names))
	for i, name := range names {
		flags[i] = "--encoding " + shellWord(name+"=dictionary")
	}
	return strings.Join(flags, " ")
}

func listed(names []string) string {
	const shown = 3
	if len(names) > shown+1 {
		return fmt.Sprintf("%s and %d more columns", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// adviseOnTypes names the columns that an engine refuses. readable gives the nearest type that it takes.
func (a *adviser) adviseOnTypes(f *parquet.File, kind, engine string, readable func(column.Type) column.Type) {
	var names, casts []string
	for _, field := range f.Schema.Fields {
		if cast := retyped(field, readable); cast != field {
			names = append(names, fmt.Sprintf("%s (%s)", field.Name, field.TypeName()))
			casts = append(casts, "--cast "+shellWord(field.Name+":"+cast.TypeName()))
		}
	}
	if names != nil {
		a.give(kind, f.Name, rewrite("alter", f, strings.Join(casts, " ")), "%s refuses the types of %s", engine, listed(names))
	}
}

// retyped returns f itself, or a copy with other types.
func retyped(f *column.Field, to func(column.Type) column.Type) *column.Field {
	changed := *f
	changed.Type = to(f.Type)
	changed.Children = slices.Clone(f.Children)
	for i, child := range f.Children {
		changed.Children[i] = retyped(child, to)
	}
	if changed.Type == f.Type && slices.Equal(changed.Children, f.Children) {
		return f
	}
	return &changed
}
