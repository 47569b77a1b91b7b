package sql

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/work"
)

// maxDigits is the widest decimal that DuckDB reads; it turns a wider one into a double.
const maxDigits = 38

// substitutes are other forms for what DuckDB would alter or refuse.
type substitutes struct {
	types map[string]string // by top-level column
	// encodings, by leaf, and compression replace those that DuckDB lacks.
	compression string
	encodings   map[string]string
	// instants names those that lose their UTC mark by it.
	instants []string
}

// cutToMicros reports whether DuckDB reads a type of nanoseconds as one of microseconds.
func cutToMicros(t column.Type) bool {
	return t.Physical == column.Int96 || t.Unit == column.Nanos && (t.UTC || t.Logical == column.Time)
}

func (r *relation) substitutes(ctx context.Context) (s substitutes, err error) {
	s.types, s.encodings = map[string]string{}, map[string]string{}
	for _, file := range r.files {
		if file.oldLZ4 {
			s.compression = "zstd"
		}
		for _, leaf := range file.split {
			s.encodings[leaf] = "plain"
		}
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
	unit := column.Nanos
	if !slices.ContainsFunc(exact.Leaves, func(leaf *column.Field) bool { return leaf.Type.Precision > maxDigits }) {
		// Most such columns hold whole microseconds, and reading one costs less than copying its file.
		switch err := withFooter(ctx, path, func(file *parquet.File) error { return checkInstants(ctx, file, exact) }); err {
		case errNanos:
		case errWrapped:
			unit = column.Micros
		default:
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
			leaf.Type = column.TimestampType(unit, false)
		}
	}
	s.types[f.Name] = exact.Fields[0].TypeName()
	return nil
}

var (
	errNanos   = errors.New("a value has a part of a microsecond")
	errWrapped = errors.New("an INT96 value has wrapped around, as Spark's last years do")
)

// checkInstants reads some columns of a file until it finds a value that DuckDB would alter.
func checkInstants(ctx context.Context, file *parquet.File, columns *column.Schema) error {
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
				if !cutToMicros(leaf.Type) {
					continue
				}
				if err := checkValues(b.Columns[i].Plain(&scratch)); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// checkValues takes INT96 values too, since they also start with 8 bytes of nanoseconds.
func checkValues(values *column.Values) error {
	for value := range slices.Chunk(values.Data, values.Width) {
		if int64(binary.LittleEndian.Uint64(value))%1000 != 0 {
			return errNanos
		}
		if len(value) == 12 && int32(binary.LittleEndian.Uint32(value[8:])) < 0 {
			return errWrapped
		}
	}
	return nil
}
