package filter

import (
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/expr"
	"github.com/inlay/inlay/internal/parquet"
)

// cursor is a column reader and the row that it reads next.
type cursor struct {
	*chunk
	reader *parquet.ColumnReader
	row    int64
}

// scratch is memory that passes from one part to the next.
type scratch struct {
	evaluator       *expr.Evaluator
	stored, columns []column.Vector // by tested chunk, and by the predicate's leaf
	vector, taken   column.Vector
	taker           column.Taker
	rows, positions []int32
	levels          []uint8
}

func (f *Filter) borrow() *scratch {
	if s, ok := f.scratch.Get().(*scratch); ok {
		return s
	}
	return &scratch{evaluator: f.Predicate.NewEvaluator()}
}

// read replaces v with rows that start at from: at most the given number, and at least least.
func (c *cursor) read(from int64, least, most int, v *column.Vector) (rows int, err error) {
	if c.reader == nil {
		if c.reader, err = c.open(); err != nil {
			return 0, err
		}
	}
	v.Reset(c.Leaf)
	c.reader.Skip(int(from - c.row))
	if rows = most; least == most {
		err = c.reader.Read(rows, v)
	} else {
		rows, _, err = c.reader.ReadUpTo(most, stepBytes, v)
	}
	c.row = from + int64(rows)
	return rows, err
}

func (c *cursor) close() {
	if c.reader != nil {
		c.reader.Close()
		c.reader = nil
	}
}

// take appends the rows base+matches to dst. It decodes runs of close matches, and skips between them.
func (c *cursor) take(dst *column.Vector, base int64, matches []int32, s *scratch) error {
	for len(matches) > 0 {
		first, n := matches[0], 1
		for n < len(matches) && matches[n]-matches[n-1] <= skipGap && matches[n]-first < stepRows {
			n++
		}
		rows, err := c.read(base+int64(first), 1, int(matches[n-1]-first)+1, &s.vector)
		if err != nil {
			return err
		}
		n, _ = slices.BinarySearch(matches[:n], first+int32(rows))
		s.rows, _ = column.Extend(s.rows[:0], n)
		for i, match := range matches[:n] {
			s.rows[i] = match - first
		}
		s.keep(dst, c.Leaf, &s.vector, s.rows, rows)
		matches = matches[n:]
	}
	return nil
}

// keep appends the chosen rows of src, which ascend. src has the given number of rows in all.
func (s *scratch) keep(dst *column.Vector, leaf *column.Field, src *column.Vector, chosen []int32, rows int) {
	const sparse = 16
	switch {
	case len(chosen) == rows:
		dst.Append(leaf, src)
	case leaf.Rep == 0 && len(src.Def) > 0 && sparse*len(chosen) < rows:
		s.keepFew(dst, leaf, src, chosen)
	default:
		s.taker.Load(leaf, src)
		s.taker.Take(dst, chosen)
	}
}

// keepFew counts the NULLs between a few rows, which is cheaper than a Taker's index of every row.
func (s *scratch) keepFew(dst *column.Vector, leaf *column.Field, src *column.Vector, chosen []int32) {
	s.levels, s.positions = s.levels[:0], s.positions[:0]
	var at, position int32
	for _, row := range chosen {
		at, position = row, position+int32(column.CountLevel(src.Def[at:row], leaf.Def))
		if s.levels = append(s.levels, src.Def[row]); src.Def[row] == leaf.Def {
			s.positions = append(s.positions, position)
		}
	}
	values := *src
	values.Len, values.Def = src.NumValues(), nil
	s.taken.Reset(leaf)
	s.taker.Load(leaf, &values)
	s.taker.Take(&s.taken, s.positions)
	taken := s.taken
	taken.Len, taken.Def = len(chosen), s.levels
	dst.Append(leaf, &taken)
}
