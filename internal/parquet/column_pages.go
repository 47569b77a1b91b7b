package parquet

import (
	"errors"
	"math"
	"sort"

	"github.com/inlay/inlay/internal/parquet/format"
)

// nextPage loads the next data page that has entries, after passing pages of up to skip rows in all.
func (r *ColumnReader) nextPage(skip int64) error {
	if r.ahead != nil {
		r.page.Close()
		p, err := r.ahead.Next()
		if err != nil {
			return err
		}
		return r.startPage(&p.Page, p.data)
	}
	for {
		p, err := r.nextHeader()
		if err != nil {
			return err
		}
		if skip > 0 && p.Size() > readAhead/4 {
			r.pages.ahead = headerGuess // Reading ahead would take in much of each page that is passed.
		}
		switch h := &p.Header; {
		case h.IsData() && int64(h.NumValues) <= skip:
			r.row, skip = r.row+int64(h.NumValues), skip-int64(h.NumValues)
		case h.IsData():
			return r.loadPage(p)
		case skip == 0 && r.page.Dict.ID == 0:
			if err := r.loadDictionary(p); err != nil {
				return err
			}
		}
	}
}

// nextHeader returns the dictionary page at the chunk's start, or the next data page that has entries.
func (r *ColumnReader) nextHeader() (*Page, error) {
	for {
		p, err := r.pages.NextHeader()
		if err != nil {
			return nil, err
		}
		switch c, h := &r.pages.chunk, &p.Header; {
		case h.Type == format.DictionaryPage && p.Offset != c.start():
			return nil, c.inPage(p.Offset, errors.New("a dictionary must be the first page of its column chunk"))
		case h.Type == format.DictionaryPage || h.IsData() && h.NumValues > 0:
			return p, nil
		}
	}
}

func (r *ColumnReader) loadDictionary(p *Page) error {
	if err := r.pages.ReadBody(); err != nil {
		return err
	}
	c, memory := r.page.Chunk, allocatePadded
	// Without lists, the budget of a read bounds what its rows expand to.
	if r.expands && c.Leaf.Rep == 0 && 2*int64(p.Header.NumValues) > c.Meta.MetaData.NumValues {
		memory = r.borrow
	}
	d, err := c.decodeDictionary(p, memory)
	r.UseDictionary(d)
	r.pages.shrink()
	return err
}

func (r *ColumnReader) borrow(n int) []byte {
	r.borrowed = [...][]byte{getBuffer(n), r.borrowed[0]}
	return r.borrowed[0]
}

func (r *ColumnReader) loadPage(p *Page) error {
	if err := r.pages.ReadBody(); err != nil {
		return err
	}
	r.page.Close()
	data, err := r.page.Chunk.decompress(p, getBuffer)
	if r.pages.shrink(); err == nil {
		err = r.startPage(p, data)
	}
	if err == nil && r.spread != nil {
		r.startAhead(r.spread, len(data))
	}
	return err
}

// startPage takes over the pooled result of decompressing a page.
func (r *ColumnReader) startPage(p *Page, data []byte) error {
	h := &p.Header
	if r.page.buffer = data; h.Encoding.IsDictionary() && r.page.Dict.ID == 0 {
		d, err := r.page.Chunk.Dictionary()
		if err != nil {
			return err
		}
		r.UseDictionary(d)
	}
	switch size := int(h.UncompressedPageSize); {
	case h.Encoding.IsDictionary():
		r.entryBytes = r.longestEntry
	case h.Encoding == format.DeltaByteArray:
		r.entryBytes = size / 32 // Each value may repeat most of the page as its prefix.
	default:
		r.entryBytes = max(size/int(h.NumValues), r.page.Chunk.Leaf.Type.Width())
	}
	r.entryBytes += entryOverhead
	return r.page.LoadDecompressed(p, data)
}

// seek moves to the wanted row.
func (r *ColumnReader) seek() error {
	c := r.page.Chunk
	flat := c.Leaf.Rep == 0
	if c.Portable() && (!flat || r.wanted-r.row >= int64(r.page.left)) {
		if err := r.jump(); err != nil {
			return err
		}
		if flat && r.wanted-r.row >= int64(r.page.left) && r.wanted > r.row {
			r.row += int64(r.page.left)
			if err := r.nextPage(r.wanted - r.row); err != nil {
				return r.endError(err)
			}
		}
	}
	if r.wanted == r.row {
		return nil
	}
	_, _, err := r.advance(int(r.wanted-r.row), math.MaxInt, nil)
	return err
}

// jump moves to the page of the wanted row, if the offset index shows it to be a later one.
func (r *ColumnReader) jump() error {
	if !r.indexed {
		index, err := r.page.Chunk.OffsetIndex()
		if err != nil && !errors.Is(err, ErrIndex) {
			return err
		}
		r.UseOffsetIndex(index)
	}
	i := sort.Search(len(r.index), func(i int) bool { return r.index[i].FirstRowIndex > r.wanted }) - 1
	if i < 0 || r.index[i].FirstRowIndex <= r.row {
		return nil
	}
	r.page.Close()
	r.pages.SeekPage(r.index[i].Offset)
	// The pages that follow may be passed too, so reading far ahead would be wasted.
	r.row, r.pages.ahead = r.index[i].FirstRowIndex, min(int(r.index[i].CompressedPageSize), readAhead)
	return nil
}
