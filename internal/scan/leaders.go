package scan

import (
	"context"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/expr"
	"github.com/inlay/inlay/internal/filter"
	"github.com/inlay/inlay/internal/sorter"
)

// rowsPerLeader is how rare the wanted rows must be to repay reading the first sort key twice.
const rowsPerLeader = 100

// contenders returns the table without rows that cannot be among the first limit in the sort order.
// It sorts the first key alone, and filters by the last value in reach, so the other columns are read only near a contender.
func (t *Table) contenders(ctx context.Context, limit int64) (*Table, error) {
	key := t.query.keys[0]
	leaf := t.united.Leaves[key.Leaf]
	if limit == 0 || !t.Stored() || t.query.filter != nil || t.options.NoSkipping || !expr.Alike(leaf.Type, leaf.Type) {
		return t, nil
	}
	if rows, err := t.count(ctx, everything); err != nil || rows/rowsPerLeader < limit {
		return t, err
	}
	alone := view{schema: column.NewSchema(nil)}.with([]*column.Field{leaf})
	var last []byte
	values := int64(0)
	err := column.Each(t.sorted(ctx, alone, []sorter.Key{{Descending: key.Descending}}, limit), func(b *column.Batch) error {
		defer b.Release()
		if v := &b.Columns[0]; v.NumValues() > 0 {
			last, values = append([]byte{}, v.Value(v.NumValues()-1)...), values+int64(v.NumValues())
		}
		return nil
	})
	if err != nil || values < limit { // NULLs are in reach too.
		return t, err
	}
	top := slices.IndexFunc(t.united.Fields, func(f *column.Field) bool { return key.Leaf < f.End })
	tested := t.united.Select([]int{top})
	narrowed := *t
	narrowed.query.filter = &filter.Filter{
		Predicate: expr.UpTo(tested, tested.Leaves[key.Leaf-t.united.Fields[top].First], last, key.Descending),
	}
	return &narrowed, nil
}

// sorted reads the table's rows under a view, and sorts them by leaves of that view.
func (t *Table) sorted(ctx context.Context, to view, keys []sorter.Key, limit int64) column.Reader {
	rows := pull(ctx, func(ctx context.Context, visit Visitor) error { return t.walkInOrder(ctx, to, everything, nil, visit) })
	return sorter.New(ctx, rows, to.schema, keys, limit)
}
