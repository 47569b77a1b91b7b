package inlay

import (
	"context"
	"maps"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/tablemeta"
	"github.com/inlay/inlay/internal/version"
)

// parquetOptions resolves the options against a schema. It leaves metadata and sort order to the caller.
func (o WriteOptions) parquetOptions(schema *column.Schema) (options write.Options, err error) {
	options = write.Options{
		RowGroupRows: o.RowGroupRows, PageBytes: int(o.PageSize), PageVersion: o.PageVersion,
		KeepRowGroups: o.KeepRowGroups, CreatedBy: version.CreatedBy(), Columns: map[int]write.ColumnOptions{},
	}
	if o.Compression != "" {
		if options.Compression, err = parseCompression(o.Compression); err != nil {
			return options, err
		}
	}
	// A nested column stands for all its leaves.
	change := func(name string, set func(*write.ColumnOptions) error) error {
		f, err := schema.Lookup(name)
		if err != nil {
			return err
		}
		for leaf := f.First; leaf < f.End && err == nil; leaf++ {
			c := options.Columns[leaf]
			err = set(&c)
			options.Columns[leaf] = c
		}
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(o.ColumnCompression)) {
		if err := change(name, func(c *write.ColumnOptions) (err error) {
			c.Compression, err = parseCompression(o.ColumnCompression[name])
			return err
		}); err != nil {
			return options, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.Encoding)) {
		if err := change(name, func(c *write.ColumnOptions) (err error) {
			c.Encoding, err = write.ParseEncoding(o.Encoding[name])
			return err
		}); err != nil {
			return options, err
		}
	}
	for _, name := range o.Bloom {
		if err := change(name, func(c *write.ColumnOptions) error { c.Bloom = true; return nil }); err != nil {
			return options, err
		}
	}
	return options, options.Check(schema)
}

func parseCompression(text string) (*write.Compression, error) {
	c, level, err := codec.Parse(text)
	return &write.Compression{Codec: c, Level: level}, err
}

// parquetOnlyFlag names an option that is set and that only Parquet can honour, or is "".
func (o WriteOptions) parquetOnlyFlag() string {
	switch {
	case len(o.ColumnCompression) > 0:
		return "--compression COL=CODEC"
	case len(o.Encoding) > 0:
		return "--encoding"
	case len(o.Bloom) > 0:
		return "--bloom"
	case o.RowGroupRows > 0:
		return "--row-group-rows"
	case o.PageSize > 0 || o.PageVersion > 0:
		return "--page-size or --page-version"
	case len(o.Meta) > 0:
		return "--meta"
	}
	return ""
}

// firstCodec is the codec that new chunks take from a table, or nil.
func firstCodec(table *scan.Table) *write.Compression {
	for _, f := range table.Files() {
		if f.Codec != nil {
			return &write.Compression{Codec: f.Codec.Writable()}
		}
	}
	return nil
}

// describing gives the metadata of each file that is written with an outcome, once its rows are counted.
func describing(ctx context.Context, metadata *tablemeta.Set, outcome tablemeta.Outcome) func(int64) ([]format.KeyValue, error) {
	return func(rows int64) ([]format.KeyValue, error) {
		own := outcome
		own.Rows = rows
		return metadata.Result(ctx, own), nil
	}
}
