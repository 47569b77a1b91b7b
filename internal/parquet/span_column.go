package parquet

import (
	"sync"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/storage"
)

// SpanColumn reads one leaf of a span, under the span's schema.
type SpanColumn struct {
	span   Span
	leaf   int
	reader *ColumnReader // nil for a constant
	row    int64         // the next, in the row group
	source *column.Field
	stored *column.Vector
}

// spareVectors saves each of a wide table's columns from growing its own.
var spareVectors = sync.Pool{New: func() any { return new(column.Vector) }}

// Source returns the chunk that a leaf of the span's schema is made from, if there is one.
func (s Span) Source(leaf int) (Chunk, bool) {
	if s.Map != nil {
		if leaf = s.Map.Source(leaf); leaf < 0 {
			return Chunk{}, false
		}
	}
	return s.File.Chunk(s.RowGroup, leaf), true
}

// Column starts at the span's first row. Close the result.
func (s Span) Column(leaf int) *SpanColumn {
	c := &SpanColumn{span: s, leaf: leaf, row: s.From, stored: spareVectors.Get().(*column.Vector)}
	if chunk, ok := s.Source(leaf); ok {
		if pages, err := chunk.Extent(); err == nil && 4*s.Rows() >= chunk.Rows() { // Reading meets the same error.
			s.File.Source.Prefetch([]storage.Range{pages})
		}
		c.reader, c.source = chunk.Reader(), chunk.Leaf
		c.reader.Skip(int(s.From))
	}
	return c
}

// UseDictionary saves reading the dictionary of the source chunk again.
func (c *SpanColumn) UseDictionary(d column.Dictionary) {
	if c.reader != nil {
		c.reader.UseDictionary(d)
	}
}

// Next returns at least one row and at most the given number, and how many. They are valid until the next call.
func (c *SpanColumn) Next(rows int) (v column.Vector, read int, err error) {
	if c.reader != nil {
		c.stored.Reset(c.source)
		if rows, _, err = c.reader.ReadUpTo(rows, column.BatchBytes, c.stored); err != nil {
			return v, 0, err
		}
	}
	if v = *c.stored; c.span.Map != nil {
		if v, err = c.span.Map.Vector(c.leaf, c.stored, rows); err != nil {
			before := c.row
			for _, earlier := range c.span.File.Meta.RowGroups[:c.span.RowGroup] {
				before += earlier.NumRows
			}
			return v, 0, adapt.Locate(err, c.span.File.Name, before)
		}
	}
	c.row += int64(rows)
	return v, rows, nil
}

// Close gives the reader's memory back.
func (c *SpanColumn) Close() {
	if c.reader != nil {
		c.reader.Close()
	}
	if c.stored != nil {
		c.stored.Dict = column.Dictionary{}
		spareVectors.Put(c.stored)
	}
	c.stored = nil
}
