package write

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/testenv"
)

func open(t testing.TB, path string) (*parquet.File, error) {
	return parquet.Open(storage.FromBytes(t.Name(), must(os.ReadFile(path))))
}

func save(dir, name string, f written) {
	must(0, os.WriteFile(filepath.Join(dir, name), f.data, 0o600))
}

// makeSources has PyArrow write a table with and without page indexes. Its dictionaries overflow.
const makeSources = `
import sys, numpy as np, pyarrow as pa, pyarrow.parquet as pq
n, rng = 12_000, np.random.default_rng(1)
null = rng.random(n) < 0.1
table = pa.table({
    "id": np.arange(n),
    "big": (np.arange(n) + 2**31 - 6000).astype("u4"),
    "few": pa.array(rng.integers(0, 9, n), mask=null),
    "ratio": rng.normal(size=n),
    "word": pa.array([f"w{i // 500}é" for i in range(n)], mask=null),
    "long": ["x" * 70 + f"{i:05}" for i in range(n)],
    "flag": pa.array(rng.random(n) < 0.5, mask=null),
    "none": pa.nulls(n, pa.string()),
    "tags": [None if i % 7 == 0 else [f"t{j}" for j in range(i % 4)] for i in range(n)],
})
for name, indexed in ("bare", False), ("indexed", True):
    pq.write_table(table, f"{sys.argv[1]}/{name}.source", write_page_index=indexed, data_page_size=2000, dictionary_pagesize_limit=40_000)
`

// Each file's name gives the rows of the source that it holds.
const readWithPeers = `
import glob, os, sys, duckdb, fastparquet, polars as pl, pyarrow as pa, pyarrow.parquet as pq
source = pq.read_table(sys.argv[1] + "/bare.source")
for path in sorted(glob.glob(sys.argv[1] + "/*.parquet")):
    name = os.path.basename(path)
    start, end = map(int, name.split("-")[:2])
    want = source.slice(start, end - start)
    readers = {
        "pyarrow": lambda: pq.read_table(path, page_checksum_verification=True),
        "duckdb": lambda: duckdb.sql(f"from '{path}'").to_arrow_table(),
        "polars": lambda: pl.read_parquet(path).to_arrow(),
    }
    if "exotic" not in name:
        readers["fastparquet"] = lambda: pa.Table.from_pandas(fastparquet.ParquetFile(path).to_pandas(), preserve_index=False)
    for reader, read in readers.items():
        assert read().cast(want.schema).equals(want), (name, reader)
    for column, value in ("id", 7777), ("big", 2**31 + 5), ("word", "w13é"), ("word", "w"), ("long", "x" * 70 + "05000"), ("few", 8):
        ids = [i for i, v in zip(want["id"].to_pylist(), want[column].to_pylist()) if v == value]
        assert pq.read_table(path, columns=["id"], filters=[(column, "=", value)])["id"].to_pylist() == ids, (name, column)
        assert [r[0] for r in duckdb.sql(f"select id from '{path}' where {column} = {value!r}").fetchall()] == ids, (name, column)
        assert pl.scan_parquet(path).filter(pl.col(column) == value).select("id").collect()["id"].to_list() == ids, (name, column)
    summary = "select min(id), max(id), max(big), min(long), max(long), max(word), min(ratio), count(few), count(none) from "
    assert duckdb.sql(summary + f"'{path}'").fetchall() == duckdb.sql(summary + "want").fetchall(), name
    print(name)
`

func TestPeersReadEveryRouteAndSetting(t *testing.T) {
	dir := t.TempDir()
	testenv.Python(t, makeSources, dir)
	files := 0
	add := func(name string, f written) { verify(t, f); save(dir, name+".parquet", f); files++ }
	for _, name := range []string{"bare", "indexed"} {
		s := must(open(t, filepath.Join(dir, name+".source"))).Span(0)
		add("0-12000-copied-"+name, fromSpans(t, Options{}, s))
		add("0-12000-recompressed-"+name, fromSpans(t, Options{Compression: &Compression{Codec: codec.Zstd}}, s))
		cuts := []int64{0, 3001, 8999, 12_000}
		for i, part := range dealt(t, 2, Options{KeepRowGroups: true}, s, cuts...) {
			verifyDictionaries(t, part)
			add(fmt.Sprintf("%d-%d-cut-%s", cuts[i], cuts[i+1], name), part)
		}
	}
	s := must(open(t, filepath.Join(dir, "bare.source"))).Span(0)
	for leaf := range s.File.Schema.Leaves {
		if s.File.Chunk(0, leaf).HasChecksums() {
			t.Errorf("chunk %d has no checksums, and would be read to be copied", leaf)
		}
	}
	for _, c := range []codec.Codec{codec.Uncompressed, codec.Snappy, codec.Gzip, codec.Brotli, codec.Zstd, codec.LZ4Raw} {
		add("0-12000-"+c.String(), fromSpans(t, Options{
			Compression: &Compression{Codec: c}, RowGroupRows: 5000, PageBytes: 20_000,
			Columns: map[int]ColumnOptions{0: {Bloom: true}, 1: {Bloom: true}, 4: {Bloom: true}, 5: {Bloom: true}},
		}, s))
	}
	for version := 1; version <= 2; version++ {
		add(fmt.Sprint("0-12000-exotic-", version), fromSpans(t, Options{PageVersion: version, PageBytes: 9000, Columns: map[int]ColumnOptions{
			0: {Encoding: Delta}, 1: {Encoding: Delta}, 2: {Encoding: Plain}, 3: {Encoding: ByteStreamSplit}, 5: {Encoding: Delta}, 7: {Encoding: Plain},
		}}, s))
	}
	if got := strings.Fields(testenv.Python(t, readWithPeers, dir)); len(got) != files {
		t.Errorf("of %d files, the peers read %v", files, got)
	}
}

func TestPeersPruneNoNaNOrZero(t *testing.T) {
	values := []float64{8, math.NaN(), 8, math.Copysign(0, -1), math.Copysign(0, -1), -1}
	b := table(len(values), []*column.Field{column.Optional("x", column.DoubleType)}, func(row int) []byte { return double(values[row]) })
	dir := t.TempDir()
	f := fromBatches(t.Context(), t, Options{RowGroupRows: 3}, b)
	if got := fmt.Sprint(f.Chunk(0, 0).Stats().NaNCount, f.Chunk(1, 0).Stats().NaNCount); got != "{1 true} {0 true}" {
		t.Errorf("the counts of NaNs are %s", got)
	}
	save(dir, "f", f)
	got := testenv.Python(t, `
import sys, duckdb, polars as pl, pyarrow.parquet as pq
path = sys.argv[1] + "/f"
print(*(duckdb.sql(f"select count(*) from read_parquet('{path}') where {c}").fetchone()[0] for c in ("x != 8", "x > 9", "x = 0")))
print(*(len(pl.scan_parquet(path).filter(c).collect()) for c in (pl.col("x") != 8, pl.col("x") > 9, pl.col("x") == 0)))
print(len(pq.read_table(path, filters=[("x", "!=", 8.0)])), len(pq.read_table(path, filters=[("x", ">=", 0.0)])))`, dir)
	if want := "4 1 2\n4 1 2\n4 4"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A file with plain pages stands for the values, so that every type and nesting is compared.
func TestPyArrowReadsRandomTablesAlikeUnderAnySettings(t *testing.T) {
	dir := t.TempDir()
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 3))
		// To PyArrow, a table with a NaN equals no other.
		schema := columntest.RandomSchema(rng, 2, slices.DeleteFunc(columntest.Types(), column.Type.IsFloat)...)
		batches, plain := randomBatches(rng, schema), Options{Columns: map[int]ColumnOptions{}}
		for i := range schema.Leaves {
			plain.Columns[i] = ColumnOptions{Encoding: Plain}
		}
		save(dir, fmt.Sprint(seed, ".plain"), fromBatches(t.Context(), t, plain, batches...))
		save(dir, fmt.Sprint(seed, ".other"), fromBatches(t.Context(), t, randomOptions(rng, schema), batches...))
	}
	got := testenv.Python(t, `
import sys, pyarrow.parquet as pq
def read(name):
    return pq.ParquetFile(f"{sys.argv[1]}/{name}").read()
print(sum(read(f"{i}.plain").equals(read(f"{i}.other")) for i in range(40)))`, dir)
	if got != "40" {
		t.Errorf("%s of 40 tables are alike", got)
	}
}

func TestCorpusSurvivesEveryRoute(t *testing.T) {
	paths := must(filepath.Glob(filepath.Join(testenv.Corpus(t), "parquet-testing", "data", "*.parquet")))
	dir := t.TempDir()
	for _, path := range paths {
		name := filepath.Base(path)
		f, err := open(t, path)
		if err != nil || f.NumRows == 0 || strings.Contains(name, "corrupt") || strings.HasPrefix(name, "large_string_map") {
			continue
		}
		t.Run(name, func(t *testing.T) {
			want := rowsOf(t, f)
			for route, options := range map[string]Options{
				"copied":       {KeepRowGroups: true},
				"recompressed": {KeepRowGroups: true, Compression: &Compression{Codec: codec.Zstd, Level: 1}},
				"encoded":      {RowGroupRows: 1 << 30},
			} {
				out := fromSpans(t, options, spansOf(f)...)
				columntest.Equal(t, rowsOf(t, out.File), want)
				save(dir, name+"."+route, out)
			}
			rows := f.Span(0).Rows()
			cuts := []int64{0, rows / 3, rows - rows/3, rows}
			for i, part := range dealt(t, 2, Options{KeepRowGroups: true}, f.Span(0), cuts...) {
				columntest.Equal(t, rowsOf(t, part.File), want[cuts[i]:cuts[i+1]])
				verify(t, part)
			}
		})
	}
	testenv.Python(t, `
import glob, sys, pyarrow.parquet as pq
def spelled(path):
    return [c.to_string(window=10**6, container_window=10**6) for c in pq.ParquetFile(path).read().combine_chunks()]
paths = [p for p in glob.glob(sys.argv[1] + "/*.encoded") if "incorrect_map_schema" not in p]  # PyArrow refuses its source
for path in paths:
    want = spelled(path)
    for route in "copied", "recompressed":
        assert spelled(path.removesuffix("encoded") + route) == want, (path, route)
assert len(paths) > 50`, dir)
}
