package sorter

import (
	"slices"
	"sort"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

// merger joins runs in rounds. A round loads the front of every run, takes the rows that no
// unloaded row can precede, and sorts those as one batch, which keeps every core busy.
type merger struct {
	*sorter
	fronts  []front
	blocks  *column.Pool
	buffers []blockBuffers // for each worker
	left    int64          // rows still wanted
}

// front is a run with its next blocks loaded.
type front struct {
	loaded []*column.Batch
	rest   run
}

func (s *sorter) newMerger(runs []run) *merger {
	m := &merger{sorter: s, blocks: column.NewPool(s.schema), buffers: make([]blockBuffers, work.Threads(s.ctx)), left: s.limit}
	for _, r := range runs {
		m.fronts = append(m.fronts, front{rest: r})
	}
	return m
}

// round returns the next rows in order, or nil at the end.
func (m *merger) round() (*column.Batch, error) {
	if m.left == 0 {
		return nil, nil
	}
	if err := work.Each(m.ctx, len(m.fronts), m.load); err != nil {
		return nil, err
	}
	pieces := m.takeReady()
	if len(pieces) == 0 {
		return nil, nil
	}
	b := m.pool.Get()
	err := work.Each(m.ctx, len(b.Columns), func(_, i int) error {
		for _, piece := range pieces {
			b.Columns[i].Append(m.schema.Leaves[i], &piece.Columns[i])
		}
		return nil
	})
	for _, piece := range pieces {
		b.Rows += piece.Rows
		piece.Release()
	}
	if err == nil {
		err = m.arrange(b, m.left)
	}
	m.left -= int64(b.Rows)
	return b, err
}

func (m *merger) load(worker, i int) error {
	f, size := &m.fronts[i], 0
	for _, b := range f.loaded {
		size += b.Size()
	}
	for share := min(m.budget.window/len(m.fronts), 8*m.budget.block); len(f.rest) > 0 && (size < share || len(f.loaded) == 0); {
		packed, err := m.shelf.get(f.rest[0], &m.buffers[worker])
		if err != nil {
			return err
		}
		b := m.blocks.Get()
		unpack(b, f.rest[0].rows, packed, m.coders)
		f.loaded, f.rest, size = append(f.loaded, b), f.rest[1:], size+b.Size()
	}
	return nil
}

// takeReady removes, run by run, the loaded rows up to the least of the last loaded rows of the
// unfinished runs. Rows that tie with it wait if their run is a later one, which keeps the sort stable.
func (m *merger) takeReady() (pieces []*column.Batch) {
	var bound *column.Batch
	boundRun := 0
	for i, f := range m.fronts {
		if len(f.rest) == 0 {
			continue
		}
		if last := f.loaded[len(f.loaded)-1]; bound == nil || m.order.Compare(last, last.Rows-1, bound, bound.Rows-1) < 0 {
			bound, boundRun = last, i
		}
	}
	for i := range m.fronts {
		f := &m.fronts[i]
		for len(f.loaded) > 0 {
			b := f.loaded[0]
			waits := func(row int) bool {
				order := m.order.Compare(b, row, bound, bound.Rows-1)
				return order > 0 || order == 0 && i > boundRun
			}
			if bound == nil || !waits(b.Rows-1) {
				pieces, f.loaded = append(pieces, b), slices.Delete(f.loaded, 0, 1)
				continue
			}
			if ready := sort.Search(b.Rows, waits); ready > 0 {
				pieces, f.loaded[0] = append(pieces, b.Slice(0, ready)), b.Slice(ready, b.Rows)
				b.Release()
			}
			break
		}
	}
	return pieces
}

// reduce merges neighbouring runs into a new file until few enough are left for one merge.
func (s *sorter) reduce() error {
	for len(s.runs) > s.budget.fanIn {
		var merged []run
		next := &shelf{}
		for group := range slices.Chunk(s.runs, s.budget.fanIn) {
			r, err := s.mergeTo(next, group)
			if err != nil {
				next.close()
				return err
			}
			merged = append(merged, r)
		}
		s.shelf.close()
		s.shelf, s.runs = next, merged
	}
	return nil
}

func (s *sorter) mergeTo(to *shelf, runs []run) (r run, err error) {
	for m := s.newMerger(runs); ; {
		b, err := m.round()
		if b == nil || err != nil {
			return r, err
		}
		if r, err = s.shelve(to, r, b); err != nil {
			return nil, err
		}
	}
}
