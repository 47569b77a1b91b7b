package arrowio_test

import (
	"bytes"
	_ "embed"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/arrowio"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/testenv"
)

//go:embed testdata/every_type.py
var typesScript string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func rowsOf(t *testing.T, src inlay.Source) (*column.Schema, []string) {
	t.Helper()
	schema, r, err := inlay.ReadBatches(t.Context(), src, inlay.ReadOptions{}, inlay.Resources{})
	if err != nil {
		t.Fatal(err)
	}
	return schema, columntest.Collect(t, r)
}

func TestEveryTypeThroughParquetAndBackToPyArrow(t *testing.T) {
	dir := t.TempDir()
	testenv.Python(t, typesScript, "write", dir)
	for name, compression := range map[string]string{"plain.arrow": "", "lz4.feather": "lz4", "zstd.arrows": "zstd"} {
		middle := filepath.Join(dir, name+".parquet")
		must(inlay.Convert(t.Context(), inlay.Files(filepath.Join(dir, name)), inlay.ToFile(middle), inlay.ConvertOptions{}))
		must(inlay.Convert(t.Context(), inlay.Files(middle), inlay.ToFile(filepath.Join(dir, "back-"+name)),
			inlay.ConvertOptions{Write: inlay.WriteOptions{Compression: compression}}))
	}
	if got := testenv.Python(t, typesScript, "compare", dir); got != "done" {
		t.Fatal(got)
	}
}

// randomFile returns a random table as Arrow IPC. It has the types whose storage Arrow keeps.
func randomFile(t testing.TB, seed uint64, format string, rows int) (data []byte, schema *column.Schema, want []string) {
	rng := rand.New(rand.NewPCG(seed, 0))
	schema = columntest.RandomSchema(rng, 3, slices.DeleteFunc(columntest.Types(), func(t column.Type) bool {
		return t.Physical == column.Int96 || t.Annotation != "" || t.Logical == column.Decimal && t != column.DecimalType(t.Precision, t.Scale)
	})...)
	f, _ := formats.OfPath("." + format)
	var out bytes.Buffer
	w := must(f.NewWriter(t.Context(), &out, schema, formats.WriterOptions{}))
	defer w.Abort()
	for range 3 {
		whole := columntest.RandomBatch(rng, schema, rows)
		b := whole.Slice(rng.IntN(rows), rows)
		want = append(want, columntest.Rows(b)...)
		if err := w.Write(b); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Finish(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), schema, want
}

func inMemory(data []byte) inlay.Source {
	return inlay.FromReaderAt("t.arrow", bytes.NewReader(data), int64(len(data)))
}

func TestRandomTablesComeBack(t *testing.T) {
	dir := t.TempDir()
	for seed := range uint64(150) {
		format := []string{"arrow", "arrows"}[seed%2]
		data, schema, want := randomFile(t, seed, format, 40)
		gotSchema, got := rowsOf(t, inMemory(data))
		if columntest.Equal(t, got, want); !gotSchema.Equal(schema) {
			t.Fatalf("seed %d: the schema changed", seed)
		}
		records := must(arrowio.Read(t.Context(), inMemory(data), inlay.ReadOptions{}, inlay.Resources{}))
		_, got = rowsOf(t, must(arrowio.FromRecords(t.Context(), "records", records)))
		records.Release()
		columntest.Equal(t, got, want)
		if err := os.WriteFile(filepath.Join(dir, string(rune('A'+seed%26))+"."+format), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const validate = `import glob, sys, pyarrow as pa
names = glob.glob(sys.argv[1] + "/*")
for name in names:
    (pa.ipc.open_stream if name.endswith("s") else pa.ipc.open_file)(name).read_all().validate()
print(len(names))`
	if got := testenv.Python(t, validate, dir); got != "26" {
		t.Errorf("PyArrow validated %s files", got)
	}
}

// poisonAllocator spoils memory when it is freed, as an allocator outside Go's heap may.
type poisonAllocator struct{ memory.GoAllocator }

func (*poisonAllocator) Free(b []byte) { clear(b) }

func TestRecordsAreCopiedBeforeTheyAreFreed(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "n", Type: arrow.PrimitiveTypes.Int64}, {Name: "s", Type: arrow.BinaryTypes.String}}, nil)
	records := array.NewJSONReader(strings.NewReader(`{"n":1,"s":"a"} {"n":2,"s":"b"} {"n":3,"s":"c"}`), schema,
		array.WithAllocator(new(poisonAllocator)), array.WithChunk(1))
	defer records.Release()
	src := must(arrowio.FromRecords(t.Context(), "records", records))
	_, got := rowsOf(t, src)
	columntest.Equal(t, got, []string{`1 "a"`, `2 "b"`, `3 "c"`})
	if _, err := inlay.Count(t.Context(), src, inlay.CountOptions{}); !errors.As(err, new(*inlay.UsageError)) {
		t.Errorf("a second pass gave %v", err)
	}
}

func convertToText(t *testing.T, data []byte) error {
	_, err := inlay.Convert(t.Context(), inMemory(data), inlay.ToWriter(new(bytes.Buffer)), inlay.ConvertOptions{})
	if err != nil && strings.Contains(err.Error(), "internal error") {
		t.Fatal(err)
	}
	return err
}

func TestDamageIsAnError(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for seed := range uint64(20) {
		data, _, _ := randomFile(t, seed, []string{"arrow", "arrows"}[seed%2], 8)
		if err := convertToText(t, data[:len(data)-9]); err == nil || !strings.Contains(err.Error(), "t.arrow: the Arrow data is damaged or truncated") {
			t.Errorf("seed %d: a truncated file gave %v", seed, err)
		}
		for range 60 {
			damaged := bytes.Clone(data)
			damaged[rng.IntN(len(data))] = byte(rng.Uint32())
			_ = convertToText(t, damaged) // It may still be valid.
		}
	}
}

func FuzzIPC(f *testing.F) {
	for seed := range uint64(6) {
		data, _, _ := randomFile(f, seed, []string{"arrow", "arrows"}[seed%2], 3)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if schema, r, err := inlay.ReadBatches(t.Context(), inMemory(data), inlay.ReadOptions{Limit: new(int64(1000))}, inlay.Resources{}); err == nil && schema != nil {
			_ = column.Each(r, func(b *column.Batch) error { columntest.Rows(b); return nil })
		}
	})
}

func TestInt96OutsideNanosecondsIsRefused(t *testing.T) {
	src := inlay.Files(filepath.Join(testenv.Corpus(t), "parquet-testing", "data", "int96_from_spark.parquet"))
	options := inlay.ConvertOptions{Write: inlay.WriteOptions{Format: "arrow"}}
	if _, err := inlay.Convert(t.Context(), src, inlay.ToWriter(new(bytes.Buffer)), options); err == nil || !strings.Contains(err.Error(), "--type") {
		t.Errorf("got %v", err)
	}
	options.Read.Types = map[string]string{"a": "timestamp(us)"}
	must(inlay.Convert(t.Context(), src, inlay.ToWriter(new(bytes.Buffer)), options))
}
