package inlay

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
)

// batchSource is a table held in one batch.
type batchSource struct{ batch *column.Batch }

func (s batchSource) Schema() *column.Schema       { return s.batch.Schema }
func (s batchSource) Settle(context.Context) error { return nil }
func (s batchSource) Read(_ context.Context, fields []int) (column.Reader, error) {
	all := s.batch.Slice(0, s.batch.Rows)
	return column.ReaderOf(all.Select(s.batch.Schema.Select(fields), fields)), nil
}

// storeBatch writes a batch to a new Parquet file in a folder of its own.
func storeBatch(t *testing.T, b *column.Batch, options WriteOptions) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.parquet")
	if _, err := Convert(t.Context(), FromTable("rows", batchSource{b}), ToFile(path), ConvertOptions{Write: options}); err != nil {
		t.Fatal(err)
	}
	return path
}

// spelledRows reads a source as columntest.Rows spells it.
func spelledRows(t *testing.T, src Source, read ReadOptions) []string {
	t.Helper()
	table, err := openSettled(t.Context(), src, read)
	if err != nil {
		t.Fatal(err)
	}
	defer table.Close()
	return columntest.Collect(t, table.Read(t.Context()))
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func storeCSV(t *testing.T, text []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
