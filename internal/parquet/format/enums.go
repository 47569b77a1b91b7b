package format

import "strconv"

// Type is a physical type. The numbers equal those of column.Physical.
type Type int32

// The physical types.
const (
	Boolean Type = iota
	Int32
	Int64
	Int96
	Float
	Double
	ByteArray
	FixedLenByteArray
)

func (t Type) String() string {
	return enumName(t, "BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY")
}

// Repetition is Thrift's FieldRepetitionType.
type Repetition int32

// The repetitions.
const (
	Required Repetition = iota
	Optional
	Repeated
)

func (r Repetition) String() string { return enumName(r, "REQUIRED", "OPTIONAL", "REPEATED") }

// ConvertedType is the older of a field's two annotations.
type ConvertedType int32

// The converted types.
const (
	ConvertedUTF8 ConvertedType = iota
	ConvertedMap
	ConvertedMapKeyValue
	ConvertedList
	ConvertedEnum
	ConvertedDecimal
	ConvertedDate
	ConvertedTimeMillis
	ConvertedTimeMicros
	ConvertedTimestampMillis
	ConvertedTimestampMicros
	ConvertedUint8
	ConvertedUint16
	ConvertedUint32
	ConvertedUint64
	ConvertedInt8
	ConvertedInt16
	ConvertedInt32
	ConvertedInt64
	ConvertedJSON
	ConvertedBSON
	ConvertedInterval
)

func (c ConvertedType) String() string {
	return enumName(c, "UTF8", "MAP", "MAP_KEY_VALUE", "LIST", "ENUM", "DECIMAL", "DATE", "TIME_MILLIS", "TIME_MICROS",
		"TIMESTAMP_MILLIS", "TIMESTAMP_MICROS", "UINT_8", "UINT_16", "UINT_32", "UINT_64",
		"INT_8", "INT_16", "INT_32", "INT_64", "JSON", "BSON", "INTERVAL")
}

// Encoding is how a page stores its values or levels.
type Encoding int32

// The encodings.
const (
	Plain Encoding = iota
	_
	PlainDictionary
	RLE
	BitPacked
	DeltaBinaryPacked
	DeltaLengthByteArray
	DeltaByteArray
	RLEDictionary
	ByteStreamSplit
	ALP
)

func (e Encoding) String() string {
	return enumName(e, "PLAIN", "GROUP_VAR_INT", "PLAIN_DICTIONARY", "RLE", "BIT_PACKED", "DELTA_BINARY_PACKED",
		"DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY", "RLE_DICTIONARY", "BYTE_STREAM_SPLIT", "ALP")
}

// IsDictionary reports whether a data page with this encoding holds indices.
func (e Encoding) IsDictionary() bool { return e == PlainDictionary || e == RLEDictionary }

// Codec is Thrift's CompressionCodec. Package codec uses the same numbers.
type Codec int32

// The codecs.
const (
	Uncompressed Codec = iota
	Snappy
	Gzip
	LZO
	Brotli
	LZ4
	Zstd
	LZ4Raw
)

func (c Codec) String() string {
	return enumName(c, "UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW")
}

// PageType says which part of a PageHeader applies.
type PageType int32

// The page types.
const (
	DataPage PageType = iota
	IndexPage
	DictionaryPage
	DataPageV2
)

func (p PageType) String() string {
	return enumName(p, "DATA_PAGE", "INDEX_PAGE", "DICTIONARY_PAGE", "DATA_PAGE_V2")
}

// BoundaryOrder says whether the bounds in a ColumnIndex are sorted.
type BoundaryOrder int32

// The boundary orders.
const (
	Unordered BoundaryOrder = iota
	Ascending
	Descending
)

func (b BoundaryOrder) String() string { return enumName(b, "UNORDERED", "ASCENDING", "DESCENDING") }

// ColumnOrder is the member of Thrift's ColumnOrder union: the order of a column's bounds.
type ColumnOrder int16

// The column orders.
const (
	TypeOrder ColumnOrder = iota + 1
	IEEE754TotalOrder
	Int96TimestampOrder
)

// TimeUnit is the member of Thrift's TimeUnit union. The numbers equal those of column.Unit.
type TimeUnit int16

// The time units.
const (
	Millis TimeUnit = iota + 1
	Micros
	Nanos
)

func (u TimeUnit) String() string { return enumName(u, "", "MILLIS", "MICROS", "NANOS") }

// LogicalKind is the member of Thrift's LogicalType union, or 0 for no annotation.
type LogicalKind int16

// The logical types.
const (
	LogicalString LogicalKind = iota + 1
	LogicalMap
	LogicalList
	LogicalEnum
	LogicalDecimal
	LogicalDate
	LogicalTime
	LogicalTimestamp
	_
	LogicalInteger
	LogicalNull // UNKNOWN in the specification
	LogicalJSON
	LogicalBSON
	LogicalUUID
	LogicalFloat16
	LogicalVariant
	LogicalGeometry
	LogicalGeography
	LogicalFile
)

func (k LogicalKind) String() string {
	return enumName(k, "", "STRING", "MAP", "LIST", "ENUM", "DECIMAL", "DATE", "TIME", "TIMESTAMP", "", "INTEGER",
		"UNKNOWN", "JSON", "BSON", "UUID", "FLOAT16", "VARIANT", "GEOMETRY", "GEOGRAPHY", "FILE")
}

func enumName[T ~int16 | ~int32](value T, names ...string) string {
	if value >= 0 && int(value) < len(names) && names[value] != "" {
		return names[value]
	}
	return "#" + strconv.Itoa(int(value))
}
