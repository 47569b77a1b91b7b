package inlay

import (
	"context"
	"maps"
	"slices"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/scan"
)

// AlterOptions are the options of Alter. All changes apply at once, so Drop, Rename and Cast
// name columns as the source does, and two columns can swap names. a.b is a member of a struct.
type AlterOptions struct {
	Drop []string
	// Rename gives columns new names.
	Rename map[string]string
	// Cast gives columns new types. A value that would change is a *DataError that names its row.
	Cast map[string]string
	// Add puts new columns last in the table, or in the struct that their name leads into.
	Add []NewColumn

	Read  ReadOptions
	Write WriteOptions
	Resources
}

// NewColumn is a column with one value in every row.
type NewColumn struct {
	Name, Type string
	// Value is the value as text; nil is NULL.
	Value *string
}

// AlterResult is the result of Alter.
type AlterResult struct {
	Dest    string `json:"dest"`
	NumRows int64  `json:"num_rows"`
}

// Alter writes src to dst with its columns changed. The chunks of other columns are copied without
// decoding, and nothing of a dropped column reaches dst.
func Alter(ctx context.Context, src Source, dst Dest, opts AlterOptions) (*AlterResult, error) {
	ctx = opts.context(ctx)
	casts, err := parseTypes(opts.Cast)
	if err != nil {
		return nil, err
	}
	// Text is parsed as its final type, as a guess in between could lose the zeros of 1.50.
	table, err := openSettled(ctx, src, opts.Read, opts.Write.adjust, func(o *scan.Options) { o.Hints = casts })
	if err != nil {
		return nil, err
	}
	defer table.Close()
	schema, options, err := opts.edit(table.Schema(), casts)
	if err != nil {
		return nil, err
	}
	table.Reshape(schema, options)
	rows, err := writeTable(ctx, table, dst, ConvertOptions{Read: opts.Read, Write: opts.Write})
	if err != nil {
		return nil, err
	}
	return &AlterResult{Dest: dst.name(), NumRows: rows}, nil
}

func (o *AlterOptions) edit(source *column.Schema, casts []*column.Field) (*column.Schema, adapt.Options, error) {
	e := adapt.NewEdit(source)
	for _, name := range o.Drop {
		e.Drop(name)
	}
	for _, name := range slices.Sorted(maps.Keys(o.Rename)) {
		e.Rename(name, o.Rename[name])
	}
	for _, f := range casts {
		e.Cast(f)
	}
	for _, c := range o.Add {
		if c.Name == "" {
			return nil, adapt.Options{}, errs.Usagef("a new column needs a name")
		}
		f, err := column.ParseField(c.Name, c.Type)
		if err != nil {
			return nil, adapt.Options{}, err
		}
		e.Add(f, c.Value)
	}
	return e.Result()
}
