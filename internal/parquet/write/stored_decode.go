package write

import (
	"fmt"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/encoding"
	"github.com/inlay/inlay/internal/parquet/format"
)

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
	if c.Leaf.Rep > 0 && (v.Rep[0] != 0 || int64(column.CountLevel(v.Rep, 0)) != p.to-p.from) {
		return c.Locate(fmt.Errorf("the page at offset %d has other rows than the offset index says", p.Offset))
	}
	if c.Leaf.Rep > 0 && int64(rows) < p.to-p.from {
		return use(new(v.Rows(c.Leaf, skip, rows)))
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
	if c.Leaf.Rep > 0 { // Writers disagree on whether an empty list counts as a NULL.
		return summary, false
	}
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
	case c.index != nil && c.index.NullPages[p.number]:
	case s.MinValue != nil && !o.t.IsFloat():
		summary.bounds, exact = o.between(s.MinValue, s.MaxValue), s.IsMinValueExact.Value && s.IsMaxValueExact.Value
	}
	return summary, exact
}
