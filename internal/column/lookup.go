package column

import (
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/inlay/inlay/internal/errs"
)

// Lookup finds the field that a user means: by its exact name, else by the only name that
// matches without regard to case. a.b reaches into a struct unless a column is named a.b.
func (s *Schema) Lookup(name string) (*Field, error) {
	if f := s.Field(name); f != nil {
		return f, nil
	}
	var folded []*Field
	nearest, distance := "", max(2, len(name)/3)+1
	for f := range s.addressable {
		path := f.Path()
		if path == name {
			return f, nil
		}
		if strings.EqualFold(path, name) {
			folded = append(folded, f)
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(path), strings.ToLower(name)); d < distance {
			nearest, distance = path, d
		}
	}
	switch {
	case len(folded) == 1:
		return folded[0], nil
	case len(folded) > 1:
		return nil, errs.Usagef("column %q could be %q or %q; give its exact letter case", name, folded[0].Path(), folded[1].Path())
	case nearest != "":
		return nil, errs.Usagef("no column %q; did you mean %q?", name, nearest)
	}
	const shown = 12
	names := s.Names()
	if len(names) > shown {
		names = append(names[:shown], "…")
	}
	return nil, errs.Usagef("no column %q; the columns are %s", name, strings.Join(names, ", "))
}

// addressable yields the top-level fields and the members of structs outside lists and maps.
func (s *Schema) addressable(yield func(*Field) bool) {
	var walk func([]*Field) bool
	walk = func(fields []*Field) bool {
		for _, f := range fields {
			if !yield(f) || f.Kind == Struct && !walk(f.Children) {
				return false
			}
		}
		return true
	}
	walk(s.Fields)
}
