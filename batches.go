package inlay

import (
	"context"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/scan"
)

// ReadBatches is the reverse of FromTable: a source's rows for another package of this module.
// Programs use package arrowio instead. Closing the reader closes the source.
func ReadBatches(ctx context.Context, src Source, read ReadOptions, resources Resources) (*column.Schema, column.Reader, error) {
	ctx = resources.context(ctx)
	table, err := openSettled(ctx, src, read)
	if err != nil {
		return nil, nil, err
	}
	return table.Schema(), closingReader{table.Read(ctx), table}, nil
}

type closingReader struct {
	column.Reader
	table *scan.Table
}

func (r closingReader) Close() {
	r.Reader.Close()
	r.table.Close()
}
