package inlay

import (
	"context"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
)

// These two calls join the root package to arrowio and to SQL, which it must not import.

// FromTable is a source of batches that another package of this module produces.
func FromTable(name string, table column.Source) Source {
	return opened(scan.Input{Info: storage.Info{Path: name}, Source: table})
}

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

func (r closingReader) KeyValues() []format.KeyValue { return r.table.KeyValues() }

func (r closingReader) Close() {
	r.Reader.Close()
	r.table.Close()
}
