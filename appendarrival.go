package inlay

import (
	"context"
	"slices"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/inplace"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/tablemeta"
	"github.com/inlay/inlay/internal/work"
)

// arrival is rows that are to be appended, and can be written more than once.
// They are in stage, or else still in the Parquet files of table.
type arrival struct {
	name   string
	schema *column.Schema
	count  int64 // -1 until they are loaded
	table  *scan.Table
	stage  *inplace.Stage

	typed  bool // their types and NULLs are declared, not read from text
	chosen bool // they are not all the rows of their source in its order
	// narrowest is, of several inputs, the one with the fewest columns, which their union would hide.
	narrowest *input

	metadata  []format.KeyValue
	described *column.Schema // by metadata
}

type input struct {
	name   string
	schema *column.Schema
	number int
}

func stagedArrival(name string, stage *inplace.Stage) *arrival {
	return &arrival{name: name, schema: stage.Schema(), described: stage.Schema(), count: stage.Rows(), stage: stage}
}

// open opens a source with its text typed as the destination.
func (a *appender) open(ctx context.Context, src Source, live bool) (_ *arrival, err error) {
	rows, inputs, table := &arrival{count: -1}, 0, a.schema()
	rows.table, err = openTable(ctx, src, a.Read, a.Write.adjust, func(o *scan.Options) {
		o.Text.Live, o.Hints = live, a.hints(table)
		if o.Text.NoHeader && o.Text.Schema == nil && table != nil {
			if positional, err := withTypes(table, o.Text.Types); err == nil { // If not, reading reports the name.
				o.Text.Schema, o.Text.Types = positional, nil
			}
		}
		if live && a.ByName && len(o.Columns) == 0 && o.Where == "" {
			o.Text.Widen = widenExcept(o.Text.Types)
		}
		o.OnInput = func(name string, schema *column.Schema, metadata []format.KeyValue) {
			if inputs == 0 {
				rows.name, rows.described, rows.metadata = name, schema, metadata
			}
			if inputs == 0 || len(schema.Leaves) < len(rows.narrowest.schema.Leaves) {
				rows.narrowest = &input{name, schema, inputs}
			}
			inputs++
		}
	})
	if err != nil {
		return nil, err
	}
	files := rows.table.Files()
	rows.schema = rows.table.Schema()
	if a.ByName && table != nil && files[0].Format != nil && files[0].Format.Headed && !sharesAName(table, rows.schema) {
		rows.close()
		return nil, errs.Usagef("the header of %s names no column of %s; if it is a row of data, pass --no-header", rows.name, a.result.Dest)
	}
	rows.typed = !slices.ContainsFunc(files, func(f scan.File) bool { return f.Format != nil && f.Format.Untyped })
	// The start of a JSON file need not show all its keys, and options may remove or retype columns.
	if f := files[rows.narrowest.number]; inputs == 1 || len(f.Keys) > 0 || f.Format != formats.Parquet && f.Format != formats.CSV ||
		len(a.Read.Columns)+len(a.Read.Types)+len(a.Read.SchemaFile) > 0 || a.Read.Text.NoHeader {
		rows.narrowest = nil
	}
	return rows, nil
}

func sharesAName(a, b *column.Schema) bool {
	return len(a.Fields) == 0 || len(b.Fields) == 0 || slices.ContainsFunc(b.Fields, func(f *column.Field) bool { return a.Field(f.Name) != nil })
}

// hints leaves out the columns that have no type yet, or one that is to be widened.
func (a *appender) hints(table *column.Schema) (hints []*column.Field) {
	if table == nil {
		return nil
	}
	for _, f := range table.Fields {
		if !slices.Contains(a.unhinted, f.Name) && (f.Kind != column.Leaf || f.Type.Logical != column.Null) {
			hint := *f
			hint.Nullable = f.Nullable || a.ByName
			hints = append(hints, &hint)
		}
	}
	return hints
}

// load counts the rows. Those that no footer counts are read now, and staged.
func (a *appender) load(ctx context.Context, rows *arrival) (err error) {
	if rows.count >= 0 {
		return nil
	}
	table, files := rows.table, rows.table.Files()
	selection, err := table.Selection(ctx)
	if err != nil {
		return err
	}
	rows.chosen = selection.Cut || selection.Shuffled
	if table.Stored() && !selection.Shuffled {
		rows.count, err = table.Count(ctx)
	} else {
		err = table.Attempt(ctx, func() error {
			if rows.stage != nil {
				rows.stage.Close()
			}
			rows.schema = table.Schema()
			rows.stage = a.newStage(ctx, rows.name, rows.schema)
			return column.Each(table.Read(ctx), rows.stage.Add)
		})
		rows.count = rows.stage.Rows()
	}
	if err == nil && (len(files) > 1 || len(a.Read.Columns) > 0) {
		outcome := tablemeta.Outcome{Schema: rows.schema, Origins: table.Origins(), Rows: rows.count}
		rows.described, rows.metadata = rows.schema, table.Metadata.Result(work.With(ctx, work.Env{}), outcome)
		err = table.Metadata.Check(outcome)
	}
	if len(files) > 1 {
		rows.name = "the union of the sources"
	}
	return err
}

// newStage stores many rows as the file would, so that their chunks can be copied into it.
func (a *appender) newStage(ctx context.Context, name string, schema *column.Schema) *inplace.Stage {
	options, err := a.Write.parquetOptions(schema)
	if err != nil {
		options = write.Options{} // The options are checked against the file's columns later.
	}
	if f := a.file; f != nil {
		if m, err := adapt.NewMapping(f.Schema, schema, adapt.Options{}); err == nil {
			options = f.Styled(options, m)
		}
	}
	return inplace.NewStage(ctx, name, schema, options)
}

// repeatable reports whether the source of the rows can be opened again.
func (r *arrival) repeatable(src Source) bool {
	var inputs []scan.Input
	for _, f := range r.table.Files() {
		inputs = append(inputs, f.Input)
	}
	return src.repeatable(inputs)
}

// isVoid reports whether there are neither rows nor columns, as in JSON without records.
func (r *arrival) isVoid(ctx context.Context) bool {
	if len(r.schema.Fields) > 0 || r.table == nil {
		return false
	}
	rows, err := r.table.Count(ctx)
	return err == nil && rows == 0
}

// pour gives the rows to a writer of the given schema.
func (r *arrival) pour(ctx context.Context, w *write.Writer, schema *column.Schema) error {
	if r.stage != nil {
		return r.stage.Pour(w, schema)
	}
	r.table.Reshape(schema, adapt.Options{})
	s := &sink{Writer: w, parquet: w}
	return r.table.Walk(ctx, func(parquet.Span) bool { return true }, s.add)
}

func (r *arrival) close() {
	if r == nil {
		return
	}
	if r.stage != nil {
		r.stage.Close()
	}
	r.table.Close()
}
