package scan

import (
	"context"
	"slices"
	"sync"

	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
)

// A footer of longFooter bytes takes a millisecond to parse, and only keptFooters of them are kept.
const longFooter, keptFooters = 128 << 10, 4

// Footers spares a client that opens the same files for every request the parsing of long footers.
// The zero value is ready.
type Footers struct {
	mu   sync.Mutex
	kept []keptFooter // the latest last
}

type keptFooter struct {
	info storage.Info
	file *parquet.File
}

type footersKey struct{}

// In returns a context under which tables use the footers.
func (f *Footers) In(ctx context.Context) context.Context {
	return context.WithValue(ctx, footersKey{}, f)
}

func openParquet(ctx context.Context, source storage.File) (*parquet.File, error) {
	f, keeps := ctx.Value(footersKey{}).(*Footers)
	info := source.Info()
	if !keeps || storage.IsURL(info.Path) { // Two URLs may differ only in what their paths hide.
		return parquet.OpenLean(source)
	}
	if file := f.find(info); file != nil {
		return file.With(source), nil
	}
	file, err := parquet.OpenLean(source)
	if err != nil || file.FooterLength < longFooter {
		return file, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.kept = append(slices.Delete(f.kept, 0, max(len(f.kept)+1-keptFooters, 0)), keptFooter{info, file})
	return file.With(source), nil // Releasing a copy does nothing.
}

func (f *Footers) find(info storage.Info) *parquet.File {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, kept := range f.kept {
		if kept.info.Path == info.Path && kept.info.Same(info) {
			return kept.file
		}
	}
	return nil
}
