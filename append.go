package inlay

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/inplace"
	"github.com/inlay/inlay/internal/storage"
)

// AppendOptions are the options of Append.
type AppendOptions struct {
	// ByName fills the columns that the rows lack with NULL. If they bring new columns
	// or wider types, a file is rewritten, with the chunks that need no change copied.
	ByName bool
	// Create starts a file or a dataset that does not exist.
	Create bool
	// FlushRows and FlushEvery say when the text of a FromReader source is stored:
	// by default, whenever 100,000 rows have arrived or the first of them has waited 10 seconds.
	FlushRows  int64
	FlushEvery time.Duration

	// Dataset applies when the destination is a directory, and makes a new destination one.
	Dataset DatasetOptions

	Read ReadOptions
	// Write applies to the new rows, and its Meta to the file.
	Write WriteOptions
	Resources
}

// AppendResult is the result of Append.
type AppendResult struct {
	Dest         string `json:"dest"`
	AppendedRows int64  `json:"appended_rows"`
	NumRows      int64  `json:"num_rows"`
	// Interrupted means that a stream was cancelled before its end.
	Interrupted bool `json:"interrupted,omitempty"`
}

// Append adds the rows of src to a Parquet file in place, or to a dataset as new files. Columns match
// by name, and text is parsed as the destination's types. Appenders to a file queue on a lock, and its
// readers see the old rows or all the new ones too. When Append returns, the rows are on disk; if it
// fails, the destination is as it was.
//
// Text from a FromReader source is a stream instead, stored as it arrives. Cancelling ctx stores
// the rows received and is no error. Any failure is then a *StreamError.
func Append(ctx context.Context, src Source, to string, opts AppendOptions) (*AppendResult, error) {
	ctx = opts.context(ctx)
	a, err := newAppender(ctx, to, opts)
	if err != nil {
		return nil, err
	}
	if src.isStream() && len(opts.Read.SortBy) == 0 && !opts.Read.FromEnd && !opts.Dataset.OverwritePartitions {
		err = a.stream(ctx, src)
	} else {
		err = a.once(ctx, src)
	}
	if err != nil {
		return nil, err
	}
	return &a.result, nil
}

// appender adds rows to one destination, and counts them.
type appender struct {
	AppendOptions
	path    string
	dataset *openedDataset // nil if the destination is a file
	file    *inplace.File  // as it was when last locked, or nil
	result  AppendResult
	// unhinted are the columns whose text did not fit their types.
	unhinted []string
}

func newAppender(ctx context.Context, path string, opts AppendOptions) (_ *appender, err error) {
	if err := ToFile(path).check(); err != nil {
		return nil, err
	}
	if opts.FlushRows < 0 || opts.FlushEvery < 0 {
		return nil, errs.Usagef("the rows and the time between flushes cannot be negative")
	}
	a := &appender{path: path, AppendOptions: opts, result: AppendResult{Dest: storage.Redact(path)}}
	if opts.Dataset.isSet() || isDataset(ctx, path) {
		if a.dataset, err = openDataset(ctx, path, opts); err != nil {
			return nil, err
		}
		a.result.NumRows = a.dataset.rows
	}
	return a, nil
}

// schema is that of the destination as last seen, or nil if it has none yet.
func (a *appender) schema() *column.Schema {
	switch {
	case a.dataset != nil:
		return a.dataset.schema
	case a.file != nil:
		return a.file.Schema
	}
	return nil
}

// look learns the destination's schema, and keeps no lock.
func (a *appender) look(ctx context.Context) error {
	if a.dataset != nil {
		return nil
	}
	return a.edit(ctx, func(storage.Editor) error { return nil })
}

// once reads the source under a file's lock, so that one reading of the footer serves for everything.
// Under ByName, text that does not fit a column is read again with the type that it has by itself.
func (a *appender) once(ctx context.Context, src Source) error {
	var misfit error
	for {
		var rows *arrival
		err := a.add(ctx, func() (_ *arrival, err error) {
			if rows == nil {
				rows, err = a.open(ctx, src, false)
			}
			return rows, err
		})
		again := a.ByName && rows != nil && rows.repeatable(src) && a.dropHint(err)
		switch rows.close(); {
		case again:
			misfit = err
		case misfit != nil && errors.As(err, new(*SchemaError)):
			return misfit // It names the line.
		default:
			return err
		}
	}
}

// dropHint leaves the type of the column that err is about to be guessed, and reports whether that is new.
func (a *appender) dropHint(err error) bool {
	var data *DataError
	if !errors.As(err, &data) || data.Line == 0 || a.schema() == nil {
		return false
	}
	// Guessed text would join a binary column as its own bytes, and not as base64.
	isBinary := func(f *column.Field) bool {
		return f.Type.Physical >= column.ByteArray && f.Type.Logical == column.BinaryType.Logical
	}
	for _, f := range a.hints(a.schema()) {
		named := data.Column == f.Name || f.Kind != column.Leaf && strings.HasPrefix(data.Column, f.Name+".")
		if named && !slices.ContainsFunc(a.schema().Leaves[f.First:f.End], isBinary) {
			a.unhinted = append(a.unhinted, f.Name)
			return true
		}
	}
	return false
}

// add appends the rows that get returns once the destination's schema is known. It may call get again.
func (a *appender) add(ctx context.Context, get func() (*arrival, error)) error {
	if a.dataset != nil {
		rows, err := get()
		if err != nil || a.schema() != nil && rows.isVoid(ctx) {
			return err
		}
		return a.toDataset(ctx, rows)
	}
	return a.edit(ctx, func(editor storage.Editor) error {
		rows, err := get()
		if err == nil {
			err = a.load(ctx, rows)
		}
		switch {
		case err != nil:
		case a.file == nil:
			err = a.create(ctx, editor, rows)
		case !rows.isVoid(ctx):
			err = a.extend(ctx, a.file, rows)
		}
		if err == nil {
			a.result.AppendedRows += rows.count
			a.result.NumRows += rows.count
		}
		return err
	})
}

func (a *appender) toDataset(ctx context.Context, rows *arrival) (err error) {
	var added int64
	if rows.stage != nil {
		added, err = a.dataset.add(ctx, rows.name, rows.stage)
	} else {
		added, err = a.dataset.addTable(ctx, rows.table)
	}
	a.result.AppendedRows, a.result.NumRows = a.result.AppendedRows+added, a.dataset.rows
	return err
}
