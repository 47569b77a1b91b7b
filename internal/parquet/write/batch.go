package write

import (
	"cmp"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
)

// Write takes over a batch.
func (w *Writer) Write(b *column.Batch) error {
	defer b.Release()
	return w.do(func() error {
		if err := w.joinHeld(); err != nil {
			return err
		}
		w.sortedBy = nil
		return w.write(b, nil)
	})
}

// write adds rows to the open row group. One that they start is taken to be in the given order.
func (w *Writer) write(b *column.Batch, order []format.SortingColumn) error {
	limit, step := cmp.Or(w.options.RowGroupRows, DefaultRowGroupRows), sliceRows(b, w.options.RowGroupBytes)
	for rows := (cursor{batch: b}); rows.left() > 0; {
		if w.open == nil {
			w.open, w.sortedBy = newGroup(w.ctx, w.options.RowGroupBytes, w.settings), order
		}
		g := w.open
		n := min(rows.left(), step, limit-g.rows)
		w.rows += n
		err := g.add(rows.next(n), n)
		switch {
		case err != nil:
		case g.rows == limit, w.options.RowGroupRows == 0 && g.memory() >= g.budget:
			err = w.flush()
		default:
			err = g.spill(w.options.RowGroupRows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// sliceRows is how many of a batch's rows to take at a time, so that a large one cannot overrun
// the budget by much. Unlike Batch.Size, it is the same for coded and plain vectors.
func sliceRows(b *column.Batch, budget int64) int64 {
	const stringBytes = 16
	size := int64(1)
	for i, leaf := range b.Schema.Leaves {
		size += int64(b.Columns[i].Len * cmp.Or(leaf.Type.Width(), stringBytes))
	}
	return max(int64(b.Rows)*min(max(budget/3, parallelBytes), size)/size, 1)
}

// cursor hands out the rows of a batch in order.
type cursor struct {
	batch *column.Batch
	taken int64
	at    []column.Position
}

func (c *cursor) left() int64 {
	if c.batch == nil {
		return 0
	}
	return int64(c.batch.Rows) - c.taken
}

// next returns views of the next n rows.
func (c *cursor) next(n int64) []column.Vector {
	b := c.batch
	if c.taken += n; n == int64(b.Rows) {
		return b.Columns
	}
	if c.at == nil {
		c.at = make([]column.Position, len(b.Columns))
	}
	return b.Next(c.at, int(n))
}

// feed passes exactly n rows of a reader to add, and keeps what is left of the last batch.
func (c *cursor) feed(r column.Reader, n int64, add func(*column.Batch) error) error {
	for n > 0 {
		if c.left() == 0 {
			b, err := r.Next()
			if err != nil {
				return err
			}
			*c = cursor{batch: b}
		}
		b, rows := c.batch, min(n, c.left())
		err := add(&column.Batch{Schema: b.Schema, Rows: int(rows), Columns: c.next(rows)})
		if n -= rows; c.left() == 0 {
			b.Release()
			*c = cursor{}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// flush ends the open row group.
func (w *Writer) flush() error {
	if w.held != nil {
		return w.copyHeld()
	}
	g := w.open
	if g == nil {
		return nil
	}
	w.open = nil
	defer g.overflow.close()
	chunks, err := g.finish()
	if err != nil {
		return err
	}
	w.stored, w.raw = w.stored+g.stored, w.raw+g.raw
	for leaf, c := range chunks {
		w.place(leaf, c)
	}
	return w.endGroup(g.rows, w.sortedBy)
}

func (w *Writer) place(leaf int, c *chunk) {
	w.layout.place(c)
	w.counts.add(c.counts)
	w.otherDictionary[leaf] = w.otherDictionary[leaf] || !c.sameDictionary
}

// endGroup follows a row group's last chunk. After it, nothing is left to read from any other file.
func (w *Writer) endGroup(rows int64, sortedBy []format.SortingColumn) error {
	if w.options.SortedBy != nil {
		sortedBy = w.options.SortedBy
	}
	if err := w.layout.endGroup(rows, sortedBy); err != nil {
		return err
	}
	if w.layout.ranges {
		return w.layout.drain()
	}
	return w.layout.start()
}
