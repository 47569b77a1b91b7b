package column

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/inlay/inlay/internal/errs"
)

// Lookup finds the field that a user means: by its exact name, else by the only name that
// matches without regard to case. a.b reaches into a struct unless a column is named a.b.
// A name that several columns share is an error.
func (s *Schema) Lookup(name string) (*Field, error) {
	f, err := s.lookup(name)
	if err == nil {
		err = s.Ambiguity(f)
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Ambiguity returns an error if a field, or one that holds it, shares its name with a sibling.
func (s *Schema) Ambiguity(f *Field) error {
	for ; f != nil; f = f.Parent {
		if s.hasTwin(f) {
			return errs.Usagef("several columns are named %q, so it is not clear which is meant; %s", f.Path(), TwinAdvice)
		}
	}
	return nil
}

// TwinAdvice says what to do about columns of one name.
const TwinAdvice = "columns at the top get unique names when written as CSV and read again"

func (s *Schema) hasTwin(f *Field) bool {
	siblings := s.Fields
	if f.Parent != nil {
		siblings = f.Parent.Children
	} else if s.Field(f.Name) == f && len(s.byName) == len(s.Fields) {
		return false
	}
	return slices.ContainsFunc(siblings, func(other *Field) bool { return other != f && other.Name == f.Name })
}

// Twin returns a column or a member of a struct, at any depth, that repeats the name of an earlier one, or nil.
func Twin(fields []*Field) *Field {
	names := map[string]bool{}
	for _, f := range fields {
		if names[f.Name] && (f.Parent == nil || f.Parent.Kind == Struct) {
			return f
		}
		names[f.Name] = true
		if twin := Twin(f.Children); twin != nil {
			return twin
		}
	}
	return nil
}

func (s *Schema) lookup(name string) (*Field, error) {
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
