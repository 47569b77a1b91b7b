package sql

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// checksums verifies the CRCs of the chunks that DuckDB reads, which it would not. Its keys are paths.
type checksums map[string]*checkedFile

type checkedFile struct {
	dataEnd int64
	// The rest is set once some of its data has been read.
	info   storage.Info
	footer *parquet.File
	chunks []checkedChunk // in the order of the file
}

type checkedChunk struct {
	storage.Range
	rowGroup, leaf int
	done           bool
}

func (c checksums) expect(files []storedFile) {
	for _, f := range files {
		if f.checksums {
			c[f.Path] = &checkedFile{dataEnd: f.dataEnd}
		}
	}
}

// verify checks each chunk that some reads touch, once.
func (c checksums) verify(ctx context.Context, reads map[string][]storage.Range) error {
	paths, inner := slices.Sorted(maps.Keys(reads)), ctx
	if len(paths) >= work.Threads(ctx) {
		inner = work.Serial(ctx)
	}
	return work.Each(ctx, len(paths), func(_, i int) error {
		f := c[paths[i]]
		if f == nil {
			return nil
		}
		// DuckDB reads some data with a footer, and does not use it.
		ranges := slices.DeleteFunc(reads[paths[i]], func(r storage.Range) bool { return r.End() > f.dataEnd })
		if len(ranges) == 0 {
			return nil
		}
		return f.verify(inner, paths[i], ranges)
	})
}

func (f *checkedFile) verify(ctx context.Context, path string, reads []storage.Range) error {
	source, err := storage.Open(ctx, path)
	if err != nil {
		return err
	}
	defer source.Close()
	if f.footer == nil || !f.info.Same(source.Info()) {
		if err := f.load(source); err != nil {
			return err
		}
	}
	var touched []parquet.Chunk
	file := f.footer.With(source)
	for _, r := range reads {
		i, _ := slices.BinarySearchFunc(f.chunks, r.Offset+1, func(c checkedChunk, end int64) int { return cmp.Compare(c.End(), end) })
		for ; i < len(f.chunks) && f.chunks[i].Offset < r.End(); i++ {
			if c := &f.chunks[i]; !c.done {
				touched, c.done = append(touched, file.Chunk(c.rowGroup, c.leaf)), true
			}
		}
	}
	return work.Each(ctx, len(touched), func(_, i int) error {
		if !touched[i].HasChecksums() {
			return nil
		}
		return touched[i].VerifyChecksums()
	})
}

func (f *checkedFile) load(source storage.File) (err error) {
	if f.footer, err = parquet.Open(source); err != nil {
		return err
	}
	f.info, f.chunks = source.Info(), nil
	for rowGroup := range f.footer.Meta.RowGroups {
		for leaf := range f.footer.Schema.Leaves {
			// A chunk outside the file's data is DuckDB's to report, if it needs it.
			if extent, err := f.footer.Chunk(rowGroup, leaf).Extent(); err == nil && extent.Length > 0 {
				f.chunks = append(f.chunks, checkedChunk{Range: extent, rowGroup: rowGroup, leaf: leaf})
			}
		}
	}
	slices.SortFunc(f.chunks, func(a, b checkedChunk) int { return cmp.Compare(a.Offset, b.Offset) })
	return nil
}
