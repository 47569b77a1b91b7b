package parquet

import (
	"context"
	"errors"
	"io"
	"math"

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
	pageEntries              int64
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
	r.returnDictionary()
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
		if v.Expand(); !r.page.coded || r.row == r.page.Chunk.Rows() {
			r.returnDictionary()
		}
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
