package parquet

import (
	"slices"

	"github.com/inlay/inlay/internal/column"
)

// Misleads reports whether a reader that takes the footer's statistics at their word could lose rows
// by them. It knows the faults of Polars, and reads page indexes to see whether the file has one.
func (f *File) Misleads() bool {
	if f.writer.name != polars {
		return false
	}
	for rowGroup := range f.Meta.RowGroups {
		for leaf := range f.Schema.Leaves {
			if c := f.Chunk(rowGroup, leaf); c.claimsOnlyNulls() || c.boundsMissValues() {
				return true
			}
		}
	}
	return false
}

// claimsOnlyNulls reports a false count of NULLs that happens to be the count of entries. Any other says only that there are some.
func (c Chunk) claimsOnlyNulls() bool {
	m := &c.Meta.MetaData
	return m.Statistics.NullCount.Value == m.NumValues && c.MiscountsNulls()
}

// boundsMissValues is also true where the page indexes cannot tell.
func (c Chunk) boundsMissValues() bool {
	low, high := c.StoredBounds(&c.Meta.MetaData.Statistics)
	if !c.misjoinsBounds() || low == nil && high == nil {
		return false
	}
	index, _ := c.StoredColumnIndex()
	if index == nil || !validBounds(c.Leaf.Type, low, high) {
		return true
	}
	compare := column.Comparer(c.Leaf.Type)
	for i, null := range index.NullPages {
		least, most := index.MinValues[i], index.MaxValues[i]
		if !null && (!validBounds(c.Leaf.Type, least, most) || compare(least, low) < 0 || compare(most, high) > 0) {
			return true
		}
	}
	return c.hidesPages() && !c.nullPagesAreEmpty(index.NullPages, index.NullCounts)
}

// nullPagesAreEmpty reports whether each page that is called all NULL is known to have a NULL for each row.
func (c Chunk) nullPagesAreEmpty(nullPages []bool, nulls []int64) bool {
	if !slices.Contains(nullPages, true) {
		return true
	}
	offsets, _ := c.OffsetIndex()
	if offsets == nil || len(offsets.PageLocations) != len(nullPages) || nulls == nil || c.Leaf.Rep > 0 || c.repeatsNullCount() {
		return false
	}
	end := c.Rows()
	for i, page := range slices.Backward(offsets.PageLocations) {
		if nullPages[i] && nulls[i] != end-page.FirstRowIndex {
			return false
		}
		end = page.FirstRowIndex
	}
	return true
}
