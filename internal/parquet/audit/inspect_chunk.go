package audit

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
)

// describeChunk returns what it could describe, also with an error.
func describeChunk(c parquet.Chunk, withPages bool) (Chunk, error) {
	m, stats := &c.Meta.MetaData, c.Stats()
	extent, err := c.Extent()
	chunk := Chunk{
		Name: c.Leaf.Path(), Codec: codecName(m.Codec), Encodings: valueEncodings(c), Offset: extent.Offset,
		CompressedBytes: m.TotalCompressedSize, UncompressedBytes: m.TotalUncompressedSize, NumValues: m.NumValues,
		Statistics: describeStatistics(c.Leaf.Type, stats), DistinctCount: stats.DistinctCount.Ptr(), NaNCount: stats.NaNCount.Ptr(),
		BoundingBox:    boundingBox(m.GeospatialStatistics),
		HasDictionary:  slices.ContainsFunc(m.Encodings, format.Encoding.IsDictionary),
		HasColumnIndex: c.ColumnIndexExtent().Length > 0,
		HasOffsetIndex: c.OffsetIndexExtent().Length > 0,
		HasBloomFilter: m.BloomFilterOffset.Value > 0,
		Metadata:       keyValues(m.KeyValueMetadata),
	}
	if err == nil && withPages {
		c.File.Source.Prefetch([]storage.Range{extent})
		chunk.Pages, err = describePages(c)
	}
	return chunk, err
}

func boundingBox(s *format.GeospatialStatistics) (box []float64) {
	if s == nil || s.BBox == nil {
		return nil
	}
	for _, bound := range s.BBox[:4] {
		if !bound.Set || math.IsNaN(bound.Value) || math.IsInf(bound.Value, 0) {
			return nil
		}
		box = append(box, bound.Value)
	}
	return box
}

// valueEncodings names the encodings of the data pages. Old footers list those of the levels
// and the dictionary page among them, and these are left out where they can be told apart.
func valueEncodings(c parquet.Chunk) []string {
	m, names := &c.Meta.MetaData, []string{}
	for _, s := range m.EncodingStats {
		if s.Count > 0 && (s.PageType == format.DataPage || s.PageType == format.DataPageV2) {
			names = addName(names, s.Encoding.String())
		}
	}
	if len(names) > 0 {
		return names
	}
	for _, e := range m.Encodings {
		if e != format.BitPacked && (e != format.RLE || c.Leaf.Type.Physical == column.Boolean) {
			names = addName(names, e.String())
		}
	}
	return names
}

// describePages stops at the first page that fails its CRC check or does not decompress.
func describePages(c parquet.Chunk) (pages []Page, err error) {
	offsets, offsetsErr := c.OffsetIndex()
	bounds, boundsErr := c.ColumnIndex()
	r := c.Pages()
	defer r.Close()
	var scratch []byte
	for n, entries := 0, int64(0); ; {
		p, err := r.Next()
		if err == nil {
			scratch, err = c.Decompress(scratch[:0], p)
		}
		if err == io.EOF {
			return pages, cmp.Or(offsetsErr, boundsErr)
		} else if err != nil {
			return pages, err
		}
		page, stats := describePage(p), p.Header.Statistics
		if p.Header.IsData() {
			if c.Leaf.Rep == 0 {
				page.FirstRow = new(entries)
			} else if offsets != nil && n < len(offsets.PageLocations) {
				page.FirstRow = new(offsets.PageLocations[n].FirstRowIndex)
			}
			if bounds != nil && n < len(bounds.NullPages) {
				stats = pageStatistics(bounds, n)
			}
			page.Statistics = describeStatistics(c.Leaf.Type, c.Trusted(&stats, page.NumValues))
			n, entries = n+1, entries+page.NumValues
		}
		pages = append(pages, page)
	}
}

func describePage(p *parquet.Page) Page {
	h, kind := &p.Header, "other"
	switch h.Type {
	case format.DictionaryPage:
		kind = "dictionary"
	case format.DataPage:
		kind = "data"
	case format.DataPageV2:
		kind = "data_v2"
	}
	return Page{
		Type: kind, Encoding: h.Encoding.String(), Offset: p.Offset, NumValues: int64(h.NumValues), HasCRC: h.CRC.Set,
		CompressedBytes: p.Size(), UncompressedBytes: int64(p.HeaderSize) + int64(h.UncompressedPageSize),
	}
}

// pageStatistics is what a column index says of one page.
func pageStatistics(index *format.ColumnIndex, page int) (s format.Statistics) {
	if !index.NullPages[page] {
		s.MinValue, s.MaxValue = index.MinValues[page], index.MaxValues[page]
	}
	if index.NullCounts != nil {
		s.NullCount = format.Some(index.NullCounts[page])
	}
	if index.NaNCounts != nil {
		s.NaNCount = format.Some(index.NaNCounts[page])
	}
	return s
}
