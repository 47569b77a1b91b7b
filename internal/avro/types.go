package avro

import (
	"math"

	"github.com/inlay/inlay/internal/column"
)

// op is how a field's value is encoded.
type op uint8

const (
	opNull    op = iota
	opBoolean    // one byte
	opInt        // varint of a 32-bit value
	opLong       // varint of a 64-bit value
	opFixed      // the stored bytes: floats and fixed
	opBytes      // a length and the stored bytes
	opEnum
	opRecord
	opArray // of the field's children; a map is an array of keys and values
	opUnion
)

// form is an Avro type for values that are not records, arrays, maps or unions.
type form struct {
	Type        string `json:"type"`
	Name        string `json:"name,omitempty"`
	Size        int    `json:"size,omitempty"`
	LogicalType string `json:"logicalType,omitempty"`
	Precision   int    `json:"precision,omitempty"`
	Scale       int    `json:"scale,omitempty"`
	Exact       string `json:"inlay.type,omitempty"`
}

var intervalType = column.Type{Physical: column.FixedLenByteArray, Length: 12, Logical: column.Interval}

// standard lists the Avro types that have an equal, the logical ones first.
func standard(yield func(form, column.Type) bool) {
	for _, unit := range [...]column.Unit{column.Millis, column.Micros, column.Nanos} {
		name := "timestamp-" + [...]string{column.Millis: "millis", column.Micros: "micros", column.Nanos: "nanos"}[unit]
		if !yield(form{Type: "long", LogicalType: name}, column.TimestampType(unit, true)) ||
			!yield(form{Type: "long", LogicalType: "local-" + name}, column.TimestampType(unit, false)) {
			return
		}
	}
	for _, pair := range [...]struct {
		form
		column column.Type
	}{
		{form{Type: "int", LogicalType: "date"}, column.DateType},
		{form{Type: "int", LogicalType: "time-millis"}, column.TimeType(column.Millis, false)},
		{form{Type: "long", LogicalType: "time-micros"}, column.TimeType(column.Micros, false)},
		{form{Type: "string", LogicalType: "uuid"}, column.UUIDType},
		{form{Type: "fixed", Size: 16, LogicalType: "uuid"}, column.UUIDType},
		{form{Type: "fixed", Size: 12, LogicalType: "duration"}, intervalType},
		{form{Type: "null"}, column.NullType}, {form{Type: "boolean"}, column.BoolType},
		{form{Type: "int"}, column.Int32Type}, {form{Type: "long"}, column.Int64Type},
		{form{Type: "float"}, column.FloatType}, {form{Type: "double"}, column.DoubleType},
		{form{Type: "bytes"}, column.BinaryType}, {form{Type: "string"}, column.StringType},
	} {
		if !yield(pair.form, pair.column) {
			return
		}
	}
}

// nearest is the type with an equal in Avro that holds every value of t.
// INT96 is the exception: no one type has both its years and its nanoseconds.
func nearest(t column.Type) column.Type {
	switch {
	case t.IsText():
		return column.StringType
	case t.Logical == column.Null:
		return column.NullType
	case t.Logical == column.Decimal:
		return column.DecimalType(t.Precision, t.Scale)
	case t.Logical == column.Float16:
		return column.FloatType
	case t.Physical == column.Int96:
		return column.TimestampType(column.Micros, false)
	case t.Logical == column.Time && t.Unit != column.Nanos:
		return column.TimeType(t.Unit, false)
	case t.Logical == column.Integer && t.Unsigned && t.Bits == 32:
		return column.Int64Type
	case t.Logical == column.Integer && t.Unsigned && t.Bits == 64:
		return column.DecimalType(20, 0)
	case t.Logical == column.Date || t.Logical == column.Timestamp || t.Logical == column.UUID || t.Logical == column.Interval:
		return t
	}
	return column.Type{Physical: t.Physical, Length: t.Length}
}

// formOf is the Avro type that t is written as. A fixed one still needs a name.
func formOf(t column.Type) form {
	near := nearest(t)
	f := form{Type: "fixed", Size: near.Length}
	if near.Logical == column.Decimal {
		f = form{Type: "bytes", LogicalType: "decimal", Precision: near.Precision, Scale: near.Scale}
	}
	for candidate, equal := range standard {
		if equal == near {
			f = candidate
			break
		}
	}
	if t.String() != near.String() && t.Annotation == "" {
		f.Exact = t.String()
	}
	return f
}

// columnType is the reverse of formOf. As the specification says, a logical type
// that is unknown or invalid is ignored.
func (f form) columnType() column.Type {
	if f.Exact != "" {
		if field, err := column.ParseField("", f.Exact); err == nil && field.Kind == column.Leaf && formOf(field.Type) == f {
			return field.Type
		}
	}
	holds := f.Type == "bytes" || f.Type == "fixed" && float64(f.Precision) < float64(8*f.Size-1)*math.Log10(2)
	if f.LogicalType == "decimal" && holds && f.Precision > max(f.Scale-1, 0) && f.Scale >= 0 {
		if f.Precision > 76 {
			return column.Type{Physical: column.ByteArray, Logical: column.Decimal, Precision: f.Precision, Scale: f.Scale}
		}
		return column.DecimalType(f.Precision, f.Scale)
	}
	for candidate, t := range standard {
		if candidate.Type == f.Type && candidate.Size == f.Size && (candidate.LogicalType == f.LogicalType || candidate.LogicalType == "") {
			return t
		}
	}
	return column.Type{Physical: column.FixedLenByteArray, Length: f.Size}
}

// op is how the form is encoded, and the size if that is fixed.
func (f form) op() (op, int) {
	switch f.Type {
	case "null":
		return opNull, 0
	case "boolean":
		return opBoolean, 1
	case "int":
		return opInt, 4
	case "long":
		return opLong, 8
	case "float":
		return opFixed, 4
	case "double":
		return opFixed, 8
	case "fixed":
		return opFixed, f.Size
	}
	return opBytes, 0
}
