package filter

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/work"
)

const (
	// A step decodes few enough rows and bytes to test them in the nearest caches.
	stepRows, stepBytes = 8 << 10, 1 << 20
	// reach is how many rows are searched before the matches so far are handed on.
	reach = 2 << 20
	// skipGap is the fewest rows between two matches that are skipped rather than decoded.
	skipGap = 512
)

// Part reads the matching rows of some stretches. It first decodes the tested columns
// until it has a batch of matches, and then takes those rows from the other columns.
type Part struct {
	*layout
	stretches []stretch // not yet searched
	small     bool      // a worker may read all of it ahead of its turn

	cursors map[*chunk]*cursor
	scratch *scratch
	batch   *column.Batch // holds the tested columns of the matches
	base    int64
	matches []int32 // counted from base
	ready   []*column.Batch
}

// Prepare does, on a worker, as much as can be held until the part's turn.
func (p *Part) Prepare(ctx context.Context) error {
	p.cursors, p.scratch = map[*chunk]*cursor{}, p.filter.borrow()
	p.scratch.stored, _ = column.Extend(p.scratch.stored[:0], len(p.tests))
	p.scratch.columns, _ = column.Extend(p.scratch.columns[:0], len(p.filter.Predicate.Schema.Leaves))
	for _, c := range slices.Concat(p.tests, p.wanted) {
		p.cursors[c] = &cursor{chunk: c}
	}
	if remote(p.span.File) {
		if err := prefetch(p.tests, p.stretches); err != nil {
			return err
		}
	}
	for {
		if err := p.search(ctx); err != nil || !p.small {
			return err
		}
		if len(p.matches) == 0 {
			p.Close()
			return nil
		}
		b, err := p.fetch(ctx)
		if err != nil {
			return err
		}
		p.ready = append(p.ready, b)
	}
}

// Next returns the next matching rows of a prepared part, or io.EOF.
func (p *Part) Next(ctx context.Context) (*column.Batch, error) {
	if len(p.ready) > 0 {
		b := p.ready[0]
		p.ready = p.ready[1:]
		return b, nil
	}
	if err := p.search(ctx); err != nil {
		return nil, err
	}
	if len(p.matches) == 0 {
		return nil, io.EOF
	}
	return p.fetch(ctx)
}

// Close gives the part's memory back. It may be called twice.
func (p *Part) Close() {
	for _, c := range p.cursors {
		c.close()
	}
	if p.scratch != nil {
		p.filter.scratch.Put(p.scratch)
	}
	p.cursors, p.scratch = nil, nil
}

// search finds a batch of matches, unless it has one already or there are no more.
func (p *Part) search(ctx context.Context) error {
	step := stepRows
	for _, c := range p.tests {
		step = int(min(float64(step), max(stepBytes/c.RowBytes(), 1)))
	}
	for len(p.stretches) > 0 && len(p.matches) < p.batchRows {
		s := &p.stretches[0]
		if len(p.matches) == 0 {
			p.base = s.from
		} else if s.from-p.base >= reach {
			break
		}
		rows := int(min(int64(min(step, p.batchRows)), s.end-s.from))
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := p.step(s.from, rows, s.all); err != nil {
			return err
		}
		if s.from += int64(rows); s.from == s.end {
			p.stretches = p.stretches[1:]
		}
	}
	return nil
}

// step tests some rows, and keeps those that pass of the tested columns that are also wanted.
func (p *Part) step(from int64, rows int, all bool) error {
	s := p.scratch
	for i, c := range p.tests {
		if all && !p.wants(c) {
			continue
		}
		if _, err := p.cursors[c].read(from, rows, rows, &s.stored[i]); err != nil {
			return err
		}
	}
	passed, err := p.test(rows, all)
	if err != nil || len(passed) == 0 {
		return p.locate(err)
	}
	if p.batch == nil {
		p.batch = p.span.File.NewBatch()
	}
	for i, c := range p.tests {
		if p.wants(c) {
			s.keep(&p.batch.Columns[c.Leaf.First], c.Leaf, &s.stored[i], passed, rows)
		}
	}
	var added []int32
	p.matches, added = column.Extend(p.matches, len(passed))
	for i, row := range passed {
		added[i] = row + int32(from-p.base)
	}
	return nil
}

func (p *Part) wants(c *chunk) bool {
	_, found := slices.BinarySearchFunc(p.wanted, c.Leaf.First, func(c *chunk, leaf int) int { return c.Leaf.First - leaf })
	return found
}

func (p *Part) test(rows int, all bool) (passed []int32, err error) {
	s := p.scratch
	if all {
		s.rows, _ = column.Extend(s.rows[:0], rows)
		for i := range s.rows {
			s.rows[i] = int32(i)
		}
		return s.rows, nil
	}
	for _, leaf := range p.filter.Predicate.Leaves() {
		var stored *column.Vector
		if source := p.tested.Source(leaf); source >= 0 {
			stored = &s.stored[slices.Index(p.tests, p.chunks[source])]
		}
		if s.columns[leaf], err = p.tested.Vector(leaf, stored, rows); err != nil {
			return nil, err
		}
	}
	return s.evaluator.Select(s.columns, rows), nil
}

// fetch completes the batch of matches with the columns that were not tested.
func (p *Part) fetch(ctx context.Context) (*column.Batch, error) {
	b := p.batch
	others := slices.DeleteFunc(slices.Clone(p.wanted), func(c *chunk) bool { return slices.Contains(p.tests, c) })
	if remote(p.span.File) {
		prefetchIndexes(others, parquet.Chunk.OffsetIndexExtent)
		if err := prefetch(others, p.clusters()); err != nil {
			return nil, err
		}
	}
	err := work.Each(ctx, len(others), func(_, i int) error {
		s, c := p.filter.borrow(), p.cursors[others[i]]
		defer p.filter.scratch.Put(s)
		v := &b.Columns[c.Leaf.First]
		err := c.take(v, p.base, p.matches, s)
		// Letting go at once keeps a wide table from holding every column's page and dictionary.
		if int64(v.Dict.Len()) > c.Rows()/2 || len(p.stretches) == 0 && !c.shared && v.Dict.Len() > 2*v.Len {
			v.Expand()
		}
		if len(p.stretches) == 0 {
			c.close()
		}
		return err
	})
	b.Rows, p.batch, p.matches = len(p.matches), nil, p.matches[:0]
	if err == nil && p.span.Map != nil {
		b, err = p.span.Map.Batch(b)
	}
	return b, p.locate(err)
}

// clusters joins the matches that are decoded together.
func (p *Part) clusters() (clusters []stretch) {
	for _, match := range p.matches {
		row := p.base + int64(match)
		if last := len(clusters) - 1; last >= 0 && row-clusters[last].end < skipGap {
			clusters[last].end = row + 1
		} else {
			clusters = append(clusters, stretch{from: row, end: row + 1})
		}
	}
	return clusters
}

// locate names the row group of a failed cast, whose row is counted among a few chosen ones.
func (p *Part) locate(err error) error {
	var data *errs.Data
	if errors.As(err, &data) && data.Path == "" {
		located := *data
		located.Row, located.RowGroup = 0, &p.span.RowGroup
		return adapt.Locate(&located, p.span.File.Name, 0)
	}
	return err
}
