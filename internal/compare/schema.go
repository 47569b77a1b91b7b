// Package compare finds the differences between two tables: in their columns, and in their rows,
// paired in order or by key. It streams, so the tables may be of any size.
package compare

import (
	"slices"

	"github.com/inlay/inlay/internal/column"
)

// Pair is a column of the first table and its namesake in the second.
type Pair struct{ A, B *column.Field }

// Columns is how the top-level fields of two schemas correspond.
type Columns struct {
	Removed, Added []*column.Field
	Shared         []Pair // in the first table's order
	Reordered      bool   // the second has the shared columns in another order
}

// MatchColumns pairs fields by exact name. Where a name repeats, the nth goes with the nth.
func MatchColumns(a, b *column.Schema) (c Columns) {
	unused := map[string][]*column.Field{}
	for _, f := range b.Fields {
		unused[f.Name] = append(unused[f.Name], f)
	}
	for _, f := range a.Fields {
		if others := unused[f.Name]; len(others) == 0 {
			c.Removed = append(c.Removed, f)
		} else {
			c.Shared, unused[f.Name] = append(c.Shared, Pair{f, others[0]}), others[1:]
		}
	}
	for _, f := range b.Fields {
		if slices.Contains(unused[f.Name], f) {
			c.Added = append(c.Added, f)
		}
	}
	c.Reordered = !slices.IsSortedFunc(c.Shared, func(x, y Pair) int { return x.B.First - y.B.First })
	return c
}

// Declaration is a field's type as users see it, with "not null" wherever that holds if nullability is set.
// Two fields that differ only in storage, as two decimals may, have one declaration.
func Declaration(f *column.Field, nullability bool) string {
	switch {
	case !nullability:
		return allNullable(f).TypeName()
	case !f.Nullable:
		return f.TypeName() + " not null"
	}
	return f.TypeName()
}

func allNullable(f *column.Field) *column.Field {
	relaxed := *f
	relaxed.Nullable, relaxed.Children = true, nil
	for _, child := range f.Children {
		relaxed.Children = append(relaxed.Children, allNullable(child))
	}
	return &relaxed
}
