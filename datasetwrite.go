package inlay

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/dataset"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/tablemeta"
)

// isDataset reports whether a path is a directory, or is written as one.
func isDataset(ctx context.Context, path string) bool {
	if strings.HasSuffix(path, "/") || strings.HasSuffix(path, string(os.PathSeparator)) {
		return true
	}
	info, err := storage.Stat(ctx, path)
	return err == nil && info.Dir
}

// datasetWrite is one set of rows on its way into a dataset.
type datasetWrite struct {
	dataset.WriteOptions
	dir  string
	rows dataset.Table
	// source is the table that the rows come from, if any. It lends its metadata, order and codec.
	source *scan.Table
	codec  *write.Compression
	write  WriteOptions
}

func (w *datasetWrite) run(ctx context.Context, keys []string) (written dataset.Written, err error) {
	if w.write.Format != "" {
		if f, _, err := w.write.outputFormat(""); err != nil || f != formats.Parquet {
			return written, cmp.Or(err, errs.Unsupportedf("a dataset is written as Parquet, not as %s; `inlay split --format` cuts a table into other files", w.write.Format))
		}
	}
	for _, name := range keys {
		key, err := w.rows.Schema().Lookup(name)
		if err != nil {
			return written, err
		}
		w.Keys = append(w.Keys, key)
	}
	if w.source != nil {
		for _, f := range w.source.Files() {
			w.Sources = append(w.Sources, f.Info.Path)
		}
		w.codec = cmp.Or(w.codec, firstCodec(w.source))
	}
	w.Parquet = func(schema *column.Schema) (write.Options, error) { return w.parquetOptions(ctx, schema) }
	return dataset.Write(ctx, w.dir, w.rows, w.WriteOptions)
}

// parquetOptions returns the settings of the files, whose schema may lack the keys.
func (w *datasetWrite) parquetOptions(ctx context.Context, schema *column.Schema) (write.Options, error) {
	options, err := w.write.parquetOptions(schema)
	if err != nil {
		return options, err
	}
	metadata := new(tablemeta.Set)
	outcome := tablemeta.Outcome{Schema: schema, Cut: true, Shuffled: true, Extra: maps.Clone(w.write.Meta), Origins: map[*column.Field][]string{}}
	if w.source != nil {
		metadata, options.SortedBy = &w.source.Metadata, w.sortedBy(schema)
		for f, origin := range w.source.Origins() {
			if stored := schema.Field(f.Name); stored != nil {
				outcome.Origins[stored] = origin
			}
		}
	}
	options.DefaultCompression, options.Metadata = w.codec, describing(ctx, metadata, outcome)
	return options, nil
}

// sortedBy renumbers the source's order for the files. Keys are constant in a file, and drop out.
func (w *datasetWrite) sortedBy(schema *column.Schema) (order []format.SortingColumn) {
	for _, by := range w.source.SortedBy() {
		from := w.source.Schema().Leaves[by.ColumnIdx]
		to := slices.IndexFunc(schema.Leaves, func(f *column.Field) bool { return f.Path() == from.Path() && f.Type == from.Type })
		if by.ColumnIdx = int32(to); to >= 0 {
			order = append(order, by)
		} else if schema.Field(from.Name) != nil || from.Parent != nil {
			break
		}
	}
	return order
}

// writeDataset makes a table the whole of a dataset, or some of its partitions.
func writeDataset(ctx context.Context, table *scan.Table, dst Dest, layout DatasetOptions, o WriteOptions) (rows int64, err error) {
	if named, _ := formats.OfPath(dst.path); named != nil {
		o.Format = cmp.Or(o.Format, named.Name)
	}
	switch {
	case dst.stream != nil:
		return 0, errs.Usagef("a dataset is a directory, and cannot go to a stream; name one")
	case o.Overwrite && layout.OverwritePartitions:
		return 0, errs.Usagef("--overwrite replaces the whole dataset and --overwrite-partitions only part; choose one")
	case layout.OverwritePartitions:
		d, err := openDataset(ctx, dst.path, AppendOptions{Dataset: layout, Create: true, Write: o})
		if err != nil {
			return 0, err
		}
		rows, err = d.addTable(ctx, table)
		if mismatch := (*errs.Schema)(nil); errors.As(err, &mismatch) && mismatch.A == dst.name() {
			mismatch.Advice = "`inlay append --overwrite-partitions --by-name` lets the columns differ; --type COLUMN=TYPE converts one"
		}
		return rows, err
	}
	err = table.Attempt(ctx, func() error {
		w := datasetWrite{dir: dst.path, rows: table, source: table, write: o}
		if w.TargetSize = layout.TargetSize; o.Overwrite {
			w.Mode = dataset.Overwrite
		}
		written, err := w.run(ctx, layout.PartitionBy)
		rows = written.Rows
		return err
	})
	return rows, err
}
