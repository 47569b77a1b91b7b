package adapt

import (
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// Project returns the schema of the columns that a user names, and the options that map any
// part of the table to it. A struct member becomes a column named by its path.
func Project(table *column.Schema, names []string) (*column.Schema, Options, error) {
	fields := make([]*column.Field, len(names))
	for i, name := range names {
		f, err := table.Lookup(name)
		if err != nil {
			return nil, Options{}, err
		}
		if slices.Contains(fields[:i], f) {
			return nil, Options{}, errs.Usagef("column %q is chosen twice", f.Path())
		}
		fields[i] = f
	}
	schema, options := Lift(fields)
	return schema, options, nil
}

// Lift is Project for fields of the table, each outside lists and maps.
func Lift(fields []*column.Field) (*column.Schema, Options) {
	columns := make([]*column.Field, len(fields))
	for i, f := range fields {
		lifted := *f
		lifted.Name, lifted.Nullable = f.Path(), f.Def > 0
		columns[i] = &lifted
	}
	schema := column.NewSchema(columns)
	options := Options{Origins: map[*column.Field][]string{}}
	for i, f := range fields {
		if f.Parent != nil {
			options.Origins[schema.Fields[i]] = pathOf(f)
		}
	}
	return schema, options
}

func pathOf(f *column.Field) []string {
	if f == nil {
		return nil
	}
	return append(pathOf(f.Parent), f.Name)
}
