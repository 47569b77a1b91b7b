package adapt

import "github.com/inlay/inlay/internal/column"

// Grow returns the schema under which a stored table takes in new rows, changing it as little as it can.
// wanted is the Union of the two, or the table's own schema if no field may be added or widened.
// A required field stays so if the rows have it, unless relax is set and it is optional in them.
func Grow(table, rows, wanted *column.Schema, relax bool) *column.Schema {
	root := func(s *column.Schema) *column.Field { return &column.Field{Kind: column.Struct, Children: s.Fields} }
	grown := column.NewSchema(grow(root(table), root(rows), root(wanted), relax).Children)
	if grown.Equal(table) {
		return table
	}
	return grown
}

func grow(stored, incoming, wanted *column.Field, relax bool) *column.Field {
	if stored == nil || stored.Kind != wanted.Kind {
		return wanted
	}
	f := *wanted
	f.ID, f.Nullable = stored.ID, stored.Nullable || incoming == nil || isNull(incoming) || relax && incoming.Nullable
	if sameMeaning(stored.Type, wanted.Type) || stored.Type == column.Int96Type {
		f.Type = stored.Type
	}
	if f.Kind == column.Leaf {
		return &f
	}
	if incoming == nil || incoming.Kind != f.Kind {
		incoming = stored // The field is NULL in the new rows, which asks nothing of its children.
	}
	f.Children = make([]*column.Field, len(wanted.Children))
	inStored, inIncoming := counterparts(stored), counterparts(incoming)
	for i, child := range wanted.Children {
		f.Children[i] = grow(inStored(i, child), inIncoming(i, child), child, relax)
	}
	return &f
}

// counterparts returns the function that finds, among the children of f, the one that matches
// the ith child of another field. It must be asked for those in order.
func counterparts(f *column.Field) func(i int, child *column.Field) *column.Field {
	if f.Kind == column.Struct {
		names := newMatcher(f.Children, nil)
		return func(_ int, child *column.Field) *column.Field { return names.next(child.Name) }
	}
	return func(i int, _ *column.Field) *column.Field { return f.Children[i] }
}
