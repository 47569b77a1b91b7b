package scan

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/parse"
	"github.com/inlay/inlay/internal/storage"
	_ "github.com/inlay/inlay/internal/storage/remote" // http:// URLs
	"github.com/inlay/inlay/internal/testenv"
)

// storeColumn writes a file of one column without a dictionary. An empty cell is NULL.
func storeColumn(t *testing.T, name string, typ column.Type, bloom bool, cells ...string) []byte {
	t.Helper()
	b := column.NewBatch(column.NewSchema([]*column.Field{column.Optional(name, typ)}))
	for _, cell := range cells {
		if b.Rows++; cell == "" {
			b.AddNull(b.Schema.Leaves[0], 0)
			continue
		}
		value, err := parse.For(typ)(nil, []byte(cell))
		if err != nil {
			t.Fatal(err)
		}
		b.AddValue(b.Schema.Leaves[0], 0, value)
	}
	options := write.Options{PageBytes: 64, Columns: map[int]write.ColumnOptions{0: {Encoding: write.Plain, Bloom: bloom}}}
	return storeRows(t, b.Schema, column.ReaderOf(b), options)
}

// withStatistics gives a file's only chunk the statistics that another writer would have.
func withStatistics(t *testing.T, file []byte, s format.Statistics) []byte {
	t.Helper()
	f, err := parquet.Open(storage.FromBytes("", file))
	if err != nil {
		t.Fatal(err)
	}
	chunk := &f.Meta.RowGroups[0].Columns[0]
	chunk.MetaData.Statistics, chunk.ColumnIndexOffset = s, format.Opt[int64]{}
	return parquet.AppendFooter(slices.Clone(file[:f.FooterOffset]), f.Meta)
}

func TestMisleadingMetadata(t *testing.T) {
	eight, noNulls := column.Bytes([]float64{8}), format.Some[int64](0)
	nan := withStatistics(t, storeColumn(t, "x", column.DoubleType, false, "8", "NaN", "8"),
		format.Statistics{MinValue: eight, MaxValue: eight, NullCount: noNulls})
	zero := storeColumn(t, "x", column.DoubleType, true, "-1", "-0.0", "1")
	unsigned := storeColumn(t, "x", column.IntType(32, true), true, "1", "3000000000")
	signedBounds := withStatistics(t, unsigned, format.Statistics{Min: column.Bytes([]uint32{3e9}), Max: column.Bytes([]uint32{1})})
	truncated := withStatistics(t, storeColumn(t, "x", column.StringType, false, "abcd", "abcz"),
		format.Statistics{MinValue: []byte("abc"), MaxValue: []byte("abd"), NullCount: noNulls})
	legacy := withStatistics(t, storeColumn(t, "x", column.StringType, false, "mz", "mü", "n"),
		format.Statistics{Min: []byte("mü"), Max: []byte("n")})
	nullPages := storeColumn(t, "x", column.Int64Type, false, slices.Concat(make([]string, 2000), []string{"7"}, make([]string, 2000))...)
	bare := withStatistics(t, storeColumn(t, "x", column.Int64Type, false, "1", "", "3"), format.Statistics{})
	other := storeColumn(t, "y", column.Int64Type, false, "5")
	narrow := storeColumn(t, "x", column.Int32Type, true, "1", "2")
	for _, c := range []struct {
		where string
		rows  int
		files [][]byte
	}{
		{"x != 8", 1, [][]byte{nan}}, {"NOT (x < 9)", 1, [][]byte{nan}}, {"x = 8", 2, [][]byte{nan}}, {"x <= 8", 2, [][]byte{nan}},
		{"x = 0", 1, [][]byte{zero}}, {"x IN (0, 0.5)", 1, [][]byte{zero}},
		{"x > 2147483648", 1, [][]byte{unsigned}}, {"x = 3000000000", 2, [][]byte{unsigned, signedBounds}}, {"x = 1", 1, [][]byte{signedBounds}},
		{"x = 'abcz'", 1, [][]byte{truncated}}, {"x LIKE 'abcz%'", 1, [][]byte{truncated}}, {"x > 'abcd'", 1, [][]byte{truncated}},
		{"x = 'mz'", 1, [][]byte{legacy}}, {"x < 'mü'", 1, [][]byte{legacy}},
		{"x IS NULL", 4000, [][]byte{nullPages}}, {"x != 1", 1, [][]byte{nullPages}}, {"NOT x IS NULL", 1, [][]byte{nullPages}},
		{"x IS NULL", 1, [][]byte{bare}}, {"x > 0", 2, [][]byte{bare}},
		{"x IS NULL", 2, [][]byte{bare, other}}, {"x != 1", 1, [][]byte{other, bare}}, {"x = 3 OR y = 5", 2, [][]byte{bare, other}},
		{"x = 1", 2, [][]byte{narrow, bare}}, {"x > 2", 1, [][]byte{narrow, bare}},
	} {
		got := rowsWhere(t, Options{Where: c.where}, c.files...)
		if want := rowsWhere(t, Options{Where: c.where, NoSkipping: true}, c.files...); len(got) != c.rows || !slices.Equal(got, want) {
			t.Errorf("%s: %d rows with skipping and %d without, want %d", c.where, len(got), len(want), c.rows)
		}
	}
}

// sortedFile has ascending even ids, and a column that does not compress.
func sortedFile(t *testing.T, rows int, options write.Options) []byte {
	rng := rand.New(rand.NewPCG(1, 1))
	b := column.NewBatch(column.NewSchema([]*column.Field{{Name: "id", Type: column.Int64Type}, {Name: "noise", Type: column.Int64Type}}))
	ids, noise := make([]int64, rows), make([]int64, rows)
	for i := range ids {
		ids[i], noise[i] = 2*int64(i), rng.Int64()
	}
	b.Rows, b.Columns[0].Len, b.Columns[1].Len = rows, rows, rows
	b.Columns[0].Values.Data, b.Columns[1].Values.Data = column.Bytes(ids), column.Bytes(noise)
	return storeRows(t, b.Schema, column.ReaderOf(b), options)
}

func TestLookupReadsLittle(t *testing.T) {
	file := sortedFile(t, 2<<20, write.Options{RowGroupRows: 512 << 10, PageBytes: 64 << 10})
	var lines []string
	rows := rowsWhere(t, Options{Where: "id = 3000000", Explain: func(line string) { lines = append(lines, line) }}, file)
	var read int
	if _, err := fmt.Sscanf(lines[len(lines)-1], "bytes read: %d", &read); err != nil || len(rows) != 1 || read == 0 || read > len(file)/50 {
		t.Errorf("%d rows, after %d of %d bytes: %v", len(rows), read, len(file), err)
	}
	if report := strings.Join(lines, "\n"); !strings.Contains(report, "row groups 0-1: 1048576 rows skipped by statistics") ||
		!strings.Contains(report, "skipped by page statistics") {
		t.Error(report)
	}
}

func TestLargeRowGroups(t *testing.T) {
	const rows = 400_000
	file := sortedFile(t, rows, write.Options{RowGroupRows: 350_000})
	all := rowsWhere(t, Options{}, file)
	for _, share := range []float64{0.0001, 0.01, 0.9} {
		cut := int64(share * math.MaxInt64)
		want := slices.DeleteFunc(slices.Clone(all[5:]), func(row string) bool {
			noise, _ := parse.Int([]byte(row[strings.IndexByte(row, ' ')+1:]))
			return noise >= cut
		})
		columntest.Equal(t, rowsWhere(t, Options{Where: fmt.Sprint("id >= 10 AND noise < ", cut)}, file), want)
	}
}

func TestWholeMatchesStayStored(t *testing.T) {
	table := openStored(t, Options{Where: "id BETWEEN 1000 AND 7000"}, sortedFile(t, 5000, write.Options{RowGroupRows: 1000}))
	defer table.Close()
	var pieces []string
	err := table.Walk(t.Context(), func(parquet.Span) bool { return true }, func(p Piece) error {
		pieces = append(pieces, fmt.Sprint(p.Rows(), p.Batch == nil))
		return nil
	})
	if want := []string{"500 false", "1000 true", "1000 true", "501 false"}; err != nil || !slices.Equal(pieces, want) {
		t.Errorf("got %v, %v", pieces, err)
	}
}

func TestSortByAColumnThatIsLeftOut(t *testing.T) {
	file := sortedFile(t, 100, write.Options{})
	options := Options{SortBy: []string{"noise:desc", "id"}, Offset: 2, Limit: new(int64(3))}
	both := rowsWhere(t, options, file)
	options.Columns = []string{"id"}
	for i, id := range rowsWhere(t, options, file) {
		if len(both) != 3 || !strings.HasPrefix(both[i], id+" ") {
			t.Fatalf("row %d is %s, not that of %v", i, id, both)
		}
	}
	for columns, want := range map[string][]format.SortingColumn{
		"id": nil, "noise": {{Descending: true}}, "id,noise": {{ColumnIdx: 1, Descending: true}, {}},
	} {
		options.Columns = strings.Split(columns, ",")
		table := openStored(t, options, file)
		if got := table.SortedBy(); !slices.Equal(got, want) {
			t.Errorf("%s: sorted by %v", columns, got)
		}
		table.Close()
	}
}

func TestRemoteFiles(t *testing.T) {
	file := sortedFile(t, 1<<20, write.Options{RowGroupRows: 512 << 10, PageBytes: 32 << 10})
	var requests, sent atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		w.Header().Set("ETag", `"1"`)
		content := meteredFile{storage.FromBytes("", file), &sent}
		http.ServeContent(w, r, "", time.Time{}, io.NewSectionReader(content, 0, int64(len(file))))
	}))
	defer server.Close()
	for where, most := range map[string]struct{ requests, bytes int }{
		"id = 1500000":                      {12, len(file) / 20},
		"id BETWEEN 100000 AND 300000":      {16, len(file) / 5},
		"noise < 90000000000000000":         {40, len(file) * 11 / 10}, // matches in each of its 500 pages
		"id IN (2, 800000, 900000, 999999)": {16, len(file) / 10},
	} {
		requests.Store(0)
		sent.Store(0)
		info, err := storage.Stat(t.Context(), server.URL+"/t.parquet")
		if err != nil {
			t.Fatal(err)
		}
		table, err := Open(t.Context(), []Input{{Info: info}}, Options{Where: where})
		if err != nil {
			t.Fatal(err)
		}
		columntest.Equal(t, columntest.Collect(t, table.Read(t.Context())), rowsWhere(t, Options{Where: where}, file))
		table.Close()
		if requests.Load() > int64(most.requests) || sent.Load() > int64(most.bytes) {
			t.Errorf("%s: %d requests for %d of %d bytes", where, requests.Load(), sent.Load(), len(file))
		}
	}
}

func TestFirstRowsReadLittleOfADictionary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t")
	testenv.Python(t, `
import sys, numpy as np, pyarrow as pa, pyarrow.parquet as pq
n = 100_000
noise = np.random.default_rng(1).random(n)
text = pa.array(noise).cast(pa.string())
table = pa.table({"a": noise, "b": pa.array(noise + 1, mask=noise < 0.3), "text": text, "c": noise + 2, "d": noise + 3,
                  "list": pa.ListArray.from_arrays(np.arange(n + 1) // 3 * 3, noise)})
pq.write_table(table, sys.argv[1] + "0")
pq.write_table(table, sys.argv[1] + "1", write_page_checksum=True)
backwards = pa.DictionaryArray.from_arrays(np.arange(20_000, dtype="i4")[::-1].repeat(5), text[:20_000])
pq.write_table(table.append_column("backwards", backwards), sys.argv[1] + "2", compression="zstd")`, path)
	for i := range 3 {
		file, err := os.ReadFile(fmt.Sprint(path, i))
		if err != nil {
			t.Fatal(err)
		}
		var last string
		got := rowsWhere(t, Options{Limit: new(int64(20)), Explain: func(line string) { last = line }}, file)
		columntest.Equal(t, got, rowsWhere(t, Options{Limit: new(int64(2000))}, file)[:20])
		var read int
		if _, err := fmt.Sscanf(last, "bytes read: %d", &read); err != nil || i == 0 && read > len(file)/10 {
			t.Error(last, err)
		}
	}
}
