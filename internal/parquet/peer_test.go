package parquet_test

import (
	_ "embed"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/testenv"
)

var (
	//go:embed testdata/spell.py
	spellScript string
	//go:embed testdata/variants.py
	variantsScript string
)

func corpusFile(t testing.TB, name string) string {
	return filepath.Join(testenv.Corpus(t), "parquet-testing", "data", name)
}

func openPath(t testing.TB, path string) (*parquet.File, error) {
	t.Helper()
	source, err := storage.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { source.Close() })
	return parquet.Open(source)
}

func mustOpenPath(t testing.TB, path string) *parquet.File {
	t.Helper()
	f, err := openPath(t, path)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func drain(r column.Reader) error {
	return column.Each(r, func(b *column.Batch) error { b.Release(); return nil })
}

// spellRows matches testdata/spell.py.
func spellRows(t *testing.T, r column.Reader) (rows []string) {
	t.Helper()
	var c column.Cursor
	err := column.Each(r, func(b *column.Batch) error {
		c.Reset(b)
		for range b.Rows {
			rows = append(rows, spellFields(&c, b.Schema.Fields))
		}
		b.Release()
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func spellFields(c *column.Cursor, fields []*column.Field) string {
	parts := make([]string, len(fields))
	for i, f := range fields {
		switch {
		case c.Null(f):
			c.Skip(f)
			parts[i] = "null"
		case f.Kind == column.Leaf:
			parts[i] = spellValue(f.Type, c.Value(f))
		case f.Kind == column.Struct:
			parts[i] = "{" + spellFields(c, f.Children) + "}"
		case c.Empty(f):
			c.Skip(f)
			parts[i] = "[]"
		default:
			var entries []string
			for more := true; more; more = c.More(f) {
				entry := spellFields(c, f.Children)
				if f.Kind == column.Map {
					entry = "{" + entry + "}"
				}
				entries = append(entries, entry)
			}
			parts[i] = "[" + strings.Join(entries, " ") + "]"
		}
	}
	return strings.Join(parts, " ")
}

func spellValue(t column.Type, value []byte) string {
	switch {
	case t.IsFloat() && math.IsNaN(column.FloatOf(value)):
		return "nan"
	case t.IsFloat():
		return fmt.Sprintf("%016x", math.Float64bits(column.FloatOf(value)))
	case t.Physical == column.Boolean:
		return fmt.Sprint(value[0])
	case t.Physical == column.Int96:
		seconds, nanos := column.Int96Time(value)
		return fmt.Sprint(seconds*1e9 + nanos)
	case t.Unsigned:
		return fmt.Sprint(uint64(column.IntOf(value)) << (64 - 8*len(value)) >> (64 - 8*len(value)))
	case t.Physical < column.ByteArray:
		return fmt.Sprint(column.IntOf(value))
	case t.Logical == column.Decimal:
		n := new(big.Int).SetBytes(value)
		return n.Sub(n, new(big.Int).Lsh(big.NewInt(int64(value[0]>>7)), uint(8*len(value)))).String()
	}
	return fmt.Sprintf("x%x", value)
}

// compareWithPyArrow reads each file whole, and then in random pieces with skips between them.
func compareWithPyArrow(t *testing.T, paths []string) {
	answers := t.TempDir()
	testenv.Python(t, spellScript, append([]string{answers}, paths...)...)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join(answers, filepath.Base(path)))
			if err != nil {
				t.Fatal(err)
			}
			want := strings.Split(string(text), "\n")
			f := mustOpenPath(t, path)
			columntest.Equal(t, spellRows(t, f.Reader(t.Context())), want[:len(want)-1])
			for group, g := range f.Meta.RowGroups {
				readPieces(t, f, group, want[:g.NumRows])
				want = want[g.NumRows:]
			}
		})
	}
}

func readPieces(t *testing.T, f *parquet.File, group int, want []string) {
	rng := rand.New(rand.NewPCG(1, uint64(group)))
	readers := make([]*parquet.ColumnReader, len(f.Schema.Leaves))
	for i := range readers {
		readers[i] = f.Chunk(group, i).Reader()
		defer readers[i].Close()
	}
	size := func() int { return rng.IntN(min(len(want), 1<<rng.IntN(9)) + 1) }
	for len(want) > 0 {
		b, skip := column.NewBatch(f.Schema), size()
		want = want[skip:]
		b.Rows = size()
		for i, r := range readers {
			r.Skip(skip)
			if err := r.Read(b.Rows, &b.Columns[i]); err != nil {
				t.Fatal(err)
			}
		}
		columntest.Equal(t, spellRows(t, column.ReaderOf(b)), want[:b.Rows])
		want = want[b.Rows:]
	}
}

var corpusErrors = map[string]string{
	"datapage_v1-corrupt-checksum.parquet":               `row group 0, column "a": page at offset 4: it fails its CRC check`,
	"rle-dict-uncompressed-corrupt-checksum.parquet":     "fails its CRC check",
	"large_string_map.brotli.parquet":                    "limit of 1 GiB",
	"encrypt_columns_and_footer.parquet.encrypted":       "encrypted Parquet is not supported",
	"encrypt_columns_plaintext_footer.parquet.encrypted": "encrypted Parquet is not supported",
	"uniform_encryption.parquet.encrypted":               "encrypted Parquet is not supported",
}

func TestCorpusEqualsPyArrow(t *testing.T) {
	paths, _ := filepath.Glob(corpusFile(t, "*.parquet"))
	geospatial, _ := filepath.Glob(corpusFile(t, "geospatial/*.parquet"))
	paths = slices.DeleteFunc(append(paths, geospatial...), func(path string) bool {
		name := filepath.Base(path)
		return corpusErrors[name] != "" || name == "int96_from_spark.parquet" || name == "incorrect_map_schema.parquet"
	})
	if len(paths) < 60 {
		t.Fatalf("the corpus has only %d files", len(paths))
	}
	compareWithPyArrow(t, paths)
}

func TestEveryEncodingEqualsPyArrow(t *testing.T) {
	dir := t.TempDir()
	testenv.Python(t, variantsScript, dir)
	paths, _ := filepath.Glob(filepath.Join(dir, "*.parquet"))
	compareWithPyArrow(t, paths)
}

func TestCorpusErrors(t *testing.T) {
	for name, want := range corpusErrors {
		f, err := openPath(t, corpusFile(t, name))
		if err == nil {
			err = drain(f.Reader(t.Context()))
		}
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestInt96FromSpark(t *testing.T) {
	f := mustOpenPath(t, corpusFile(t, "int96_from_spark.parquet"))
	b := column.NewBatch(f.Schema)
	if err := f.Chunk(0, 0).Reader().Read(int(f.NumRows), &b.Columns[0]); err != nil {
		t.Fatal(err)
	}
	var got []int64
	for i := range b.Columns[0].NumValues() {
		seconds, nanos := column.Int96Time(b.Columns[0].Value(i))
		got = append(got, seconds*1e6+nanos/1e3)
	}
	want := []int64{1704141296123456, 1704070800000000, 253402225200000000, 1735599600000000, 9089380393200000000}
	if !slices.Equal(got, want) {
		t.Errorf("got %d microseconds, want %d", got, want)
	}
}

func TestMapWithOptionalKeys(t *testing.T) {
	f := mustOpenPath(t, corpusFile(t, "incorrect_map_schema.parquet"))
	columntest.Equal(t, columntest.Collect(t, f.Reader(t.Context())), []string{`["parent" "another" "name" "report"]`})
}

// BenchmarkRead decodes the file that INLAY_BENCH_FILE names.
func BenchmarkRead(b *testing.B) {
	f := mustOpenPath(b, testenv.Need(b, "INLAY_BENCH_FILE"))
	b.SetBytes(f.Size)
	b.ReportAllocs()
	for b.Loop() {
		if err := drain(f.Reader(b.Context())); err != nil {
			b.Fatal(err)
		}
	}
}
