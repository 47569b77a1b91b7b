package write

import (
	"bytes"
	"context"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/format"
)

// mayHoldCategories reports whether a dictionary is small enough to be kept whether or not
// it pays: there is little to gain, and pandas keeps the order of categories in it.
func mayHoldCategories(t column.Type, entries, size int) bool {
	return entries <= 256 || t.Physical == column.ByteArray && size < 32<<10
}

// piece makes one span's chunk from stored pages. Each is copied, recompressed or, if the span
// ends inside it or its indices change, encoded again.
type piece struct {
	*job
	stored *storedChunk
	span   parquet.Span
	from   []*storedPage

	// What becomes of the dictionary, if not kept as it is.
	plain   bool          // the values replace their indices
	trimmed bool          // it has only entries
	entries column.Values // those that the span uses, in their order
	remap   []int32       // the new number of each old entry; nil if all keep theirs

	first *page
	pages []*page
}

// rebuild plans the job's chunks page by page, or returns errIrregular.
func (j *job) rebuild(ctx context.Context) error {
	all := j.deal.all()
	stored, err := loadChunk(j.source, all.From, all.To)
	if err != nil {
		return err
	}
	plain, err := stored.wasteful()
	if err != nil {
		return err
	}
	if plain && j.deal.spans[0].Whole() && stored.codedEntries == j.source.Meta.MetaData.NumValues {
		// No page can be kept, and new ones, being larger, compress better.
		defer stored.release()
		j.encoding = Plain
		return j.encode(ctx, stored.dictionary)
	}
	j.v2 = stored.pages[0].Header.Type == format.DataPageV2
	pieces := make([]piece, len(j.deal.spans))
	for i, s := range j.deal.spans {
		pieces[i] = piece{job: j, stored: stored, span: s, plain: plain}
		if err := pieces[i].plan(); err != nil {
			return err
		}
	}
	var carried heritage
	if pieces[0].span.Whole() {
		if carried, err = heritageOf(j.source, len(stored.pages)); err != nil {
			return err
		}
	}
	j.results = func() (chunks []*chunk) {
		for i := range pieces {
			chunks = append(chunks, pieces[i].chunk(&carried))
		}
		stored.release()
		return chunks
	}
	return nil
}

func (p *piece) plan() error {
	for _, from := range p.stored.pages {
		if from.to > p.span.From && from.from < p.span.To {
			p.from = append(p.from, from)
		}
	}
	coded := p.from
	if i := slices.IndexFunc(p.from, func(from *storedPage) bool { return !from.coded() }); i >= 0 {
		coded = p.from[:i]
	}
	if len(coded) > 0 && !p.plain && !p.span.Whole() {
		if err := p.trimDictionary(coded); err != nil {
			return err
		}
	}
	if len(coded) > 0 && !p.plain {
		p.first = p.addTask(p.stored.dictionaryPage, p.makeDictionary)
	}
	for _, from := range p.from {
		p.pages = append(p.pages, p.addTask(from, func() (page, error) { return p.makePage(from) }))
	}
	return nil
}

func (p *piece) addTask(from *storedPage, run func() (page, error)) *page {
	t := task{page: new(page), bytes: int(from.Header.UncompressedPageSize), memory: len(from.Body), run: run}
	p.tasks = append(p.tasks, t)
	return t.page
}

// wasteful reports, by the page headers, whether the dictionary is large and does not pay.
func (c *storedChunk) wasteful() (bool, error) {
	if c.dictionaryPage == nil {
		return false, nil
	}
	entries, size := int(c.dictionaryPage.Header.NumValues), int(c.dictionaryPage.Header.UncompressedPageSize)
	if mayHoldCategories(c.Leaf.Type, entries, size) || paysAt(entries, size, int(c.codedEntries)) {
		return false, nil
	}
	err := c.decodeDictionary()
	return err == nil && evenlySized(&c.dictionary.Values), err
}

// evenlySized reports whether no entry is so long that repeating it could swell a page.
func evenlySized(entries *column.Values) bool {
	for i := 1; i < len(entries.Offsets); i++ {
		if int(entries.Offsets[i]-entries.Offsets[i-1]) > 64+16*entries.Size()/entries.Len() {
			return false
		}
	}
	return true
}

// trimDictionary leaves out the entries that only other rows use.
func (p *piece) trimDictionary(coded []*storedPage) error {
	if err := p.stored.decodeDictionary(); err != nil {
		return err
	}
	all := &p.stored.dictionary.Values
	used, values := borrow[uint8](all.Len()), 0
	defer recycle(used)
	clear(used)
	for _, from := range coded {
		err := p.stored.decode(from, p.span, func(v *column.Vector) error {
			mark(used, v.Index)
			values += len(v.Index)
			return nil
		})
		if err != nil || bytes.IndexByte(used, 0) < 0 {
			return err
		}
	}
	count := column.CountLevel(used, 1)
	size, prefix := count*all.Size()/all.Len(), bytes.IndexByte(used, 0) == count
	if (!prefix || !mayHoldCategories(p.t, count, size)) && !paysAt(count, size, values) && evenlySized(all) {
		p.plain = true
		return nil
	}
	if p.trimmed, p.entries = true, keepMarked(all, used); !prefix {
		p.remap = borrow[int32](len(used))
		next := int32(0)
		for i, mark := range used {
			p.remap[i], next = next, next+int32(mark)
		}
	}
	return nil
}

func (p *piece) makeDictionary() (page, error) {
	if p.trimmed {
		return p.dictionaryPage(&p.entries)
	}
	return p.move(p.stored.dictionaryPage)
}

func (p *piece) makePage(from *storedPage) (made page, err error) {
	rows := int(min(p.span.To, from.to) - max(p.span.From, from.from))
	interior := int64(rows) == from.to-from.from
	if interior { // No other piece needs it.
		defer from.release()
	}
	if !interior || from.coded() && (p.plain || p.remap != nil) {
		err = p.stored.decode(from, p.span, func(v *column.Vector) (err error) {
			made, err = p.encodePage(v, rows, from.coded())
			return err
		})
		return made, err
	}
	if made, err = p.move(from); err != nil {
		return made, err
	}
	var exact bool
	if made.pageSummary, exact = p.stored.summary(from, p.order); exact || p.span.Whole() {
		return made, nil
	}
	err = p.stored.decode(from, p.span, func(v *column.Vector) error {
		if made.nulls = v.Len - v.NumValues(); v.Coded() {
			made.bounds = p.ofEntries(&v.Dict.Values, v.Index)
		} else {
			made.bounds = p.of(&v.Values)
		}
		return nil
	})
	return made, err
}

func (p *piece) encodePage(v *column.Vector, rows int, coded bool) (page, error) {
	entries := &p.stored.dictionary.Values
	switch {
	case !coded:
		return p.dataPage(v, rows, nil, 0)
	case p.plain:
		v.Values = column.Values{Width: entries.Width}
		gatherValues(&v.Values, entries, v.Index)
		defer recycleValues(&v.Values)
		v.Dict, v.Index = column.Dictionary{}, nil
		return p.dataPage(v, rows, nil, 0)
	case p.trimmed:
		entries = &p.entries
	}
	if p.remap != nil {
		mapKnown(v.Index, v.Index, p.remap)
	}
	return p.dataPage(v, rows, entries, bitWidth(entries.Len()-1))
}

// move copies or recompresses a page without decoding it.
func (p *piece) move(from *storedPage) (page, error) {
	h := from.Header
	// The bounds go to the column index. Left here, they could be of an order that the new footer denies.
	h.Statistics = format.Statistics{}
	if p.keepsPages() {
		made := frame(h, from.Body)
		made.counts.PagesCopied = 1
		return made, nil
	}
	body, err := p.stored.decompress(&from.Page)
	if err != nil {
		return page{}, err
	}
	defer recycle(body)
	var hint codec.Hint
	if h.Encoding == format.Plain || h.Type == format.DictionaryPage {
		hint = hintFor(p.t)
	}
	made, err := p.compress(h, body, hint)
	made.counts.PagesRecompressed = 1
	return made, err
}

func (p *piece) chunk(carried *heritage) *chunk {
	c := p.assemble(p.first, p.pages)
	c.sameDictionary = !p.plain && !p.trimmed && (p.first != nil || p.span.Whole())
	if p.span.Whole() {
		carried.passTo(c)
	}
	recycleValues(&p.entries)
	recycle(p.remap)
	return c
}
