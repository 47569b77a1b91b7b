package parquet

import "github.com/inlay/inlay/internal/column"

const (
	leastShare = 16 << 10
	// mostPasses bounds how often a page is decompressed for the sake of memory.
	mostPasses = 8
)

// filler fills one column of a span's batches.
type filler struct {
	ColumnReader
	budget int // for a batch
	// share is half the memory that the column may keep between batches, or 0 for any.
	share int
	// surplus holds rows from surplusAt on that were decoded ahead of their batch.
	surplus     column.Vector
	surplusAt   column.Position
	surplusRows int
	rows, size  int // in the batch under way
}

// fill adds the column to a batch of a span that ends at a given row. It may stop short.
func (c *filler) fill(b *column.Batch, end int64) error {
	leaf := c.page.Chunk.Leaf
	v := &b.Columns[leaf.First]
	if c.rows = min(c.surplusRows, b.Rows); c.rows > 0 {
		v.Append(leaf, new(c.surplus.Next(leaf, &c.surplusAt, c.rows)))
		c.surplusRows -= c.rows
	}
	read, size, err := c.ReadUpTo(b.Rows-c.rows, c.budget, v)
	if c.rows, c.size = c.rows+read, size; err == nil && read > 0 && c.share > 0 && c.held() > 2*c.share {
		return c.stock(end)
	}
	return err
}

// stock decodes a share of rows ahead, and lets go of the larger page or dictionary that they came from.
// Hundreds of columns would otherwise hold a megabyte each.
func (c *filler) stock(end int64) error {
	const stepRows = 4096
	room, v := max(c.share, c.held()/mostPasses), &c.surplus
	v.Reset(c.page.Chunk.Leaf)
	if c.surplusAt = (column.Position{}); cap(v.Values.Data) < room {
		v.Values.Data = column.Grow(v.Values.Data, room+room/8)
	}
	for c.wanted < end && v.Size() < room {
		read, _, err := c.ReadUpTo(int(min(end-c.wanted, stepRows)), room-v.Size(), v)
		if err != nil {
			return err
		}
		c.surplusRows += read
	}
	c.release()
	return nil
}

// putBack moves the rows of v after the first few to the front of the surplus.
func (c *filler) putBack(v *column.Vector, keep int) {
	leaf := c.page.Chunk.Leaf
	var head, tail column.Vector
	head.Reset(leaf)
	tail.Reset(leaf)
	var at column.Position
	head.Append(leaf, new(v.Next(leaf, &at, keep)))
	tail.Append(leaf, new(v.Next(leaf, &at, c.rows-keep)))
	if c.surplusRows > 0 {
		tail.Append(leaf, new(c.surplus.Next(leaf, &c.surplusAt, c.surplusRows)))
	}
	*v, c.surplus, c.surplusAt, c.surplusRows = head, tail, column.Position{}, c.surplusRows+c.rows-keep
}
