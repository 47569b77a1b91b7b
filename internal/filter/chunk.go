package filter

import (
	"errors"
	"sort"
	"sync"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
)

// chunk is a column chunk with what has been read about it, which the parts of a row group share.
type chunk struct {
	parquet.Chunk
	dictionary func() (column.Dictionary, error)
	shared     bool // more than one reader needs the dictionary, so it is kept here
	outline    func() (outline, error)
	bloom      func() (*parquet.Bloom, error)
	questions  int // put to the bloom filter
	announced  sync.Once
}

// outline is where a chunk's pages lie. It is empty if that would be costly to learn.
type outline struct {
	pages []format.PageLocation
	stats []format.Statistics // if they were found in the page headers
}

func newChunk(c parquet.Chunk) *chunk {
	return &chunk{
		Chunk:      c,
		dictionary: sync.OnceValues(c.Dictionary),
		outline: sync.OnceValues(func() (o outline, err error) {
			if !c.Portable() {
				return o, nil
			}
			index, err := optional(c.OffsetIndex())
			switch {
			case index != nil:
				o.pages = index.PageLocations
			case err == nil && c.Leaf.Rep == 0 && !remote(c.File) && !tiny(c):
				o.pages, o.stats, err = c.ScanHeaders()
			}
			return o, err
		}),
		bloom: sync.OnceValues(func() (*parquet.Bloom, error) { return optional(c.Bloom()) }),
	}
}

// optional treats a damaged index as a missing one, since the values can be read without it.
func optional[T any](index *T, err error) (*T, error) {
	if errors.Is(err, parquet.ErrIndex) {
		return nil, nil
	}
	return index, err
}

// tiny reports whether one read of the whole chunk is cheaper than finding its pages.
func tiny(c parquet.Chunk) bool { return c.Meta.MetaData.TotalCompressedSize <= 8<<10 }

func remote(f *parquet.File) bool { return storage.IsURL(f.Name) }

func (c *chunk) mayHold(value []byte) (bool, error) {
	const worthLoading = 8
	bloom, err := c.bloom()
	if bloom == nil {
		return true, err
	}
	if c.questions++; c.questions == worthLoading {
		if err := bloom.Load(); err != nil {
			return true, err
		}
	}
	return bloom.MayContain(value)
}

// pageStats returns the statistics of each page of the outline, or nil.
func (c *chunk) pageStats() ([]format.Statistics, error) {
	o, err := c.outline()
	if err != nil || len(o.pages) == 0 || c.Leaf.Rep > 0 {
		return nil, err
	}
	index, err := optional(c.ColumnIndex())
	if index == nil || len(index.NullPages) != len(o.pages) {
		return o.stats, err
	}
	stats := make([]format.Statistics, len(o.pages))
	for i := range stats {
		s := &stats[i]
		if index.NullCounts != nil {
			s.NullCount = format.Some(index.NullCounts[i])
		}
		if index.NaNCounts != nil {
			s.NaNCount = format.Some(index.NaNCounts[i])
		}
		if !index.NullPages[i] {
			s.MinValue, s.MaxValue = index.MinValues[i], index.MaxValues[i]
		} else if !s.NullCount.Set && !c.Leaf.Type.IsFloat() { // some writers call a page of NaNs null
			s.NullCount = format.Some(c.pageEnd(o.pages, i) - o.pages[i].FirstRowIndex)
		}
	}
	return stats, nil
}

func (c *chunk) pageEnd(pages []format.PageLocation, i int) int64 {
	if i+1 < len(pages) {
		return pages[i+1].FirstRowIndex
	}
	return c.Rows()
}

func pageOf(pages []format.PageLocation, row int64) int {
	return sort.Search(len(pages), func(i int) bool { return pages[i].FirstRowIndex > row }) - 1
}

// open returns a reader that uses what is already known.
func (c *chunk) open() (*parquet.ColumnReader, error) {
	var index *format.OffsetIndex
	if !tiny(c.Chunk) {
		o, err := c.outline()
		if err != nil {
			return nil, err
		}
		index = &format.OffsetIndex{PageLocations: o.pages}
	}
	r := c.Reader()
	r.UseOffsetIndex(index)
	if !c.shared {
		return r, nil
	}
	dictionary, err := c.dictionary()
	if dictionary.ID != 0 {
		r.UseDictionary(dictionary)
	}
	return r, err
}

// extents returns the bytes that hold some rows. What must be read whichever
// rows are wanted, such as the dictionary, is returned only the first time.
func (c *chunk) extents(rows []stretch) (ranges []storage.Range, err error) {
	o, err := c.outline()
	if err != nil {
		return nil, err
	}
	c.announced.Do(func() {
		var head storage.Range
		if head, err = c.Extent(); len(o.pages) > 0 {
			head.Length = o.pages[0].Offset - head.Offset
		}
		if head.Length > 0 {
			ranges = append(ranges, head)
		}
	})
	next := 0
	for _, s := range rows {
		for next = max(next, pageOf(o.pages, s.from)); next < len(o.pages) && o.pages[next].FirstRowIndex < s.end; next++ {
			ranges = append(ranges, storage.Range{Offset: o.pages[next].Offset, Length: int64(o.pages[next].CompressedPageSize)})
		}
	}
	return ranges, err
}

// prefetch announces the pages of some rows to a remote file, so that they come side by side.
func prefetch(chunks []*chunk, rows []stretch) error {
	if len(chunks) == 0 {
		return nil
	}
	var ranges []storage.Range
	for _, c := range chunks {
		more, err := c.extents(rows)
		if err != nil {
			return err
		}
		ranges = append(ranges, more...)
	}
	chunks[0].File.Source.Prefetch(ranges)
	return nil
}

// prefetchIndexes announces one kind of index of several chunks.
func prefetchIndexes(chunks []*chunk, extent func(parquet.Chunk) storage.Range) {
	var ranges []storage.Range
	for _, c := range chunks {
		if r := extent(c.Chunk); r.Length > 0 {
			ranges = append(ranges, r)
		}
	}
	if len(ranges) > 0 {
		chunks[0].File.Source.Prefetch(ranges)
	}
}
