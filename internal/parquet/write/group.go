package write

import (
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

// group encodes some columns of one row group. The columns fill their pages side by side,
// and then the full pages are compressed side by side, so few columns still use every core.
type group struct {
	ctx      context.Context
	budget   int64
	encoders []encoder
	rows     int64

	tasks     []task
	taskBytes int
	openBytes int64 // held by the encoders
	pageBytes int64 // of finished pages in memory
	overflow  spool // the pages that did not fit in memory
	// stored and raw are the bytes of all finished pages, after and before compression.
	stored, raw int64
}

func newGroup(ctx context.Context, budget int64, columns []settings) *group {
	g := &group{ctx: ctx, budget: budget, encoders: make([]encoder, len(columns))}
	for i := range columns {
		g.encoders[i] = newEncoder(&columns[i])
	}
	return g
}

func (g *group) memory() int64 { return g.pageBytes + g.openBytes + int64(g.taskBytes) }

// unsealed guesses the bytes, before compression, of the pages that are not finished.
func (g *group) unsealed() (size int64) {
	for _, t := range g.tasks {
		size += int64(t.bytes)
	}
	for i := range g.encoders {
		size += int64(g.encoders[i].unsealed())
	}
	return size
}

// add appends rows, with a vector for each column.
func (g *group) add(vectors []column.Vector, rows int64) error {
	size := 0
	for i := range vectors {
		size += vectors[i].Size()
	}
	g.rows += rows
	if err := g.eachEncoder(size, func(i int) { g.encoders[i].add(&vectors[i]) }); err != nil {
		return err
	}
	if int64(g.taskBytes) < min(roundBytes, g.budget/8) {
		return nil
	}
	return g.compressSealed()
}

// eachEncoder runs a step of about size bytes for every column, and collects the pages that it seals.
func (g *group) eachEncoder(size int, step func(i int)) error {
	err := work.Each(contextFor(g.ctx, size), len(g.encoders), func(_, i int) error { step(i); return nil })
	g.openBytes = 0
	for i := range g.encoders {
		e := &g.encoders[i]
		g.openBytes += int64(e.memory())
		for _, t := range e.tasks {
			g.tasks, g.taskBytes = append(g.tasks, t), g.taskBytes+t.memory
		}
		clear(e.tasks)
		e.tasks = e.tasks[:0]
	}
	return err
}

func (g *group) compressSealed() error {
	err := runTasks(g.ctx, g.tasks)
	for _, t := range g.tasks {
		g.pageBytes += t.page.size()
		g.stored, g.raw = g.stored+t.page.size(), g.raw+t.page.uncompressed
	}
	clear(g.tasks)
	g.tasks, g.taskBytes = g.tasks[:0], 0
	return err
}

// spill keeps a group that cannot be ended within its budget, by moving pages to disk. It starts
// early if the group is well on its way to finalRows, which may be 0, and will not fit by then.
func (g *group) spill(finalRows int64) error {
	bound := g.rows >= finalRows/8 && float64(g.stored)*float64(finalRows) > float64(g.budget)*float64(g.rows)
	if g.memory() < g.budget && !bound || g.pageBytes < g.budget/4 {
		return nil
	}
	for i := range g.encoders {
		if err := g.encoders[i].spill(g.ctx, &g.overflow); err != nil {
			return err
		}
	}
	g.pageBytes = 0
	return nil
}

// finish returns a chunk for each column. They may refer to overflow, which the caller closes.
func (g *group) finish() ([]*chunk, error) {
	if err := g.eachEncoder(int(g.openBytes), func(i int) { g.encoders[i].finish() }); err != nil {
		return nil, err
	}
	if err := g.compressSealed(); err != nil {
		return nil, err
	}
	chunks := make([]*chunk, len(g.encoders))
	for i := range g.encoders {
		chunks[i] = g.encoders[i].chunk()
	}
	return chunks, nil
}

// task makes one page, and may run beside any other task.
type task struct {
	page   *page // where the result goes
	bytes  int   // about the page's size before compression, as a guide to how long it takes
	memory int   // held until it has run
	run    func() (page, error)
}

// runTasks starts with the longest, so that the threads end together.
func runTasks(ctx context.Context, tasks []task) error {
	size := 0
	for _, t := range tasks {
		size += t.bytes + t.memory
	}
	slices.SortStableFunc(tasks, func(a, b task) int { return b.bytes - a.bytes })
	return work.Each(contextFor(ctx, size), len(tasks), func(_, i int) (err error) {
		*tasks[i].page, err = tasks[i].run()
		return err
	})
}

func contextFor(ctx context.Context, size int) context.Context {
	if size < parallelBytes {
		return work.Serial(ctx)
	}
	return ctx
}
