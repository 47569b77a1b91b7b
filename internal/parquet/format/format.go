// Package format holds the structs of parquet.thrift, and reads and writes them in Thrift's
// compact protocol. What a file leaves out stays absent: an unset Opt, a nil slice or pointer.
// Decoded strings and byte slices share memory with the input, which must not change after.
package format

// Opt is an optional scalar.
type Opt[T any] struct {
	Value T
	Set   bool
}

// Some returns an Opt that is set.
func Some[T any](value T) Opt[T] { return Opt[T]{value, true} }

// Ptr returns a copy of the value, or nil if it is absent.
func (o Opt[T]) Ptr() *T {
	if !o.Set {
		return nil
	}
	return &o.Value
}

// FileMetaData is the footer.
type FileMetaData struct {
	Version          int32
	Schema           []SchemaElement // depth first, from the root
	NumRows          int64
	RowGroups        []RowGroup
	KeyValueMetadata []KeyValue
	CreatedBy        string
	ColumnOrders     []ColumnOrder
	Encrypted        bool // an encryption_algorithm is present; never written
}

// Lookup returns the value of a key in the file's metadata.
func (m *FileMetaData) Lookup(key string) (value string, found bool) {
	for _, kv := range m.KeyValueMetadata {
		if kv.Key == key {
			return kv.Value.Value, true
		}
	}
	return "", false
}

// KeyValue is an entry of free-form metadata.
type KeyValue struct {
	Key   string
	Value Opt[string]
}

// SchemaElement is a group, or a leaf if it has a Type.
type SchemaElement struct {
	Name          string
	Type          Opt[Type]
	TypeLength    Opt[int32]
	Repetition    Opt[Repetition]
	NumChildren   Opt[int32]
	ConvertedType Opt[ConvertedType]
	Scale         Opt[int32]
	Precision     Opt[int32]
	FieldID       Opt[int32]
	LogicalType   LogicalType
}

// LogicalType is Thrift's union with the parameters of its members side by side.
type LogicalType struct {
	Kind             LogicalKind
	Scale, Precision int32    // decimal
	UTC              bool     // time, timestamp
	Unit             TimeUnit // time, timestamp
	BitWidth         int8     // integer
	Signed           bool     // integer
	// Raw is the whole union as stored, for variants, geospatial types and any type that the
	// fields above cannot describe. If it is set, it is written in their place.
	Raw string
}

// RowGroup is a horizontal slice of the table.
type RowGroup struct {
	Columns             []ColumnChunk
	TotalByteSize       int64
	NumRows             int64
	SortingColumns      []SortingColumn
	FileOffset          Opt[int64]
	TotalCompressedSize Opt[int64]
	Ordinal             Opt[int16]
}

// SortingColumn is one key of a row group's sort order.
type SortingColumn struct {
	ColumnIdx  int32
	Descending bool
	NullsFirst bool
}

// ColumnChunk is one leaf column of one row group.
type ColumnChunk struct {
	FilePath          string
	FileOffset        int64
	MetaData          ColumnMetaData
	OffsetIndexOffset Opt[int64]
	OffsetIndexLength Opt[int32]
	ColumnIndexOffset Opt[int64]
	ColumnIndexLength Opt[int32]
	Encrypted         bool // crypto_metadata is present; never written
}

// ColumnMetaData describes a chunk's pages.
type ColumnMetaData struct {
	Type                  Type
	Codec                 Codec
	Encodings             []Encoding
	PathInSchema          []string
	NumValues             int64
	TotalUncompressedSize int64
	TotalCompressedSize   int64
	KeyValueMetadata      []KeyValue
	DataPageOffset        int64
	IndexPageOffset       Opt[int64]
	DictionaryPageOffset  Opt[int64]
	Statistics            Statistics
	EncodingStats         []PageEncodingStats
	BloomFilterOffset     Opt[int64]
	BloomFilterLength     Opt[int32]
	SizeStatistics        *SizeStatistics
	GeospatialStatistics  *GeospatialStatistics
}

// Statistics describes a chunk or a page. An empty bound that is not nil is the empty string.
type Statistics struct {
	Max, Min           []byte // deprecated: in signed order
	MaxValue, MinValue []byte
	NullCount          Opt[int64]
	DistinctCount      Opt[int64]
	NaNCount           Opt[int64]
	IsMaxValueExact    Opt[bool]
	IsMinValueExact    Opt[bool]
}

// IsZero reports whether nothing is known. Such statistics are not written.
func (s *Statistics) IsZero() bool {
	return s.Max == nil && s.Min == nil && s.MaxValue == nil && s.MinValue == nil &&
		!s.NullCount.Set && !s.DistinctCount.Set && !s.NaNCount.Set
}

// PageEncodingStats counts a chunk's pages of one type and encoding.
type PageEncodingStats struct {
	PageType PageType
	Encoding Encoding
	Count    int32
}

// SizeStatistics helps to estimate the memory that a chunk decodes to.
type SizeStatistics struct {
	UnencodedByteArrayDataBytes Opt[int64]
	RepetitionLevelHistogram    []int64
	DefinitionLevelHistogram    []int64
}

// GeospatialStatistics describes a chunk of geometries.
type GeospatialStatistics struct {
	BBox  *BoundingBox
	Types []int32
}

// BoundingBox holds xmin, xmax, ymin, ymax, zmin, zmax, mmin and mmax.
type BoundingBox [8]Opt[float64]

// PageHeader precedes each page. Thrift has a struct for each type of page; their fields are
// side by side here, and Type decides which are written.
type PageHeader struct {
	Type                 PageType
	UncompressedPageSize int32
	CompressedPageSize   int32
	CRC                  Opt[int32]

	NumValues  int32 // entries, NULLs included
	Encoding   Encoding
	Statistics Statistics // data pages

	DefinitionLevelEncoding, RepetitionLevelEncoding Encoding // v1

	NumNulls, NumRows                                      int32 // v2
	DefinitionLevelsByteLength, RepetitionLevelsByteLength int32 // v2
	Uncompressed                                           bool  // v2: is_compressed is false

	IsSorted Opt[bool] // dictionary
}

// IsData reports whether the page holds rows.
func (h *PageHeader) IsData() bool { return h.Type == DataPage || h.Type == DataPageV2 }

// OffsetIndex locates a chunk's data pages.
type OffsetIndex struct {
	PageLocations               []PageLocation
	UnencodedByteArrayDataBytes []int64
}

// PageLocation is where a data page lies, its header included.
type PageLocation struct {
	Offset             int64
	CompressedPageSize int32
	FirstRowIndex      int64
}

// ColumnIndex has statistics for each page of the OffsetIndex.
type ColumnIndex struct {
	NullPages                 []bool
	MinValues, MaxValues      [][]byte
	BoundaryOrder             BoundaryOrder
	NullCounts                []int64
	RepetitionLevelHistograms []int64
	DefinitionLevelHistograms []int64
	NaNCounts                 []int64
}

// BloomFilterHeader precedes the bits of a split-block filter that is hashed with XXH64.
type BloomFilterHeader struct {
	NumBytes int32
	Unknown  bool // it has another algorithm, hash or compression; never written
}
