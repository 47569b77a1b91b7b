package parquet

import (
	"cmp"
	"errors"
	"math"
	"sort"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/pool"
)

// nextPage loads the next data page that has entries, after passing pages of up to skip rows in all.
func (r *ColumnReader) nextPage(skip int64) error {
	if r.ahead != nil {
		r.page.Close()
		p, err := r.ahead.Next()
		if err == nil {
			err = r.prepareFor(&p.Header)
		}
		if err != nil {
			return err
		}
		return r.page.start(&p.Page, p.data)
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
			if err := r.loadDictionary(&r.pages); err != nil {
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

// loadDictionary reads the dictionary page whose header pages has just given.
func (r *ColumnReader) loadDictionary(pages *PageReader) error {
	if err := pages.ReadBody(); err != nil {
		return err
	}
	c, memory := r.page.Chunk, allocatePadded
	// Without lists, the budget of a read bounds what its rows expand to.
	if r.expands && c.Leaf.Rep == 0 && c.seldomRepeats(&pages.page.Header) {
		memory = r.borrow
	}
	d, err := c.decodeDictionary(&pages.page, memory)
	r.UseDictionary(d)
	pages.shrink()
	return err
}

// seldomRepeats reports whether a dictionary has about as many entries as uses, or saves little of its chunk.
func (c Chunk) seldomRepeats(dictionary *format.PageHeader) bool {
	m := &c.Meta.MetaData
	uses := float64(m.NumValues) / float64(max(dictionary.NumValues, 1))
	return uses < 2 || len(m.EncodingStats) > 0 && !c.AllCoded() &&
		float64(m.TotalUncompressedSize) > 0.75*uses*float64(dictionary.UncompressedPageSize)
}

func (r *ColumnReader) borrow(n int) []byte {
	r.borrowed = [...][]byte{getBuffer(n), r.borrowed[0]}
	return r.borrowed[0]
}

// returnDictionary forgets the dictionary if it is borrowed. A page that needs it has it read again.
func (r *ColumnReader) returnDictionary() {
	if r.borrowed[0] == nil {
		return
	}
	for _, buffer := range r.borrowed {
		pool.Put(buffer)
	}
	clear(r.borrowed[:])
	r.page.Dict = column.Dictionary{}
}

func (r *ColumnReader) loadPage(p *Page) error {
	if err := cmp.Or(r.prepareFor(&p.Header), r.pages.ReadBody()); err != nil {
		return err
	}
	err := r.page.Load(p)
	if r.pages.shrink(); err == nil && r.spread != nil {
		r.startAhead(r.spread, int(p.Header.UncompressedPageSize))
	}
	return err
}

// prepareFor reads the dictionary if a data page is the first to need it, and sizes the page's entries.
func (r *ColumnReader) prepareFor(h *format.PageHeader) error {
	if h.Encoding.IsDictionary() && r.page.Dict.ID == 0 {
		if err := r.page.Chunk.atDictionary(r.loadDictionary); err != nil {
			return err
		}
	}
	switch size := int(h.UncompressedPageSize); {
	case h.Encoding.IsDictionary():
		r.entryBytes = r.longestEntry
	case h.Encoding == format.DeltaByteArray:
		r.entryBytes = size / 32 // Each value may repeat most of the page as its prefix.
	default:
		r.entryBytes = max(size/int(h.NumValues), r.page.Chunk.Leaf.Type.Width())
	}
	r.entryBytes, r.pageEntries = r.entryBytes+entryOverhead, int64(h.NumValues)
	return nil
}

// held is the memory that release would give back. It leaves out a page that is far smaller than its values.
func (r *ColumnReader) held() int {
	if r.borrowed[0] == nil && r.pageEntries*int64(r.entryBytes) > 2*int64(len(r.page.buffer)) {
		return 0
	}
	return len(r.page.buffer) + len(r.borrowed[0]) + len(r.borrowed[1])
}

// release gives back the page and a borrowed dictionary, which the next read loads again.
// The chunk must be portable and outside lists and maps, and its pages not read ahead.
func (r *ColumnReader) release() {
	if left := int64(r.page.left); left > 0 {
		r.pages.SeekPage(r.page.offset)
		r.row, r.pages.entries = r.row+left-r.pageEntries, r.pages.entries+r.pageEntries
	}
	r.pages.Close()
	r.page.Close()
	r.returnDictionary()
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
