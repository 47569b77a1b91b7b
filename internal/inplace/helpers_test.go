package inplace

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/storage"
)

var counting = column.NewSchema([]*column.Field{{Name: "n", Type: column.Int64Type}, {Name: "noise", Type: column.BinaryType}})

// numbered returns rows that count from first, each with some bytes that do not compress.
func numbered(first, rows, noise int) *column.Batch {
	b, random, value := column.NewBatch(counting), rand.NewChaCha8([32]byte{byte(first)}), make([]byte, noise)
	for ; b.Rows < rows; b.Rows++ {
		_, _ = random.Read(value)
		b.AddValue(counting.Leaves[0], 0, binary.LittleEndian.AppendUint64(nil, uint64(first+b.Rows)))
		b.AddValue(counting.Leaves[1], 0, value)
	}
	return b
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t testing.TB, b *column.Batch) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.parquet")
	out, err := storage.Create(t.Context(), path, false)
	must(t, err)
	must(t, WriteFile(t.Context(), out, b.Schema, write.Options{}, func(w *write.Writer) error { return w.Write(b) }))
	return path
}

func appendBatch(ctx context.Context, path string, b *column.Batch) error {
	editor, err := storage.Edit(ctx, path)
	if err != nil {
		return err
	}
	defer editor.Close()
	f, err := Open(editor)
	if err != nil {
		return err
	}
	return f.Append(ctx, Addition{Schema: b.Schema, Rows: int64(b.Rows), Write: func(w *write.Writer) error { return w.Write(b) }})
}

func contents(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func open(t testing.TB, path string) *parquet.File {
	t.Helper()
	f, err := parquet.Open(storage.FromBytes(path, contents(t, path)))
	must(t, err)
	return f
}

// count checks that a file's rows count from 0, and returns how many there are.
func count(t testing.TB, f *parquet.File) (rows int) {
	t.Helper()
	must(t, column.Each(f.Reader(t.Context()), func(b *column.Batch) error {
		for i := range b.Rows {
			if n := column.IntOf(b.Columns[0].Value(i)); n != int64(rows) {
				t.Fatalf("row %d holds %d", rows, n)
			}
			rows++
		}
		return nil
	}))
	return rows
}
