package write

import (
	"slices"

	"github.com/inlay/inlay/internal/parquet/format"
)

// chunk is a column chunk that is ready to be placed. Its offsets count from its first byte.
type chunk struct {
	meta        format.ColumnMetaData
	parts       []part
	offsetIndex *format.OffsetIndex // nil if there is none
	columnIndex []byte              // encoded; nil if there is none
	bloom       []part              // the header and the bits

	counts         Counts
	sameDictionary bool // as its source
}

// assemble makes a chunk of data pages and the dictionary page, if any, that goes first.
func (s *settings) assemble(dictionary *page, pages []*page) *chunk {
	c := &chunk{
		meta:        format.ColumnMetaData{Type: format.Type(s.t.Physical), Codec: format.Codec(s.Codec)},
		parts:       make([]part, 0, len(pages)+1),
		offsetIndex: &format.OffsetIndex{PageLocations: make([]format.PageLocation, len(pages))},
	}
	c.meta.Encodings = append(make([]format.Encoding, 0, 3), format.RLE)
	if dictionary != nil {
		c.meta.DictionaryPageOffset = format.Some[int64](0)
		c.add(dictionary)
	}
	c.meta.DataPageOffset = c.meta.TotalCompressedSize
	var rows, nulls, nans int64
	var all bounds
	for i, p := range pages {
		c.offsetIndex.PageLocations[i] = format.PageLocation{
			Offset: c.meta.TotalCompressedSize, CompressedPageSize: int32(p.size()), FirstRowIndex: rows,
		}
		c.add(p)
		rows, nulls, nans = rows+int64(p.rows), nulls+int64(p.nulls), nans+int64(p.bounds.nans)
		c.meta.NumValues += int64(p.entries)
		s.widen(&all, p.bounds)
	}
	stats := &c.meta.Statistics
	stats.NullCount, stats.NaNCount = format.Some(nulls), format.Opt[int64]{Value: nans, Set: s.t.IsFloat()}
	if all.state == bounded {
		stats.MinValue, stats.IsMinValueExact = all.min, format.Some(!all.minLoose)
		stats.MaxValue, stats.IsMaxValueExact = all.max, format.Some(!all.maxLoose)
	}
	if all.state != unbounded && s.compare != nil {
		c.columnIndex = s.columnIndex(pages).Append(nil)
	}
	return c
}

func (c *chunk) add(p *page) {
	m := &c.meta
	c.parts = append(c.parts, p.part)
	c.counts.add(p.counts)
	m.TotalCompressedSize += p.size()
	m.TotalUncompressedSize += p.uncompressed
	if !slices.Contains(m.Encodings, p.encoding) {
		m.Encodings = append(m.Encodings, p.encoding)
	}
	i := slices.IndexFunc(m.EncodingStats, func(s format.PageEncodingStats) bool {
		return s.PageType == p.kind && s.Encoding == p.encoding
	})
	if i < 0 {
		i = len(m.EncodingStats)
		m.EncodingStats = append(m.EncodingStats, format.PageEncodingStats{PageType: p.kind, Encoding: p.encoding})
	}
	m.EncodingStats[i].Count++
}

func (c *chunk) setBloom(bits []byte) {
	header := format.BloomFilterHeader{NumBytes: int32(len(bits))}
	c.bloom = []part{{data: append(header.Append(borrow[byte](len(bits) + 32)[:0]), bits...)}}
}

func (s *settings) columnIndex(pages []*page) *format.ColumnIndex {
	n := len(pages)
	index := &format.ColumnIndex{
		NullPages: make([]bool, n), MinValues: make([][]byte, n), MaxValues: make([][]byte, n), NullCounts: make([]int64, n),
	}
	if s.t.IsFloat() {
		index.NaNCounts = make([]int64, n) // With a NaN there is no index.
	}
	ascending, descending := true, true
	var last *bounds
	for i, p := range pages {
		b := &p.bounds
		index.NullPages[i], index.NullCounts[i] = b.state == noValues, int64(p.nulls)
		index.MinValues[i], index.MaxValues[i] = b.min, b.max
		if b.state == noValues {
			continue
		}
		if last != nil {
			low, high := s.compare(last.min, b.min), s.compare(last.max, b.max)
			ascending, descending = ascending && low <= 0 && high <= 0, descending && low >= 0 && high >= 0
		}
		last = b
	}
	switch {
	case ascending:
		index.BoundaryOrder = format.Ascending
	case descending:
		index.BoundaryOrder = format.Descending
	}
	return index
}
