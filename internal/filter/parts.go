package filter

import (
	"cmp"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
)

const (
	// partBytes is the most that one worker decodes ahead of its turn, should every row pass.
	partBytes = 4 << 20
	// A row group is shared among workers in parts of between these numbers of rows.
	fewestPartRows, mostPartRows = 48 << 10, 160 << 10

	maxBatchRows = 64 << 10
	// A wide table gets batches of up to wideBatchBytes if that gives them fewestBatchRows.
	fewestBatchRows, wideBatchBytes = 2048, 16 << 20
)

// Parts returns, in order, readers of the matching rows under the span's schema. A few narrow columns
// are cut into parts that workers can read side by side. Many or wide ones make one part, whose
// columns are read side by side instead.
func (p *Plan) Parts() ([]*Part, error) {
	shape := layout{Plan: p, tests: p.testedChunks()}
	for _, c := range shape.tests {
		c.shared = c.AllCoded() // the plan may have read the dictionary
	}
	rowBytes := 1.0
	for _, leaf := range wantedLeaves(p.span) {
		shape.wanted = append(shape.wanted, p.chunk(leaf))
		rowBytes += p.chunk(leaf).RowBytes()
	}
	shape.batchRows = int(min(max(column.BatchBytes/rowBytes, min(fewestBatchRows, wideBatchBytes/rowBytes), 1), maxBatchRows))
	// Pages and dictionaries are held whole, however few of their rows are wanted.
	rows := int64(min(partBytes/rowBytes, mostPartRows))
	small := float64(p.span.Rows())*rowBytes <= partBytes
	if rows < fewestPartRows || p.Candidates <= rows {
		return []*Part{{layout: &shape, stretches: p.stretches, small: small || rows >= fewestPartRows}}, nil
	}
	cuts, err := partCuts(slices.Concat(shape.tests, shape.wanted), rows)
	if err != nil || cuts == nil {
		return []*Part{{layout: &shape, stretches: p.stretches, small: small}}, err
	}
	for _, c := range slices.Concat(shape.tests, shape.wanted) {
		c.shared = true
	}
	var parts []*Part
	for i, from := range cuts[:len(cuts)-1] {
		part := &Part{layout: &shape, small: true}
		for _, s := range p.stretches {
			if s.from, s.end = max(s.from, from), min(s.end, cuts[i+1]); s.from < s.end {
				part.stretches = append(part.stretches, s)
			}
		}
		if len(part.stretches) > 0 {
			parts = append(parts, part)
		}
	}
	return parts, nil
}

// layout is what the parts of a plan share.
type layout struct {
	*Plan
	tests, wanted []*chunk
	batchRows     int
}

func wantedLeaves(span parquet.Span) []int {
	if span.Map != nil {
		return span.Map.Needs()
	}
	leaves := make([]int, len(span.File.Schema.Leaves))
	for i := range leaves {
		leaves[i] = i
	}
	return leaves
}

// partCuts returns rows about the given number apart at which pages of the largest chunk start, and
// its end. It returns nil if some chunk would have the same pages read for many parts.
func partCuts(chunks []*chunk, rows int64) ([]int64, error) {
	if len(chunks) == 0 {
		return nil, nil
	}
	prefetchIndexes(chunks, parquet.Chunk.OffsetIndexExtent)
	for _, c := range chunks {
		o, err := c.outline()
		if err != nil || len(o.pages) == 0 {
			return nil, err
		}
		for i, page := range o.pages {
			if c.pageEnd(o.pages, i)-page.FirstRowIndex > 2*rows && page.CompressedPageSize > 64<<10 {
				return nil, nil
			}
		}
	}
	largest := slices.MaxFunc(chunks, func(a, b *chunk) int {
		return cmp.Compare(a.Meta.MetaData.TotalUncompressedSize, b.Meta.MetaData.TotalUncompressedSize)
	})
	o, _ := largest.outline() // it was read above
	cuts := []int64{0}
	for i, page := range o.pages {
		if last := cuts[len(cuts)-1]; largest.pageEnd(o.pages, i)-last > rows && page.FirstRowIndex > last {
			cuts = append(cuts, page.FirstRowIndex)
		}
		if largest.pageEnd(o.pages, i)-page.FirstRowIndex > 2*rows {
			return nil, nil
		}
	}
	return append(cuts, largest.Rows()), nil
}
