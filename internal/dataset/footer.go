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
