// Package write writes Parquet files on all cores, from batches and from the chunks and pages
// of other Parquet files. Its output does not depend on the number of threads.
package write

import (
	"cmp"
	"context"
	"errors"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/version"
	"github.com/inlay/inlay/internal/work"
)

// Writer is a column.Writer for Parquet. It is not safe for concurrent use. Between calls it
// runs no goroutine but the one that writes out the last row group.
type Writer struct {
	ctx      context.Context
	schema   *column.Schema
	options  Options
	settings []settings
	layout   layout

	// At most one of open and held is set. Either is the row group that has not been written yet.
	open     *group
	sortedBy []format.SortingColumn // of open
	held     *parquet.Span

	rows            int64 // without held
	counts          Counts
	otherDictionary []bool // by leaf
	// stored and raw are the bytes of the earlier groups' pages, after and before compression.
	stored, raw int64

	base     int64
	fragment bool
	finished []format.RowGroup // of a fragment
	err      error
}

// Counts says how the chunks of a file came about.
type Counts struct {
	ChunksCopied      int // whole, without reading their pages
	ChunksEncoded     int // from decoded values
	PagesCopied       int // as they were, into chunks that are neither
	PagesRecompressed int
}

func (c *Counts) add(other Counts) {
	c.ChunksCopied += other.ChunksCopied
	c.ChunksEncoded += other.ChunksEncoded
	c.PagesCopied += other.PagesCopied
	c.PagesRecompressed += other.PagesRecompressed
}

var errEnded = errors.New("the Parquet writer has ended")

// New starts a file.
func New(ctx context.Context, out storage.Output, schema *column.Schema, options Options) (*Writer, error) {
	w, err := NewFragment(ctx, out, schema, options, 0)
	if err != nil {
		return nil, err
	}
	w.fragment = false
	w.layout.putBytes([]byte(parquet.Magic))
	return w, nil
}

// NewFragment starts row groups and indexes that will lie at offset base of some file.
// It writes no magic bytes and no footer: see RowGroups.
func NewFragment(ctx context.Context, out storage.Output, schema *column.Schema, options Options, base int64) (*Writer, error) {
	if err := options.Check(schema); err != nil {
		return nil, err
	}
	if options.RowGroupBytes <= 0 {
		options.RowGroupBytes = work.Memory(ctx) / 5
	}
	if options.Paths == nil {
		options.Paths = parquet.Paths(schema)
	}
	return &Writer{
		ctx: ctx, schema: schema, options: options, settings: options.settle(schema), base: base, fragment: true,
		layout:          layout{sink: sink{ctx: ctx, out: out, offset: base}, paths: options.Paths},
		otherDictionary: make([]bool, len(schema.Leaves)),
	}, nil
}

// do runs a call unless an earlier one failed.
func (w *Writer) do(call func() error) error {
	if w.err == nil {
		w.err = context.Cause(w.ctx)
	}
	if w.err == nil {
		w.err = work.Guard(call)
	}
	return w.err
}

// FlushRowGroup ends the open row group, if it has rows, and gives back its memory.
func (w *Writer) FlushRowGroup() error { return w.do(w.flush) }

// Finish writes the open row group, the indexes and the footer. It leaves the output uncommitted.
func (w *Writer) Finish() error {
	defer w.Abort()
	return w.do(func() error {
		if err := w.flush(); err != nil {
			return err
		}
		if w.fragment {
			return w.finishFragment()
		}
		meta := parquet.NewFooter(w.schema)
		meta.NumRows, meta.CreatedBy = w.rows, cmp.Or(w.options.CreatedBy, version.CreatedBy())
		if w.options.Metadata != nil {
			var err error
			if meta.KeyValueMetadata, err = w.options.Metadata(w.rows); err != nil {
				return err
			}
		}
		return w.layout.writeFooter(meta)
	})
}

func (w *Writer) finishFragment() (err error) {
	groupAt := w.layout.placeIndexes()
	w.finished = make([]format.RowGroup, len(w.layout.groupRanges))
	for i := range w.finished {
		if w.finished[i], err = groupAt(i); err != nil {
			return err
		}
	}
	return w.layout.drain()
}

// Abort stops the writer. It does nothing after Finish.
func (w *Writer) Abort() {
	_ = w.layout.writing.Wait() // The output is given up, or Finish has seen this error.
	for _, s := range w.layout.spools() {
		s.close()
	}
	if w.open != nil {
		w.open.overflow.close()
	}
	w.open, w.held, w.layout.queue = nil, nil, nil
	if w.err == nil {
		w.err = errEnded
	}
}

// RowGroups returns the metadata of a finished fragment, without ordinals.
func (w *Writer) RowGroups() []format.RowGroup { return w.finished }

// Rows counts the rows that the writer was given.
func (w *Writer) Rows() int64 {
	if w.held != nil {
		return w.rows + w.held.Rows()
	}
	return w.rows
}

// Counts says how the finished row groups came about.
func (w *Writer) Counts() Counts { return w.counts }

// SameDictionary reports whether every finished chunk of a leaf has the very dictionary of its source.
func (w *Writer) SameDictionary(leaf int) bool { return !w.otherDictionary[leaf] }

// Buffered is about the memory that FlushRowGroup would give back.
func (w *Writer) Buffered() int64 {
	switch {
	case w.held != nil:
		return w.held.StoredSize()
	case w.open != nil:
		return w.open.memory()
	}
	return 0
}

// Size estimates the bytes of the output if it were finished now. It is exact after Finish.
func (w *Writer) Size() int64 {
	written, g := w.layout.size()-w.base, w.open
	if g == nil {
		return written + w.Buffered()
	}
	ratio := float64(w.stored+g.stored+1) / float64(w.raw+g.raw+1)
	return written + g.stored + int64(ratio*float64(g.unsealed()))
}
