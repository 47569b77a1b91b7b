package dataset

import (
	"cmp"
	"context"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// DefaultTargetSize is the size at which a file is ended, and up to which files are joined.
const DefaultTargetSize = 512 << 20

// MaxPartitions is the most that one write may fill.
const MaxPartitions = 1_000_000

// Mode says what a write does with the data that is there.
type Mode int

// The modes.
const (
	Create              Mode = iota // refuse it
	Append                          // keep it
	OverwritePartitions             // replace it in the partitions that get rows
	Overwrite                       // replace it all
)

// Table is the rows to write. A *scan.Table is decoded no more than it must be.
type Table interface {
	Schema() *column.Schema
	Read(ctx context.Context) column.Reader
}

// WriteOptions say where rows go and how they are stored.
type WriteOptions struct {
	Mode Mode
	// Keys are the top-level fields of the table to partition by, outermost first.
	Keys []*column.Field
	// KeepKeys stores the keys in the files too.
	KeepKeys   bool
	TargetSize int64
	// Parquet returns the settings of files with this schema.
	Parquet func(*column.Schema) (write.Options, error)
	// Sources are files that an overwrite must not delete.
	Sources []string
	// Stem, if set, starts the names of the files, which replace any of the same name.
	// A write that is repeated then leaves its rows once. The directory is not listed: see CheckNew.
	Stem string
}

// Written is the outcome of Write.
type Written struct {
	Rows  int64
	Files []string
	// Replaced are the partitions whose earlier files were deleted.
	Replaced []string
}

// writing is one call of Write.
type writing struct {
	WriteOptions
	ctx     context.Context
	dir     string
	schema  *column.Schema // of the files
	parquet write.Options
	stem    string
	stage   storage.Stage

	lister
	root       *node
	partitions []*partition
	byDir      map[string]*partition
	folded     map[string]string // the first directory with each lower-case spelling
	sourceDirs map[string]string // a source in each directory that has any
}

// partition is a directory that gets rows.
type partition struct {
	number int32
	dir    string // relative, with forward slashes
	// existing are the directories that have its keys already, in any spelling. dir is the first.
	existing []*node
	files    []string
	rows     int64
	out      storage.Output
	writer   *write.Writer

	paths []int32 // of the router
	waits bool
	hand  *column.Batch // rows that its writer has yet to get
}

// Write adds a table to a directory as Parquet files. Nothing is published unless all are written.
func Write(ctx context.Context, dir string, table Table, options WriteOptions) (written Written, err error) {
	w := &writing{WriteOptions: options, ctx: ctx, dir: dir, byDir: map[string]*partition{}, folded: map[string]string{}}
	if err := w.configure(table.Schema()); err != nil {
		return written, err
	}
	if err := w.checkExisting(); err != nil {
		return written, err
	}
	if w.stage, err = storage.NewStage(ctx, dir); err != nil {
		return written, err
	}
	defer w.abort()
	if len(w.Keys) > 0 {
		err = w.deal(table)
	} else {
		err = w.copyTable(table)
	}
	if err == nil && len(w.partitions) == 0 {
		err = w.keepSchema()
	}
	if err == nil {
		err = w.publish()
	}
	for _, p := range w.partitions {
		for _, name := range p.files {
			written.Files = append(written.Files, storage.Join(storage.Redact(dir), name))
		}
		for i := 0; i < len(p.existing) && w.Mode >= OverwritePartitions; i++ {
			written.Replaced = append(written.Replaced, p.existing[i].Path)
		}
		written.Rows += p.rows
	}
	slices.Sort(written.Files)
	return written, err
}

func (w *writing) stores(f *column.Field) bool { return w.KeepKeys || !slices.Contains(w.Keys, f) }

func (w *writing) configure(table *column.Schema) (err error) {
	for i, key := range w.Keys {
		switch {
		case key.Kind != column.Leaf || key.Parent != nil:
			return errs.Usagef("cannot partition by %q: a key is a top-level column, and not a struct, list or map", key.Path())
		case key.Name == "":
			return errs.Usagef("cannot partition by a column without a name")
		case slices.Contains(w.Keys[:i], key):
			return errs.Usagef("--partition-by names %q twice", key.Name)
		}
	}
	if w.schema = table; len(w.Keys) > 0 {
		w.schema = column.NewSchema(slices.DeleteFunc(slices.Clone(table.Fields), func(f *column.Field) bool { return !w.stores(f) }))
	}
	if len(w.schema.Fields) == 0 {
		return errs.Usagef("cannot partition by every column: the files would have none")
	}
	if w.TargetSize < 0 {
		return errs.Usagef("--target-size cannot be negative")
	}
	w.TargetSize = cmp.Or(w.TargetSize, DefaultTargetSize)
	if w.parquet, err = w.Parquet(w.schema); err != nil {
		return err
	}
	if w.stem = cmp.Or(w.Stem, NewStem()); w.Mode == Create {
		w.stem = "part"
	}
	return w.parquet.Check(w.schema)
}

// partition returns the partition of some keys, which it creates at first.
func (w *writing) partition(keys []Key) (*partition, error) {
	dir, existing, err := w.locate(keys)
	if p := w.byDir[dir]; p != nil || err != nil {
		return p, err
	}
	if len(w.partitions) == MaxPartitions {
		return nil, errs.Unsupportedf("the keys have over %d combinations; partition by columns with fewer distinct values", MaxPartitions)
	}
	if i := slices.IndexFunc(keys, func(k Key) bool { return k.Text == "" && !k.Null }); i >= 0 {
		work.Notef(w.ctx, "%s= holds the rows whose key is the empty string; Spark cannot open a dataset with such a directory", keys[i].Name)
	}
	p := &partition{number: int32(len(w.partitions)), dir: dir, existing: existing}
	w.partitions, w.byDir[dir] = append(w.partitions, p), p
	return p, w.checkReplaceable(p)
}

// copyTable writes a table without keys, whose chunks can be copied.
func (w *writing) copyTable(table Table) error {
	var p *partition
	keep := func(s parquet.Span) bool { return !w.parquet.Joins(s) && s.StoredSize() <= w.TargetSize }
	err := walk(w.ctx, table, keep, func(piece scan.Piece) (err error) {
		if p == nil {
			if p, err = w.partition(nil); err != nil {
				return err
			}
		}
		if piece.Batch != nil {
			return w.write(p, piece.Batch)
		}
		if err := w.makeRoom(p, piece.Span.StoredSize()); err != nil {
			return err
		}
		return p.writer.WriteSpan(piece.Span)
	})
	if err != nil || p == nil {
		return err
	}
	return w.endFile(p)
}

// walk is scan.Table.Walk for any table.
func walk(ctx context.Context, table Table, keep func(parquet.Span) bool, visit scan.Visitor) error {
	if stored, ok := table.(*scan.Table); ok {
		return stored.Walk(ctx, keep, visit)
	}
	return column.Each(table.Read(ctx), func(b *column.Batch) error { return visit(scan.Piece{Batch: b}) })
}

// keepSchema gives a dataset without rows one empty file, where its keys are NULL.
func (w *writing) keepSchema() error {
	if w.Stem != "" {
		return nil
	}
	if first, err := w.firstFile(w.ctx, w.root); err != nil || first != nil && w.Mode != Overwrite {
		return err
	}
	keys := make([]Key, len(w.Keys))
	for i, f := range w.Keys {
		keys[i] = Key{Name: f.Name, Null: true}
	}
	p, err := w.partition(keys)
	if err == nil {
		err = w.startFile(p)
	}
	if err != nil {
		return err
	}
	return w.endFile(p)
}

func (w *writing) abort() {
	for _, p := range w.partitions {
		if p.writer != nil {
			p.writer.Abort()
		}
		if p.out != nil {
			p.out.Abort()
		}
	}
	w.stage.Abort()
}
