package arrowio

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/format"
)

// schemaToArrow takes the table's key-value metadata too.
func schemaToArrow(ctx context.Context, s *column.Schema, keys []format.KeyValue) (*arrow.Schema, error) {
	for _, leaf := range s.Leaves {
		if leaf.Type.Precision > column.MaxPrecision {
			return nil, errs.Unsupportedf("column %q is a %s, and Arrow's widest has %d digits", leaf.Path(), leaf.Type, column.MaxPrecision)
		}
	}
	originals, metadata := readKeys(ctx, keys)
	return arrow.NewSchema(fieldsToArrow(ctx, s.Fields, originals), &metadata), nil
}

// fieldsToArrow takes time zones, durations and metadata from what the fields were in Arrow, if that is known.
func fieldsToArrow(ctx context.Context, from []*column.Field, originals []arrow.Field) []arrow.Field {
	if len(originals) != len(from) {
		originals = make([]arrow.Field, len(from))
	}
	fields := make([]arrow.Field, len(from))
	for i, f := range from {
		a, was := arrow.Field{Name: f.Name, Nullable: f.Nullable}, valueType(originals[i].Type)
		_, members := shapeOf(was)
		switch children := fieldsToArrow(ctx, f.Children, members); f.Kind {
		case column.Leaf:
			a.Type = leafToArrow(f.Type, was)
		case column.Struct:
			a.Type = arrow.StructOf(children...)
		case column.List:
			children[0].Name = "item"
			a.Type = arrow.ListOfField(children[0])
		case column.Map:
			children[0].Name, children[0].Nullable, children[1].Name = "key", false, "value"
			a.Type = arrow.MapOfFields(children[0], children[1])
		}
		a.Metadata = metadataOf(ctx, f, a.Type, originals[i])
		fields[i] = a
	}
	return fields
}

func leafToArrow(t column.Type, was arrow.DataType) arrow.DataType {
	switch was := was.(type) {
	case *arrow.TimestampType:
		if t.Logical == column.Timestamp && t.UTC && was.TimeZone != "" {
			return &arrow.TimestampType{Unit: arrow.TimeUnit(t.Unit), TimeZone: was.TimeZone}
		}
	case *arrow.DurationType:
		if t == column.Int64Type {
			return was
		}
	}
	return typeToArrow(t)
}

// typeToArrow gives the types that Arrow's own Parquet readers give.
func typeToArrow(t column.Type) arrow.DataType {
	const decimal128Digits = 38
	unit := arrow.TimeUnit(t.Unit)
	switch {
	case t.Logical == column.Null:
		return arrow.Null
	case t.Logical == column.Integer:
		return integerToArrow(t)
	case t.Logical == column.Decimal && t.Precision > decimal128Digits:
		return &arrow.Decimal256Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case t.Logical == column.Decimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case t.Logical == column.Date:
		return arrow.FixedWidthTypes.Date32
	case t.Logical == column.Time && t.Unit == column.Millis:
		return &arrow.Time32Type{Unit: unit}
	case t.Logical == column.Time:
		return &arrow.Time64Type{Unit: unit}
	case t.Logical == column.Timestamp && t.UTC:
		return &arrow.TimestampType{Unit: unit, TimeZone: "UTC"}
	case t.Logical == column.Timestamp:
		return &arrow.TimestampType{Unit: unit}
	case t.Logical == column.Float16:
		return arrow.FixedWidthTypes.Float16
	case t.IsText():
		return arrow.BinaryTypes.String
	case t.Physical == column.Int96:
		return &arrow.TimestampType{Unit: arrow.Nanosecond}
	case t.Physical == column.FixedLenByteArray:
		return &arrow.FixedSizeBinaryType{ByteWidth: t.Length}
	}
	numbers := &arrow.PrimitiveTypes
	return [...]arrow.DataType{
		column.Boolean: arrow.FixedWidthTypes.Boolean, column.Int32: numbers.Int32, column.Int64: numbers.Int64,
		column.Float: numbers.Float32, column.Double: numbers.Float64, column.ByteArray: arrow.BinaryTypes.Binary,
	}[t.Physical]
}

func integerToArrow(t column.Type) arrow.DataType {
	numbers := &arrow.PrimitiveTypes
	if t.Unsigned {
		return [...]arrow.DataType{1: numbers.Uint8, 2: numbers.Uint16, 4: numbers.Uint32, 8: numbers.Uint64}[t.Bits/8]
	}
	return [...]arrow.DataType{1: numbers.Int8, 2: numbers.Int16, 4: numbers.Int32, 8: numbers.Int64}[t.Bits/8]
}
