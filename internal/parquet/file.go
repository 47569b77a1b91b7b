// Package parquet reads Parquet files: footers, schemas, statistics, indexes, pages and columns.
// Whatever a file declares is checked before it is used or memory is allocated for it.
package parquet

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unique"
	"weak"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
)

// File is a parsed footer and the bytes that it describes. It is safe for concurrent use.
type File struct {
	Name    string
	Source  storage.File         // the caller closes it
	Meta    *format.FileMetaData // its Schema is shared with other files
	Schema  *column.Schema
	NumRows int64 // the sum over the row groups, since some footers declare 0

	Size         int64 // where the trailer ends
	FooterOffset int64
	FooterLength int64 // without Padding
	// Padding is what the trailer counts as footer beyond the footer's end. An unfinished append has some.
	Padding int64

	layout  *layout
	writer  writerVersion
	memory  *footerMemory
	encoded *encodedGroups // nil if Meta has all the chunks
}

// footerMemory holds the metadata of a file's chunks.
type footerMemory struct {
	format.Arena
	bytes []byte
}

var footerMemories = sync.Pool{New: func() any { return new(footerMemory) }}

// Release lets a later Open reuse the memory of the chunks' metadata, which is most of the cost of
// opening many small files. It is optional. After it, no Chunk or Span of the file may be used, nor
// any slice or string that came from one, nor any copy made by With. The rest of Meta stays valid.
func (f *File) Release() {
	if f.memory == nil || f.encoded != nil {
		return
	}
	for i := range f.Meta.RowGroups {
		f.Meta.RowGroups[i].Columns = nil
	}
	f.memory.Reset()
	footerMemories.Put(f.memory)
	f.memory = nil
}

// With returns the same footer over another handle of the same file.
func (f *File) With(source storage.File) *File {
	reopened := *f
	reopened.Source, reopened.memory = source, nil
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
	for i := range elements {
		l.elements[i].Name = strings.Clone(elements[i].Name)
	}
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
	// These outlive the footer's bytes. Files of one table tend to repeat a long value, such as a schema.
	meta.Schema, meta.CreatedBy = f.layout.elements, strings.Clone(meta.CreatedBy)
	for i := range meta.KeyValueMetadata {
		kv := &meta.KeyValueMetadata[i]
		kv.Key, kv.Value.Value = strings.Clone(kv.Key), unique.Make(kv.Value.Value).Value()
	}
	f.Meta, f.Schema, f.writer = meta, f.layout.schema, parseWriter(meta.CreatedBy)
	return f.eachGroup(func(i int, columns []format.ColumnChunk) error {
		rows := meta.RowGroups[i].NumRows
		if err := f.checkRowGroup(rows, columns); err != nil {
			return &errs.Data{RowGroup: new(i), Err: err}
		}
		f.NumRows += rows
		return nil
	})
}

func (f *File) checkRowGroup(rows int64, columns []format.ColumnChunk) error {
	if rows < 0 || rows > math.MaxInt64-f.NumRows {
		return fmt.Errorf("the footer declares %d rows", rows)
	}
	if len(columns) != len(f.Schema.Leaves) {
		return fmt.Errorf("it has %d columns and the schema has %d", len(columns), len(f.Schema.Leaves))
	}
	for i := range columns {
		switch c, leaf := &columns[i], f.Schema.Leaves[i]; {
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

func isReadError(err error) bool {
	_, is := errors.AsType[readError](err)
	return is
}

func (f *File) readAt(p []byte, offset int64) error {
	if len(p) == 0 {
		return nil
	}
	if err := storage.ReadFull(f.Source, p, offset); err != nil {
		return readError{err}
	}
	return nil
}

// inData reports whether a range lies between the magic at the start and the footer.
func (f *File) inData(r storage.Range) bool {
	return r.Offset >= int64(len(Magic)) && r.Length >= 0 && r.Length <= f.FooterOffset-r.Offset
}
