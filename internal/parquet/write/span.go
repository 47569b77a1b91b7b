package write

import (
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
)

// A span below both of these is too small for a row group of its own.
const (
	smallRows  = 100_000
	smallBytes = 8 << 20
)

func (o *Options) small(s parquet.Span) bool {
	most := int64(smallBytes)
	if !s.Whole() {
		most /= 4 // A cut has at most one neighbour to join, so copying its pages repays sooner.
	}
	return !o.KeepRowGroups && s.Rows() < smallRows && s.StoredSize() < most
}

// Joins reports whether a span that follows another small one may as well come as batches,
// which the caller can decode ahead. A small span with no small neighbour is better
// given to WriteSpan, which copies it.
func (o *Options) Joins(s parquet.Span) bool {
	for leaf := range s.File.Schema.Leaves {
		if hasBloom(s.File.Chunk(s.RowGroup, leaf)) {
			return false
		}
	}
	return o.small(s)
}

// WriteSpan adds stored rows, decoding as little as it can. Their file must stay open until it returns.
func (w *Writer) WriteSpan(s parquet.Span) error { return Deal([]*Writer{w}, []parquet.Span{s}) }

// Deal is WriteSpan for different writers with the same options, and a span for each. The spans
// follow one another in one row group, whose pages are then read once for all. Each writer but the
// last ends its row group, so that memory does not grow with the number of writers.
func Deal(writers []*Writer, spans []parquet.Span) error {
	if i := slices.IndexFunc(spans, func(s parquet.Span) bool { return s.Rows() == 0 }); i >= 0 {
		return Deal(slices.Delete(slices.Clone(writers), i, i+1), slices.Delete(slices.Clone(spans), i, i+1))
	}
	for len(spans) > 0 {
		n, decodes := 1, writers[0].decodes(spans[0])
		for n < len(spans) && writers[n].decodes(spans[n]) == decodes {
			n++
		}
		d := &deal{writers: writers[:n], spans: spans[:n]}
		if err := d.run(decodes); err != nil {
			return err
		}
		writers, spans = writers[n:], spans[n:]
	}
	return nil
}

// decodes reports whether a span's rows go to the open row group.
func (w *Writer) decodes(s parquet.Span) bool {
	if rows := w.options.RowGroupRows; rows > 0 {
		return w.open != nil || s.Rows() != rows && (s.Rows() > rows || !w.options.KeepRowGroups)
	}
	return w.options.small(s)
}

// deal is adjacent spans of one row group, each bound for its own writer.
type deal struct {
	writers []*Writer
	spans   []parquet.Span
	// supplied holds, by leaf, the chunks that the caller made for a single span.
	supplied map[int]*chunk
	inMemory bool // the spans' file is an excerpt
}

// all is the rows of every span.
func (d *deal) all() parquet.Span {
	s := d.spans[0]
	s.To = d.spans[len(d.spans)-1].To
	return s
}

// run makes a failure final for every writer.
func (d *deal) run(decodes bool) error {
	for _, w := range d.writers {
		if w.err != nil {
			return w.err
		}
	}
	first := d.writers[0]
	err := first.do(func() error {
		switch {
		case !decodes:
			return d.transfer()
		case first.open == nil && first.held == nil && first.options.RowGroupRows == 0 && d.spans[0].Whole():
			return first.hold(d.spans[0])
		}
		return d.decode()
	})
	if err != nil {
		for _, w := range d.writers {
			w.err = err
			w.Abort()
		}
	}
	return err
}

// decode sends the rows the way of batches.
func (d *deal) decode() error {
	r, rest := d.all().Reader(d.writers[0].ctx), cursor{}
	defer r.Close()
	for i, w := range d.writers {
		s := d.spans[i]
		w.inheritBlooms(s)
		if err := w.joinHeld(); err != nil {
			return err
		}
		order := sortOrder(s)
		w.sortedBy = nil
		err := rest.feed(r, s.Rows(), func(b *column.Batch) error { return w.write(b, order) })
		if err == nil && (w.options.KeepRowGroups || i < len(d.writers)-1) {
			err = w.flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inheritBlooms gives new chunks a bloom filter from now on where the span has one.
// A chunk that has sealed a page without one stays without.
func (w *Writer) inheritBlooms(s parquet.Span) {
	for leaf := range w.settings {
		if c, ok := s.Source(leaf); ok && hasBloom(c) && w.settings[leaf].canBloom() {
			w.settings[leaf].bloom = true
		}
	}
}

func hasBloom(c parquet.Chunk) bool { return c.Meta.MetaData.BloomFilterOffset.Value > 0 }

// sortOrder is the row group's sort order, up to the first key that the span drops or changes.
func sortOrder(s parquet.Span) (order []format.SortingColumn) {
	for _, key := range s.File.Meta.RowGroups[s.RowGroup].SortingColumns {
		target := -1
		for leaf := range s.Schema().Leaves {
			if s.Map == nil && leaf == int(key.ColumnIdx) ||
				s.Map != nil && s.Map.Source(leaf) == int(key.ColumnIdx) && s.Map.SameValues(leaf) {
				target = leaf
				break
			}
		}
		if target < 0 {
			break
		}
		key.ColumnIdx = int32(target)
		order = append(order, key)
	}
	return order
}
