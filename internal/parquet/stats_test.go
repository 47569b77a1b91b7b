package parquet_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/write"
)

func TestWhichBoundsAreTrusted(t *testing.T) {
	const recent = "parquet-mr version 1.13.1 (build 0)"
	double := func(x float64) []byte { return column.Bytes([]float64{x}) }
	one, two := []byte{1, 0, 0, 0}, []byte{2, 0, 0, 0}
	modern, legacy := format.Statistics{MinValue: one, MaxValue: two}, format.Statistics{Min: one, Max: two}
	decimal := column.Type{Physical: column.FixedLenByteArray, Length: 4, Logical: column.Decimal, Precision: 9}
	for name, c := range map[string]struct {
		kind   column.Type
		writer string
		order  format.ColumnOrder
		stats  format.Statistics
		low    []byte
	}{
		"text":                 {column.StringType, recent, format.TypeOrder, modern, one},
		"text without order":   {column.StringType, recent, 0, modern, nil},
		"text in later order":  {column.StringType, recent, 9, modern, nil},
		"legacy text":          {column.StringType, recent, format.TypeOrder, legacy, nil},
		"text of old Java":     {column.StringType, "parquet-mr version 1.9.0", format.TypeOrder, modern, nil},
		"text of old C++":      {column.StringType, "parquet-cpp version 1.2.0", format.TypeOrder, modern, nil},
		"legacy integer":       {column.Int32Type, "parquet-mr", 0, legacy, one},
		"legacy unsigned":      {column.IntType(32, true), recent, format.TypeOrder, legacy, nil},
		"decimal":              {decimal, "parquet-cpp-arrow version 4.0.0", format.TypeOrder, modern, one},
		"decimal of old C++":   {decimal, "parquet-cpp version 1.5.1-SNAPSHOT", format.TypeOrder, modern, nil},
		"wrong width":          {column.Int64Type, recent, format.TypeOrder, modern, nil},
		"minimum over maximum": {column.Int32Type, recent, format.TypeOrder, format.Statistics{MinValue: two, MaxValue: one}, nil},
		"NaN":                  {column.DoubleType, recent, format.TypeOrder, format.Statistics{MinValue: double(1), MaxValue: double(math.NaN())}, nil},
		"zero":                 {column.DoubleType, recent, format.IEEE754TotalOrder, format.Statistics{MinValue: double(0), MaxValue: double(1)}, double(math.Copysign(0, -1))},
	} {
		meta := parquet.NewFooter(column.NewSchema([]*column.Field{column.Optional("a", c.kind)}))
		if meta.CreatedBy, meta.ColumnOrders[0] = c.writer, c.order; c.order == 0 {
			meta.ColumnOrders = nil
		}
		meta.RowGroups = []format.RowGroup{{Columns: []format.ColumnChunk{{MetaData: format.ColumnMetaData{Type: format.Type(c.kind.Physical), Statistics: c.stats}}}}}
		got := must(open(parquet.AppendFooter([]byte(parquet.Magic), meta))).Chunk(0, 0).Stats()
		if !bytes.Equal(got.MinValue, c.low) || (got.MaxValue == nil) != (c.low == nil) || got.NullCount.Set {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestBloomFilterOfAnotherWriter(t *testing.T) {
	for _, name := range []string{"data_index_bloom_encoding_stats.parquet", "data_index_bloom_encoding_with_length.parquet"} {
		bloom := must(mustOpenPath(t, corpusFile(t, name)).Chunk(0, 0).Bloom())
		if !must(bloom.MayContain([]byte("Hello"))) || must(bloom.MayContain([]byte("Goodbye"))) {
			t.Errorf("%s gave wrong answers", name)
		}
	}
}

func TestUntrueColumnIndexIsNotOffered(t *testing.T) {
	c := mustOpenPath(t, corpusFile(t, "datapage_v1-uncompressed-checksum.parquet")).Chunk(0, 0)
	if must(c.ColumnIndex()) != nil || !must(c.StoredColumnIndex()).NullPages[0] {
		t.Error("an index that calls the pages of a required column NULL was trusted")
	}
	own := must(open(encode(t, flatBatch(3, func(row int) (int64, string) { return int64(row), "" }), write.Options{})))
	if must(own.Chunk(0, 0).ColumnIndex()) == nil {
		t.Error("a sound index was not trusted")
	}
}

func TestExtentOfOldJavaIncludesTheDictionaryHeader(t *testing.T) {
	f := mustOpenPath(t, corpusFile(t, "nation.dict-malformed.parquet"))
	extent, next := must(f.Chunk(0, 1).Extent()), must(f.Chunk(0, 2).Extent())
	if extent.Length <= f.Chunk(0, 1).Meta.MetaData.TotalCompressedSize || extent.Offset+extent.Length != next.Offset {
		t.Errorf("%+v is followed by %+v", extent, next)
	}
}
