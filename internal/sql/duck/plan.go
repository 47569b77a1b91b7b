//go:build cgo && ((linux && (amd64 || arm64)) || darwin || (windows && amd64))

package duck

import (
	"bytes"
	"context"

	api "github.com/duckdb/duckdb-go-bindings"

	"github.com/inlay/inlay/internal/column"
)

// plan is the result of EXPLAIN with a row for each line of its drawing, which DuckDB gives as one value.
type plan struct{ lines *column.Batch }

func usePlan(r *api.Result, use func(column.Source) error) error {
	lines := column.NewBatch(column.NewSchema([]*column.Field{{Name: "plan", Type: column.StringType}}))
	_, err := eachChunk(r, func(chunk api.DataChunk) bool {
		drawings := api.VectorGetData(api.DataChunkGetVector(chunk, 1)) // The first column has their names.
		for row := range int32(api.DataChunkGetSize(chunk)) {
			for line := range bytes.Lines(stringAt(drawings, row)) {
				lines.AddValue(lines.Schema.Leaves[0], 0, bytes.TrimSuffix(line, []byte("\n")))
				lines.Rows++
			}
		}
		return true
	})
	if err != nil {
		return err
	}
	return use(plan{lines})
}

func (p plan) Schema() *column.Schema       { return p.lines.Schema }
func (p plan) Settle(context.Context) error { return nil }

func (p plan) Read(_ context.Context, fields []int) (column.Reader, error) {
	schema := p.lines.Schema.Select(fields)
	return column.ReaderOf(p.lines.View(schema, p.lines.Rows, p.lines.Columns[:len(schema.Leaves)])), nil
}
