package arrowio_test

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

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
