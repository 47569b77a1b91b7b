package parquet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
)

// ErrIndex is the cause of an error about a damaged page index or bloom filter.
// The chunk's values can be read without them.
var ErrIndex = errors.New("is damaged")

func (c Chunk) damaged(what string, cause error) error {
	return c.Locate(fmt.Errorf("its %s %w: %w", what, ErrIndex, cause))
}

var errOutside = errors.New("it lies outside the file's data")

func indexExtent(offset format.Opt[int64], length format.Opt[int32]) storage.Range {
	if offset.Value <= 0 || length.Value <= 0 {
		return storage.Range{}
	}
	return storage.Range{Offset: offset.Value, Length: int64(length.Value)}
}

// OffsetIndexExtent has length 0 if the chunk has no offset index.
func (c Chunk) OffsetIndexExtent() storage.Range {
	return indexExtent(c.Meta.OffsetIndexOffset, c.Meta.OffsetIndexLength)
}

// ColumnIndexExtent has length 0 if the chunk has no column index.
func (c Chunk) ColumnIndexExtent() storage.Range {
	return indexExtent(c.Meta.ColumnIndexOffset, c.Meta.ColumnIndexLength)
}

func (c Chunk) readIndex(what string, r storage.Range, decode func([]byte) (int, error)) error {
	if !c.File.inData(r) {
		return c.damaged(what, errOutside)
	}
	data := make([]byte, r.Length)
	if err := c.File.readAt(data, r.Offset); err != nil {
		return err
	}
	if _, err := decode(data); err != nil {
		return c.damaged(what, err)
	}
	return nil
}

// OffsetIndex returns nil if there is none. Its pages lie in order inside the chunk,
// and their first rows rise from 0.
func (c Chunk) OffsetIndex() (*format.OffsetIndex, error) {
	r := c.OffsetIndexExtent()
	if r.Length == 0 || c.Rows() == 0 {
		return nil, nil
	}
	chunk, err := c.bounds()
	if err != nil {
		return nil, err
	}
	index := new(format.OffsetIndex)
	if err := c.readIndex("offset index", r, index.Decode); err != nil {
		return nil, err
	}
	offset, row := chunk.Offset, int64(0)
	valid := len(index.PageLocations) > 0 && index.PageLocations[0].FirstRowIndex == 0
	for _, p := range index.PageLocations {
		size := int64(p.CompressedPageSize)
		valid = valid && p.Offset >= offset && size > 0 && size <= chunk.Offset+chunk.Length-p.Offset &&
			p.FirstRowIndex >= row && p.FirstRowIndex <= c.Rows()
		offset, row = p.Offset+size, p.FirstRowIndex
	}
	if !valid {
		return nil, c.damaged("offset index", errors.New("its pages are out of order or outside the chunk"))
	}
	return index, nil
}

// ColumnIndex returns nil if there is none, or if its bounds fail the rules of Trusted.
// Its lists have one length, which the caller must compare with that of the OffsetIndex.
func (c Chunk) ColumnIndex() (*format.ColumnIndex, error) {
	if !c.ordered() {
		return nil, nil
	}
	index, err := c.StoredColumnIndex()
	if index == nil {
		return nil, err
	}
	// With statistics turned off, parquet-mr has marked every page as all NULL, with a count of -1.
	if slices.ContainsFunc(index.NullCounts, func(n int64) bool { return n < 0 }) {
		return nil, nil
	}
	if len(index.NullPages) > 1 && c.repeatsNullCount() {
		index.NullCounts = nil
	}
	t := c.Leaf.Type
	for i, null := range index.NullPages {
		switch low, high := &index.MinValues[i], &index.MaxValues[i]; {
		case null && (c.Leaf.Def == 0 || c.hidesPages() || index.NullCounts != nil && index.NullCounts[i] == 0):
			return nil, nil
		case null:
		case !validBounds(t, *low, *high):
			return nil, nil
		case t.IsFloat():
			*low, *high = signZero(*low, 0x80), signZero(*high, 0)
		}
	}
	return index, nil
}

// StoredColumnIndex is ColumnIndex with its bounds as they are stored, trusted or not.
func (c Chunk) StoredColumnIndex() (*format.ColumnIndex, error) {
	r := c.ColumnIndexExtent()
	if r.Length == 0 {
		return nil, nil
	}
	index := new(format.ColumnIndex)
	if err := c.readIndex("column index", r, index.Decode); err != nil {
		return nil, err
	}
	pages := len(index.NullPages)
	fits := func(counts []int64) bool { return counts == nil || len(counts) == pages }
	if len(index.MinValues) != pages || len(index.MaxValues) != pages || !fits(index.NullCounts) || !fits(index.NaNCounts) {
		return nil, c.damaged("column index", errors.New("its lists differ in length"))
	}
	return index, nil
}
