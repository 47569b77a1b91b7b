package write

import (
	"errors"
	"slices"

	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
)

// optional takes a damaged index or bloom filter for an absent one: the values do not need it.
func optional[T any](value T, err error) (T, error) {
	if errors.Is(err, parquet.ErrIndex) {
		var absent T
		return absent, nil
	}
	return value, err
}

// copyChunk reads only a chunk's indexes. Its pages and bloom filter go from file to file.
func copyChunk(source parquet.Chunk) (*chunk, error) {
	extent, err := source.Extent()
	if err != nil {
		return nil, err
	}
	from := &source.Meta.MetaData
	c := &chunk{
		meta: format.ColumnMetaData{
			Type: from.Type, Codec: from.Codec, Encodings: from.Encodings, EncodingStats: from.EncodingStats,
			NumValues: from.NumValues, DataPageOffset: max(from.DataPageOffset-extent.Offset, 0),
			TotalCompressedSize:   extent.Length,
			TotalUncompressedSize: from.TotalUncompressedSize + extent.Length - from.TotalCompressedSize,
		},
		parts:  []part{{source: source.File.Source, Range: extent}},
		counts: Counts{ChunksCopied: 1}, sameDictionary: true,
	}
	c.meta.DictionaryPageOffset.Set = c.meta.DataPageOffset > 0
	if c.offsetIndex, err = optional(source.OffsetIndex()); err != nil {
		return nil, err
	}
	pages := 0
	if c.offsetIndex != nil {
		pages = len(c.offsetIndex.PageLocations)
		for i := range pages {
			c.offsetIndex.PageLocations[i].Offset -= extent.Offset
		}
	}
	carried, err := heritageOf(source, pages)
	carried.passTo(c)
	return c, err
}

// heritage is what stays true of a chunk while it has the same values in the same pages.
type heritage struct {
	source      parquet.Chunk
	columnIndex *format.ColumnIndex
	bloom       []part
}

// heritageOf leaves out a column index that does not have the given number of pages.
func heritageOf(source parquet.Chunk, pages int) (h heritage, err error) {
	h.source = source
	if h.columnIndex, err = columnIndexOf(source, pages); err != nil {
		return h, err
	}
	bloom, err := optional(source.BloomExtent())
	if bloom.Length > 0 {
		h.bloom = []part{{source: source.File.Source, Range: bloom}}
	}
	return h, err
}

func columnIndexOf(source parquet.Chunk, pages int) (*format.ColumnIndex, error) {
	if pages == 0 {
		return nil, nil
	}
	index, err := optional(source.ColumnIndex())
	if index == nil || len(index.NullPages) != pages || slices.ContainsFunc(index.NaNCounts, func(n int64) bool { return n > 0 }) {
		return nil, err
	}
	return index, nil
}

func (h *heritage) passTo(c *chunk) {
	from := &h.source.Meta.MetaData
	c.meta.Statistics, c.bloom = mended(h.source.Stats()), h.bloom
	c.meta.KeyValueMetadata, c.meta.SizeStatistics, c.meta.GeospatialStatistics = from.KeyValueMetadata, from.SizeStatistics, from.GeospatialStatistics
	if h.columnIndex != nil {
		c.columnIndex = h.columnIndex.Append(nil)
	}
}

// mended drops bounds that are known to leave out a NaN, since readers would prune by them.
func mended(s format.Statistics) format.Statistics {
	if s.NaNCount.Value > 0 {
		return format.Statistics{NullCount: s.NullCount, DistinctCount: s.DistinctCount, NaNCount: s.NaNCount}
	}
	return s
}
