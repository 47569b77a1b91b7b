package sorter

import (
	"io"
	"math"

	"github.com/inlay/inlay/internal/column"
)

// cutter hands out the rows of a batch in turn, as views. It takes over the batch, until close.
type cutter struct {
	batch    *column.Batch
	left     int
	at, ends []column.Position
}

func newCutter(b *column.Batch) *cutter {
	return &cutter{b, b.Rows, make([]column.Position, len(b.Columns)), make([]column.Position, len(b.Columns))}
}

// next returns the given number of rows, or fewer if those would pass the given size.
func (c *cutter) next(rows, bytes int) *column.Batch {
	for rows = min(rows, c.left); ; rows /= 2 {
		copy(c.ends, c.at)
		piece := c.batch.View(c.batch.Schema, rows, c.batch.Next(c.ends, rows))
		if piece.Size() <= bytes || rows == 1 {
			c.at, c.ends, c.left = c.ends, c.at, c.left-rows
			return piece
		}
		piece.Release()
	}
}

func (c *cutter) close() { c.batch.Release() }

// pacer cuts the sorted rows into batches whose ends depend on their values alone. The ends of
// runs and rounds depend on the input's dictionaries, and so on the number of threads.
type pacer struct {
	source  func() (*column.Batch, error)
	rows    *cutter
	weights []uint32 // of the rows of that batch
}

func (p *pacer) next() (*column.Batch, error) {
	const widestBatch, columnBytes = 16 << 20, 16 << 10
	var joined *column.Batch
	for weight := 0; ; {
		if p.rows == nil {
			b, err := p.source()
			if err == io.EOF && joined != nil {
				return joined, nil
			} else if err != nil {
				return nil, err
			}
			p.rows, p.weights = newCutter(b), weigh(p.weights, b)
		}
		target := min(max(column.BatchBytes, columnBytes*len(p.rows.at)), widestBatch)
		n, weights := 0, p.weights[len(p.weights)-p.rows.left:]
		for ; n < len(weights) && weight < target; n++ {
			weight += int(weights[n])
		}
		piece := p.rows.next(n, math.MaxInt)
		if p.rows.left == 0 {
			p.rows.close()
			p.rows = nil
		}
		if joined == nil && weight >= target {
			return piece, nil
		}
		if joined == nil {
			joined = column.NewBatch(piece.Schema)
		}
		joined.Append(piece)
		if piece.Release(); weight >= target {
			return joined, nil
		}
	}
}

// weigh returns about the bytes that each row takes without dictionaries.
func weigh(weights []uint32, b *column.Batch) []uint32 {
	const entryBytes = 4
	fixed := uint32(1)
	weights, _ = column.Extend(weights[:0], b.Rows)
	clear(weights)
	for i, leaf := range b.Schema.Leaves {
		v, width := &b.Columns[i], uint32(leaf.Type.Width())
		if width > 0 && leaf.Rep == 0 {
			fixed += width
			continue
		}
		row, value := -1, 0
		for entry := range v.Len {
			if leaf.Rep == 0 || v.Rep[entry] == 0 {
				row++
			}
			weights[row] += max(width, entryBytes)
			if width == 0 && (len(v.Def) == 0 || v.Def[entry] == leaf.Def) {
				weights[row] += uint32(len(v.Value(value)))
				value++
			}
		}
	}
	for row := range weights {
		weights[row] += fixed
	}
	return weights
}
