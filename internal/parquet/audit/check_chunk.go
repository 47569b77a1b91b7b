package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"unicode/utf8"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// chunkCheck decodes one chunk and compares it with all that the file says of it.
type chunkCheck struct {
	parquet.Chunk
	chunkResult
	decoder parquet.PageDecoder
	vector  column.Vector
	compare func(a, b []byte) int

	offsets *format.OffsetIndex
	bounds  *format.ColumnIndex
	bloom   *parquet.Bloom

	total     tally
	dataPages int
	seenIn    []int // for each dictionary entry, 1 + the last data page that used it
	lastDef   uint8
	listDefs  []uint8 // for each repetition level, the least definition level of an entry of that list
}

type chunkResult struct {
	pages, crcs int64
	faults      []error
	said        map[string]bool
}

// faultf records the first fault of each kind, since one cause tends to spoil every page.
func (k *chunkCheck) faultf(message string, args ...any) {
	if k.said == nil {
		k.said = map[string]bool{}
	}
	if !k.said[message] {
		k.said[message] = true
		k.faults = append(k.faults, k.Locate(fmt.Errorf(message, args...)))
	}
}

func (k *chunkCheck) note(err error) {
	if err != nil {
		k.faults = append(k.faults, err)
	}
}

func checkChunk(ctx context.Context, c parquet.Chunk) chunkResult {
	k := &chunkCheck{Chunk: c, decoder: parquet.PageDecoder{Chunk: c}, compare: column.Comparer(c.Leaf.Type)}
	defer k.decoder.Close()
	extent, err := c.Extent()
	if err != nil {
		return k.chunkResult // The check of the footer has said so.
	}
	c.File.Source.Prefetch([]storage.Range{extent})
	k.listDefs = make([]uint8, c.Leaf.Rep+1)
	for f := c.Leaf.Parent; f != nil; f = f.Parent {
		if f.Kind != column.Struct {
			k.listDefs[f.Rep+1] = f.Def + 1
		}
	}
	k.loadIndexes()
	if err := k.readPages(ctx); err != nil {
		k.note(err)
	} else {
		k.checkTotals()
	}
	return k.chunkResult
}

func (k *chunkCheck) loadIndexes() {
	var err error
	k.offsets, err = k.OffsetIndex()
	k.note(err)
	k.bounds, err = k.StoredColumnIndex()
	k.note(err)
	if k.bloom, err = k.Bloom(); k.bloom != nil {
		err = k.bloom.Load()
	}
	k.note(err)
}

func (k *chunkCheck) readPages(ctx context.Context) error {
	pages := k.Pages()
	defer pages.Close()
	for ctx.Err() == nil {
		p, err := pages.Next()
		switch {
		case err == io.EOF:
			return nil
		case err != nil:
		case p.Header.IsData():
			err = k.checkPage(p)
		case p.Header.Type == format.DictionaryPage && k.pages > 0:
			err = k.Locate(fmt.Errorf("page at offset %d: a dictionary must be the first page of its column chunk", p.Offset))
		case p.Header.Type == format.DictionaryPage:
			k.decoder.Dict, err = k.DecodeDictionary(p)
			k.seenIn = make([]int, k.decoder.Dict.Len())
		}
		if err != nil {
			return err
		}
		if k.pages++; p.Header.CRC.Set {
			k.crcs++
		}
		work.Progress(ctx, p.Size(), 0)
	}
	return ctx.Err()
}

func (k *chunkCheck) checkPage(p *parquet.Page) error {
	if err := k.decoder.Load(p); err != nil {
		return err
	}
	h, page, startsRow := &p.Header, tally{}, true
	for k.decoder.Left() > 0 {
		step := 4096
		if h.Encoding == format.DeltaByteArray {
			step = 32 // Each value may be as long as the page.
		}
		k.vector.Reset(k.Leaf)
		if err := k.decoder.Read(min(k.decoder.Left(), step), &k.vector); err != nil {
			return err
		}
		if page.entries == 0 && k.Leaf.Rep > 0 {
			startsRow = k.vector.Rep[0] == 0
		}
		k.countLevels(p, &page)
		k.countValues(p, &page)
	}
	if wrong := page.contradiction(k, &h.Statistics); wrong != "" {
		k.faultf("page at offset %d: its header gives %s", p.Offset, wrong)
	}
	if !h.Encoding.IsDictionary() && k.AllCoded() && page.nulls < page.entries {
		k.faultf("page at offset %d: it is %s, but the footer says that every page uses the dictionary", p.Offset, h.Encoding)
	}
	k.checkIndexes(p, &page, startsRow)
	k.total.add(k.compare, &page)
	k.dataPages++
	return nil
}

func (k *chunkCheck) countLevels(p *parquet.Page, page *tally) {
	v := &k.vector
	page.entries += int64(v.Len)
	page.nulls += int64(v.Len - v.NumValues())
	if k.Leaf.Rep == 0 {
		page.rows += int64(v.Len)
	}
	for i, rep := range v.Rep {
		def := k.Leaf.Def
		if len(v.Def) > 0 {
			def = v.Def[i]
		}
		if rep == 0 {
			page.rows++
		} else if min(def, k.lastDef) < k.listDefs[rep] {
			k.faultf("page at offset %d: its levels add an entry to a list that is empty, NULL or not begun", p.Offset)
		}
		k.lastDef = def
	}
}

func (k *chunkCheck) countValues(p *parquet.Page, page *tally) {
	v, t := &k.vector, k.Leaf.Type
	if !v.Coded() && k.bloom == nil && page.widenAtOnce(k.compare, t, &v.Values) {
		return
	}
	isFloat, isText := t.IsFloat(), t.IsText() && (v.Coded() || t.Width() > 0 || !v.Values.ValidUTF8())
	for i := range v.NumValues() {
		if v.Coded() && k.seenIn[v.Index[i]] > k.dataPages {
			continue
		}
		value := v.Value(i)
		if isFloat && math.IsNaN(column.FloatOf(value)) {
			page.nans++
			continue
		}
		if v.Coded() {
			k.seenIn[v.Index[i]] = k.dataPages + 1
		}
		if page.widen(k.compare, value); isText && !utf8.Valid(value) {
			k.faultf("page at offset %d: the text %s is not UTF-8", p.Offset, spell(t, value))
		}
		if k.bloom != nil {
			if found, err := k.bloom.MayContain(value); err == nil && !found {
				k.faultf("its bloom filter lacks the value %s", spell(t, value))
				k.bloom = nil
			}
		}
	}
}

func (k *chunkCheck) checkIndexes(p *parquet.Page, page *tally, startsRow bool) {
	if k.offsets != nil && k.dataPages < len(k.offsets.PageLocations) {
		actual := format.PageLocation{Offset: p.Offset, CompressedPageSize: int32(p.Size()), FirstRowIndex: k.total.rows}
		if claim := k.offsets.PageLocations[k.dataPages]; claim != actual {
			k.faultf("page at offset %d: it has %d bytes and starts at row %d, but the offset index gives offset %d, %d bytes and row %d",
				p.Offset, p.Size(), k.total.rows, claim.Offset, claim.CompressedPageSize, claim.FirstRowIndex)
		}
		if !startsRow {
			k.faultf("page at offset %d: it starts inside a row, which an offset index does not allow", p.Offset)
		}
	}
	if k.bounds == nil || k.dataPages >= len(k.bounds.NullPages) {
		return
	}
	if k.bounds.NullPages[k.dataPages] && page.nulls < page.entries {
		k.faultf("page at offset %d: it has values, but the column index says that all are NULL", p.Offset)
	} else if wrong := page.contradiction(k, new(pageStatistics(k.bounds, k.dataPages))); wrong != "" {
		k.faultf("page at offset %d: the column index gives %s", p.Offset, wrong)
	}
}

func (k *chunkCheck) checkTotals() {
	m := &k.Meta.MetaData
	if k.total.entries != m.NumValues || k.total.rows != k.Rows() {
		k.faultf("its pages hold %d values in %d rows, but the footer declares %d in %d", k.total.entries, k.total.rows, m.NumValues, k.Rows())
		return
	}
	if wrong := k.total.contradiction(k, &m.Statistics); wrong != "" {
		k.faultf("its statistics give %s", wrong)
	}
	if t := k.Leaf.Type; t.Logical == column.Integer && t.Bits < 32 && k.total.low != nil {
		for _, extreme := range [][]byte{k.total.low, k.total.high} {
			if above := column.IntOf(extreme) >> (t.Bits - 1); above != 0 && (t.Unsigned && above != 1 || !t.Unsigned && above != -1) {
				k.faultf("the value %d does not fit its type, %s", column.IntOf(extreme), t)
			}
		}
	}
	if k.offsets != nil && len(k.offsets.PageLocations) != k.dataPages {
		k.faultf("it has %d data pages, but its offset index has %d", k.dataPages, len(k.offsets.PageLocations))
	}
	if k.bounds != nil && len(k.bounds.NullPages) != k.dataPages {
		k.faultf("it has %d data pages, but its column index has %d", k.dataPages, len(k.bounds.NullPages))
	}
	k.note(k.checkBoundaryOrder())
}

// checkBoundaryOrder matters because readers search an index that claims to be sorted by halves.
func (k *chunkCheck) checkBoundaryOrder() error {
	if k.bounds == nil || k.bounds.BoundaryOrder == format.Unordered {
		return nil
	}
	index, err := k.ColumnIndex()
	if index == nil {
		return err
	}
	sign, previous := 1, -1
	if index.BoundaryOrder == format.Descending {
		sign = -1
	}
	for i, null := range index.NullPages {
		if null {
			continue
		}
		for _, bounds := range [][][]byte{index.MinValues, index.MaxValues} {
			if previous >= 0 && sign*k.compare(bounds[previous], bounds[i]) > 0 {
				return k.Locate(errors.New("its column index claims that the pages' bounds are in order, and they are not"))
			}
		}
		previous = i
	}
	return nil
}
