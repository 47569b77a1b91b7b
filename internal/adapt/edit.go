package adapt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parse"
)

// Edit collects changes to a schema, each naming fields as the original does.
// The first error is kept for Result.
type Edit struct {
	from    *column.Schema
	dropped map[*column.Field]bool
	names   map[*column.Field]string
	casts   map[*column.Field]*column.Field
	added   map[*column.Field][]addition // by struct; nil is the table
	err     error
}

type addition struct {
	field *column.Field
	value []byte
}

// NewEdit starts with no change.
func NewEdit(from *column.Schema) *Edit {
	return &Edit{
		from: from, dropped: map[*column.Field]bool{}, names: map[*column.Field]string{},
		casts: map[*column.Field]*column.Field{}, added: map[*column.Field][]addition{},
	}
}

func (e *Edit) failf(format string, args ...any) { e.err = cmp.Or(e.err, errs.Usagef(format, args...)) }

// lookup is column.Schema.Lookup, and also reaches by full path into lists and maps.
func (e *Edit) lookup(name string) (*column.Field, error) {
	f, err := e.from.Lookup(name)
	for i := 0; f == nil && i < len(e.from.Leaves); i++ {
		for f = e.from.Leaves[i]; f != nil && f.Path() != name; {
			f = f.Parent
		}
	}
	if f != nil {
		return f, nil
	}
	return nil, err
}

// find returns nil after an error. member demands a column or a member of a struct.
func (e *Edit) find(name string, member bool) *column.Field {
	f, err := e.lookup(name)
	if err != nil {
		e.err = cmp.Or(e.err, err)
		return nil
	}
	if member && f.Parent != nil && f.Parent.Kind != column.Struct {
		e.failf("%q is part of a list or map, and cannot be dropped or renamed apart from it", name)
	}
	e.err = cmp.Or(e.err, e.from.Ambiguity(f))
	for holder := f; holder != nil; holder = holder.Parent {
		if e.dropped[holder] || holder != f && e.casts[holder] != nil {
			e.failf("%q cannot be changed, as %q is dropped or cast", name, holder.Path())
		}
	}
	return f
}

// Drop leaves a field out.
func (e *Edit) Drop(name string) {
	if f, _ := e.lookup(name); f == nil || !e.dropped[f] {
		e.dropped[e.find(name, true)] = true
	}
}

// Rename gives a field a new name. That of a member may start with its struct's path.
func (e *Edit) Rename(name, to string) {
	f := e.find(name, true)
	if f != nil && f.Parent != nil {
		to = strings.TrimPrefix(to, f.Parent.Path()+".")
	}
	if e.names[f] = to; to == "" {
		e.failf("%q needs a new name", name)
	}
}

// Cast gives the field that to names its type. The field stays required if it was.
func (e *Edit) Cast(to *column.Field) {
	f := e.find(to.Name, false)
	if f == nil {
		return
	}
	e.casts[f] = to
	before, after := *f, *to
	after.Name = f.Name
	m, err := NewMapping(column.NewSchema([]*column.Field{&before}), column.NewSchema([]*column.Field{&after}), Options{})
	if err != nil {
		e.failf("%v", err)
		return
	}
	kept := 0
	for _, l := range m.leaves {
		if l.filler == nil {
			kept++
		}
	}
	if f.Kind != column.Leaf && kept < len(slices.DeleteFunc(slices.Clone(m.From.Leaves), isNull)) {
		e.failf("casting %q to %s would lose some of its members; use --drop or --rename for those", f.Path(), to.TypeName())
	}
}

// Add appends a field to the table, or to a struct if its name is the struct's path, a dot and a name.
// value is the text of its value in every row, or nil for NULL.
func (e *Edit) Add(f *column.Field, value *string) {
	added, parent := addition{field: new(*f)}, (*column.Field)(nil)
	if dot := strings.LastIndexByte(f.Name, '.'); dot > 0 {
		if holder, _ := e.lookup(f.Name[:dot]); holder != nil && holder.Kind == column.Struct {
			parent, added.field.Name = e.find(f.Name[:dot], false), f.Name[dot+1:]
		}
	}
	var err error
	switch {
	case value == nil && !f.Nullable:
		e.failf("the new column %q is not null, so it needs a value", f.Name)
	case value != nil && f.Kind != column.Leaf:
		e.failf("the new column %q is %s, and can only start as NULL", f.Name, f.TypeName())
	case value != nil:
		if added.value, err = parse.For(f.Type)([]byte{}, []byte(*value)); err != nil {
			e.failf("the value of the new column %q: %v", f.Name, err)
		}
	}
	e.added[parent] = append(e.added[parent], added)
}

// Result returns the changed schema and the options that map the original to it.
func (e *Edit) Result() (*column.Schema, Options, error) {
	if e.err != nil {
		return nil, Options{}, e.err
	}
	to := column.NewSchema(e.apply(nil, e.from.Fields))
	options := Options{Origins: map[*column.Field][]string{}, Constants: map[*column.Field][]byte{}}
	e.trace(nil, e.from.Fields, to.Fields, options)
	return to, options, e.err
}

func (e *Edit) apply(parent *column.Field, fields []*column.Field) (changed []*column.Field) {
	uses := map[string]int{}
	var fresh []string
	for _, f := range fields {
		if e.dropped[f] {
			continue
		}
		c := *f
		if name, renamed := e.names[f]; renamed {
			c.Name, fresh = name, append(fresh, name)
		}
		if to := e.casts[f]; to != nil {
			c.Kind, c.Type, c.Children, c.Nullable = to.Kind, to.Type, to.Children, f.Nullable && to.Nullable
		} else if f.Kind != column.Leaf {
			c.Children = e.apply(f, f.Children)
		}
		changed = append(changed, &c)
	}
	for _, added := range e.added[parent] {
		changed, fresh = append(changed, added.field), append(fresh, added.field.Name)
	}
	for _, f := range changed {
		uses[f.Name]++
	}
	for _, name := range fresh {
		if uses[name] > 1 {
			e.failf("two columns would be named %q", name)
		}
	}
	if len(changed) == 0 && parent != nil {
		e.failf("no member of %q would be left; drop it as a whole", parent.Path())
	} else if len(changed) == 0 {
		e.failf("no column would be left")
	}
	return changed
}

// trace walks the result of apply beside the original, and records where its fields come from.
func (e *Edit) trace(parent *column.Field, fields, changed []*column.Field, options Options) {
	for _, f := range fields {
		if e.dropped[f] {
			continue
		}
		if changed[0].Name != f.Name {
			options.Origins[changed[0]] = []string{f.Name}
		}
		if f.Kind != column.Leaf && e.casts[f] == nil {
			e.trace(f, f.Children, changed[0].Children, options)
		}
		changed = changed[1:]
	}
	for i, added := range e.added[parent] {
		options.Origins[changed[i]], options.Constants[changed[i]] = nil, added.value
	}
}
