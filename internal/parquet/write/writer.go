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
	group    rowGroup
	rows     int64
	counts   Counts
	// stored and raw are the bytes of the pages encoded so far, after and before compression.
	stored, raw int64
	base        int64
	fragment    bool
	finished    []format.RowGroup // of a fragment
	err         error
}

// Counts says how the chunks of a file came about.
type Counts struct {
	ChunksCopied      int // whole, without reading their pages
	ChunksEncoded     int // from decoded values
	PagesCopied       int // as they were, into chunks that are neither
	PagesRecompressed int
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
		layout: layout{sink: sink{ctx: ctx, out: out, offset: base}, paths: options.Paths},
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

// Write takes over a batch.
func (w *Writer) Write(b *column.Batch) error {
	defer b.Release()
	return w.do(func() error { return w.write(b) })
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
	_ = w.layout.wait() // The output is given up, or Finish has seen this error.
	for _, s := range w.layout.spools() {
		s.close()
	}
	w.group.overflow.close()
	w.group, w.layout.queue = rowGroup{}, nil
	if w.err == nil {
		w.err = errEnded
	}
}

// RowGroups returns the metadata of a finished fragment, without ordinals.
func (w *Writer) RowGroups() []format.RowGroup { return w.finished }

// Rows counts the rows that the writer was given.
func (w *Writer) Rows() int64 { return w.rows }

// Counts says how the finished row groups came about.
func (w *Writer) Counts() Counts { return w.counts }

// Buffered is about the memory that FlushRowGroup would give back.
func (w *Writer) Buffered() int64 { return w.group.memory() }

// Size estimates the bytes of the output if it were finished now. It is exact after Finish.
func (w *Writer) Size() int64 {
	g := &w.group
	pending := int64(g.taskBytes)
	for i := range g.encoders {
		pending += int64(g.encoders[i].unsealed())
	}
	if w.raw > 0 {
		pending = int64(float64(pending) * float64(w.stored) / float64(w.raw))
	}
	return w.layout.size() - w.base + g.pageBytes + g.overflow.size() + pending
}
