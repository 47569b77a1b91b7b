package write

import (
	"errors"
	"io"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/encoding"
	"github.com/inlay/inlay/internal/parquet/format"
)

// errIrregular sends a chunk the way of decoded values: its pages split rows, are huge, or
// are of a kind too rare to deserve a quicker way. If it is damaged, that way reports it.
var errIrregular = errors.New("the chunk cannot be rebuilt page by page")

// largestPage bounds the bytes, and the entries, of a page that is decoded at once.
const largestPage = 16 << 20

// storedChunk is the pages of a chunk that hold some rows, still compressed.
type storedChunk struct {
	parquet.Chunk
	dictionaryPage *storedPage // nil if none of the pages needs one
	dictionary     column.Dictionary
	pooled         []byte // the dictionary's memory, if it is ours
	pages          []*storedPage
	codedEntries   int64               // in the whole chunk, or a bound on them
	index          *format.ColumnIndex // nil if there is none to trust
}

type storedPage struct {
	parquet.Page
	number   int   // among the chunk's data pages
	from, to int64 // its rows in the row group
}

func (p *storedPage) coded() bool { return p.Header.Encoding.IsDictionary() }

func (p *storedPage) listedIn(index *format.OffsetIndex) bool {
	if p.number >= len(index.PageLocations) {
		return false
	}
	listed := index.PageLocations[p.number]
	return listed.Offset == p.Offset && listed.FirstRowIndex == p.from
}

func (p *storedPage) release() {
	recycle(p.Body)
	p.Body = nil
}

// loadChunk reads the pages that hold the rows from up to to.
func loadChunk(source parquet.Chunk, from, to int64) (*storedChunk, error) {
	offsets, err := optional(source.OffsetIndex())
	if err != nil {
		return nil, err
	}
	c, r := &storedChunk{Chunk: source, codedEntries: source.Meta.MetaData.NumValues}, source.Pages()
	defer r.Close()
	var row, entries int64
	for number := 0; row < to; {
		header, err := r.NextHeader()
		if err == io.EOF {
			return nil, errIrregular
		} else if err != nil {
			return nil, err
		}
		p := &storedPage{Page: *header, number: number, from: row}
		if !c.regular(p) {
			return nil, errIrregular
		}
		if p.Header.Type == format.DictionaryPage {
			c.dictionaryPage = p
			continue
		}
		if !p.coded() {
			c.codedEntries = min(c.codedEntries, entries)
		}
		entries += int64(p.Header.NumValues)
		if offsets != nil && !p.listedIn(offsets) {
			return nil, errIrregular
		}
		rows, err := c.rowsOf(p, offsets, func() (*parquet.Page, error) { return header, r.ReadBody() })
		if err != nil {
			return nil, err
		}
		if number, row, p.to = number+1, row+rows, row+rows; row <= from {
			continue
		}
		if err := p.keepBody(r, header); err != nil {
			return nil, err
		}
		c.pages = append(c.pages, p)
	}
	if _, err := r.NextHeader(); row > c.Rows() || row == c.Rows() && err != io.EOF {
		return nil, errIrregular
	}
	if offsets != nil {
		if c.index, err = columnIndexOf(source, len(offsets.PageLocations)); err != nil {
			return nil, err
		}
	}
	return c, c.loadDictionaryPage()
}

func (p *storedPage) keepBody(r *parquet.PageReader, current *parquet.Page) error {
	if current.Body == nil {
		if err := r.ReadBody(); err != nil {
			return err
		}
	}
	p.Body = append(borrow[byte](len(current.Body))[:0], current.Body...)
	return nil
}

// loadDictionaryPage reads the body of the dictionary page, or forgets one that is not needed.
func (c *storedChunk) loadDictionaryPage() error {
	if !c.pages[0].coded() {
		c.dictionaryPage = nil
		return nil
	}
	r := c.Pages()
	defer r.Close()
	p, err := r.NextHeader()
	if err != nil {
		return err
	}
	if p.Header.CompressedPageSize > 2*largestPage {
		return errIrregular
	}
	c.dictionaryPage.Body = borrow[byte](int(p.Header.CompressedPageSize))
	return r.ReadBodyTo(c.dictionaryPage.Body)
}

func (c *storedChunk) regular(p *storedPage) bool {
	h, leaf := &p.Header, c.Leaf
	switch {
	case max(h.UncompressedPageSize, h.NumValues) > largestPage:
		return false
	case h.Type == format.DictionaryPage:
		return p.number == 0 && c.dictionaryPage == nil && leaf.Type.Physical != column.Boolean
	case !h.IsData() || h.NumValues == 0:
		return false
	case p.coded() && (c.dictionaryPage == nil || len(c.pages) > 0 && !c.pages[len(c.pages)-1].coded()):
		return false
	}
	return h.Type == format.DataPageV2 ||
		(leaf.Def == 0 || h.DefinitionLevelEncoding == format.RLE) && (leaf.Rep == 0 || h.RepetitionLevelEncoding == format.RLE)
}

// rowsOf counts the rows of a data page. Only in a list or map without an offset index does that take its body.
func (c *storedChunk) rowsOf(p *storedPage, offsets *format.OffsetIndex, withBody func() (*parquet.Page, error)) (int64, error) {
	if c.Leaf.Rep == 0 {
		return int64(p.Header.NumValues), nil
	}
	if offsets != nil {
		end := c.Rows()
		if later := offsets.PageLocations[p.number+1:]; len(later) > 0 {
			end = later[0].FirstRowIndex
		}
		if end == p.from {
			return 0, errIrregular
		}
		return end - p.from, nil
	}
	page, err := withBody()
	if err != nil {
		return 0, err
	}
	return c.countRows(page)
}

func (c *storedChunk) countRows(p *parquet.Page) (_ int64, err error) {
	var runs encoding.Hybrid
	h, width := &p.Header, encoding.LevelWidth(c.Leaf.Rep)
	if h.Type == format.DataPageV2 {
		runs.Reset(p.Body[:h.RepetitionLevelsByteLength], width)
	} else {
		data, err := c.decompress(p)
		if err != nil {
			return 0, err
		}
		defer recycle(data)
		if _, err = runs.ResetPrefixed(data, width); err != nil {
			return 0, errIrregular
		}
	}
	levels := borrow[uint8](int(h.NumValues))
	defer recycle(levels)
	if runs.Levels(levels, c.Leaf.Rep) != nil || levels[0] != 0 {
		return 0, errIrregular
	}
	return int64(column.CountLevel(levels, 0)), nil
}
