package adapt

import (
	"fmt"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// Union finds the schema that holds the rows of several tables. Columns and struct members match
// by name and come in the order in which they were first seen; their types do not depend on the
// order of the tables. Memory grows with the columns, not the tables. The zero value is ready.
type Union struct {
	root node
	last *column.Schema
}

// node gathers the fields that have one path.
type node struct {
	first    *column.Field
	seen     int // tables that have the field
	nullable bool
	mixedIDs bool
	forms    []form // distinct, without the null type

	structs  int // tables in which the field is a struct
	members  []*node
	byName   map[memberKey]*node
	children [2]*node // of a list or map
}

// form is a kind and type that a field has, with the first table to show it.
type form struct {
	field *column.Field
	table string
}

// memberKey tells apart members that share a name.
type memberKey struct {
	name   string
	repeat int
}

// Conflict reports columns that no type can hold without loss. It wraps an *errs.Schema.
type Conflict struct {
	Columns []string // paths, as column.Field.Path gives them
	err     *errs.Schema
}

func (c *Conflict) Error() string { return c.err.Error() }
func (c *Conflict) Unwrap() error { return c.err }

// Add takes in the schema of a table, whose name is for errors.
func (u *Union) Add(table string, s *column.Schema) {
	if u.last == nil || !u.last.Equal(s) {
		u.root.addMembers(table, s.Fields)
		u.last = s
	}
}

// AddKeys takes in further columns of a table, such as its partition keys. They are optional,
// and leave the other columns as required as they were.
func (u *Union) AddKeys(table string, keys []*column.Field) {
	s := column.NewSchema(keys)
	for _, key := range s.Fields {
		key.Nullable = true
	}
	u.root.addMembers(table, s.Fields)
	u.root.structs--
}

func (n *node) addMembers(table string, fields []*column.Field) {
	if n.structs++; n.byName == nil {
		n.byName = make(map[memberKey]*node, len(fields))
	}
	repeats := make(map[string]int, len(fields))
	for _, f := range fields {
		key := memberKey{f.Name, repeats[f.Name]}
		repeats[f.Name]++
		if n.byName[key] == nil {
			n.byName[key] = &node{}
			n.members = append(n.members, n.byName[key])
		}
		n.byName[key].add(table, f)
	}
}

func (n *node) add(table string, f *column.Field) {
	if n.seen++; n.first == nil {
		n.first = f
	}
	n.nullable = n.nullable || f.Nullable || isNull(f)
	n.mixedIDs = n.mixedIDs || f.ID == nil || n.first.ID == nil || *f.ID != *n.first.ID
	if isNull(f) {
		return
	}
	if !slices.ContainsFunc(n.forms, func(o form) bool { return o.field.Kind == f.Kind && o.field.Type == f.Type }) {
		n.forms = append(n.forms, form{f, table})
	}
	if f.Kind == column.Struct {
		n.addMembers(table, f.Children)
		return
	}
	for i, child := range f.Children {
		if n.children[i] == nil {
			n.children[i] = &node{}
		}
		n.children[i].add(table, child)
	}
}

// Schema returns the union so far, or a *Conflict. fixed gives the types of the columns that it
// names, by the rule of column.Schema.Lookup; a name that matches none is an *errs.Usage.
// A column keeps the null type if no table has another for it.
func (u *Union) Schema(fixed []*column.Field) (*column.Schema, error) {
	r := resolver{}
	schema := column.NewSchema(r.members(&u.root))
	if len(fixed) > 0 {
		r = resolver{fixed: map[string]*column.Field{}}
		for _, f := range fixed {
			found, err := schema.Lookup(f.Name)
			if err != nil {
				return nil, err
			}
			r.fixed[found.Path()] = f
		}
		schema = column.NewSchema(r.members(&u.root))
	}
	if r.conflict != nil {
		return nil, r.conflict
	}
	if len(schema.Leaves) > column.MaxColumns {
		return nil, errs.Unsupportedf("the sources have %d columns in all; the limit is %d", len(schema.Leaves), column.MaxColumns)
	}
	return schema, nil
}

type resolver struct {
	fixed    map[string]*column.Field
	conflict *Conflict
}

func (r *resolver) members(parent *node) []*column.Field {
	fields := make([]*column.Field, len(parent.members))
	for i, n := range parent.members {
		fields[i] = r.field(n)
		fields[i].Nullable = fields[i].Nullable || n.seen < parent.structs
	}
	return fields
}

func (r *resolver) field(n *node) *column.Field {
	f := &column.Field{Name: n.first.Name, Nullable: n.nullable, Type: column.NullType}
	if !n.mixedIDs {
		f.ID = n.first.ID
	}
	if r.fixed != nil {
		if fixed := r.fixed[n.first.Path()]; fixed != nil {
			f.Kind, f.Type, f.Children = fixed.Kind, fixed.Type, fixed.Children
			return f
		}
	}
	if len(n.forms) == 0 {
		f.Type = n.first.Type
		return f
	}
	var ok bool
	if f.Type, ok = widestForm(n.forms); !ok {
		r.refuse(n.forms)
	}
	switch f.Kind = n.forms[0].field.Kind; f.Kind {
	case column.Struct:
		f.Children = r.members(n)
	case column.List, column.Map:
		for i := range n.forms[0].field.Children {
			f.Children = append(f.Children, r.field(n.children[i]))
		}
	}
	return f
}

func widestForm(forms []form) (column.Type, bool) {
	types := make([]column.Type, len(forms))
	for i, f := range forms {
		if len(forms) > 1 && f.field.Kind != column.Leaf {
			return column.Type{}, false
		}
		types[i] = f.field.Type
	}
	return widest(types)
}

// refuse records two forms that cannot be united.
func (r *resolver) refuse(forms []form) {
	a, b := forms[0], forms[len(forms)-1]
search:
	for i := range forms {
		for _, other := range forms[:i] {
			if _, ok := widestForm([]form{other, forms[i]}); !ok {
				a, b = other, forms[i]
				break search
			}
		}
	}
	if r.conflict == nil {
		r.conflict = &Conflict{err: &errs.Schema{A: a.table, B: b.table,
			Advice: "no type holds both without loss; choose one with --type COLUMN=TYPE"}}
	}
	r.conflict.Columns = append(r.conflict.Columns, a.field.Path())
	r.conflict.err.Differences = append(r.conflict.err.Differences, typeDifference(a, b))
}

func typeDifference(a, b form) string {
	return fmt.Sprintf("%s: %s in %s, %s in %s", a.field.Path(), a.field.TypeName(), a.table, b.field.TypeName(), b.table)
}
