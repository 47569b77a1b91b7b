package parquet_test

import (
	"bytes"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/storage"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(t testing.TB, b *column.Batch, options write.Options) []byte {
	t.Helper()
	var out bytes.Buffer
	w := must(write.New(t.Context(), storage.ToWriter(&out), b.Schema, options))
	defer w.Abort()
	if err := w.Write(b.Slice(0, b.Rows)); err != nil {
		t.Fatal(err)
	}
	if err := w.Finish(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func randomBatch(seed uint64, rows int) *column.Batch {
	rng := rand.New(rand.NewPCG(seed, 0))
	return columntest.RandomBatch(rng, columntest.RandomSchema(rng, 3), rows)
}

// flatBatch has one column of int64 and one of strings, which value fills.
func flatBatch(rows int, value func(row int) (int64, string)) *column.Batch {
	b := column.NewBatch(column.NewSchema([]*column.Field{column.Optional("n", column.Int64Type), column.Optional("s", column.StringType)}))
	for b.Rows = 0; b.Rows < rows; b.Rows++ {
		n, s := value(b.Rows)
		b.AddValue(b.Schema.Leaves[0], 0, column.Bytes([]int64{n}))
		b.AddValue(b.Schema.Leaves[1], 0, []byte(s))
	}
	return b
}

func open(data []byte) (*parquet.File, error) {
	return parquet.Open(storage.FromBytes("t.parquet", data))
}

// withFooter returns the file with a changed footer.
func withFooter(data []byte, change func(*format.FileMetaData)) []byte {
	var meta format.FileMetaData
	offset := must(open(data)).FooterOffset
	must(meta.Decode(bytes.Clone(data[offset:])))
	change(&meta)
	return parquet.AppendFooter(bytes.Clone(data[:offset]), &meta)
}

// meter counts what is read.
type meter struct {
	storage.File
	reads, bytes atomic.Int64
}

func metered(data []byte) *meter { return &meter{File: storage.FromBytes("t.parquet", data)} }

func (m *meter) ReadAt(p []byte, offset int64) (int, error) {
	m.reads.Add(1)
	m.bytes.Add(int64(len(p)))
	return m.File.ReadAt(p, offset)
}
