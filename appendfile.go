package inlay

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/inplace"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/tablemeta"
	"github.com/inlay/inlay/internal/work"
)

// edit is editFile for the destination, which it leaves in a.file.
func (a *appender) edit(ctx context.Context, do func(storage.Editor) error) error {
	if f, _ := formats.OfPath(a.path); a.Create && f != nil && f != formats.Parquet {
		return errs.Usagef("only Parquet can be appended to, and the name %s says %s", a.result.Dest, f.Name)
	}
	opened := false
	err := editFile(ctx, a.path, a.Create, func(editor storage.Editor, f *inplace.File) error {
		if opened, a.file, a.result.NumRows = true, f, 0; f != nil {
			a.result.NumRows = f.NumRows
		}
		return do(editor)
	})
	if !opened && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; --create starts a new file", err)
	}
	return err
}

// create starts the file. empty holds a file of no bytes that is to be replaced, or is nil.
func (a *appender) create(ctx context.Context, empty storage.Editor, rows *arrival) error {
	options, err := a.Write.parquetOptions(rows.schema)
	if err != nil {
		return err
	}
	var metadata tablemeta.Set
	metadata.Add(rows.name, rows.described, rows.metadata)
	options.Metadata = describing(ctx, &metadata, tablemeta.Outcome{Schema: rows.schema, Shuffled: rows.chosen, Extra: a.Write.Meta})
	if rows.table != nil {
		options.SortedBy = rows.table.SortedBy()
	}
	var out storage.Output
	if empty != nil {
		out, err = empty.Replace()
	} else {
		out, err = storage.Create(ctx, a.path, false)
	}
	if err != nil {
		return err
	}
	return inplace.WriteFile(ctx, out, rows.schema, options, func(w *write.Writer) error { return rows.pour(ctx, w, rows.schema) })
}

// extend keeps the file's required columns required for as long as no NULL is met,
// since making one optional means rewriting the file.
func (a *appender) extend(ctx context.Context, f *inplace.File, rows *arrival) error {
	wanted, err := a.wanted(f.Schema, rows)
	if err != nil {
		return err
	}
	err = a.extendAs(ctx, f, rows, adapt.Grow(f.Schema, rows.schema, wanted, false))
	if errors.Is(err, adapt.ErrNull) && (a.ByName || rows.typed) {
		return a.extendAs(ctx, f, rows, adapt.Grow(f.Schema, rows.schema, wanted, true))
	}
	if errors.Is(err, adapt.ErrNull) {
		return fmt.Errorf("%w; --by-name makes the column optional", err)
	}
	return err
}

// wanted returns the columns and types of the table with the rows, or says why they do not fit.
func (a *appender) wanted(table *column.Schema, rows *arrival) (*column.Schema, error) {
	if table.Equal(rows.schema) && rows.narrowest == nil {
		return table, nil
	}
	if a.ByName {
		var union adapt.Union
		union.Add(a.result.Dest, table)
		union.Add(rows.name, rows.schema)
		return union.Schema(nil)
	}
	err := adapt.Fit(a.result.Dest, table, rows.name, rows.schema)
	if err == nil && rows.narrowest != nil {
		err = adapt.Fit(a.result.Dest, table, rows.narrowest.name, rows.narrowest.schema)
	}
	return table, err
}

func (a *appender) extendAs(ctx context.Context, f *inplace.File, rows *arrival, schema *column.Schema) error {
	if rows.count == 0 && schema == f.Schema && len(a.Write.Meta) == 0 {
		return nil
	}
	options, err := a.Write.parquetOptions(schema)
	if err != nil {
		return err
	}
	var metadata tablemeta.Set
	metadata.Add(f.Name, f.Schema, f.Meta.KeyValueMetadata)
	metadata.AddAppended(rows.name, rows.described, rows.metadata)
	outcome := tablemeta.Outcome{Schema: schema, Extra: withOwnKeys(f, a.Write.Meta)}
	if err := metadata.Check(outcome); err != nil {
		return err
	}
	options.Metadata = describing(ctx, &metadata, outcome)
	err = f.Append(ctx, inplace.Addition{
		Schema: schema, Rows: rows.count, Options: options,
		Write: func(w *write.Writer) error { return rows.pour(ctx, w, schema) },
	})
	if err == nil && schema != f.Schema {
		work.Notef(ctx, "rewrote %s, as its columns changed: %s", f.Name, strings.Join(changedColumns(f.Schema, schema), ", "))
	}
	return err
}

func changedColumns(before, after *column.Schema) (changes []string) {
	for _, f := range after.Fields {
		switch old := before.Field(f.Name); {
		case old == nil:
			changes = append(changes, f.Name+" is new")
		case old.TypeName() != f.TypeName():
			changes = append(changes, f.Name+" is now "+f.TypeName())
		case old.Nullable != f.Nullable:
			changes = append(changes, f.Name+" is now optional")
		}
	}
	return changes
}
