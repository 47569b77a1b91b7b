package format

import (
	"bytes"
	"errors"
	"reflect"
	"runtime"
	"testing"
)

type message interface {
	Decode([]byte) (int, error)
	Append([]byte) []byte
}

func examples() []message {
	stats := Statistics{
		Max: []byte{}, Min: []byte{1}, MaxValue: []byte("z"), MinValue: []byte{}, NullCount: Some[int64](0),
		DistinctCount: Some[int64](2), NaNCount: Some[int64](3), IsMaxValueExact: Some(false), IsMinValueExact: Some(true),
	}
	full := ColumnChunk{
		FilePath: "elsewhere", FileOffset: -1, OffsetIndexOffset: Some[int64](1 << 40), OffsetIndexLength: Some[int32](2),
		ColumnIndexOffset: Some[int64](3), ColumnIndexLength: Some[int32](4),
		MetaData: ColumnMetaData{
			Type: Double, Codec: Zstd, Encodings: make([]Encoding, 20), PathInSchema: []string{"a", "b"}, NumValues: 5,
			TotalUncompressedSize: 6, TotalCompressedSize: 7, KeyValueMetadata: []KeyValue{{Key: "k"}}, DataPageOffset: 8,
			IndexPageOffset: Some[int64](9), DictionaryPageOffset: Some[int64](0), Statistics: stats,
			EncodingStats: []PageEncodingStats{{DataPageV2, ALP, 1}}, BloomFilterOffset: Some[int64](10), BloomFilterLength: Some[int32](11),
			SizeStatistics:       &SizeStatistics{Some[int64](12), []int64{}, []int64{1, 2}},
			GeospatialStatistics: &GeospatialStatistics{&BoundingBox{Some(-1.5), Some(2.0), Some(3.0), Some(4.0), 6: Some(5.0)}, []int32{1, 1001}},
		},
	}
	bare := ColumnChunk{MetaData: ColumnMetaData{Encodings: []Encoding{}, PathInSchema: []string{}}}
	group := RowGroup{
		Columns: []ColumnChunk{full, bare}, TotalByteSize: 1, NumRows: 2, SortingColumns: []SortingColumn{{1, true, false}},
		FileOffset: Some[int64](4), TotalCompressedSize: Some[int64](5), Ordinal: Some[int16](32767),
	}
	return []message{
		&FileMetaData{
			Version: 2, NumRows: 2, RowGroups: []RowGroup{group, {Columns: []ColumnChunk{bare}}}, CreatedBy: "test",
			KeyValueMetadata: []KeyValue{{"k", Some("")}}, ColumnOrders: []ColumnOrder{TypeOrder, IEEE754TotalOrder, 40},
			Schema: []SchemaElement{
				{Name: "root", NumChildren: Some[int32](4)},
				{Name: "d", Type: Some(Boolean), TypeLength: Some[int32](0), Repetition: Some(Required), ConvertedType: Some(ConvertedUTF8),
					Scale: Some[int32](0), Precision: Some[int32](9), FieldID: Some[int32](-7), LogicalType: LogicalType{Kind: LogicalDecimal, Scale: 1, Precision: 9}},
				{Name: "t", LogicalType: LogicalType{Kind: LogicalTimestamp, UTC: true, Unit: Nanos}},
				{Name: "i", LogicalType: LogicalType{Kind: LogicalInteger, BitWidth: 16, Signed: true}},
				{Name: "later", LogicalType: LogicalType{Kind: 50, Raw: "\x0c\x64\x18\x02hi\x00\x00"}},
			},
		},
		&group,
		&PageHeader{Type: DataPage, CRC: Some[int32](-1), NumValues: 1, Encoding: RLEDictionary, DefinitionLevelEncoding: RLE, RepetitionLevelEncoding: BitPacked, Statistics: stats},
		&PageHeader{Type: DictionaryPage, UncompressedPageSize: 1, CompressedPageSize: 2, IsSorted: Some(false)},
		&PageHeader{Type: DataPageV2, NumNulls: 1, NumRows: 2, DefinitionLevelsByteLength: 3, RepetitionLevelsByteLength: 4, Uncompressed: true},
		&OffsetIndex{PageLocations: []PageLocation{{4, 5, 0}, {9, 5, 1 << 33}}, UnencodedByteArrayDataBytes: []int64{1, 2}},
		&ColumnIndex{NullPages: []bool{true, false}, MinValues: [][]byte{{}, {1}}, MaxValues: [][]byte{{}, {2}}, BoundaryOrder: Descending, NaNCounts: []int64{0, 1}},
		&BloomFilterHeader{NumBytes: 64},
	}
}

func blank(m message) message { return reflect.New(reflect.TypeOf(m).Elem()).Interface().(message) }

func TestWhatIsAbsentZeroOrUnknownComesBack(t *testing.T) {
	for _, want := range examples() {
		data, got := want.Append(nil), blank(want)
		if n, err := got.Decode(append(data, "padding"...)); err != nil || n != len(data) || !reflect.DeepEqual(got, want) {
			t.Errorf("read %d of %d bytes, %v\n got %+v\nwant %+v", n, len(data), err, got, want)
		}
		for cut := range data {
			if _, err := got.Decode(data[:cut]); !errors.Is(err, ErrShort) {
				t.Fatalf("%T cut at %d: %v", want, cut, err)
			}
		}
	}
}

func TestUnknownFieldsAreSkipped(t *testing.T) {
	data := (&BloomFilterHeader{NumBytes: 32}).Append(nil)
	// A map of a string to a list of two booleans, a UUID, and a field far from the last.
	later := "\x1b\x01\x89\x01k\x21\x01\x02" + "\x1d0123456789abcdef" + "\x05\xd0\x0f\x02"
	data = append(append(data[:len(data)-1], later...), tStop)
	var h BloomFilterHeader
	if n, err := h.Decode(data); err != nil || n != len(data) || h.NumBytes != 32 {
		t.Errorf("read %d of %d bytes as %+v: %v", n, len(data), h, err)
	}
	if _, err := h.Decode(bytes.Repeat([]byte{0x9c}, 1<<20)); !errors.Is(err, errMalformed) {
		t.Errorf("endless nesting gave %v", err)
	}
}

func TestArenaIsReusedClean(t *testing.T) {
	var arena Arena
	full := examples()[0].(*FileMetaData)
	bare := &FileMetaData{Schema: full.Schema[:1], RowGroups: full.RowGroups[1:]}
	for _, want := range []*FileMetaData{full, full, bare, full} {
		var got FileMetaData
		if _, err := got.DecodeIn(&arena, want.Append(nil)); err != nil || !reflect.DeepEqual(&got, want) {
			t.Fatalf("%v\n got %+v\nwant %+v", err, got, want)
		}
		arena.Reset()
	}
}

// FuzzDecode wants memory in proportion to the input, and that what is decoded can be written and read again.
func FuzzDecode(f *testing.F) {
	kinds := examples()
	for kind, m := range kinds {
		f.Add(uint8(kind), m.Append(nil))
	}
	f.Add(uint8(0), []byte("\x49\xfc\xff\xff\xff\xff\x07"))
	f.Fuzz(func(t *testing.T, kind uint8, data []byte) {
		var before, after runtime.MemStats
		m := blank(kinds[int(kind)%len(kinds)])
		runtime.ReadMemStats(&before)
		_, err := m.Decode(data)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20+400*uint64(len(data)) {
			t.Fatalf("%d bytes of input took %d of memory", len(data), used)
		}
		if err == nil {
			if _, err := blank(m).Decode(m.Append(nil)); err != nil {
				t.Fatal(err)
			}
		}
	})
}
