package write

import (
	"cmp"
	"context"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

const (
	// parallelBytes is the least work that repays waking other goroutines.
	parallelBytes = 128 << 10
	// roundBytes of sealed pages are compressed together, so that every thread gets some.
	roundBytes = 4 << 20
)

// rowGroup is the row group that batches are being added to.
type rowGroup struct {
	encoders []encoder
	rows     int64

	tasks     []task
	taskBytes int

	pageBytes int64 // of finished pages in memory
	openBytes int64 // held by the encoders
	overflow  spool // the pages that did not fit in memory
}

func (g *rowGroup) memory() int64 { return g.pageBytes + g.openBytes + int64(g.taskBytes) }

func (w *Writer) write(b *column.Batch) error {
	limit, size := cmp.Or(w.options.RowGroupRows, DefaultRowGroupRows), 0
	for i, leaf := range b.Schema.Leaves { // The same for coded and plain vectors, unlike Batch.Size.
		size += b.Columns[i].Len * cmp.Or(leaf.Type.Width(), 16)
	}
	// A large batch goes in slices, or one call could take any amount of memory.
	step := int64(b.Rows)
	if most := max(w.options.RowGroupBytes/3, parallelBytes); int64(size) > most {
		step = max(step*most/int64(size), 1)
	}
	var at []column.Position
	for left := int64(b.Rows); left > 0; {
		rows, vectors := min(left, step, limit-w.group.rows), b.Columns
		if rows < int64(b.Rows) {
			vectors, at = nextRows(b, at, int(rows))
		}
		err := w.add(vectors, rows, int(int64(size)*rows/int64(b.Rows)))
		switch left -= rows; {
		case err != nil:
		case w.group.rows == limit:
			err = w.flush()
		case w.group.memory() >= w.options.RowGroupBytes:
			err = w.makeRoom()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// nextRows returns views of the rows that follow the positions, and moves those on.
func nextRows(b *column.Batch, at []column.Position, rows int) ([]column.Vector, []column.Position) {
	if at == nil {
		at = make([]column.Position, len(b.Columns))
	}
	vectors := make([]column.Vector, len(b.Columns))
	for i, leaf := range b.Schema.Leaves {
		end := b.Columns[i].Advance(leaf, at[i], rows)
		vectors[i], at[i] = b.Columns[i].Slice(at[i], end), end
	}
	return vectors, at
}

func (w *Writer) add(vectors []column.Vector, rows int64, size int) error {
	g := &w.group
	if g.encoders == nil {
		g.encoders = make([]encoder, len(w.settings))
		for i := range g.encoders {
			g.encoders[i] = newEncoder(&w.settings[i])
		}
	}
	g.rows, w.rows = g.rows+rows, w.rows+rows
	if err := w.eachEncoder(size, func(i int) { g.encoders[i].add(&vectors[i]) }); err != nil {
		return err
	}
	if int64(g.taskBytes) < min(roundBytes, w.options.RowGroupBytes/8) {
		return nil
	}
	return w.compressSealed()
}

// eachEncoder runs a step of about size bytes for every column, and collects the pages that it seals.
func (w *Writer) eachEncoder(size int, step func(i int)) error {
	g := &w.group
	err := work.Each(contextFor(w.ctx, size), len(g.encoders), func(_, i int) error { step(i); return nil })
	g.openBytes = 0
	for i := range g.encoders {
		e := &g.encoders[i]
		g.openBytes += int64(e.memory())
		for _, t := range e.tasks {
			g.tasks, g.taskBytes = append(g.tasks, t), g.taskBytes+t.bytes
		}
		clear(e.tasks)
		e.tasks = e.tasks[:0]
	}
	return err
}

func contextFor(ctx context.Context, size int) context.Context {
	if size < parallelBytes {
		return work.Serial(ctx)
	}
	return ctx
}

// runTasks starts with the longest, so that the threads end together.
func runTasks(ctx context.Context, tasks []task) error {
	size := 0
	for _, t := range tasks {
		size += t.bytes
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return b.bytes - a.bytes })
	return work.Each(contextFor(ctx, 4*size), len(tasks), func(_, i int) (err error) {
		*tasks[i].page, err = tasks[i].run()
		return err
	})
}

func (w *Writer) compressSealed() error {
	g := &w.group
	err := runTasks(w.ctx, g.tasks)
	for _, t := range g.tasks {
		g.pageBytes += t.page.size()
		w.stored, w.raw = w.stored+t.page.size(), w.raw+t.page.uncompressed
	}
	clear(g.tasks)
	g.tasks, g.taskBytes = g.tasks[:0], 0
	return err
}

// makeRoom ends a row group that has reached its bytes or, if its rows are fixed, moves its pages to disk.
func (w *Writer) makeRoom() error {
	g := &w.group
	if w.options.RowGroupRows == 0 {
		return w.flush()
	}
	if g.pageBytes < w.options.RowGroupBytes/4 {
		return nil
	}
	for i := range g.encoders {
		if err := g.encoders[i].spill(w.ctx, &g.overflow); err != nil {
			return err
		}
	}
	g.pageBytes = 0
	return nil
}

func (w *Writer) flush() error {
	g := &w.group
	if g.rows == 0 {
		return nil
	}
	if err := w.eachEncoder(int(g.openBytes), func(i int) { g.encoders[i].finish() }); err != nil {
		return err
	}
	if err := w.compressSealed(); err != nil {
		return err
	}
	for i := range g.encoders {
		w.layout.place(g.encoders[i].chunk())
	}
	w.counts.ChunksEncoded += len(g.encoders)
	ended := *g
	*g = rowGroup{}
	defer ended.overflow.close()
	if err := w.layout.endGroup(ended.rows, w.options.SortedBy); err != nil {
		return err
	}
	if w.layout.ranges {
		return w.layout.drain()
	}
	return w.layout.start()
}
