package sql

import (
	"context"
	"slices"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/work"
)

// maxDigits is the widest decimal that DuckDB reads; it turns a wider one into a double.
const maxDigits = 38

// substitutes are other types for the columns whose values DuckDB would alter.
type substitutes struct {
	types map[string]string // by top-level column
	// instants names those that lose their UTC mark by it.
	instants []string
}

// cutToMicros reports whether DuckDB reads a type of nanoseconds as one of microseconds.
func cutToMicros(t column.Type) bool {
	return t.Physical == column.Int96 || t.Unit == column.Nanos && (t.UTC || t.Logical == column.Time)
}

func (r *relation) substitutes(ctx context.Context) (s substitutes, err error) {
	s.types = map[string]string{}
	for _, file := range r.files {
		for _, f := range file.schema.Fields {
			if s.types[f.Name] != "" || !slices.ContainsFunc(file.schema.Leaves[f.First:f.End], mayChange) {
				continue
			}
			if err := s.consider(ctx, file.Path, f); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

func mayChange(leaf *column.Field) bool {
	return leaf.Type.Precision > maxDigits || cutToMicros(leaf.Type)
}

func (s *substitutes) consider(ctx context.Context, path string, f *column.Field) error {
	exact := column.NewSchema([]*column.Field{f})
	changes := slices.ContainsFunc(exact.Leaves, func(leaf *column.Field) bool { return leaf.Type.Precision > maxDigits })
	if !changes {
		// Most such columns hold whole microseconds, and reading one costs less than copying its file.
		err := withFooter(ctx, path, func(file *parquet.File) error { return findNanos(ctx, file, exact) })
		if changes = err == errNeedsCopy; !changes {
			return err
		}
	}
	for _, leaf := range exact.Leaves {
		switch {
		case !mayChange(leaf):
		case leaf.Type.Logical == column.Decimal || leaf.Type.Logical == column.Time:
			leaf.Type = column.StringType
		default:
			if leaf.Type.UTC && leaf.Parent == nil {
				s.instants = append(s.instants, f.Name)
			}
			leaf.Type = column.TimestampType(column.Nanos, false)
		}
	}
	s.types[f.Name] = exact.Fields[0].TypeName()
	return nil
}

// findNanos returns errNeedsCopy if some columns of a file have a part of a microsecond that DuckDB would cut.
func findNanos(ctx context.Context, file *parquet.File, columns *column.Schema) error {
	mapping, err := adapt.NewMapping(file.Schema, columns, adapt.Options{})
	if err != nil {
		return err
	}
	return work.Each(ctx, len(file.Meta.RowGroups), func(_, rowGroup int) error {
		span := file.Span(rowGroup)
		span.Map = mapping
		var scratch column.Values
		return column.Each(span.Reader(work.Serial(ctx)), func(b *column.Batch) error {
			defer b.Release()
			for i, leaf := range columns.Leaves {
				if cutToMicros(leaf.Type) && hasNanos(b.Columns[i].Plain(&scratch)) {
					return errNeedsCopy
				}
			}
			return nil
		})
	})
}

func hasNanos(values *column.Values) bool {
	if values.Width == 8 {
		return slices.ContainsFunc(column.As[int64](values.Data), func(nanos int64) bool { return nanos%1000 != 0 })
	}
	for i := range values.Len() {
		if _, nanos := column.Int96Time(values.At(i)); nanos%1000 != 0 {
			return true
		}
	}
	return false
}
