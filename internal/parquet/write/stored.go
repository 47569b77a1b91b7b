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
	return c.dictionaryPage.keepBody(r, p)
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
		locations, end := offsets.PageLocations[min(p.number, len(offsets.PageLocations)):], c.Rows()
		if len(locations) > 1 {
			end = locations[1].FirstRowIndex
		}
		if len(locations) == 0 || locations[0].Offset != p.Offset || end == p.from {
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

func (c *storedChunk) decompress(p *parquet.Page) ([]byte, error) {
	return c.Decompress(borrow[byte](int(p.Header.UncompressedPageSize) + encoding.Padding)[:0], p)
}

// decodeDictionary puts entries of a fixed width in pooled memory, as they are their page's very bytes.
func (c *storedChunk) decodeDictionary() (err error) {
	p, width := &c.dictionaryPage.Page, c.Leaf.Type.Width()
	size := int(p.Header.NumValues) * width
	switch h := &p.Header; {
	case c.dictionary.ID != 0:
	case width > 0 && size == int(h.UncompressedPageSize) && (h.Encoding == format.Plain || h.Encoding == format.PlainDictionary):
		c.pooled, err = c.decompress(p)
		c.dictionary = column.Dictionary{ID: column.NewDictionaryID(), Values: column.Values{Width: width, Data: c.pooled}}
	default:
		c.dictionary, err = c.DecodeDictionary(p)
	}
	return err
}

func (c *storedChunk) release() {
	for _, p := range c.pages {
		p.release()
	}
	if c.dictionaryPage != nil {
		c.dictionaryPage.release()
	}
	recycle(c.pooled)
	c.pooled, c.dictionary = nil, column.Dictionary{}
}

// decode passes use a view of those of a page's rows that lie in a span.
func (c *storedChunk) decode(p *storedPage, s parquet.Span, use func(*column.Vector) error) error {
	d := parquet.PageDecoder{Chunk: c.Chunk, Dict: c.dictionary}
	defer d.Close()
	if err := d.Load(&p.Page); err != nil {
		return err
	}
	skip, rows, entries := int(max(s.From-p.from, 0)), int(min(s.To, p.to)-max(s.From, p.from)), d.Left()
	if c.Leaf.Rep == 0 {
		if err := d.Read(skip, nil); err != nil {
			return err
		}
		skip, entries = 0, rows
	}
	v := c.roomFor(p, entries)
	defer recycleVector(&v)
	if err := d.Read(entries, &v); err != nil {
		return err
	}
	if c.Leaf.Rep > 0 && int64(rows) < p.to-p.from {
		start := v.Advance(c.Leaf, column.Position{}, skip)
		return use(new(v.Slice(start, v.Advance(c.Leaf, start, rows))))
	}
	return use(new(v))
}

func (c *storedChunk) roomFor(p *storedPage, entries int) (v column.Vector) {
	v.Def, v.Values.Width = reserve(v.Def, entries), c.Leaf.Type.Width()
	if c.Leaf.Rep > 0 {
		v.Rep = reserve(v.Rep, entries)
	}
	if p.coded() {
		v.Index = reserve(v.Index, entries)
	} else {
		reserveValues(&v.Values, entries, int(p.Header.UncompressedPageSize)+encoding.Padding)
	}
	return v
}

// summary is what a page's header or the column index says of it, and whether that is all exact.
// Bounds of floats are not taken over, since most writers leave NaN out of them.
func (c *storedChunk) summary(p *storedPage, o order) (_ pageSummary, exact bool) {
	h := &p.Header
	summary := pageSummary{rows: int(p.to - p.from), entries: int(h.NumValues), bounds: bounds{state: unbounded}}
	s := c.Trusted(&h.Statistics, int64(h.NumValues))
	if x := c.index; s.MinValue == nil && x != nil && x.NullCounts != nil {
		// An index does not say whether its bounds were cut short, which those of numbers never are.
		numeric := format.Some(o.t.Physical < column.ByteArray)
		s = format.Statistics{
			MinValue: x.MinValues[p.number], MaxValue: x.MaxValues[p.number], NullCount: format.Some(x.NullCounts[p.number]),
			IsMinValueExact: numeric, IsMaxValueExact: numeric,
		}
	}
	switch summary.nulls = int(s.NullCount.Value); {
	case !s.NullCount.Set:
	case summary.nulls == summary.entries:
		summary.bounds, exact = bounds{}, true
	case s.MinValue != nil && !o.t.IsFloat():
		summary.bounds, exact = o.between(s.MinValue, s.MaxValue), s.IsMinValueExact.Value && s.IsMaxValueExact.Value
	}
	return summary, exact
}
