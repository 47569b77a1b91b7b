package write

import (
	"cmp"
	"context"
	"io"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/work"
)

// Share is where some rows of a scattered span go: into a row group of their own in Writer,
// or if that is nil, onto the end of Batch.
type Share struct {
	Writer *Writer
	Batch  *column.Batch
	Rows   int
}

// Economize fits the open pages and dictionaries of a writer, one of many, to less memory.
// Call it between row groups.
func (w *Writer) Economize(memory int64) {
	for i := range w.settings {
		w.settings[i].share(int(min(min(memory, w.options.RowGroupBytes)/int64(len(w.settings)), dictionaryBytes)), w.options.PageBytes)
	}
}

// Scatters reports whether Scatter suits a span: it is large, and each of its chunks fits in memory.
func (o *Options) Scatters(ctx context.Context, s parquet.Span) bool {
	return o.RowGroupRows == 0 && !o.small(s) && s.Rows() <= work.Memory(ctx)/64 && largestChunk(s) <= work.Memory(ctx)/4
}

// largestChunk estimates the memory of a span's largest column once it is encoded again.
func largestChunk(s parquet.Span) (size int64) {
	for leaf := range s.Schema().Leaves {
		if c, ok := s.Source(leaf); ok {
			size = max(size, c.Meta.MetaData.TotalCompressedSize, c.Meta.MetaData.TotalUncompressedSize/4)
		}
	}
	return size
}

// Scatter gives row i of a span to shares[owners[i]]. leaves are the span's leaves that the shares have.
// It goes column by column, so it holds a few columns at a time however many there are,
// and each column's dictionaries stay in the cache.
func Scatter(ctx context.Context, s parquet.Span, leaves []int, owners []uint8, shares []Share) error {
	c := &scatter{span: s, leaves: leaves, owners: owners, shares: shares, scratch: make([]scatterScratch, work.Threads(ctx))}
	if err := c.eachWriter(func(w *Writer, _ int) error { return w.flush() }); err != nil {
		return err
	}
	for from := 0; from < len(owners); from += stepRows {
		c.steps = append(c.steps, c.rowsOf(from, min(from+stepRows, len(owners))))
	}
	next, ahead := 0, min(max(work.Memory(ctx)/4/max(largestChunk(s), 1), 3), int64(4*work.Threads(ctx)))
	columns := work.NewStream(ctx, int(ahead), func(ctx context.Context) (work.Job[[]*chunk], error) {
		i := next
		if next++; i == len(leaves) {
			return nil, io.EOF
		}
		return func(worker int) ([]*chunk, error) { return c.column(ctx, i, &c.scratch[worker]) }, nil
	})
	defer columns.Close()
	for i := range leaves {
		chunks, err := columns.Next()
		if err == nil {
			err = c.eachWriter(func(w *Writer, share int) error {
				w.place(i, chunks[share])
				return w.layout.drain()
			})
		}
		if err != nil {
			return err
		}
	}
	work.Progress(ctx, s.StoredSize(), 0)
	return c.eachWriter(func(w *Writer, share int) error {
		w.rows += int64(shares[share].Rows)
		return w.endGroup(int64(shares[share].Rows), nil)
	})
}

type scatter struct {
	span   parquet.Span
	leaves []int
	owners []uint8
	shares []Share
	// steps holds the result of rowsOf for each stepRows rows, which every column needs.
	steps   [][][]int32
	scratch []scatterScratch
}

type scatterScratch struct {
	taker column.Taker
	taken [1]column.Vector
}

func (c *scatter) eachWriter(do func(w *Writer, share int) error) error {
	for i, share := range c.shares {
		if w := share.Writer; w != nil {
			if err := w.do(func() error { return do(w, i) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// rowsOf lists each share's rows among those from up to end, counted from the first of them.
func (c *scatter) rowsOf(from, end int) [][]int32 {
	var at [256]int32
	owners := c.owners[from:end]
	for _, owner := range owners {
		at[owner]++
	}
	all, rows, start := make([]int32, len(owners)), make([][]int32, len(c.shares)), int32(0)
	for i := range rows {
		rows[i], at[i], start = all[start:start+at[i]], start, start+at[i]
	}
	for row, owner := range owners {
		all[at[owner]] = int32(row)
		at[owner]++
	}
	return rows
}

// column returns a chunk for each share that has a writer.
func (c *scatter) column(ctx context.Context, i int, scratch *scatterScratch) ([]*chunk, error) {
	groups := make([]*group, len(c.shares))
	for n, share := range c.shares {
		if w := share.Writer; w != nil {
			own := w.settings[i]
			own.share(dictionaryBytes, w.options.PageBytes)
			groups[n] = newGroup(ctx, w.options.RowGroupBytes*int64(share.Rows)/c.span.Rows(), []settings{own})
		}
	}
	if err := c.deal(ctx, i, groups, scratch); err != nil {
		return nil, err
	}
	chunks := make([]*chunk, len(groups))
	for n, g := range groups {
		if g != nil {
			made, err := g.finish()
			if err != nil {
				return nil, err
			}
			chunks[n] = made[0]
		} else if b := c.shares[n].Batch; b != nil {
			b.Columns[i].Expand() // A few rows must not keep every dictionary of the span alive.
		}
	}
	return chunks, nil
}

func (c *scatter) deal(ctx context.Context, i int, groups []*group, scratch *scatterScratch) error {
	source, leaf := c.span.Column(c.leaves[i]), c.span.Schema().Leaves[c.leaves[i]]
	defer source.Close()
	for from := 0; from < len(c.owners); {
		wanted := min(stepRows-from%stepRows, len(c.owners)-from)
		v, read, err := source.Next(wanted)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		step := c.steps[from/stepRows]
		if read < wanted || from%stepRows > 0 {
			step = c.rowsOf(from, from+read)
		}
		scratch.taker.Load(leaf, &v)
		for n, rows := range step {
			switch {
			case len(rows) == 0:
			case groups[n] == nil:
				scratch.taker.Take(&c.shares[n].Batch.Columns[i], rows)
			default:
				scratch.taken[0].Reset(leaf)
				scratch.taker.Take(&scratch.taken[0], rows)
				if err := groups[n].add(scratch.taken[:], int64(len(rows))); err != nil {
					return err
				}
			}
		}
		from += read
	}
	return nil
}
