package sql

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/testenv"
	"github.com/inlay/inlay/internal/workspace"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// store writes CSV as a file of the format that the name gives.
func store(t *testing.T, path, csv string, options inlay.ConvertOptions) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	_, err := inlay.Convert(t.Context(), inlay.FromReader("in.csv", strings.NewReader(csv)), inlay.ToFile(path), options)
	must(t, err)
}

func typed(types map[string]string) inlay.ConvertOptions {
	return inlay.ConvertOptions{Read: inlay.ReadOptions{Types: types}}
}

func jsonLines(t *testing.T, src inlay.Source, read inlay.ReadOptions) (string, error) {
	var out strings.Builder
	_, err := inlay.Convert(t.Context(), src, inlay.ToWriter(&out), inlay.ConvertOptions{Read: read, Write: inlay.WriteOptions{Format: "jsonl"}})
	return out.String(), err
}

// run returns the rows of a query, and how many copies it took.
func run(t *testing.T, query string, paths ...string) (rows string, copies int, err error) {
	t.Helper()
	if err := Available(); err != nil {
		t.Skip(err)
	}
	space, err := workspace.New()
	must(t, err)
	defer space.Close()
	opts := Options{Workspace: space}
	var namer Namer
	for _, path := range paths {
		opts.Tables = append(opts.Tables, namer.Table(workspace.Recipe{Paths: []string{path}}))
	}
	err = Run(t.Context(), query, opts, func(result inlay.Source) (err error) {
		rows, err = jsonLines(t, result, inlay.ReadOptions{})
		return err
	})
	made, _ := filepath.Glob(filepath.Join(filepath.Dir(space.NewPath("")), "*.parquet"))
	return rows, len(made), err
}

// agree checks that SQL gives the rows that inlay itself reads.
func agree(t *testing.T, where string, wantCopies int, paths ...string) {
	t.Helper()
	want, err := jsonLines(t, inlay.Files(paths...), inlay.ReadOptions{Where: where})
	must(t, err)
	got, copies, err := run(t, "FROM t WHERE "+where, paths...)
	if err != nil || got != want || copies != wantCopies {
		t.Errorf("%v where %s gave %v with %d copies, want %d:\n%s\nwant:\n%s", paths, where, err, copies, wantCopies, got, want)
	}
}

func TestTableNames(t *testing.T) {
	var namer Namer
	for _, c := range [][3]string{
		{"data/events.parquet", "events", ""},
		{"Events.CSV.gz", "Events_2", ""},
		{"new rows-2024.v2.jsonl", "new_rows_2024_v2", "new rows-2024.v2"},
		{"logs/**/*.parquet", "logs", ""},
		{"parts/day-*.csv", "day", ""},
		{"s3://bucket/sales/", "sales", ""},
		{"https://site.invalid/é.csv?token=a.b", "é", ""},
		{"t.parquet", "t_2", ""},
		{"++.csv", "source", "++"},
	} {
		if table := namer.Table(workspace.Recipe{Paths: c[:1]}); table.Name != c[1] || table.Alias != c[2] {
			t.Errorf("%s is %q and %q, want %q", c[0], table.Name, table.Alias, c[1:])
		}
	}
}

func TestPruningKeepsNaN(t *testing.T) {
	path := filepath.Join(t.TempDir(), "nan.parquet")
	testenv.Python(t, `import sys, pyarrow as pa, pyarrow.parquet as pq
pq.write_table(pa.table({"x": [8, float("nan"), 8]}), sys.argv[1])`, path)
	for _, where := range []string{"x != 8", "NOT (x < 9)", "x > 100", "x = 8"} {
		agree(t, where, 0, path)
	}
}

func TestPartitionsKeepTheirValuesAndTypes(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, keys := range []string{
		"k=01/day=2024-01-02", "k=1/day=2024-01-03", "k=%4EULL/day=2024-01-02", "k=__HIVE_DEFAULT_PARTITION__/day=2024-01-02",
		"k=/day=2024-01-02", "k=c++ it's/day=__HIVE_DEFAULT_PARTITION__", "k=a%2Fb/day=2024-01-02",
	} {
		store(t, "data/"+keys+"/0.parquet", "n\n1\n", inlay.ConvertOptions{})
	}
	for _, where := range []string{"true", "k = '01'", "k IS NULL", "k = 'NULL'", "day > '2024-01-02'"} {
		agree(t, where, 0, "data")
	}
	store(t, "data/k=z/day=2024-01-04/0.parquet", "n,late\n2,x\n", inlay.ConvertOptions{})
	agree(t, "late IS NULL", 0, "data")
}

func TestOnlyWhatDuckDBWouldAlterIsCopied(t *testing.T) {
	t.Chdir(t.TempDir())
	instants := typed(map[string]string{"seen": "timestamp(ns,utc)"})
	store(t, "whole.parquet", "seen\n2024-01-02T03:04:05.123456Z\n", instants)
	store(t, "nanos.parquet", "seen\n2024-01-02T03:04:05.123456789Z\n", instants)
	store(t, "split.parquet", "n\n1\n", inlay.ConvertOptions{Write: inlay.WriteOptions{Encoding: map[string]string{"n": "byte-stream-split"}}})
	store(t, "a[1].parquet", "n\n1\n", inlay.ConvertOptions{})
	store(t, "a1.parquet", "n\n2\n", typed(map[string]string{"n": "int32"}))
	store(t, "text.csv", "n\n007\n", inlay.ConvertOptions{})
	store(t, "number.csv", "n\n7\n", inlay.ConvertOptions{})
	agree(t, "seen > '2024-01-02T03:04:05.123456788Z'", 1, "nanos.parquet")
	agree(t, "true", 1, "split.parquet")
	agree(t, "true", 1, "a[1].parquet", "a1.parquet")
	agree(t, "true", 3, "number.csv", "text.csv")
	if _, copies, err := run(t, "FROM whole", "whole.parquet", "text.csv"); copies != 0 || err != nil {
		t.Errorf("whole microseconds took %d copies: %v", copies, err)
	}

	digits := strings.Repeat("1", 45)
	store(t, "wide.parquet", "d\n"+digits+"\n", typed(map[string]string{"d": "decimal(50,0)"}))
	if rows, _, err := run(t, "FROM t", "wide.parquet"); rows != `{"d":"`+digits+`"}`+"\n" {
		t.Errorf("a wide decimal gave %s, %v", rows, err)
	}
}

func TestTablesThatCannotUniteStillJoin(t *testing.T) {
	t.Chdir(t.TempDir())
	store(t, "a.parquet", "n,v\n1,2\n", inlay.ConvertOptions{})
	store(t, "b.parquet", "n,v\n1,x\n", inlay.ConvertOptions{})
	if rows, _, err := run(t, "SELECT t.v FROM a JOIN b t USING (n)", "a.parquet", "b.parquet"); rows != `{"v":"x"}`+"\n" {
		t.Errorf("got %s, %v", rows, err)
	}
	if _, _, err := run(t, "FROM t", "a.parquet", "b.parquet"); err == nil || !strings.Contains(err.Error(), "b.parquet") {
		t.Errorf("their union gave %v", err)
	}
}

func TestOtherWritersFiles(t *testing.T) {
	for _, name := range []string{
		"int96_from_spark", "alltypes_plain", "hadoop_lz4_compressed", "nested_maps.snappy", "nullable.impala",
		"repeated_no_annotation", "nation.dict-malformed", "fixed_length_decimal_legacy", "map_no_value",
	} {
		path := filepath.Join(testenv.Corpus(t), "parquet-testing", "data", name+".parquet")
		want, err := jsonLines(t, inlay.Files(path), inlay.ReadOptions{})
		must(t, err)
		got, _, err := run(t, "FROM t", path)
		if err != nil || got != want {
			t.Errorf("%s gave %v:\n%s\nwant:\n%s", name, err, got, want)
		}
	}
}

func TestAnInstantWithOnlyTheOldAnnotationStaysOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.parquet")
	store(t, path, "at\n2020-01-02T03:04:05Z\n", inlay.ConvertOptions{})
	data, err := os.ReadFile(path)
	must(t, err)
	f, err := parquet.Open(storage.FromBytes(path, data))
	must(t, err)
	meta := *f.Meta
	meta.Schema = slices.Clone(meta.Schema)
	meta.Schema[1].LogicalType = format.LogicalType{}
	must(t, os.WriteFile(path, parquet.AppendFooter(slices.Clone(data[:f.FooterOffset]), &meta), 0o600))
	if rows, _, err := run(t, "FROM old", path); err != nil || rows != `{"at":"2020-01-02T03:04:05Z"}`+"\n" {
		t.Errorf("got %q, %v", rows, err)
	}
}

func TestADamagedPageFailsTheQueriesThatReadIt(t *testing.T) {
	csv := "id,word\n"
	for i := range 1000 {
		csv += fmt.Sprintf("%d,word%d\n", i, i)
	}
	for _, name := range []string{"t.parquet", `it's "é" \.parquet`} {
		path := filepath.Join(t.TempDir(), name)
		store(t, path, csv, inlay.ConvertOptions{Write: inlay.WriteOptions{Compression: "none", RowGroupRows: 500}})
		data, err := os.ReadFile(path)
		must(t, err)
		data[bytes.Index(data, []byte("word777"))] = 'c'
		must(t, os.WriteFile(path, data, 0o600))
		for query, damaged := range map[string]bool{
			"FROM t": true, "SELECT string_agg(word) FROM t": true, "CREATE TABLE u AS FROM t": true,
			"CREATE TABLE u AS FROM t; FROM u LIMIT 1": true, "SELECT sum(id) FROM t": false, "FROM t WHERE id < 3": false,
		} {
			rows, _, err := run(t, query, path)
			if found := err != nil && strings.Contains(err.Error(), "CRC") && strings.Contains(err.Error(), `"word"`); found != damaged || damaged != (rows == "") {
				t.Errorf("%s gave %q: %v", query, rows, err)
			}
		}
	}
}

// A wide table's view leaves out columns. Each query must give what it does when DuckDB opens the file itself.
func TestWideTablesKeepTheColumnsThatAQueryUses(t *testing.T) {
	var header, row []string
	for i := range 120 {
		header, row = append(header, fmt.Sprint("C", i)), append(row, fmt.Sprint(i))
	}
	path := filepath.Join(t.TempDir(), "wide.parquet")
	store(t, path, strings.Join(header, ",")+"\n"+strings.Join(row, ",")+"\n"+strings.Join(row[:119], ",")+",7\n", inlay.ConvertOptions{})
	for _, query := range []string{
		"SELECT c7, t.C9, c3.abs() AS a, t.c4.abs() AS b FROM t WHERE c119 = 7", "SELECT count(*) FROM t", "FROM t", "SELECT #5 FROM t",
		"SELECT t FROM t", "SELECT to_json(x) AS j FROM t x", "SELECT max(COLUMNS('C11')) FROM t", "SELECT b FROM t x(a, b)",
		"SELECT count(*) FROM t NATURAL JOIN t x", "SELECT count(*) FROM t JOIN t x USING (c119)", "SELECT count(*) FROM (SELECT DISTINCT * FROM t)",
		"SELECT count(*) FROM (DESCRIBE t)", "SELECT count(*) FROM t UNPIVOT (v FOR k IN (c1, c2))", "SELECT 1 AS c5 FROM t WHERE c5 = 5",
		"SELECT count(*) FROM t PIVOT (sum(c1) FOR c2 IN (2))", "SELECT list_transform([1], v -> v + c8) AS l FROM t",
		"SELECT count(*) FROM information_schema.columns WHERE table_name = 't'", "SELECT count(*) FROM duckdb_columns WHERE table_name = 't'",
		"WITH w AS (SELECT c6 FROM t) SELECT sum(c6) FROM w",
	} {
		got, _, err := run(t, query, path)
		want, _, wantErr := run(t, "CREATE TABLE t AS FROM '"+path+"'; "+query)
		if err != nil || wantErr != nil || got != want {
			t.Errorf("%s gave %q, %v; want %q, %v", query, got, err, want, wantErr)
		}
	}
	if _, _, err := run(t, "SELECT c119x FROM t", path); err == nil || !strings.Contains(err.Error(), `"C119"`) {
		t.Errorf("a misspelt column gave %v", err)
	}
}
