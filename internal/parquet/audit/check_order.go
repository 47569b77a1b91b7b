package audit

import (
	"fmt"
	"math"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
)

// orderCheck follows a row group's rows through the order that its footer declares.
type orderCheck struct {
	file  *parquet.File
	group int
	keys  []sortKey
	rows  int64
}

type sortKey struct {
	format.SortingColumn
	leaf     *column.Field
	compare  func(a, b []byte) int
	cursor   column.Cursor
	previous []byte
	wasNull  bool
}

// newOrderCheck keeps the keys before the first one inside a list, whose order is not defined.
func newOrderCheck(f *parquet.File, group int) (*orderCheck, error) {
	o := &orderCheck{file: f, group: group}
	for _, key := range f.Meta.RowGroups[group].SortingColumns {
		if key.ColumnIdx < 0 || int(key.ColumnIdx) >= len(f.Schema.Leaves) {
			return nil, o.faultf("it is declared to be sorted by column %d, which does not exist", key.ColumnIdx)
		}
		leaf := f.Schema.Leaves[key.ColumnIdx]
		if leaf.Rep > 0 {
			break
		}
		o.keys = append(o.keys, sortKey{SortingColumn: key, leaf: leaf, compare: column.Comparer(leaf.Type), wasNull: true})
	}
	return o, nil
}

func (o *orderCheck) faultf(message string, args ...any) error {
	return &errs.Data{Path: o.file.Name, RowGroup: new(o.group), Err: fmt.Errorf(message, args...)}
}

func (o *orderCheck) check(b *column.Batch) error {
	for i := range o.keys {
		o.keys[i].cursor.Reset(b)
	}
	for range b.Rows {
		order := 0
		for i := range o.keys {
			if step := o.keys[i].advance(); order == 0 {
				order = step
			}
		}
		if o.rows++; order < 0 && o.rows > 1 {
			return o.faultf("it is declared to be sorted by %s, but its row %d is out of order",
				strings.Join(sortKeys(o.file, o.group), ", "), o.rows)
		}
	}
	return nil
}

// advance takes the key's next value, and returns how it sorts against the one before.
func (k *sortKey) advance() (order int) {
	null, wasNull := k.cursor.Null(k.leaf), k.wasNull
	if k.wasNull = null; null {
		k.cursor.Skip(k.leaf)
	} else {
		value := k.cursor.Value(k.leaf)
		if !wasNull {
			order = k.compareValues(value, k.previous)
		}
		k.previous = append(k.previous[:0], value...)
	}
	switch null {
	case wasNull:
		return order
	case k.NullsFirst:
		return -1
	}
	return 1
}

// compareValues lets NaN stand anywhere, since engines disagree on its place.
func (k *sortKey) compareValues(a, b []byte) int {
	switch {
	case k.leaf.Type.IsFloat() && math.IsNaN(column.FloatOf(a)) != math.IsNaN(column.FloatOf(b)):
		return 1
	case k.Descending:
		return k.compare(b, a)
	}
	return k.compare(a, b)
}
