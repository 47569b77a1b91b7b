package audit

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/render"
)

// Options choose what Inspect describes.
type Options struct {
	RowGroup *int   // through all the files
	Column   string // a leaf, or a field and so all its leaves
	Pages    bool
	Summary  bool // leaves out RowGroups
	// Skipped, if set, tells which row groups of a file to mark.
	Skipped func(path string, rowGroup int) bool
}

// Inspect describes files from their footers, and for Pages from their pages too.
func Inspect(ctx context.Context, inputs []Input, options Options) (*Layout, error) {
	in := inspection{Options: options, totals: map[columnKey]*columnTotal{}}
	in.Layout = &Layout{Files: []FileLayout{}, Columns: []ColumnLayout{}, RowGroups: []RowGroup{}, Problems: []Problem{}}
	err := eachGroup(ctx, inputs, func(group []opened) error {
		for _, o := range group {
			if err := in.add(o); err != nil {
				return err
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case !in.columnFound && in.unknownColumn != nil:
		return nil, in.unknownColumn
	case in.RowGroup != nil && len(in.Problems) == 0 && (*in.RowGroup < 0 || *in.RowGroup >= in.NumRowGroups):
		return nil, errs.Usagef("no row group %d; there are %d, counted from 0", *in.RowGroup, in.NumRowGroups)
	}
	for _, total := range in.order {
		in.Columns = append(in.Columns, total.finish())
	}
	return in.Layout, nil
}

type inspection struct {
	*Layout
	Options
	totals        map[columnKey]*columnTotal
	order         []*columnTotal
	columnFound   bool
	unknownColumn error
}

func (in *inspection) add(o opened) error {
	l := FileLayout{Path: o.source.Info().Path, SizeBytes: o.source.Info().Size, Metadata: []KeyValue{}}
	if o.file == nil {
		in.Problems = append(in.Problems, o.fault)
	} else {
		l = describeFile(o.file)
		if err := in.addRowGroups(o.file); err != nil {
			return err
		}
	}
	if len(in.Files) == 0 {
		in.Path, in.CreatedBy, in.Metadata = l.Path, l.CreatedBy, l.Metadata
	} else if slices.Equal(l.Metadata, in.Metadata) {
		l.Metadata = in.Metadata
	}
	l.Partition = o.Partition
	in.Files = append(in.Files, l)
	in.SizeBytes += l.SizeBytes
	in.NumRows += l.NumRows
	in.NumRowGroups += l.NumRowGroups
	in.DataBytes += l.DataBytes
	in.IndexBytes += l.IndexBytes
	in.FooterBytes += l.FooterBytes
	in.UnusedBytes += l.UnusedBytes
	return nil
}

// chosenLeaves also accepts the path of a leaf inside a list or map, which Lookup does not reach.
func (in *inspection) chosenLeaves(s *column.Schema) []*column.Field {
	if in.Column == "" {
		return s.Leaves
	}
	f, err := s.Lookup(in.Column)
	if i := slices.IndexFunc(s.Leaves, func(f *column.Field) bool { return f.Path() == in.Column }); err != nil && i >= 0 {
		f = s.Leaves[i]
	}
	if f == nil {
		in.unknownColumn = err
		return nil
	}
	in.columnFound = true
	return s.Leaves[f.First:f.End]
}

func (in *inspection) addRowGroups(f *parquet.File) error {
	in.NumColumns = max(in.NumColumns, len(f.Schema.Leaves))
	leaves := in.chosenLeaves(f.Schema)
	totals := in.totalsOf(leaves)
	for i := range f.Meta.RowGroups {
		g := describeRowGroup(f, i)
		if g.Index = in.NumRowGroups + i; in.RowGroup != nil && *in.RowGroup != g.Index {
			continue
		}
		g.Skipped = in.Skipped != nil && in.Skipped(f.Name, i)
		for n, leaf := range leaves {
			c := f.Chunk(i, leaf.First)
			if totals[n].add(c); in.Summary {
				continue
			}
			chunk, cause := describeChunk(c, in.Pages)
			if g.Columns = append(g.Columns, chunk); cause != nil {
				problem, err := ProblemOf(cause)
				if err != nil {
					return err
				}
				in.Problems = append(in.Problems, problem)
			}
		}
		if !in.Summary {
			in.RowGroups = append(in.RowGroups, g)
		}
	}
	return nil
}

func describeRowGroup(f *parquet.File, i int) RowGroup {
	g := RowGroup{Path: f.Name, NumRows: f.Meta.RowGroups[i].NumRows, SortedBy: sortKeys(f, i), Columns: []Chunk{}}
	for columns := f.Columns(i); len(columns) > 0; columns = columns[1:] {
		g.CompressedBytes += columns[0].MetaData.TotalCompressedSize
		g.UncompressedBytes += columns[0].MetaData.TotalUncompressedSize
	}
	return g
}

// sortKeys spells a row group's declared order as --sort-by takes it.
func sortKeys(f *parquet.File, group int) (keys []string) {
	for _, key := range f.Meta.RowGroups[group].SortingColumns {
		if key.ColumnIdx < 0 || int(key.ColumnIdx) >= len(f.Schema.Leaves) {
			break
		}
		name := f.Schema.Leaves[key.ColumnIdx].Path()
		if key.Descending {
			name += ":desc"
		}
		keys = append(keys, name)
	}
	return keys
}

// columnKey keeps apart the columns of one name that differ in type or lie in one file.
type columnKey struct {
	name string
	kind column.Type
	nth  int
}

func (in *inspection) totalsOf(leaves []*column.Field) []*columnTotal {
	totals, seen := make([]*columnTotal, len(leaves)), make(map[columnKey]int, len(leaves))
	for i, leaf := range leaves {
		key := columnKey{name: leaf.Path(), kind: leaf.Type}
		seen[key]++
		key.nth = seen[key]
		if in.totals[key] == nil {
			in.totals[key] = &columnTotal{leaf: leaf, nulls: format.Some[int64](0), bounded: true}
			in.order = append(in.order, in.totals[key])
		}
		totals[i] = in.totals[key]
	}
	return totals
}

// columnTotal sums the chunks of a column. Its statistics are known only if those of all are.
type columnTotal struct {
	ColumnLayout
	leaf      *column.Field
	nulls     format.Opt[int64]
	bounded   bool
	low, high []byte
}

func (t *columnTotal) add(c parquet.Chunk) {
	m, stats := &c.Meta.MetaData, c.Stats()
	t.CompressedBytes += m.TotalCompressedSize
	t.UncompressedBytes += m.TotalUncompressedSize
	t.Codecs = addName(t.Codecs, codecName(m.Codec))
	for _, name := range valueEncodings(c) {
		t.Encodings = addName(t.Encodings, name)
	}
	if m.NumValues == 0 {
		return
	}
	t.nulls = format.Opt[int64]{Value: t.nulls.Value + stats.NullCount.Value, Set: t.nulls.Set && stats.NullCount.Set}
	if stats.MinValue == nil {
		t.bounded = t.bounded && stats.NullCount == format.Some(m.NumValues)
		return
	}
	compare := column.Comparer(t.leaf.Type)
	if t.low == nil || compare(stats.MinValue, t.low) < 0 {
		t.low = bytes.Clone(stats.MinValue)
	}
	if t.high == nil || compare(stats.MaxValue, t.high) > 0 {
		t.high = bytes.Clone(stats.MaxValue)
	}
}

func (t *columnTotal) finish() ColumnLayout {
	stats := format.Statistics{NullCount: t.nulls}
	if t.bounded {
		stats.MinValue, stats.MaxValue = t.low, t.high
	}
	l := t.ColumnLayout
	l.Name, l.Type, l.PhysicalType = t.leaf.Path(), t.leaf.Type.String(), format.Type(t.leaf.Type.Physical).String()
	l.Codecs, l.Encodings = append([]string{}, l.Codecs...), append([]string{}, l.Encodings...)
	l.Statistics = describeStatistics(t.leaf.Type, stats)
	return l
}

func describeStatistics(t column.Type, trusted format.Statistics) Statistics {
	s := Statistics{NullCount: trusted.NullCount.Ptr()}
	if trusted.MinValue != nil {
		s.Min, s.Max = new(render.String(t, trusted.MinValue)), new(render.String(t, trusted.MaxValue))
	}
	return s
}

func addName(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

func codecName(c format.Codec) string {
	if c < format.Uncompressed || c > format.LZ4Raw {
		return strings.ToLower(c.String())
	}
	return codec.Codec(c).String()
}
