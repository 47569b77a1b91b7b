package scan

import (
	"context"
	"math"
	"slices"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/expr"
	"github.com/inlay/inlay/internal/filter"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/sorter"
)

// query is the filter and the sort order.
type query struct {
	filter *filter.Filter // nil without a condition; bound to the united fields that it names
	keys   []sorter.Key   // in the united schema
}

func (t *Table) bindQuery() (err error) {
	t.query = query{}
	if t.query.keys, err = sorter.Parse(t.united, t.options.SortBy...); err != nil || t.options.Where == "" {
		return err
	}
	condition, err := expr.Parse(t.options.Where)
	if err != nil {
		return err
	}
	predicate, err := condition.Bind(t.united)
	if err == nil {
		predicate, err = condition.Bind(t.united.Select(predicate.Fields()))
	}
	if err == nil {
		t.query.filter = &filter.Filter{Predicate: predicate, NoSkipping: t.options.NoSkipping}
	}
	return err
}

// with returns a view that has more columns after its own. They may be struct members of the united schema.
func (v view) with(extra []*column.Field) view {
	fields := slices.Clone(v.schema.Fields)
	for _, f := range extra {
		lifted := *f
		lifted.Name, lifted.Nullable = f.Path(), f.Def > 0
		fields = append(fields, &lifted)
	}
	wider := view{column.NewSchema(fields), adapt.Options{Origins: map[*column.Field][]string{}, Constants: map[*column.Field][]byte{}}}
	var carry func(from, to []*column.Field)
	carry = func(from, to []*column.Field) {
		for i, f := range from {
			if origin, ok := v.Origins[f]; ok {
				wider.Origins[to[i]] = origin
			}
			if value, ok := v.Constants[f]; ok {
				wider.Constants[to[i]] = value
			}
			carry(f.Children, to[i].Children)
		}
	}
	carry(v.schema.Fields, wider.schema.Fields)
	for i, f := range extra {
		added := wider.schema.Fields[len(v.schema.Fields)+i]
		for ; f != nil; f = f.Parent {
			wider.Origins[added] = slices.Insert(wider.Origins[added], 0, f.Name)
		}
	}
	return wider
}

// narrow takes over a batch of a wider view, and returns it without the added columns.
func (v view) narrow(b *column.Batch) *column.Batch {
	defer b.Release()
	narrowed := b.View(v.schema, b.Rows, b.Columns[:len(v.schema.Leaves)])
	narrowed.NextLine = b.NextLine
	return narrowed
}

// outputLeaves returns, for each sort key, the leaf of Schema that has its very values, or -1.
func (t *Table) outputLeaves() []int {
	leaves := slices.Repeat([]int{-1}, len(t.query.keys))
	mapping, err := adapt.NewMapping(t.united, t.output.schema, t.output.Options)
	if err != nil {
		return leaves // the walk reports it, with the file's name
	}
	for i, key := range t.query.keys {
		for leaf := range t.output.schema.Leaves {
			if mapping.SameValues(leaf) && mapping.Source(leaf) == key.Leaf {
				leaves[i] = leaf
				break
			}
		}
	}
	return leaves
}

// SortedBy is the order that the table's rows are known to be in, by the leaves of Schema.
func (t *Table) SortedBy() (order []format.SortingColumn) {
	if len(t.query.keys) == 0 {
		return nil
	}
	for i, leaf := range t.outputLeaves() {
		if leaf < 0 {
			break
		}
		order = append(order, format.SortingColumn{ColumnIdx: int32(leaf), Descending: t.query.keys[i].Descending})
	}
	return order
}

// walkSorted walks the rows in the order of the sort keys, which need not be among the columns.
func (t *Table) walkSorted(ctx context.Context, w window, visit Visitor) error {
	keys := slices.Clone(t.query.keys)
	var extra []*column.Field
	for i, leaf := range t.outputLeaves() {
		if leaf < 0 {
			leaf, extra = len(t.output.schema.Leaves)+len(extra), append(extra, t.united.Leaves[keys[i].Leaf])
		}
		keys[i].Leaf = leaf
	}
	wider, limit := t.output.with(extra), int64(0)
	if w.left <= math.MaxInt64-w.skip {
		limit = w.skip + w.left
	}
	return w.through(func(visit Visitor) error {
		from := t
		if len(wider.schema.Leaves) > len(keys) {
			var err error
			if from, err = t.contenders(ctx, limit); err != nil {
				return err
			}
		}
		return column.Each(from.sorted(ctx, wider, keys, limit), func(b *column.Batch) error {
			return visit(Piece{Batch: t.output.narrow(b)})
		})
	}, visit)
}
