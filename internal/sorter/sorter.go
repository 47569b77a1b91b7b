// Package sorter sorts a table of any size, stably and on all cores. Rows gather in a buffer that
// is sorted when full and put aside as a run, on disk once memory is used up; runs are then merged.
package sorter

import (
	"context"
	"io"
	"math"
	"slices"
	"sync/atomic"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

// budget divides the operation's memory, in bytes. It leaves most of it to the
// reader, the writer and the garbage collector.
type budget struct {
	buffer     int // more than about 64 MB only misses the cache
	held       int64
	dictionary int // for each leaf
	block      int
	window     int // of all the runs in a merge
	fanIn      int
	// plainSpill is put aside before blocks are compressed. So much stays in the page cache, where
	// that would only cost time; far more may fill the disk.
	plainSpill int64
}

func newBudget(memory int64, leaves int) budget {
	b := budget{buffer: int(min(max(memory/4, 4<<10), 64<<20)), plainSpill: 16 * memory}
	b.held = (memory - 4*int64(b.buffer)) / 2
	b.dictionary = b.buffer / 2 / max(leaves, 1)
	b.block = max(b.buffer/256, 512*leaves)
	b.window = b.buffer / 2
	b.fanIn = max(b.window/b.block, 2)
	return b
}

type sorter struct {
	ctx    context.Context
	source column.Reader
	schema *column.Schema
	keys   []Key
	limit  int64
	order  Order
	budget budget

	coders  []coder
	pool    *column.Pool
	buffer  *column.Batch
	ranker  ranker
	workers []worker
	leaders leaders
	shelf   *shelf
	runs    []run

	merger *merger
	pacer  pacer
	err    error
}

type worker struct {
	taker  column.Taker
	vector column.Vector
}

// New returns the rows of r in the order of the keys; rows that tie keep their order. If limit
// is positive, it returns only that many, and works on little more. It takes over r, and reads
// all of it at the first call of Next.
func New(ctx context.Context, r column.Reader, schema *column.Schema, keys []Key, limit int64) column.Reader {
	return NewWithin(ctx, r, schema, keys, limit, work.Memory(ctx))
}

// NewWithin is New for a sort that has only part of the operation's memory.
func NewWithin(ctx context.Context, r column.Reader, schema *column.Schema, keys []Key, limit, memory int64) column.Reader {
	s := &sorter{
		ctx: ctx, source: r, schema: schema, keys: keys, limit: limit, order: NewOrder(schema, keys),
		budget: newBudget(memory, len(schema.Leaves)), pool: column.NewPool(schema),
		workers: make([]worker, work.Threads(ctx)),
	}
	if limit <= 0 {
		s.limit = math.MaxInt64
	}
	if s.limit <= leaderRows {
		s.budget.dictionary = 0 // So few rows do not repay one.
	}
	s.buffer, s.shelf, s.pacer.source = s.pool.Get(), &shelf{room: s.budget.held}, s.nextSorted
	for _, leaf := range schema.Leaves {
		s.coders = append(s.coders, newCoder(leaf, s.budget.dictionary))
	}
	return s
}

func (s *sorter) Next() (*column.Batch, error) { return s.pacer.next() }

// nextSorted returns the whole table, or the next round of a merge.
func (s *sorter) nextSorted() (sorted *column.Batch, err error) {
	for s.err == nil {
		switch {
		case s.buffer != nil:
			sorted, s.err = s.readAll()
		case s.merger != nil:
			if sorted, s.err = s.merger.round(); sorted == nil {
				s.merger = nil
			}
		default:
			s.err = io.EOF
		}
		if s.err == nil && sorted != nil && sorted.Rows > 0 {
			return sorted, nil
		}
	}
	s.shelf.close()
	return nil, s.err
}

func (s *sorter) Close() {
	s.source.Close()
	s.shelf.close()
}

// readAll returns the sorted table if it fits the buffer, and otherwise prepares the merge.
func (s *sorter) readAll() (sorted *column.Batch, err error) {
	if err := column.Each(s.source, s.add); err != nil {
		return nil, err
	}
	defer func() { s.buffer = nil }()
	if len(s.runs) == 0 {
		return s.buffer, s.arrange(s.buffer, s.limit)
	}
	if err := s.flush(true); err != nil {
		return nil, err
	}
	s.buffer.Release()
	if err := s.reduce(); err != nil {
		return nil, err
	}
	s.merger = s.newMerger(s.runs)
	return nil, nil
}

func (s *sorter) add(b *column.Batch) error {
	if b = s.leaders.filter(b); b == nil {
		return nil
	}
	defer b.Release()
	var mustFlush atomic.Bool // rather than expand a full buffer
	err := work.Each(s.ctx, len(s.coders), func(_, i int) error {
		if s.coders[i].learn(&b.Columns[i]) && s.buffer.Columns[i].Size() > s.budget.block {
			mustFlush.Store(true)
		}
		return nil
	})
	if err == nil && mustFlush.Load() {
		err = s.flush(true)
	}
	if err != nil {
		return err
	}
	return s.store(b)
}

// rowBytes is what the ranker needs for a row.
func (s *sorter) rowBytes() int { return 20 + 12*len(s.keys) }

func (s *sorter) used() int { return s.buffer.Size() + s.buffer.Rows*s.rowBytes() }

// store copies rows into the buffer, and empties it when it is full.
func (s *sorter) store(b *column.Batch) error {
	size := b.Rows * s.rowBytes()
	for i := range s.coders {
		size += s.coders[i].size(&b.Columns[i])
	}
	if size > s.budget.buffer/4 && b.Rows > 1 {
		first, second := b.Slice(0, b.Rows/2), b.Slice(b.Rows/2, b.Rows)
		defer first.Release()
		defer second.Release()
		if err := s.store(first); err != nil {
			return err
		}
		return s.store(second)
	}
	used := s.used()
	if used+size > s.budget.buffer || int64(s.buffer.Rows/2) > max(s.limit, leaderRows) {
		if err := s.flush(false); err != nil {
			return err
		}
	} else if early := s.budget.buffer / 16; used < early && used+size >= early && s.limit == math.MaxInt64 {
		defer s.reserve()
	}
	s.buffer.Rows += b.Rows
	return work.Each(s.ctx, len(s.coders), func(_, i int) error {
		v := s.coders[i].recode(b.Columns[i])
		s.buffer.Columns[i].Append(s.schema.Leaves[i], &v)
		return nil
	})
}

// reserve grows the buffer to its full size in one step, which leaves no trail of garbage.
func (s *sorter) reserve() {
	times := 1.03*float64(s.budget.buffer)/float64(s.used()) - 1
	for i := range s.buffer.Columns {
		v := &s.buffer.Columns[i]
		v.Def, v.Rep, v.Index = grown(v.Def, times), grown(v.Rep, times), grown(v.Index, times)
		v.Values.Data, v.Values.Offsets = grown(v.Values.Data, times), grown(v.Values.Offsets, times)
	}
}

func grown[T any](s []T, times float64) []T {
	return column.Grow(s, max(0, int(times*float64(len(s)))))
}

// flush sorts the buffer and puts it aside as a run. Unless always is set, the rows
// that a small limit leaves stay in the buffer.
func (s *sorter) flush(always bool) (err error) {
	if s.buffer.Rows == 0 {
		return nil
	}
	if err := s.arrange(s.buffer, s.limit); err != nil {
		return err
	}
	if int64(s.buffer.Rows) == s.limit {
		s.leaders.raise(s.keys, s.buffer)
		if !always && s.used() <= s.budget.buffer/2 {
			return nil
		}
	}
	r, err := s.shelve(s.shelf, nil, s.buffer)
	s.runs, s.buffer = append(s.runs, r), s.pool.Get()
	return err
}

// arrange sorts a batch in place and keeps at most limit rows. Moving one whole
// column at a time keeps its scattered reads within the cache.
func (s *sorter) arrange(b *column.Batch, limit int64) error {
	rows, err := s.ranker.rank(s.ctx, b, s.keys)
	if err != nil || int64(len(rows)) <= limit && slices.IsSorted(rows) {
		return err
	}
	rows = rows[:min(int64(len(rows)), limit)]
	b.Rows = len(rows)
	return work.Each(s.ctx, len(b.Columns), func(worker, i int) error {
		w, leaf, v := &s.workers[worker], s.schema.Leaves[i], &b.Columns[i]
		w.vector.Reset(leaf)
		w.taker.Load(leaf, v)
		w.taker.Take(&w.vector, rows)
		v.Reset(leaf)
		v.Append(leaf, &w.vector)
		return nil
	})
}
