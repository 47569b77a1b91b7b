package inlay

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/dataset"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
)

// openedDataset is what a writer knows of a dataset. It holds no lock and no file.
type openedDataset struct {
	AppendOptions
	dir string
	// schema includes the keys. It is nil while the dataset has no files.
	schema *column.Schema
	// rows counts those that were there, and those added since through this value.
	rows     int64
	rowsIn   map[string]int64 // of those that were there, by directory
	keys     []string
	keepKeys bool
	codec    *write.Compression
}

// openDataset reads the footers of a dataset.
func openDataset(ctx context.Context, dir string, o AppendOptions) (*openedDataset, error) {
	d := &openedDataset{AppendOptions: o, dir: dir, keys: o.Dataset.PartitionBy, rowsIn: map[string]int64{}}
	_, err := storage.Stat(ctx, dir)
	if missing := errors.Is(err, fs.ErrNotExist); missing && !o.Create {
		return nil, fmt.Errorf("%w; --create starts a dataset", err)
	} else if missing {
		return d, nil
	}
	table, err := Files(dir).open(ctx, scan.Options{})
	if errors.Is(err, dataset.ErrEmpty) {
		return d, nil
	}
	if err != nil {
		return nil, err
	}
	defer table.Close()
	if i := slices.IndexFunc(table.Files(), func(f scan.File) bool { return f.Format != formats.Parquet }); i >= 0 {
		return nil, errs.Usagef("%s is not a Parquet dataset: it holds %s", storage.Redact(dir), table.Files()[i].Info.Path)
	}
	var deepest scan.File
	for _, f := range table.Files() {
		d.rowsIn[storage.Dir(f.Info.Path)] += f.Rows
		if d.rows += f.Rows; len(f.Keys) >= len(deepest.Keys) {
			deepest = f
		}
	}
	d.schema, d.codec, d.keys = table.Schema(), firstCodec(table), column.NewSchema(deepest.Keys).Names()
	// Engines that keep the keys in their files, such as Polars, expect them in every file.
	d.keepKeys = len(d.keys) > 0 && dataset.HasColumn(ctx, deepest.Info, d.keys[len(d.keys)-1])
	return d, d.checkKeys()
}

func (d *openedDataset) checkKeys() error {
	inner := slices.DeleteFunc(slices.Clone(d.keys), d.isOuterKey)
	if asked := d.Dataset.PartitionBy; len(asked) == 0 || slices.EqualFunc(asked, d.keys, strings.EqualFold) || slices.EqualFunc(asked, inner, strings.EqualFold) {
		return nil
	}
	has := "is not partitioned"
	if len(d.keys) > 0 {
		has = "is partitioned by " + strings.Join(d.keys, ",")
	}
	return errs.Usagef("%s %s; leave --partition-by out, or convert it into a new dataset", storage.Redact(d.dir), has)
}

// isOuterKey reports whether the directory's own path gives a key, which rows then need not have.
func (d *openedDataset) isOuterKey(name string) bool {
	return slices.ContainsFunc(dataset.OuterKeys(d.dir), func(k dataset.Key) bool { return k.Name == name })
}

// addTable adds all the rows of a table, or none.
func (d *openedDataset) addTable(ctx context.Context, table *scan.Table) (rows int64, err error) {
	// A guess that does not fit the dataset may be only that.
	if d.schema != nil {
		if err := table.Settle(ctx); err != nil {
			return 0, err
		}
	}
	err = table.Attempt(ctx, func() (err error) {
		rows, err = d.add(ctx, table.Files()[0].Info.Path, table)
		return err
	})
	return rows, err
}

// add writes rows as new files, all or none. name stands for the rows in errors.
func (d *openedDataset) add(ctx context.Context, name string, rows dataset.Table) (int64, error) {
	w := datasetWrite{dir: d.dir, rows: rows, codec: d.codec, write: d.Write}
	w.source, _ = rows.(*scan.Table)
	if w.Mode, w.TargetSize, w.KeepKeys = dataset.Append, d.Dataset.TargetSize, d.keepKeys; d.Dataset.OverwritePartitions {
		w.Mode = dataset.OverwritePartitions
	}
	keys := d.keys
	if d.schema != nil {
		schema, err := d.schemaFor(name, rows.Schema())
		if err != nil {
			return 0, err
		}
		if !schema.Equal(rows.Schema()) {
			mapping, err := adapt.NewMapping(rows.Schema(), schema, adapt.Options{})
			if err != nil {
				return 0, adapt.Locate(err, name, 0)
			}
			w.rows = batchTable{schema, func(ctx context.Context) column.Reader { return mapping.Reader(rows.Read(ctx), name) }}
		}
		keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return schema.Field(key) == nil })
	}
	if d.Dataset.OverwritePartitions && len(keys) == 0 && len(dataset.OuterKeys(d.dir)) == 0 {
		return 0, errs.Usagef("%s has no partitions; name the keys with --partition-by, or replace all of it with convert --overwrite", storage.Redact(d.dir))
	}
	written, err := w.run(ctx, keys)
	if err != nil {
		return 0, err
	}
	for _, dir := range written.Replaced {
		d.rows -= d.rowsIn[storage.Dir(storage.Join(dir, "file"))] // as Dir spells it
	}
	if d.rows += written.Rows; len(written.Files) > 0 {
		d.schema = w.rows.Schema()
	}
	return written.Rows, nil
}

// schemaFor returns the schema in which rows are stored: the dataset's, grown if ByName allows.
func (d *openedDataset) schemaFor(name string, rows *column.Schema) (wanted *column.Schema, err error) {
	stored := column.NewSchema(slices.DeleteFunc(slices.Clone(d.schema.Fields), func(f *column.Field) bool {
		return rows.Field(f.Name) == nil && d.isOuterKey(f.Name)
	}))
	if !d.ByName {
		if err := adapt.Fit(storage.Redact(d.dir), stored, name, rows); err != nil {
			return nil, err
		}
		return adapt.Grow(stored, rows, stored, false), nil
	}
	var union adapt.Union
	union.Add(storage.Redact(d.dir), stored)
	union.Add(name, rows)
	if wanted, err = union.Schema(nil); err != nil {
		return nil, err
	}
	return adapt.Grow(stored, rows, wanted, true), nil
}

// batchTable is a dataset.Table that has only batches.
type batchTable struct {
	schema *column.Schema
	read   func(context.Context) column.Reader
}

func (t batchTable) Schema() *column.Schema                 { return t.schema }
func (t batchTable) Read(ctx context.Context) column.Reader { return t.read(ctx) }
