package arrowio_test

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/arrowio"
	"github.com/inlay/inlay/internal/column/columntest"
)

func TestARetainedRecordOutlivesThoseThatReuseMemory(t *testing.T) {
	for seed := range uint64(10) {
		data, _, want := randomFile(t, seed, "arrow", 200)
		var copies []inlay.Source
		for range 20 {
			other, _, _ := randomFile(t, seed, "arrow", 100)
			copies = append(copies, inMemory(other))
		}
		r := must(arrowio.Read(t.Context(), inlay.Concat(inMemory(data), inlay.Concat(copies...)), inlay.ReadOptions{}, inlay.Resources{}))
		var kept []arrow.RecordBatch
		for rows := 0; r.Next(); rows += int(r.RecordBatch().NumRows()) {
			if rows < len(want) {
				r.RecordBatch().Retain()
				kept = append(kept, r.RecordBatch())
			}
		}
		r.Release()
		_, got := rowsOf(t, must(arrowio.FromRecords(t.Context(), "kept", must(array.NewRecordReader(r.Schema(), kept)))))
		columntest.Equal(t, got[:len(want)], want)
	}
}

// A slice has not counted its NULLs, and is long enough here for several jobs at once.
func TestALongSliceOfTheCallersIsReadWholeAndReleased(t *testing.T) {
	const rows = 300_000
	allocator := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer allocator.AssertSize(t, 0)
	words := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	builder := array.NewRecordBuilder(allocator, arrow.NewSchema([]arrow.Field{
		{Name: "n", Type: arrow.PrimitiveTypes.Int64, Nullable: true}, {Name: "word", Type: words, Nullable: true},
	}, nil))
	defer builder.Release()
	for i := range rows + 1 {
		builder.Field(0).(*array.Int64Builder).AppendValues([]int64{int64(i)}, []bool{i%3 > 0})
		must(0, builder.Field(1).(*array.BinaryDictionaryBuilder).AppendString([]string{"even", "odd"}[i%2]))
	}
	whole := builder.NewRecordBatch()
	defer whole.Release()
	slice := whole.NewSlice(1, rows+1)
	defer slice.Release()
	records := must(array.NewRecordReader(slice.Schema(), []arrow.RecordBatch{slice}))
	defer records.Release()
	options := inlay.CountOptions{Read: inlay.ReadOptions{Where: "n > 150000 AND word = 'odd'"}, Resources: inlay.Resources{Threads: 4}}
	if got := must(inlay.Count(t.Context(), must(arrowio.FromRecords(t.Context(), "slice", records)), options)).NumRows; got != rows/6 {
		t.Errorf("%d rows match", got)
	}
}
