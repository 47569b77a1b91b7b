// Package filter finds the rows of a Parquet row group that pass a predicate, reading as little as
// it can. A Plan rules rows out by metadata; its Parts test the rest and decode only what passes.
package filter

import (
	"cmp"
	"slices"
	"sync"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/expr"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
)

// Filter applies one predicate to any number of row groups. It is safe for concurrent use.
type Filter struct {
	Predicate *expr.Predicate
	// NoSkipping has every row tested, which must give the same rows.
	NoSkipping bool
	scratch    sync.Pool
}

// Reason is the last evidence that a plan needed.
type Reason string

// The reasons, in the order in which they are tried.
const (
	ByConstants  Reason = "partition keys and missing columns"
	ByStatistics Reason = "statistics"
	ByBloom      Reason = "bloom filter"
	ByDictionary Reason = "dictionary"
	ByPages      Reason = "page statistics"
)

// Outcome is what metadata tells of a row group.
type Outcome struct {
	Verdict expr.Verdict
	Reason  Reason // empty if nothing was ruled in or out
	// Candidates is the number of rows that are not ruled out.
	Candidates int64
}

// Plan is the way to the matching rows of one span.
type Plan struct {
	Outcome
	filter    *Filter
	span      parquet.Span
	tested    *adapt.Mapping
	chunks    map[int]*chunk // by the file's leaf
	stretches []stretch
	err       error // of a read that Decide asked for
}

// stretch is rows that are not ruled out. If all is set, they are known to pass.
type stretch struct {
	from, end int64
	all       bool
}

// Plan judges a span by metadata alone. tested leads from the file's schema to the predicate's.
func (f *Filter) Plan(span parquet.Span, tested *adapt.Mapping) (*Plan, error) {
	p := &Plan{filter: f, span: span, tested: tested, chunks: map[int]*chunk{}, Outcome: Outcome{Verdict: expr.Some}}
	if !f.NoSkipping {
		for _, evidence := range []Reason{ByConstants, ByStatistics, ByBloom, ByDictionary} {
			verdict := f.Predicate.Decide(func(leaf int) expr.Facts { return p.chunkFacts(leaf, evidence) })
			if p.err != nil {
				return nil, p.err
			}
			if verdict != expr.Some {
				p.Verdict, p.Reason = verdict, evidence
				break
			}
		}
	}
	if p.Verdict != expr.None {
		p.stretches = []stretch{{span.From, span.To, p.Verdict == expr.All}}
	}
	if p.Verdict == expr.Some && !f.NoSkipping {
		if err := p.judgePages(); err != nil {
			return nil, err
		}
	}
	p.Candidates = rowsIn(p.stretches)
	return p, nil
}

func rowsIn(stretches []stretch) (rows int64) {
	for _, s := range stretches {
		rows += s.end - s.from
	}
	return rows
}

func (p *Plan) chunk(leaf int) *chunk {
	if p.chunks[leaf] == nil {
		p.chunks[leaf] = newChunk(p.span.File.Chunk(p.span.RowGroup, leaf))
	}
	return p.chunks[leaf]
}

// testedChunks lists the chunks that the predicate reads.
func (p *Plan) testedChunks() (chunks []*chunk) {
	for _, leaf := range p.filter.Predicate.Leaves() {
		if source := p.tested.Source(leaf); source >= 0 && !slices.Contains(chunks, p.chunk(source)) {
			chunks = append(chunks, p.chunk(source))
		}
	}
	return chunks
}

// chunkFacts returns what is known of one of the predicate's leaves, using evidence up to the given kind.
func (p *Plan) chunkFacts(leaf int, evidence Reason) expr.Facts {
	if value, constant := p.tested.Constant(leaf); constant {
		return expr.Constant(p.tested.To.Leaves[leaf].Type, value)
	}
	if evidence == ByConstants {
		return expr.Facts{}
	}
	c := p.chunk(p.tested.Source(leaf))
	facts := p.factsOf(leaf, c.Stats(), c.Meta.MetaData.NumValues)
	if evidence == ByStatistics || !p.tested.SameValues(leaf) {
		return facts
	}
	facts.MayHold = func(value []byte) bool {
		may, err := c.mayHold(value)
		p.err = cmp.Or(p.err, err)
		return may
	}
	if evidence == ByDictionary && c.AllCoded() {
		facts.Entries = func() *column.Values {
			dictionary, err := c.dictionary()
			if p.err = cmp.Or(p.err, err); err != nil || dictionary.ID == 0 {
				return nil
			}
			return &dictionary.Values
		}
	}
	return facts
}

// factsOf turns the statistics of some entries of a stored leaf into facts of the predicate's leaf.
func (p *Plan) factsOf(leaf int, s format.Statistics, entries int64) expr.Facts {
	source, target := p.tested.From.Leaves[p.tested.Source(leaf)], p.tested.To.Leaves[leaf]
	facts := expr.Facts{
		NoNulls: source.Def == 0 || s.NullCount == format.Some[int64](0),
		AllNull: source.Def > 0 && s.NullCount == format.Some(entries) && s.MinValue == nil,
		NoNaN:   !source.Type.IsFloat() || s.NaNCount == format.Some[int64](0),
	}
	switch {
	case s.MinValue == nil || source.Rep > 0:
	case p.tested.SameValues(leaf):
		facts.Min, facts.Max = s.MinValue, s.MaxValue
	case expr.Alike(source.Type, target.Type): // a cast between those keeps the order
		bounds := column.Vector{Len: 2, Values: column.Values{Width: source.Type.Width()}}
		bounds.Values.Add(s.MinValue)
		bounds.Values.Add(s.MaxValue)
		if cast, err := p.tested.Vector(leaf, &bounds, 2); err == nil {
			facts.Min, facts.Max = cast.Value(0), cast.Value(1)
		}
	}
	return facts
}

// judgePages cuts the span wherever a page of a tested column starts, and judges each piece.
func (p *Plan) judgePages() error {
	type paged struct {
		pages []format.PageLocation
		stats []format.Statistics
	}
	chunks, known := p.testedChunks(), map[*chunk]paged{}
	prefetchIndexes(chunks, parquet.Chunk.OffsetIndexExtent)
	prefetchIndexes(chunks, parquet.Chunk.ColumnIndexExtent)
	cuts := []int64{p.span.From, p.span.To}
	for _, c := range chunks {
		stats, err := c.pageStats()
		if err != nil {
			return err
		}
		if stats != nil {
			o, _ := c.outline() // pageStats has read it
			known[c] = paged{o.pages, stats}
			for _, page := range o.pages {
				cuts = append(cuts, min(max(page.FirstRowIndex, p.span.From), p.span.To))
			}
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	p.stretches = nil
	for i, from := range cuts[:len(cuts)-1] {
		verdict := p.filter.Predicate.Decide(func(leaf int) expr.Facts {
			c := p.chunks[p.tested.Source(leaf)]
			if _, constant := p.tested.Constant(leaf); !constant && known[c].stats != nil {
				k := known[c]
				if page := pageOf(k.pages, from); !k.stats[page].IsZero() {
					return p.factsOf(leaf, k.stats[page], c.pageEnd(k.pages, page)-k.pages[page].FirstRowIndex)
				}
			}
			return p.chunkFacts(leaf, ByStatistics)
		})
		p.addStretch(from, cuts[i+1], verdict)
	}
	if len(p.stretches) == 0 {
		p.Verdict = expr.None
	} else if p.stretches[0] == (stretch{p.span.From, p.span.To, true}) {
		p.Verdict = expr.All
	}
	if p.Verdict != expr.Some || rowsIn(p.stretches) < p.span.Rows() {
		p.Reason = ByPages
	}
	return nil
}

func (p *Plan) addStretch(from, end int64, verdict expr.Verdict) {
	all, last := verdict == expr.All, len(p.stretches)-1
	switch {
	case verdict == expr.None:
	case last >= 0 && p.stretches[last].end == from && p.stretches[last].all == all:
		p.stretches[last].end = end
	default:
		p.stretches = append(p.stretches, stretch{from, end, all})
	}
}
