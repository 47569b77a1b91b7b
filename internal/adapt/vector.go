package adapt

import (
	"bytes"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// ErrNull is the cause of the error for a NULL where the target requires a value.
var ErrNull = errors.New("NULL in a column that does not allow it")

// Vector returns a read-only view of a target leaf over some rows. src holds those rows of the
// leaf's Source, and may be nil if there is none. The view shares what it can with src.
// An error is an *errs.Data that counts rows from the start of src: see Locate.
func (m *Mapping) Vector(leaf int, src *column.Vector, rows int) (column.Vector, error) {
	l, target := &m.leaves[leaf], m.To.Leaves[leaf]
	var v column.Vector
	if l.filler != nil {
		v = l.fill(target, src, rows)
	} else {
		v = *src
		if l.levels != nil && len(v.Def) > 0 {
			v.Def = translate(v.Def, l.levels)
		}
	}
	if slices.Contains(l.levels, forbidden) {
		if entry := bytes.IndexByte(v.Def, forbidden); entry >= 0 {
			return column.Vector{}, errorAt(target, &v, entry, ErrNull)
		}
	}
	if l.cast != nil {
		if value, err := l.cast.vector(&v); err != nil {
			return column.Vector{}, errorAt(target, &v, entryOf(target, &v, value), err)
		}
	}
	return v, nil
}

// Batch takes over a batch of From, of which only the leaves in Needs must be filled, and returns
// its rows under To. On failure it releases the batch, and the error names the first bad row.
func (m *Mapping) Batch(b *column.Batch) (*column.Batch, error) {
	if m.identity && b.Schema == m.To {
		return b, nil
	}
	defer b.Release()
	columns := make([]column.Vector, len(m.leaves))
	var first *errs.Data
	for i := range m.leaves {
		var src *column.Vector
		if source := m.leaves[i].source; source >= 0 {
			src = &b.Columns[source]
		}
		var (
			err error
			bad *errs.Data
		)
		if columns[i], err = m.Vector(i, src, b.Rows); errors.As(err, &bad) && (first == nil || bad.Row < first.Row) {
			first = bad
		}
	}
	if first != nil {
		return nil, first
	}
	view := b.View(m.To, b.Rows, columns)
	view.NextLine = b.NextLine
	return view, nil
}

// Reader returns the rows of r under To. Its errors name path and count rows from r's first.
func (m *Mapping) Reader(r column.Reader, path string) column.Reader {
	return &reader{Reader: r, mapping: m, path: path}
}

type reader struct {
	column.Reader
	mapping *Mapping
	path    string
	rows    int64
}

func (r *reader) Next() (*column.Batch, error) {
	b, err := r.Reader.Next()
	if err != nil {
		return nil, err
	}
	if b, err = r.mapping.Batch(b); err != nil {
		return nil, Locate(err, r.path, r.rows)
	}
	r.rows += int64(b.Rows)
	return b, nil
}

// Locate completes an error of this package with the file, and with the number of its rows
// that came before the vector or batch. It returns any other error as it is.
func Locate(err error, path string, rowsBefore int64) error {
	var data *errs.Data
	if !errors.As(err, &data) || data.Path != "" {
		return err
	}
	located := *data
	if located.Path = path; located.Row > 0 {
		located.Row += rowsBefore
	}
	return &located
}

func translate(from, levels []uint8) []uint8 {
	var table [256]uint8
	copy(table[:], levels)
	to := make([]uint8, len(from))
	for i, level := range from {
		to[i] = table[level]
	}
	return to
}

// fill has an entry wherever shape has one for the field around the leaf or above it.
func (l *leafMapping) fill(target *column.Field, shape *column.Vector, rows int) column.Vector {
	v := column.Vector{Len: rows, Values: column.Values{Width: target.Type.Width()}}
	last := len(l.levels) - 1
	switch {
	case l.source >= 0:
		for i := range shape.Len {
			if len(shape.Rep) > 0 && shape.Rep[i] > l.depth() {
				continue
			}
			level := last
			if len(shape.Def) > 0 {
				level = min(int(shape.Def[i]), last)
			}
			v.Def = append(v.Def, l.levels[level])
			if target.Rep > 0 {
				var rep uint8
				if len(shape.Rep) > 0 {
					rep = shape.Rep[i]
				}
				v.Rep = append(v.Rep, rep)
			}
		}
		v.Len = len(v.Def)
	case l.levels[last] != target.Def:
		if v.Def = zeros(rows); l.levels[last] != 0 {
			v.Def = column.AppendLevel(nil, l.levels[last], rows)
		}
		if target.Rep > 0 {
			v.Rep = zeros(rows)
		}
	}
	if l.filler.constant.ID != 0 {
		values := v.Len
		if len(v.Def) > 0 {
			values = column.CountLevel(v.Def, target.Def)
		}
		v.Dict, v.Index = l.filler.constant, column.As[int32](zeros(4*values))
	}
	return v
}

// depth is the number of lists and maps that hold the place of a missing field.
func (l *leafMapping) depth() uint8 {
	around := l.filler.around
	if around.Kind == column.Struct {
		return around.Rep
	}
	return around.Rep + 1
}

var sharedZeros atomic.Pointer[[]byte]

// zeros returns read-only memory, shared so that NULL and constant columns cost nothing per row.
func zeros(n int) []byte {
	if shared := sharedZeros.Load(); shared != nil && len(*shared) >= n {
		return (*shared)[:n:n]
	}
	grown := make([]byte, max(n, 1<<16))
	sharedZeros.Store(&grown)
	return grown[:n:n]
}

// entryOf returns the entry that holds the vector's nth value.
func entryOf(leaf *column.Field, v *column.Vector, n int) int {
	for entry, def := range v.Def {
		if def == leaf.Def {
			if n == 0 {
				return entry
			}
			n--
		}
	}
	return n
}

func errorAt(leaf *column.Field, v *column.Vector, entry int, cause error) error {
	row := entry + 1
	if leaf.Rep > 0 {
		row = column.CountLevel(v.Rep[:entry+1], 0)
	}
	return &errs.Data{Row: int64(row), Column: leaf.Path(), Err: cause}
}
