package parquet

import (
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
)

// Polars, seen in version 1.44, writes false statistics for chunks of several pages. Its files name no version.

// hidesPages reports whether a page that the column index calls all NULL may be one with a NaN,
// whose other values are then left out of the chunk's bounds.
func (c Chunk) hidesPages() bool { return c.File.writer.name == polars && c.Leaf.Type.IsFloat() }

// misjoinsBounds reports whether the chunk's bounds may not cover those of its pages,
// which were compared as signed integers or as plain bytes.
func (c Chunk) misjoinsBounds() bool {
	t := c.Leaf.Type
	return c.hidesPages() || c.File.writer.name == polars && (t.Unsigned || t.Logical == column.Decimal && !signedOrder(t))
}

// repeatsNullCount reports whether each page may claim all the NULLs of the chunk, which claims their sum.
func (c Chunk) repeatsNullCount() bool {
	m := &c.Meta.MetaData
	return c.File.writer.name == polars && m.Statistics.NullCount.Value > 0 && slices.ContainsFunc(m.Encodings, format.Encoding.IsDictionary)
}

// MiscountsNulls reports whether the page headers are false, and so must not be copied under another writer's name.
func (c Chunk) MiscountsNulls() bool {
	if !c.repeatsNullCount() {
		return false
	}
	index, _ := c.OffsetIndex()
	return index == nil || len(index.PageLocations) > 1
}

// boundsOfPages joins the bounds in the column index. They are nil if it is missing or not trusted.
func (c Chunk) boundsOfPages() (low, high []byte) {
	index, _ := c.ColumnIndex()
	if index == nil {
		return nil, nil
	}
	compare := column.Comparer(c.Leaf.Type)
	for i, null := range index.NullPages {
		if !null && (low == nil || compare(index.MinValues[i], low) < 0) {
			low = index.MinValues[i]
		}
		if !null && (high == nil || compare(index.MaxValues[i], high) > 0) {
			high = index.MaxValues[i]
		}
	}
	return low, high
}
