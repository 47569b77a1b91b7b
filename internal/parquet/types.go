package parquet

import (
	"fmt"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/format"
)

// maxPrecision keeps a damaged decimal annotation from asking for gigabytes of digits.
const maxPrecision = 1000

// annotations pairs each converted type but DECIMAL and INTERVAL with its logical type.
var annotations = [...]format.LogicalType{
	format.ConvertedUTF8:            {Kind: format.LogicalString},
	format.ConvertedMap:             {Kind: format.LogicalMap},
	format.ConvertedMapKeyValue:     {Kind: format.LogicalMap},
	format.ConvertedList:            {Kind: format.LogicalList},
	format.ConvertedEnum:            {Kind: format.LogicalEnum},
	format.ConvertedDate:            {Kind: format.LogicalDate},
	format.ConvertedTimeMillis:      {Kind: format.LogicalTime, UTC: true, Unit: format.Millis},
	format.ConvertedTimeMicros:      {Kind: format.LogicalTime, UTC: true, Unit: format.Micros},
	format.ConvertedTimestampMillis: {Kind: format.LogicalTimestamp, UTC: true, Unit: format.Millis},
	format.ConvertedTimestampMicros: {Kind: format.LogicalTimestamp, UTC: true, Unit: format.Micros},
	format.ConvertedUint8:           {Kind: format.LogicalInteger, BitWidth: 8},
	format.ConvertedUint16:          {Kind: format.LogicalInteger, BitWidth: 16},
	format.ConvertedUint32:          {Kind: format.LogicalInteger, BitWidth: 32},
	format.ConvertedUint64:          {Kind: format.LogicalInteger, BitWidth: 64},
	format.ConvertedInt8:            {Kind: format.LogicalInteger, BitWidth: 8, Signed: true},
	format.ConvertedInt16:           {Kind: format.LogicalInteger, BitWidth: 16, Signed: true},
	format.ConvertedInt32:           {Kind: format.LogicalInteger, BitWidth: 32, Signed: true},
	format.ConvertedInt64:           {Kind: format.LogicalInteger, BitWidth: 64, Signed: true},
	format.ConvertedJSON:            {Kind: format.LogicalJSON},
	format.ConvertedBSON:            {Kind: format.LogicalBSON},
}

// kinds gives Thrift's name for each logical type that has one.
var kinds = [column.Unknown + 1]format.LogicalKind{
	column.String: format.LogicalString, column.Enum: format.LogicalEnum, column.JSON: format.LogicalJSON,
	column.BSON: format.LogicalBSON, column.UUID: format.LogicalUUID, column.Integer: format.LogicalInteger,
	column.Decimal: format.LogicalDecimal, column.Date: format.LogicalDate, column.Time: format.LogicalTime,
	column.Timestamp: format.LogicalTimestamp, column.Float16: format.LogicalFloat16, column.Null: format.LogicalNull,
	column.Geometry: format.LogicalGeometry, column.Geography: format.LogicalGeography, column.Variant: format.LogicalVariant,
}

// logicalType is an element's annotation, from the converted type if it has no other.
func logicalType(e *format.SchemaElement) format.LogicalType {
	switch converted := e.ConvertedType.Value; {
	case e.LogicalType.Kind != 0 || !e.ConvertedType.Set:
		return e.LogicalType
	case converted == format.ConvertedDecimal:
		return format.LogicalType{Kind: format.LogicalDecimal, Precision: e.Precision.Value, Scale: e.Scale.Value}
	case converted >= 0 && int(converted) < len(annotations):
		return annotations[converted]
	}
	return format.LogicalType{}
}

// leafType ignores an annotation that does not suit the physical type, as other readers do.
// A decimal's is too much a part of the value for that.
func leafType(e *format.SchemaElement) (column.Type, error) {
	if e.Type.Value < format.Boolean || e.Type.Value > format.FixedLenByteArray {
		return column.Type{}, errs.Unsupportedf("physical type %s is not supported", e.Type.Value)
	}
	bare := column.Type{Physical: column.Physical(e.Type.Value)}
	if bare.Physical == column.FixedLenByteArray {
		if bare.Length = int(e.TypeLength.Value); bare.Length <= 0 || bare.Length > MaxPageBytes {
			return bare, fmt.Errorf("its values cannot be %d bytes long", bare.Length)
		}
	}
	t := annotate(bare, logicalType(e))
	if t.Logical == column.None && e.ConvertedType == format.Some(format.ConvertedInterval) {
		t.Logical = column.Interval
	}
	switch {
	case suits(t):
		return t, nil
	case t.Logical == column.Decimal:
		return t, fmt.Errorf("%s stored as %s is not a valid type", t, e.Type.Value)
	}
	return bare, nil
}

func annotate(t column.Type, a format.LogicalType) column.Type {
	for logical, kind := range kinds {
		if kind == a.Kind && kind != 0 {
			t.Logical = column.Logical(logical)
		}
	}
	switch {
	case a.Raw != "":
		if t.Annotation = a.Raw; t.Logical != column.Geometry && t.Logical != column.Geography {
			t.Logical = column.Unknown
		}
	case t.Logical == column.Decimal:
		t.Precision, t.Scale = int(a.Precision), int(a.Scale)
	case t.Logical == column.Time || t.Logical == column.Timestamp:
		t.Unit, t.UTC = column.Unit(a.Unit), a.UTC
	case t.Logical == column.Integer && a.Signed && int(a.BitWidth) == 8*t.Width():
		t.Logical = column.None
	case t.Logical == column.Integer:
		t.Bits, t.Unsigned = uint8(a.BitWidth), !a.Signed
	}
	return t
}

// suits reports whether the specification allows a logical type on its physical type.
func suits(t column.Type) bool {
	switch t.Logical {
	case column.String, column.Enum, column.JSON, column.BSON, column.Geometry, column.Geography:
		return t.Physical == column.ByteArray
	case column.UUID:
		return t.Length == 16
	case column.Interval:
		return t.Length == 12
	case column.Float16:
		return t.Length == 2
	case column.Date:
		return t.Physical == column.Int32
	case column.Timestamp:
		return t.Physical == column.Int64
	case column.Time:
		return t == column.TimeType(t.Unit, t.UTC)
	case column.Integer:
		return (t.Bits == 8 || t.Bits == 16 || t.Bits == 32 || t.Bits == 64) && t == column.IntType(int(t.Bits), t.Unsigned)
	case column.Decimal:
		stored := t.Physical == column.Int32 || t.Physical == column.Int64 || t.Physical >= column.ByteArray
		return stored && t.Precision >= 1 && t.Precision <= maxPrecision && t.Scale >= 0 && t.Scale <= t.Precision
	}
	return true
}

// PointsIntoFile reports whether a field is or holds a FILE group with offsets. Those may count
// from the start of the Parquet file itself, and then mean nothing in another file.
func PointsIntoFile(f *column.Field) bool {
	return format.KindOf(f.Type.Annotation) == format.LogicalFile &&
		slices.ContainsFunc(f.Children, func(member *column.Field) bool { return member.Name == "offset" }) ||
		slices.ContainsFunc(f.Children, PointsIntoFile)
}

// setAnnotations gives an element both the logical and the converted form of a type's annotation.
func setAnnotations(e *format.SchemaElement, t column.Type) {
	e.LogicalType = format.LogicalType{
		Kind: kinds[t.Logical], Raw: t.Annotation, Precision: int32(t.Precision), Scale: int32(t.Scale),
		UTC: t.UTC, Unit: format.TimeUnit(t.Unit), BitWidth: int8(t.Bits), Signed: t.Logical == column.Integer && !t.Unsigned,
	}
	legacy := e.LogicalType
	// The specification asks for the converted type on local times too, though it means UTC.
	legacy.UTC = t.Unit != 0
	switch {
	case t.Logical == column.Decimal:
		e.ConvertedType = format.Some(format.ConvertedDecimal)
		e.Precision, e.Scale = format.Some(int32(t.Precision)), format.Some(int32(t.Scale))
	case t.Logical == column.Interval:
		e.ConvertedType = format.Some(format.ConvertedInterval)
	case legacy.Kind != 0:
		for converted := range annotations {
			if annotations[converted] == legacy {
				e.ConvertedType = format.Some(format.ConvertedType(converted))
			}
		}
	}
}
