package parquet

import (
	"context"
	"errors"
	"io"
	"math"
	"sort"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/work"
)

// MaxRowEntries is the most list or map entries that one row may have in one column.
const MaxRowEntries = 1 << 27

var (
	errFewRows  = errors.New("its pages hold fewer rows than the footer declares")
	errRowStart = errors.New("it starts in the middle of a row")
)

// ColumnReader reads a chunk row by row. Dictionary-coded pages give indices, under one Dictionary ID.
type ColumnReader struct {
	pages   PageReader
	page    PageDecoder
	row     int64 // rows that the pages have been moved past
	wanted  int64 // the row that the next Read starts at
	indexed bool  // the offset index has been looked for
	index   []format.PageLocation
	// entryBytes bounds what an entry of the page adds to a vector whose dictionary is expanded.
	entryBytes, longestEntry int
	err                      error

	// expands lets the reader give values for indices if the entries seldom repeat. Nothing then
	// refers to the dictionary, so its memory is borrowed, and no consumer keeps work on it.
	expands  bool
	borrowed [2][]byte // for data and offsets

	// spread is set if all the rest of the chunk will be read, and its pages may be decompressed under that context.
	spread context.Context
	ahead  *work.Stream[plainPage]
}

// Reader starts at the chunk's first row, and reads nothing yet.
// For a remote file, first give Prefetch what will be read.
func (c Chunk) Reader() *ColumnReader {
	r := new(ColumnReader)
	r.reset(c)
	return r
}

func (r *ColumnReader) reset(c Chunk) {
	r.pages.reset(c)
	r.page.Chunk, r.pages.valuesOnly = c, true
}

// UseDictionary saves reading the result of Chunk.Dictionary again.
func (r *ColumnReader) UseDictionary(d column.Dictionary) {
	r.page.Dict, r.longestEntry = d, d.Width
	for i := 1; i < len(d.Offsets); i++ {
		r.longestEntry = max(r.longestEntry, int(d.Offsets[i]-d.Offsets[i-1]))
	}
}

// UseOffsetIndex saves reading the result of Chunk.OffsetIndex again.
func (r *ColumnReader) UseOffsetIndex(index *format.OffsetIndex) {
	if r.indexed = true; index != nil {
		r.index = index.PageLocations
	}
}

// Close gives the reader's memory back. Vectors that it filled stay valid.
func (r *ColumnReader) Close() {
	if r.ahead != nil {
		r.ahead.Close()
	}
	r.pages.Close()
	r.page.Close()
	for _, buffer := range r.borrowed {
		putBuffer(buffer)
	}
	clear(r.borrowed[:])
}

// Skip passes rows. The work waits for the next Read, and then whole pages are passed without being
// decompressed: by the offset index, or for a column outside lists and maps by their headers.
func (r *ColumnReader) Skip(rows int) { r.wanted += int64(rows) }

// Read appends exactly this many rows to v, which has been Reset for the leaf.
func (r *ColumnReader) Read(rows int, v *column.Vector) error {
	_, _, err := r.ReadUpTo(rows, math.MaxInt, v)
	return err
}

// ReadUpTo is Read that stops early, after at least one row, once the rows pass about budget bytes
// with their dictionary expanded. It returns the rows and their bytes, or a bound on those.
func (r *ColumnReader) ReadUpTo(rows, budget int, v *column.Vector) (read, size int, err error) {
	if r.err == nil && rows > 0 && r.wanted > r.row {
		r.err = r.seek()
	}
	if r.err == nil && rows > 0 {
		read, size, r.err = r.advance(rows, budget, v)
		r.wanted = r.row
	}
	if r.err == nil && r.borrowed[0] != nil {
		v.Expand()
	}
	return read, size, r.err
}

// advance moves past rows, appending them to v unless it is nil.
func (r *ColumnReader) advance(rows, budget int, v *column.Vector) (read, size int, err error) {
	nested := r.page.Chunk.Leaf.Rep > 0
	for rowEntries := 0; nested || read < rows; {
		if r.page.left == 0 {
			if err = r.nextPage(0); err == io.EOF && read == rows {
				break
			} else if err != nil {
				return 0, 0, r.endError(err)
			}
		}
		limit := min(r.page.left, max((budget-size)/r.entryBytes, 1))
		n, started, ended := min(limit, rows-read), min(limit, rows-read), false
		if nested {
			if n, started, ended, err = r.measure(rows-read, limit, read == 0, &rowEntries); err != nil {
				return 0, 0, err
			}
		}
		added, err := r.readEntries(n, n == limit && n < r.page.left, v)
		if err != nil {
			return 0, 0, err
		}
		if read, size = read+started, size+added; ended {
			break
		}
		if size >= budget && read > 0 {
			rows, budget = read, math.MaxInt // Only the rest of the last row is left to read.
		}
	}
	r.row += int64(read)
	return read, size, nil
}

func (r *ColumnReader) endError(err error) error {
	if err == io.EOF {
		return r.page.Chunk.Locate(errFewRows)
	}
	return err
}

// measure is PageDecoder.measure with the checks that span pages.
func (r *ColumnReader) measure(rows, limit int, first bool, rowEntries *int) (entries, started int, ended bool, err error) {
	if entries, started, ended, err = r.page.measure(rows, limit); err != nil {
		return 0, 0, false, err
	}
	if *rowEntries += entries; started > 0 {
		*rowEntries = 0
	}
	switch {
	case first && r.page.repAhead[0] != 0:
		err = errRowStart
	case *rowEntries > MaxRowEntries:
		err = errs.Unsupportedf("one row passes the limit of %d list or map entries", MaxRowEntries)
	}
	return entries, started, ended, r.page.Chunk.inPage(r.page.offset, err)
}

// readEntries returns a bound on the bytes added. That costs nothing, but one long dictionary
// entry makes it far too high, so it is made exact if it is what cut the read short.
func (r *ColumnReader) readEntries(n int, exact bool, v *column.Vector) (size int, err error) {
	if v == nil {
		return 0, r.page.Read(n, nil)
	}
	indices, values := len(v.Index), v.Values.Size()
	switch err = r.page.Read(n, v); {
	case err != nil:
	case !v.Coded():
		size = n + v.Values.Size() - values
	case exact:
		size = entryOverhead*n + v.Dict.SizeOf(v.Index[indices:])
	default:
		size = n * r.entryBytes
	}
	if r.page.left == 0 {
		r.page.Close()
	}
	return size, err
}

// entryOverhead is about what levels and an offset or index take.
const entryOverhead = 4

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
