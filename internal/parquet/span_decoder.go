package parquet

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/pool"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

const (
	maxBatchRows = 64 << 10
	// A wide table gets batches of up to wideBatchBytes if that gives them fewestRows.
	fewestRows, wideBatchBytes = 2048, 8 << 20
	// overrunBytes is how far the columns together may pass their estimates before a batch is cut short.
	overrunBytes = 32 << 20
	// joinedBytes is the most that is read at once for all the chunks of a small row group.
	joinedBytes = 1 << 20
)

// spanDecoder makes the batches of a span, one after another.
type spanDecoder struct {
	Span
	columns   []filler
	row       int64 // the next to decode
	batchRows int   // by the footer's estimate
	rows      int   // for the next batch: fewer after values turned out larger
	stored    int64
	reported  int64
	joined    []byte
}

// spanDecoders saves a kilobyte for each column of each tiny row group.
var spanDecoders = sync.Pool{New: func() any { return new(spanDecoder) }}

func newSpanDecoder(s Span, memory int64) *spanDecoder {
	n := len(s.File.Schema.Leaves)
	if s.Map != nil {
		n = len(s.Map.Needs())
	}
	d := spanDecoders.Get().(*spanDecoder)
	*d = spanDecoder{Span: s, columns: slices.Grow(d.columns, n), row: s.From, stored: s.StoredSize()}
	var total float64
	for c := range s.chunks {
		d.columns = d.columns[:len(d.columns)+1]
		r := &d.columns[len(d.columns)-1]
		r.reset(c)
		r.pages.ahead, r.expands = min(max(wideBatchBytes/n, 2<<10), readAhead), true
		r.Skip(int(s.From))
		total += bytesPerRow(c)
	}
	total = max(total, 1)
	rows := int(min(max(column.BatchBytes/total, min(fewestRows, wideBatchBytes/total), 1), maxBatchRows))
	if s.Rows() <= fewestRows && total*float64(s.Rows()) <= float64(memory/4) {
		rows = max(int(s.Rows()), 1) // Its pages would take as much memory if they were kept open.
	} else if rows > 64 {
		rows &^= 63 // Bit-packed runs unpack fastest from the start of a byte.
	}
	d.batchRows, d.rows = rows, rows
	for i := range d.columns {
		c := &d.columns[i]
		c.budget = overrunBytes/n + int(min(4*float64(rows)*bytesPerRow(c.page.Chunk), wideBatchBytes))
	}
	d.shareMemory(memory / 2)
	return d
}

// spreadLargeColumns keeps a column that is more than one thread's share from holding up the others.
func (d *spanDecoder) spreadLargeColumns(ctx context.Context) {
	size := func(i int) float64 { return float64(d.columns[i].page.Chunk.Meta.MetaData.TotalUncompressedSize) }
	total := 0.0
	for i := range d.columns {
		total += size(i)
	}
	for i := range d.columns {
		if d.Whole() && d.columns[i].share == 0 && size(i)*float64(work.Threads(ctx)) > total {
			d.columns[i].spread = ctx
		}
	}
}

// shareMemory divides a budget among the columns if their pages and dictionaries might pass it.
func (d *spanDecoder) shareMemory(budget int64) {
	const pageAndDictionary = 2 << 20 // by most writers' defaults
	need := func(i int) int64 {
		c := d.columns[i].page.Chunk
		return int64(min(max(bytesPerRow(c)*float64(c.Rows()), 1), pageAndDictionary))
	}
	var total int64
	for i := range d.columns {
		total += need(i)
	}
	if total <= budget || storage.IsURL(d.File.Name) { // Reading a page again would fetch it again.
		return
	}
	for i := range d.columns {
		if c := &d.columns[i]; c.page.Chunk.Leaf.Rep == 0 && c.page.Chunk.Portable() {
			c.share = int(max(share(budget/2, need(i), total), leastShare))
		}
	}
}

// bytesPerRow estimates what a row of a chunk takes in a batch.
func bytesPerRow(c Chunk) float64 {
	const shortString = 12
	m := &c.Meta.MetaData
	entries, rows := float64(max(m.NumValues, 1)), float64(max(c.Rows(), 1))
	if width := c.Leaf.Type.Width(); width > 0 {
		return float64(width) * entries / rows
	}
	return max(float64(m.TotalUncompressedSize), shortString*entries) / rows
}

// fetch reads a small row group at once, and announces a larger one unless most of it will be skipped.
func (d *spanDecoder) fetch() error {
	ranges := make([]storage.Range, len(d.columns))
	start, end, needed := int64(math.MaxInt64), int64(0), int64(0)
	for i := range d.columns {
		p := &d.columns[i].pages
		if p.err != nil {
			return p.err
		}
		if ranges[i] = (storage.Range{Offset: p.next, Length: p.end - p.next}); p.end > p.next {
			start, end, needed = min(start, p.next), max(end, p.end), needed+p.end-p.next
		}
	}
	switch {
	case needed == 0:
	case end-start <= min(joinedBytes, 2*d.stored+readAhead):
		d.joined = getBuffer(int(end - start))
		for i, r := range ranges {
			if p := &d.columns[i].pages; r.Length > 0 {
				p.window, p.windowAt = d.joined[r.Offset-start:][:r.Length], r.Offset
			}
		}
		return d.File.readAt(d.joined, start)
	case 4*d.stored >= needed:
		d.File.Source.Prefetch(ranges)
	}
	return nil
}

// decode fills the next batch, and returns the job that brings it under the span's schema.
func (d *spanDecoder) decode(ctx context.Context) (work.Job[*column.Batch], error) {
	if d.row >= d.To {
		return nil, io.EOF
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if d.row == d.From {
		if err := d.fetch(); err != nil {
			return nil, err
		}
	}
	b, first := d.File.layout.batches.Get(), d.row
	b.Rows = int(min(int64(d.rows), d.To-d.row))
	err := work.Each(ctx, len(d.columns), func(_, i int) error { return d.columns[i].fill(b, d.To) })
	if err != nil {
		return nil, err
	}
	d.even(b)
	d.row += int64(b.Rows)
	done := share(d.stored, d.row-d.From, d.Rows())
	work.Progress(ctx, done-d.reported, 0)
	d.reported = done
	return func(int) (*column.Batch, error) { return d.finish(b, first) }, nil
}

func (d *spanDecoder) finish(b *column.Batch, first int64) (*column.Batch, error) {
	for i := 1; i < len(d.columns); i++ {
		if left, right := d.columns[i-1].page.Chunk, d.columns[i].page.Chunk; !sameShape(b, left.Leaf, right.Leaf) {
			return nil, right.Locate(fmt.Errorf("its NULLs and list lengths contradict those of %q", left.Leaf.Path()))
		}
	}
	if d.Map == nil {
		return b, nil
	}
	b, err := d.Map.Batch(b)
	if err != nil {
		for i := range d.RowGroup {
			first += d.File.Meta.RowGroups[i].NumRows
		}
		return nil, adapt.Locate(err, d.File.Name, first)
	}
	return b, nil
}

// even cuts a batch to its shortest column, and sets the length of the next.
func (d *spanDecoder) even(b *column.Batch) {
	asked, roomy := b.Rows, true
	for i := range d.columns {
		c := &d.columns[i]
		b.Rows, roomy = min(b.Rows, c.rows), roomy && 2*c.size <= c.budget
	}
	if b.Rows == asked {
		if roomy {
			d.rows = min(2*d.rows, d.batchRows)
		}
		return
	}
	d.rows = b.Rows
	for i := range d.columns {
		if c := &d.columns[i]; c.rows > b.Rows {
			c.putBack(&b.Columns[c.page.Chunk.Leaf.First], b.Rows)
		}
	}
}

func (d *spanDecoder) close() {
	for i := range d.columns {
		d.columns[i].Close()
	}
	pool.Put(d.joined)
	clear(d.columns)
	*d = spanDecoder{columns: d.columns[:0]}
	spanDecoders.Put(d)
}
