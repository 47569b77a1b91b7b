// Package column is the one in-memory form of a table: a schema tree, and batches of leaf
// columns with Parquet's repetition and definition levels.
package column

import "fmt"

// Physical is how a value is stored. The numbers are those of Parquet's Type enum.
type Physical uint8

// The physical types.
const (
	Boolean Physical = iota
	Int32
	Int64
	Int96
	Float
	Double
	ByteArray
	FixedLenByteArray
)

// Logical is what a stored value means.
type Logical uint8

// The logical types. None covers booleans, floats, binary, INT96 timestamps, and
// signed integers that fill their physical type.
const (
	None Logical = iota
	String
	Enum
	JSON
	BSON
	UUID
	Integer // narrower than its physical type, or unsigned
	Decimal
	Date
	Time
	Timestamp
	Interval
	Float16
	Null // every value is NULL
	Geometry
	Geography
	Variant // on a struct
	Unknown // from a later Parquet, carried in Type.Annotation
)

// Unit is the resolution of a time or timestamp.
type Unit uint8

// The units.
const (
	Millis Unit = iota + 1
	Micros
	Nanos
)

// PerSecond is how many of the unit make a second.
func (u Unit) PerSecond() int64 { return [...]int64{1, 1e3, 1e6, 1e9}[u] }

func (u Unit) String() string { return [...]string{"s", "ms", "us", "ns"}[u] }

// Type is the type of a leaf. Fields that do not apply are zero, so == compares types.
type Type struct {
	Physical  Physical
	Logical   Logical
	Length    int   // FixedLenByteArray
	Bits      uint8 // Integer
	Unsigned  bool  // Integer
	Unit      Unit  // Time, Timestamp
	UTC       bool  // Time, Timestamp
	Precision int   // Decimal
	Scale     int   // Decimal
	// Annotation is the Thrift LogicalType of Geometry, Geography, Variant and Unknown, as stored.
	Annotation string
}

// The types without parameters.
var (
	BoolType    = Type{Physical: Boolean}
	Int32Type   = Type{Physical: Int32}
	Int64Type   = Type{Physical: Int64}
	Int96Type   = Type{Physical: Int96}
	FloatType   = Type{Physical: Float}
	DoubleType  = Type{Physical: Double}
	BinaryType  = Type{Physical: ByteArray}
	StringType  = Type{Physical: ByteArray, Logical: String}
	JSONType    = Type{Physical: ByteArray, Logical: JSON}
	DateType    = Type{Physical: Int32, Logical: Date}
	NullType    = Type{Physical: Int32, Logical: Null}
	UUIDType    = Type{Physical: FixedLenByteArray, Length: 16, Logical: UUID}
	Float16Type = Type{Physical: FixedLenByteArray, Length: 2, Logical: Float16}
)

// IntType is the integer type of 8, 16, 32 or 64 bits.
func IntType(bits int, unsigned bool) Type {
	t := Int32Type
	if bits == 64 {
		t = Int64Type
	}
	if bits < 32 || unsigned {
		t.Logical, t.Bits, t.Unsigned = Integer, uint8(bits), unsigned
	}
	return t
}

// TimestampType is an instant if utc, else a wall-clock reading.
func TimestampType(unit Unit, utc bool) Type {
	return Type{Physical: Int64, Logical: Timestamp, Unit: unit, UTC: utc}
}

// TimeType is a time of day.
func TimeType(unit Unit, utc bool) Type {
	t := Type{Physical: Int64, Logical: Time, Unit: unit, UTC: utc}
	if unit == Millis {
		t.Physical = Int32
	}
	return t
}

// DecimalType is a decimal in the storage that new columns get: an integer up to
// 18 digits, then 16 bytes up to 38, then 32.
func DecimalType(precision, scale int) Type {
	t := Type{Physical: FixedLenByteArray, Logical: Decimal, Precision: precision, Scale: scale}
	switch {
	case precision <= 9:
		t.Physical = Int32
	case precision <= 18:
		t.Physical = Int64
	case precision <= 38:
		t.Length = 16
	default:
		t.Length = 32
	}
	return t
}

// Width is the bytes that a value takes in Values, or 0 if that varies.
func (t Type) Width() int {
	return [...]int{1, 4, 8, 12, 4, 8, 0, t.Length}[t.Physical]
}

// IsText reports whether values are UTF-8 text.
func (t Type) IsText() bool { return t.Logical == String || t.Logical == Enum || t.Logical == JSON }

// IsInteger reports whether values are plain integers, of any width and sign.
func (t Type) IsInteger() bool {
	return t.Logical == Integer || t.Logical == None && (t.Physical == Int32 || t.Physical == Int64)
}

// IsFloat reports whether values are IEEE floats, of any width.
func (t Type) IsFloat() bool {
	return t.Physical == Float || t.Physical == Double || t.Logical == Float16
}

var logicalNames = map[Logical]string{
	String: "string", Enum: "enum", JSON: "json", BSON: "bson", UUID: "uuid", Date: "date", Interval: "interval",
	Float16: "float16", Null: "null", Geometry: "geometry", Geography: "geography", Variant: "variant",
}

// String is the name that users see and that ParseField reads.
func (t Type) String() string {
	if name, ok := logicalNames[t.Logical]; ok {
		return name
	}
	zone := ""
	if t.UTC {
		zone = ",utc"
	}
	switch {
	case t.Logical == Integer && t.Unsigned:
		return fmt.Sprintf("uint%d", t.Bits)
	case t.Logical == Integer:
		return fmt.Sprintf("int%d", t.Bits)
	case t.Logical == Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Logical == Time:
		return fmt.Sprintf("time(%s%s)", t.Unit, zone)
	case t.Logical == Timestamp:
		return fmt.Sprintf("timestamp(%s%s)", t.Unit, zone)
	case t.Physical == FixedLenByteArray:
		return fmt.Sprintf("binary(%d)", t.Length)
	}
	return [...]string{"bool", "int32", "int64", "int96", "float", "double", "binary"}[t.Physical]
}
