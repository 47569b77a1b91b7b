package compare

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/render"
	"github.com/inlay/inlay/internal/sorter"
	"github.com/inlay/inlay/internal/work"
)

// Options say what to compare.
type Options struct {
	Columns []Pair
	// Keys pair the rows. Without any, the nth row goes with the nth.
	Keys    []Pair
	Samples int
}

// Result counts the rows by how they differ.
type Result struct {
	Same, Changed, Removed, Added int64
	// ByColumn is the number of changed cells in each of Options.Columns.
	ByColumn []int64
	// RepeatedKeys is set if a key occurs twice in one table. Such rows are paired in their order.
	RepeatedKeys bool
	Samples      []Sample
}

// Sample is one of the first rows that differ.
type Sample struct {
	InA, InB bool
	Row      int64     // from 1, without keys
	Key      []*string // nil is NULL
	// Cells are those that changed, or all those of a row that only one table has.
	Cells []Cell
}

// Cell is a column's value in both tables. nil is NULL, or a table without the row.
type Cell struct {
	Column int // in Options.Columns
	A, B   *string
}

// Rows compares two tables, and closes their readers. Values of different types are equal if they are
// the same number, moment or text. NaN equals NaN, and -0 differs from 0.
func Rows(ctx context.Context, a, b column.Reader, options Options) (*Result, error) {
	c := &comparison{Options: options, ctx: ctx, result: Result{ByColumn: make([]int64, len(options.Columns))}}
	pairs := slices.Clone(options.Columns)
	for _, key := range options.Keys {
		if !slices.Contains(pairs, key) {
			pairs = append(pairs, key)
		}
	}
	c.schema, c.workers = flatSchema(pairs, options.Keys), make([]worker, work.Threads(ctx))
	for _, key := range options.Keys {
		leaf := c.schema.Fields[slices.Index(pairs, key)]
		c.keys, c.orders = append(c.keys, sorter.Key{Leaf: leaf.First}), append(c.orders, column.Comparer(leaf.Type))
	}
	c.a.reader = c.open(a, pairs)
	defer c.a.reader.Close()
	for i, p := range pairs {
		pairs[i] = Pair{p.B, p.A}
	}
	c.b.reader = c.open(b, pairs)
	defer c.b.reader.Close()
	for {
		if err := work.Each(ctx, 2, func(_, i int) error { return [...]*side{&c.a, &c.b}[i].fill(c.keys) }); err != nil {
			return nil, err
		}
		if c.a.batch == nil && c.b.batch == nil {
			return &c.result, nil
		}
		if err := c.round(); err != nil {
			return nil, err
		}
	}
}

type comparison struct {
	Options
	ctx     context.Context
	schema  *column.Schema
	keys    []sorter.Key
	orders  []func(a, b []byte) int
	a, b    side
	workers []worker
	result  Result
	// steps are the rows of this round in order, as a row of each batch or -1.
	steps    [][2]int32
	changed  [][]int32 // for each column, the pairs that differ in it
	differs  []bool
	previous [][]byte // the last key
}

func (c *comparison) open(r column.Reader, pairs []Pair) column.Reader {
	if r = flatten(c.ctx, r, c.schema, pairs); len(c.keys) == 0 {
		return r
	}
	return sorter.NewWithin(c.ctx, r, c.schema, c.keys, 0, work.Memory(c.ctx)/2)
}

// side is one table's current batch.
type side struct {
	reader column.Reader
	batch  *column.Batch // nil at the end
	ended  bool
	next   int32
	paired []int32
	cells  [][]byte // the keys of each row in turn; nil is NULL
}

// fill moves to the next batch if this one is used up.
func (s *side) fill(keys []sorter.Key) (err error) {
	if s.ended || s.batch != nil && int(s.next) < s.batch.Rows {
		return nil
	}
	if s.batch != nil {
		s.batch.Release()
	}
	if s.batch, err = s.reader.Next(); err != nil {
		if s.batch, s.ended = nil, true; err == io.EOF {
			return nil
		}
		return err
	}
	s.next = 0
	s.cells, _ = column.Extend(s.cells[:0], s.batch.Rows*len(keys))
	for k, key := range keys {
		values := cells{vector: &s.batch.Columns[key.Leaf]}
		for row := range s.batch.Rows {
			s.cells[row*len(keys)+k] = values.next()
		}
	}
	return nil
}

func (s *side) key(keys int) [][]byte { return s.cells[int(s.next)*keys:][:keys] }

// order is that of the sorter, with NULLs last.
func (c *comparison) order(x, y [][]byte) int {
	for k, order := range c.orders {
		switch {
		case x[k] == nil && y[k] == nil:
		case x[k] == nil:
			return 1
		case y[k] == nil:
			return -1
		default:
			if o := order(x[k], y[k]); o != 0 {
				return o
			}
		}
	}
	return 0
}

// pair lines rows up until one of the batches ends.
func (c *comparison) pair() {
	a, b := &c.a, &c.b
	c.steps, a.paired, b.paired = c.steps[:0], a.paired[:0], b.paired[:0]
	previous := c.previous
	for (a.ended || int(a.next) < a.batch.Rows) && (b.ended || int(b.next) < b.batch.Rows) {
		order, step, from := -1, [2]int32{-1, -1}, a
		if a.ended {
			order = 1
		} else if !b.ended {
			order = c.order(a.key(len(c.keys)), b.key(len(c.keys)))
		}
		if order > 0 {
			from = b
		}
		if key := from.key(len(c.keys)); len(key) > 0 && !c.result.RepeatedKeys {
			c.result.RepeatedKeys, previous = previous != nil && c.order(previous, key) == 0, key
		}
		if order == 0 {
			a.paired, b.paired = append(a.paired, a.next), append(b.paired, b.next)
		}
		if order <= 0 {
			step[0], a.next = a.next, a.next+1
		}
		if order >= 0 {
			step[1], b.next = b.next, b.next+1
		}
		c.steps = append(c.steps, step)
	}
	c.previous = slices.Clone(previous)
	for k, value := range c.previous {
		c.previous[k] = bytes.Clone(value)
	}
}

func (c *comparison) round() error {
	c.pair()
	c.differs, _ = column.Extend(c.differs[:0], len(c.a.paired))
	clear(c.differs)
	c.changed, _ = column.Extend(c.changed[:0], len(c.Columns))
	err := work.Each(c.ctx, len(c.Columns), func(worker, i int) error {
		if c.changed[i] = c.changed[i][:0]; len(c.a.paired) > 0 {
			c.changed[i] = c.workers[worker].differences(c.changed[i], c.schema.Fields[i], &c.a, &c.b)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, pairs := range c.changed {
		c.result.ByColumn[i] += int64(len(pairs))
		for _, pair := range pairs {
			c.differs[pair] = true
		}
	}
	r, pair := &c.result, int32(-1)
	for _, step := range c.steps {
		switch {
		case step[0] < 0:
			r.Added++
		case step[1] < 0:
			r.Removed++
		default:
			if pair++; !c.differs[pair] {
				r.Same++
				continue
			}
			r.Changed++
		}
		if len(r.Samples) < c.Samples {
			r.Samples = append(r.Samples, c.sample(step, pair))
		}
	}
	return nil
}

func (c *comparison) sample(step [2]int32, pair int32) Sample {
	s, r := Sample{InA: step[0] >= 0, InB: step[1] >= 0}, &c.result
	for _, key := range c.keys {
		if s.InA {
			s.Key = append(s.Key, c.a.text(c.schema.Leaves[key.Leaf], step[0]))
		} else {
			s.Key = append(s.Key, c.b.text(c.schema.Leaves[key.Leaf], step[1]))
		}
	}
	if len(c.keys) == 0 {
		s.Row = r.Same + r.Changed + r.Added + r.Removed
	}
	for i, f := range c.schema.Fields[:len(c.Columns)] {
		if _, changed := slices.BinarySearch(c.changed[i], pair); changed || !s.InA || !s.InB {
			s.Cells = append(s.Cells, Cell{i, c.a.text(f, step[0]), c.b.text(f, step[1])})
		}
	}
	return s
}

func (s *side) text(f *column.Field, row int32) *string {
	if row < 0 {
		return nil
	}
	var cursor column.Cursor
	cursor.Reset(s.batch)
	switch cursor.Pass(f, s.batch.Schema, int(row)); {
	case cursor.Null(f):
		return nil
	case f.Kind == column.Leaf:
		return new(render.String(f.Type, cursor.Value(f)))
	}
	return new(string(newSpeller(f, false)(nil, &cursor)))
}
