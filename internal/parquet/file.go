// Package parquet reads Parquet files: footers, schemas, statistics, indexes, pages and columns.
// Whatever a file declares is checked before it is used or memory is allocated for it.
package parquet

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"weak"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
)

// File is a parsed footer and the bytes that it describes. It is safe for concurrent use.
type File struct {
	Name    string
	Source  storage.File // the caller closes it
	Meta    *format.FileMetaData
	Schema  *column.Schema
	NumRows int64 // the sum over the row groups, since some footers declare 0

	Size         int64 // where the trailer ends
	FooterOffset int64
	FooterLength int64 // without Padding
	// Padding is what the trailer counts as footer beyond the footer's end. An unfinished append has some.
	Padding int64

	layout *layout
	writer writerVersion
}

// With returns the same footer over another handle of the same file.
func (f *File) With(source storage.File) *File {
	reopened := *f
	reopened.Source = source
	return &reopened
}

// layout is what files with one schema share, which saves time and memory when there are thousands.
type layout struct {
	elements []format.SchemaElement
	schema   *column.Schema
	batches  *column.Pool
}

var lastLayout atomic.Pointer[weak.Pointer[layout]]

func layoutOf(elements []format.SchemaElement) (*layout, error) {
	if last := lastLayout.Load(); last != nil {
		if l := last.Value(); l != nil && slices.Equal(l.elements, elements) {
			return l, nil
		}
	}
	schema, err := DecodeSchema(elements)
	if err != nil {
		return nil, err
	}
	l := &layout{slices.Clone(elements), schema, column.NewPool(schema)}
	lastLayout.Store(new(weak.Make(l)))
	return l, nil
}

// adopt checks a footer against its own schema.
func (f *File) adopt(meta *format.FileMetaData) (err error) {
	if meta.Encrypted {
		return ErrEncrypted
	}
	if f.layout, err = layoutOf(meta.Schema); err != nil {
		return err
	}
	f.Meta, f.Schema, f.writer = meta, f.layout.schema, parseWriter(meta.CreatedBy)
	for i := range meta.RowGroups {
		g := &meta.RowGroups[i]
		if err := f.checkRowGroup(g); err != nil {
			return &errs.Data{RowGroup: new(i), Err: err}
		}
		f.NumRows += g.NumRows
	}
	return nil
}

func (f *File) checkRowGroup(g *format.RowGroup) error {
	if g.NumRows < 0 || g.NumRows > math.MaxInt64-f.NumRows {
		return fmt.Errorf("the footer declares %d rows", g.NumRows)
	}
	if len(g.Columns) != len(f.Schema.Leaves) {
		return fmt.Errorf("it has %d columns and the schema has %d", len(g.Columns), len(f.Schema.Leaves))
	}
	for i := range g.Columns {
		switch c, leaf := &g.Columns[i], f.Schema.Leaves[i]; {
		case c.Encrypted:
			return ErrEncrypted
		case c.FilePath != "":
			return errs.Unsupportedf("its data is in another file, %q; read the data files themselves", c.FilePath)
		case c.MetaData.Type != format.Type(leaf.Type.Physical):
			return fmt.Errorf("column %q is stored as %s, which is not its type in the schema", leaf.Path(), c.MetaData.Type)
		}
	}
	return nil
}

// inFile adds the file's name to an error about its content. I/O errors name it already.
func inFile(name string, err error) error {
	if read := (readError{}); errors.As(err, &read) {
		return read.error
	}
	if data := (*errs.Data)(nil); errors.As(err, &data) {
		named := *data
		named.Path = name
		return &named
	}
	return &errs.Data{Path: name, Err: err}
}

// readError marks a failure to get bytes, as opposed to a fault in them.
type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

func (f *File) readAt(p []byte, offset int64) error {
	if err := storage.ReadFull(f.Source, p, offset); err != nil {
		return readError{err}
	}
	return nil
}

// inData reports whether a range lies between the magic at the start and the footer.
func (f *File) inData(r storage.Range) bool {
	return r.Offset >= int64(len(Magic)) && r.Length >= 0 && r.Length <= f.FooterOffset-r.Offset
}
