package audit_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/audit"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(t testing.TB, b *column.Batch, options write.Options) []byte {
	var out bytes.Buffer
	w := must(write.New(t.Context(), storage.ToWriter(&out), b.Schema, options))
	if err := errors.Join(w.Write(b), w.Finish()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func int64Bytes(n int64) []byte { return column.Bytes([]int64{n}) }

// rising has the numbers from 100 on, and some words.
func rising(rows int, word string) *column.Batch {
	b := column.NewBatch(column.NewSchema([]*column.Field{column.Optional("n", column.Int64Type), column.Optional("s", column.StringType)}))
	for ; b.Rows < rows; b.Rows++ {
		b.AddValue(b.Schema.Leaves[0], 0, int64Bytes(int64(100+b.Rows)))
		b.AddValue(b.Schema.Leaves[1], 0, fmt.Append([]byte(word), b.Rows%3))
	}
	return b
}

func inputs(files ...[]byte) (list []audit.Input) {
	for i, data := range files {
		list = append(list, audit.Input{Open: func(context.Context) (storage.File, error) {
			return storage.FromBytes(fmt.Sprintf("d/%d.parquet", i), data), nil
		}})
	}
	return list
}

func check(t *testing.T, files ...[]byte) *audit.Report {
	return must(audit.Check(t.Context(), inputs(files...), audit.CheckOptions{Sources: []string{"my data"}}))
}

// edit changes a file's bytes and its footer.
type edit struct {
	data []byte
	*parquet.File
}

func edited(data []byte, change func(edit)) []byte {
	data = bytes.Clone(data)
	f := must(parquet.Open(storage.FromBytes("", data)))
	f.Meta.Schema = slices.Clone(f.Meta.Schema)
	change(edit{data, f})
	return parquet.AppendFooter(data[:f.FooterOffset], f.Meta)
}

func (e edit) chunk(leaf int) *format.ColumnMetaData { return &e.Chunk(0, leaf).Meta.MetaData }

// columnIndex needs a change that keeps the length.
func (e edit) columnIndex(change func(*format.ColumnIndex)) {
	index := must(e.Chunk(0, 0).StoredColumnIndex())
	change(index)
	copy(e.data[e.Chunk(0, 0).ColumnIndexExtent().Offset:], index.Append(nil))
}

func TestPlantedFaultsAreFound(t *testing.T) {
	good := encode(t, rising(3000, "w"), write.Options{PageBytes: 8 << 10, Columns: map[int]write.ColumnOptions{0: {Bloom: true, Encoding: write.Plain}}})
	if r := check(t, good); !r.OK || r.NumRows != 3000 || r.NumPages < 4 || r.NumCRCs != r.NumPages || len(r.Advice) > 0 {
		t.Fatalf("%+v", r)
	}
	for want, change := range map[string]func(edit){
		`"n": its statistics give a minimum of 101, but it is 100`: func(e edit) { e.chunk(0).Statistics.MinValue = int64Bytes(101) },
		"a minimum of 9999, but it is 100":                         func(e edit) { e.chunk(0).Statistics.MinValue = int64Bytes(9999) },
		`a maximum of "w1", but it is "w2"`:                        func(e edit) { e.chunk(1).Statistics.MaxValue = []byte("w1") },
		"a minimum of 3 bytes":                                     func(e edit) { e.chunk(0).Statistics.MinValue = []byte("abc") },
		"a minimum of 5, but it is 100": func(e edit) {
			e.chunk(0).Statistics.MinValue, e.chunk(0).Statistics.IsMinValueExact = int64Bytes(5), format.Some(true)
		},
		"7 NULLs, but there are 0":          func(e edit) { e.chunk(0).Statistics.NullCount.Value = 7 },
		"declares 5 rows":                   func(e edit) { e.Meta.NumRows = 5 },
		"footer declares 3000 in 2999":      func(e edit) { e.Meta.NumRows, e.Meta.RowGroups[0].NumRows = 2999, 2999 },
		"page at offset 4: it fails its CR": func(e edit) { e.data[100] ^= 1 },
		"starts with":                       func(e edit) { e.data[0] = 'X' },
		"overlaps":                          func(e edit) { e.chunk(0).TotalCompressedSize++ },
		`under the path "x"`:                func(e edit) { e.chunk(0).PathInSchema = []string{"x"} },
		"every page uses the dictionary":    func(e edit) { e.chunk(0).EncodingStats = e.chunk(1).EncodingStats },
		"index gives a maximum of 0":        func(e edit) { e.columnIndex(func(x *format.ColumnIndex) { x.MaxValues[1] = int64Bytes(0) }) },
		"says that all are NULL":            func(e edit) { e.columnIndex(func(x *format.ColumnIndex) { x.NullPages[1] = true }) },
		"bounds are in order":               func(e edit) { e.columnIndex(func(x *format.ColumnIndex) { x.BoundaryOrder = format.Descending }) },
		"its offset index is damaged":       func(e edit) { e.data[e.Chunk(0, 0).OffsetIndexExtent().Offset] = 0xff },
		"but the offset index gives": func(e edit) {
			index := must(e.Chunk(0, 0).OffsetIndex())
			index.PageLocations[1].FirstRowIndex++
			copy(e.data[e.Chunk(0, 0).OffsetIndexExtent().Offset:], index.Append(nil))
		},
		"bloom filter lacks": func(e edit) {
			r := must(e.Chunk(0, 0).BloomExtent())
			clear(e.data[r.Offset+r.Length/2 : r.Offset+r.Length])
		},
		"sorted by n:desc, but its row 2": func(e edit) { e.Meta.RowGroups[0].SortingColumns = []format.SortingColumn{{Descending: true}} },
		"sorted by s, n, but its row 4":   func(e edit) { e.Meta.RowGroups[0].SortingColumns = []format.SortingColumn{{ColumnIdx: 1}, {}} },
	} {
		if r := check(t, good, edited(good, change)); r.OK || !strings.Contains(fmt.Sprint(r.Problems), want) || r.Problems[0].Path != "d/1.parquet" {
			t.Errorf("got %v, want %q", r.Problems, want)
		}
	}
	narrow := column.NewBatch(column.NewSchema([]*column.Field{column.Optional("a", column.IntType(8, false))}))
	narrow.AddValue(narrow.Schema.Leaves[0], 0, []byte{128, 0, 0, 0})
	narrow.Rows = 1
	if r := check(t, encode(t, narrow, write.Options{})); !strings.Contains(fmt.Sprint(r.Problems), "128 does not fit") {
		t.Errorf("got %v", r.Problems)
	}
	if r := check(t, encode(t, rising(3, "\xff"), write.Options{})); len(r.Problems) != 1 || !strings.Contains(r.Problems[0].Message, "not UTF-8") {
		t.Errorf("got %v", r.Problems)
	}
}

func randomFile(t testing.TB, seed uint64, rows int, options write.Options) []byte {
	rng := rand.New(rand.NewPCG(seed, 0))
	return encode(t, columntest.RandomBatch(rng, columntest.RandomSchema(rng, 3), rows), options)
}

func TestOurOwnFilesPass(t *testing.T) {
	for seed := range columntest.Rounds(uint64(60)) {
		options := write.Options{PageBytes: 1024, RowGroupRows: 400, PageVersion: 1 + int(seed%2)}
		if r := check(t, randomFile(t, seed, 700, options)); !r.OK {
			t.Fatalf("seed %d: %v", seed, r.Problems)
		}
	}
}

func TestCorpus(t *testing.T) {
	const nullPages = "the column index says that all are NULL" // in columns that are required
	faults := map[string]string{
		"datapage_v1-corrupt-checksum.parquet": "CRC", "rle-dict-uncompressed-corrupt-checksum.parquet": "CRC",
		"datapage_v1-snappy-compressed-checksum.parquet": nullPages, "datapage_v1-uncompressed-checksum.parquet": nullPages,
		"repeated_no_annotation.parquet": "declares 0 rows",
	}
	dir := filepath.Join(testenv.Corpus(t), "parquet-testing", "data")
	for _, path := range append(must(filepath.Glob(dir+"/*.parquet")), must(filepath.Glob(dir+"/*/*.parquet"))...) {
		name, files := filepath.Base(path), inputs(must(os.ReadFile(path)))
		r, err := audit.Check(t.Context(), files, audit.CheckOptions{})
		if name == "large_string_map.brotli.parquet" && errors.As(err, new(*errs.Unsupported)) {
			continue
		}
		if err != nil || r.OK != (faults[name] == "") || !strings.Contains(fmt.Sprint(r.Problems), faults[name]) {
			t.Errorf("%s: %+v, %v", name, r, err)
		}
		if l, err := audit.Inspect(t.Context(), files, audit.Options{Pages: true}); err != nil || len(l.Problems) > 0 != (faults[name] == "CRC") {
			t.Errorf("%s: inspecting gave %v", name, err)
		}
	}
}

func TestAdvice(t *testing.T) {
	plain := encode(t, rising(10, "w"), write.Options{})
	sorted := encode(t, rising(10, "w"), write.Options{SortedBy: []format.SortingColumn{{}}})
	nanos := rising(1, "")
	nanos.Schema = column.NewSchema([]*column.Field{column.Optional("it's", column.TimestampType(column.Nanos, true)), nanos.Schema.Fields[1]})
	price := rising(1, "")
	price.Schema = column.NewSchema([]*column.Field{column.Optional("p", column.DecimalType(12, 2)), price.Schema.Fields[1]})
	footer := must(parquet.Open(storage.FromBytes("", plain))).FooterOffset
	for want, files := range map[string][][]byte{
		"tiny_row_groups bloated_footer: inlay compact d/0.parquet":                  {encode(t, rising(500, "w"), write.Options{RowGroupRows: 1})},
		"unfinished_append: inlay compact d/0.parquet":                               {parquet.AppendTrailer(bytes.Clone(plain), len(plain)-int(footer))},
		"unused_bytes: inlay compact d/0.parquet":                                    {slices.Concat(plain, make([]byte, 1<<17), plain[footer:])},
		"no_statistics: inlay convert d/0.parquet 0.new.parquet --compression":       {edited(plain, func(e edit) { e.chunk(1).Statistics = format.Statistics{} })},
		"delta_encoding: inlay convert d/0.parquet 0.new.parquet --encoding n":       {encode(t, rising(9, ""), write.Options{Columns: map[int]write.ColumnOptions{0: {Encoding: write.Delta}}})},
		"uncompressed: inlay convert":                                                {encode(t, rising(200_000, ""), write.Options{Compression: &write.Compression{Codec: codec.Uncompressed}})},
		`spark_types: inlay alter d/0.parquet 0.new.parquet --cast 'it'\''s:t`:       {encode(t, nanos, write.Options{})},
		"hive_types: inlay alter d/0.parquet 0.new.parquet --cast 'p:decimal(19,2)'": {encode(t, price, write.Options{})},
		"blurred_order: inlay merge 'my data' merged.parquet --sort-by n":            {sorted, sorted},
		"small_files: inlay compact 'my data'":                                       slices.Repeat([][]byte{plain}, 40),
		"schemas_differ: inlay merge 'my data' merged.parquet --by-name":             {plain, edited(plain, func(e edit) { e.Meta.Schema[1].Name, e.chunk(0).PathInSchema[0] = "m", "m" })},
	} {
		r := check(t, files...)
		var kinds []string
		for _, advice := range r.Advice {
			kinds = append(kinds, advice.Kind)
		}
		if !r.OK || kinds == nil || !strings.HasPrefix(strings.Join(kinds, " ")+": "+r.Advice[0].Command, want) {
			t.Errorf("got %+v, want %s", r, want)
		}
	}
}

func TestInspectSumsFilesAndShowsWhatItCanOfDamage(t *testing.T) {
	good := encode(t, rising(3000, "w"), write.Options{PageBytes: 8 << 10, RowGroupRows: 2500, Columns: map[int]write.ColumnOptions{0: {Encoding: write.Plain}}})
	l := must(audit.Inspect(t.Context(), inputs(good, encode(t, rising(4000, "w"), write.Options{})), audit.Options{}))
	n := l.Columns[0]
	if l.NumRows != 7000 || l.RowGroups[2].Path != "d/1.parquet" || *n.Min != "100" || *n.Max != "4099" || *n.NullCount != 0 ||
		l.DataBytes+l.IndexBytes+l.FooterBytes+2*12 != l.SizeBytes || n.CompressedBytes+l.Columns[1].CompressedBytes != l.DataBytes {
		t.Errorf("%+v", l)
	}
	options := audit.Options{RowGroup: new(0), Column: "N", Pages: true}
	second := must(audit.Inspect(t.Context(), inputs(good), options)).RowGroups[0].Columns[0].Pages[1]
	if *second.Min != fmt.Sprint(100+*second.FirstRow) || !second.HasCRC {
		t.Errorf("%+v", second)
	}
	damaged := edited(good, func(e edit) { e.data[second.Offset+second.CompressedBytes-1] ^= 1 })
	l = must(audit.Inspect(t.Context(), inputs(damaged, good[:second.Offset+50]), options))
	if len(l.RowGroups[0].Columns[0].Pages) != 1 || len(l.Problems) != 2 ||
		!strings.HasPrefix(l.Problems[0].Message, fmt.Sprint("page at offset ", second.Offset)) ||
		!strings.Contains(l.Problems[1].Message, fmt.Sprint("offset ", second.Offset)) {
		t.Errorf("%+v", l)
	}
}

func FuzzAudit(f *testing.F) {
	for seed := range columntest.Rounds(uint64(10)) {
		f.Add(randomFile(f, seed, 10, write.Options{Compression: &write.Compression{Codec: codec.Uncompressed}}))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := parquet.Open(storage.FromBytes("", data)); err == nil && file.NumRows > 1<<20 {
			t.Skip("a few bytes may rightly stand for billions of NULLs")
		}
		_, checkErr := audit.Check(t.Context(), inputs(data), audit.CheckOptions{})
		_, inspectErr := audit.Inspect(t.Context(), inputs(data), audit.Options{Pages: true})
		for _, err := range []error{checkErr, inspectErr} {
			if err != nil && !errors.As(err, new(*errs.Unsupported)) {
				t.Fatal(err)
			}
		}
	})
}
