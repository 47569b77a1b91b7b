package dataset

import (
	"context"

	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
)

// readFooter returns a Parquet file that is closed again.
func readFooter(ctx context.Context, info storage.Info) (*parquet.File, error) {
	f, err := storage.OpenInfo(ctx, info)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return parquet.Open(f)
}

func recorded(f *parquet.File, key string) string {
	value, _ := f.Meta.Lookup(key)
	return value
}

// HasColumn reports whether a file is Parquet that can be read, and stores a top-level column.
func HasColumn(ctx context.Context, info storage.Info, name string) bool {
	f, err := readFooter(ctx, info)
	return err == nil && f.Schema.Field(name) != nil
}
