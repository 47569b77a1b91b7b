package compare

import (
	"context"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/render"
	"github.com/inlay/inlay/internal/work"
)

// flatSchema has an optional leaf for each pair: of their type if they share one, and else of text.
// A nested column that is the same in both tables stays as it is, unless it is a key.
func flatSchema(pairs, keys []Pair) *column.Schema {
	fields := make([]*column.Field, len(pairs))
	for i, p := range pairs {
		switch {
		case p.sameLeaves():
			fields[i] = column.Optional(p.A.Path(), p.A.Type)
		case p.A.Equal(p.B) && !slices.Contains(keys, p):
			fields[i] = p.A
		default:
			fields[i] = column.Optional(p.A.Path(), column.StringType)
		}
	}
	return column.NewSchema(fields)
}

func (p Pair) sameLeaves() bool {
	return p.A.Kind == column.Leaf && p.B.Kind == column.Leaf && p.A.Type == p.B.Type
}

// flattener reads one table under the flat schema.
type flattener struct {
	column.Reader
	ctx     context.Context
	schema  *column.Schema
	columns []func(*column.Batch) column.Vector // by leaf
}

// flatten takes the A side of each pair from r.
func flatten(ctx context.Context, r column.Reader, schema *column.Schema, pairs []Pair) column.Reader {
	f := &flattener{Reader: r, ctx: ctx, schema: schema}
	for i, p := range pairs {
		if schema.Fields[i].Kind == column.Leaf {
			f.columns = append(f.columns, p.flattenA())
			continue
		}
		for leaf := p.A.First; leaf < p.A.End; leaf++ {
			f.columns = append(f.columns, func(b *column.Batch) column.Vector { return b.Columns[leaf] })
		}
	}
	return f
}

func (f *flattener) Next() (*column.Batch, error) {
	b, err := f.Reader.Next()
	if err != nil {
		return nil, err
	}
	defer b.Release()
	columns := make([]column.Vector, len(f.columns))
	err = work.Each(f.ctx, len(columns), func(_, i int) error {
		columns[i] = f.columns[i](b)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b.View(f.schema, b.Rows, columns), nil
}

func (p Pair) flattenA() func(*column.Batch) column.Vector {
	f := p.A
	switch {
	case p.sameLeaves():
		return func(b *column.Batch) column.Vector { return oneLevel(f, b.Columns[f.First]) }
	case p.B.Kind == column.Leaf && p.B.Type.IsText(): // that side holds the cells of a CSV file, perhaps
		return func(b *column.Batch) (v column.Vector) {
			for _, cell := range render.TextCells(b, f) {
				v.Values.Data = append(v.Values.Data, cell...)
				endCell(&v, cell != nil)
			}
			return v
		}
	}
	spell := newSpeller(f, Declaration(f, false) != Declaration(p.B, false))
	var cursor column.Cursor
	return func(b *column.Batch) (v column.Vector) {
		cursor.Reset(b)
		for range b.Rows {
			present := !cursor.Null(f)
			if present {
				v.Values.Data = spell(v.Values.Data, &cursor)
			} else {
				cursor.Skip(f)
			}
			endCell(&v, present)
		}
		return v
	}
}

func endCell(v *column.Vector, present bool) {
	if v.Len++; present {
		v.Def = append(v.Def, 1)
		v.Values.EndValue()
	} else {
		v.Def = append(v.Def, 0)
	}
}

// oneLevel gives a leaf outside lists the levels of an optional column.
func oneLevel(leaf *column.Field, v column.Vector) column.Vector {
	switch {
	case v.NumValues() == v.Len:
		v.Def = nil
	case leaf.Def > 1:
		v.Def = slices.Clone(v.Def)
		for i := range v.Def {
			v.Def[i] /= leaf.Def
		}
	}
	return v
}
