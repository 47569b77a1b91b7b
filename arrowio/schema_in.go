package arrowio

import (
	"context"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/work"
)

// Keys of a field's metadata.
const (
	fieldIDKey = "PARQUET:field_id"
	typeKey    = "inlay.type" // names a type that Arrow lacks
)

// Arrow's canonical extension types.
const (
	uuidExtension = "arrow.uuid"
	jsonExtension = "arrow.json"
)

// describe gives a source its schema and its metadata.
func (s *source) describe(ctx context.Context, from *arrow.Schema) error {
	fields, err := fieldsFromArrow(ctx, from.Fields(), 0)
	if err != nil {
		return err
	}
	if s.schema = column.NewSchema(fields); len(s.schema.Leaves) > column.MaxColumns {
		return errs.Unsupportedf("its %d columns pass the limit of %d", len(s.schema.Leaves), column.MaxColumns)
	}
	s.keys, err = keysOf(ctx, s.schema, from)
	return err
}

func fieldsFromArrow(ctx context.Context, from []arrow.Field, depth int) ([]*column.Field, error) {
	if depth > column.MaxDepth {
		return nil, errs.Unsupportedf("its columns are nested deeper than the limit of %d", column.MaxDepth)
	}
	fields := make([]*column.Field, len(from))
	for i, a := range from {
		f := &column.Field{Name: a.Name, Nullable: a.Nullable}
		if text, found := a.Metadata.GetValue(fieldIDKey); found {
			if id, err := strconv.ParseInt(text, 10, 32); err == nil && id >= 0 {
				f.ID = new(int32(id))
			}
		}
		if err := shapeFromArrow(ctx, f, a, depth+1); err != nil {
			return nil, err
		}
		fields[i] = f
	}
	return fields, nil
}

func shapeFromArrow(ctx context.Context, f *column.Field, a arrow.Field, depth int) (err error) {
	if d, is := a.Type.(*arrow.DictionaryType); is && d.Ordered {
		work.Notef(ctx, "column %q keeps its values but not the order of its categories", a.Name)
	}
	var children []arrow.Field
	switch f.Kind, children = shapeOf(valueType(a.Type)); {
	case f.Kind == column.Leaf:
		return leafFromArrow(ctx, f, a, valueType(a.Type))
	case len(children) == 0:
		return errs.Unsupportedf("column %q is a struct without members, which Parquet cannot store", a.Name)
	}
	f.Children, err = fieldsFromArrow(ctx, children, depth)
	return err
}

// shapeOf makes a union a struct with one member set, and an interval a struct of its parts.
func shapeOf(t arrow.DataType) (_ column.Kind, children []arrow.Field) {
	part := func(name string, t arrow.DataType) arrow.Field { return arrow.Field{Name: name, Type: t} }
	int32s, int64s := arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64
	switch t := t.(type) {
	case *arrow.MapType:
		key, value := t.KeyField(), t.ItemField()
		key.Name, value.Name = "key", "value"
		return column.Map, []arrow.Field{key, value}
	case arrow.ListLikeType:
		element := t.ElemField()
		element.Name = "element"
		return column.List, []arrow.Field{element}
	case arrow.UnionType:
		children = t.Fields()
		for i := range children {
			children[i].Nullable = true
		}
		return column.Struct, children
	case *arrow.StructType:
		return column.Struct, t.Fields()
	case *arrow.MonthIntervalType:
		return column.Struct, []arrow.Field{part("months", int32s)}
	case *arrow.DayTimeIntervalType:
		return column.Struct, []arrow.Field{part("days", int32s), part("milliseconds", int32s)}
	case *arrow.MonthDayNanoIntervalType:
		return column.Struct, []arrow.Field{part("months", int32s), part("days", int32s), part("nanoseconds", int64s)}
	}
	return column.Leaf, nil
}

// valueType looks through extensions, dictionaries and run-end encoding.
func valueType(t arrow.DataType) arrow.DataType {
	switch wrapper := t.(type) {
	case arrow.ExtensionType:
		return valueType(wrapper.StorageType())
	case *arrow.DictionaryType:
		return valueType(wrapper.ValueType)
	case *arrow.RunEndEncodedType:
		return valueType(wrapper.Encoded())
	}
	return t
}

func leafFromArrow(ctx context.Context, f *column.Field, a arrow.Field, t arrow.DataType) error {
	var known bool
	if f.Type, known = typeFromArrow(t); !known {
		return errs.Unsupportedf("column %q has the Arrow type %s, which Parquet cannot store", a.Name, t)
	}
	extension := annotationsOf(a)[ipc.ExtensionTypeKeyName]
	switch duration, isDuration := t.(*arrow.DurationType); {
	case f.Type.Logical == column.Null:
		f.Nullable = true
	case extension == uuidExtension && f.Type.Length == 16 && f.Type.Logical == column.None:
		f.Type = column.UUIDType
	case extension == jsonExtension && f.Type == column.StringType:
		f.Type = column.JSONType
	case isDuration:
		work.Notef(ctx, "column %q holds durations, which only Parquet and Arrow keep; elsewhere they are counts of %s", a.Name, duration.Unit)
	}
	if name, found := a.Metadata.GetValue(typeKey); found {
		own, err := column.ParseField(a.Name, name)
		if err == nil && own.Kind == column.Leaf && own.Type.Physical == f.Type.Physical && arrow.TypeEqual(typeToArrow(own.Type), t) {
			f.Type = own.Type
		}
	}
	return nil
}

// typeFromArrow turns seconds, which Parquet lacks, into milliseconds.
func typeFromArrow(t arrow.DataType) (_ column.Type, known bool) {
	unit := func(u arrow.TimeUnit) column.Unit { return max(column.Unit(u), column.Millis) }
	switch t := t.(type) {
	case *arrow.TimestampType:
		return column.TimestampType(unit(t.Unit), t.TimeZone != ""), true
	case *arrow.Time32Type:
		return column.TimeType(column.Millis, false), t.Unit <= arrow.Millisecond
	case *arrow.Time64Type:
		return column.TimeType(unit(t.Unit), false), t.Unit > arrow.Millisecond
	case arrow.DecimalType:
		precision, scale := int(t.GetPrecision()), int(t.GetScale())
		return column.DecimalType(precision, scale), precision >= max(scale, 1) && precision <= column.MaxPrecision && scale >= 0
	case *arrow.FixedSizeBinaryType:
		return column.Type{Physical: column.FixedLenByteArray, Length: t.ByteWidth}, t.ByteWidth > 0
	case arrow.BinaryDataType:
		if t.IsUtf8() {
			return column.StringType, true
		}
		return column.BinaryType, true
	}
	switch id := t.ID(); {
	case arrow.IsInteger(id):
		return column.IntType(t.(arrow.FixedWidthDataType).BitWidth(), arrow.IsUnsignedInteger(id)), true
	case id == arrow.DATE32, id == arrow.DATE64:
		return column.DateType, true
	}
	simple, known := map[arrow.Type]column.Type{
		arrow.NULL: column.NullType, arrow.BOOL: column.BoolType, arrow.DURATION: column.Int64Type,
		arrow.FLOAT16: column.Float16Type, arrow.FLOAT32: column.FloatType, arrow.FLOAT64: column.DoubleType,
	}[t.ID()]
	return simple, known
}
