package write

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func randomOptions(rng *rand.Rand, schema *column.Schema) Options {
	o := Options{
		Compression: &Compression{Codec: pick(rng, codec.Uncompressed, codec.Snappy, codec.Zstd, codec.Zstd, codec.LZ4Raw)},
		PageBytes:   pick(rng, 0, 60, 700), PageVersion: rng.IntN(3), Columns: map[int]ColumnOptions{},
		RowGroupRows: pick[int64](rng, 0, 0, 333), RowGroupBytes: pick[int64](rng, 0, 0, 30_000),
	}
	for i, leaf := range schema.Leaves {
		c := ColumnOptions{Encoding: pick(rng, Auto, Auto, Dictionary, Plain, Delta, ByteStreamSplit)}
		if _, suits := c.Encoding.stored(leaf.Type.Physical); suits && leaf.Type.Physical != column.Boolean {
			c.Bloom = rng.IntN(4) == 0
			o.Columns[i] = c
		}
	}
	return o
}

func randomBatches(rng *rand.Rand, schema *column.Schema) (batches []*column.Batch) {
	for range rng.IntN(4) + 1 {
		batches = append(batches, columntest.RandomBatch(rng, schema, rng.IntN(1<<rng.IntN(11))+1))
	}
	return batches
}

func withThreads(t testing.TB, n int) context.Context {
	return work.With(t.Context(), work.Env{Threads: n})
}

func TestRandomTablesReadBack(t *testing.T) {
	for seed := range columntest.Rounds(uint64(150)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 1))
			schema := columntest.RandomSchema(rng, 3)
			batches, options := randomBatches(rng, schema), randomOptions(rng, schema)
			f := fromBatches(withThreads(t, 4), t, options, batches...)
			columntest.Equal(t, rowsOf(t, f.File), columntest.Rows(batches...))
			verify(t, f)
			if !bytes.Equal(f.data, fromBatches(withThreads(t, 1), t, options, batches...).data) {
				t.Error("one thread wrote other bytes than four")
			}
		})
	}
}

// mixed has a column for each way in which a dictionary can turn out.
func mixed(n int) *column.Batch {
	rng := rand.New(rand.NewPCG(3, 3))
	return table(n, []*column.Field{
		column.Optional("few", column.StringType), column.Optional("unique", column.Int64Type),
		column.Optional("pairs", column.Int64Type), column.Optional("turns", column.StringType),
		column.Optional("late", column.DoubleType), column.Optional("none", column.StringType),
	},
		func(int) []byte { return fmt.Appendf(nil, "word%d", rng.IntN(500)) },
		long,
		func(row int) []byte { return long(row / 2) },
		func(row int) []byte { return fmt.Appendf(nil, "%060d", max(row, pageEntries+9)) },
		func(row int) []byte { return map[bool][]byte{true: double(float64(row % 7))}[row > pageEntries+9] },
		func(int) []byte { return nil },
	)
}

// encodingsOf lists a chunk's kinds of page.
func encodingsOf(f written, group, leaf int) (kinds []string) {
	for _, s := range f.Meta.RowGroups[group].Columns[leaf].MetaData.EncodingStats {
		if s.PageType != format.DictionaryPage {
			kinds = append(kinds, s.Encoding.String())
		}
	}
	return kinds
}

func TestDictionariesStayOnlyWhereTheyPay(t *testing.T) {
	b := mixed(110_000)
	f := fromBatches(withThreads(t, 4), t, Options{}, b)
	want := []string{"[RLE_DICTIONARY]", "[PLAIN]", "[PLAIN]", "[RLE_DICTIONARY PLAIN]", "[RLE_DICTIONARY]", "[RLE_DICTIONARY]"}
	for leaf, kinds := range want {
		if got := fmt.Sprint(encodingsOf(f, 0, leaf)); got != kinds {
			t.Errorf("%s has pages of %s, want %s", f.Schema.Leaves[leaf].Name, got, kinds)
		}
	}
	columntest.Equal(t, rowsOf(t, f.File), columntest.Rows(b))
	verify(t, f)
	if !bytes.Equal(f.data, fromBatches(withThreads(t, 1), t, Options{}, b).data) {
		t.Error("one thread wrote other bytes than four")
	}
}

func groupRows(f written) (rows []int64) {
	for _, g := range f.Meta.RowGroups {
		rows = append(rows, g.NumRows)
	}
	return rows
}

func noise(rows, columns int) *column.Batch {
	rng, fields := rand.New(rand.NewPCG(4, 4)), make([]*column.Field, columns)
	for i := range fields {
		fields[i] = column.Optional(fmt.Sprint("c", i), column.Int64Type)
	}
	return table(rows, fields, slices.Repeat([]func(int) []byte{func(int) []byte { return long(rng.Int()) }}, columns)...)
}

func TestMemoryStaysWithinRowGroupBytes(t *testing.T) {
	const limit = 1 << 20
	for name, c := range map[string]struct {
		batch  *column.Batch
		rows   int64
		groups func([]int64) bool
	}{
		"long":       {noise(5000, 2), 0, func(rows []int64) bool { return len(rows) >= 6 }},
		"wide":       {noise(1, 10_000), 0, func(rows []int64) bool { return len(rows) >= 6 }},
		"fixed rows": {noise(5000, 2), 300_000, func(rows []int64) bool { return slices.Equal(rows, []int64{300_000, 100_000}) }},
	} {
		t.Run(name, func(t *testing.T) {
			options := Options{RowGroupBytes: limit, RowGroupRows: c.rows, PageBytes: 64 << 10, Compression: &Compression{}}
			options.Columns = map[int]ColumnOptions{}
			for i := range c.batch.Columns {
				options.Columns[i] = ColumnOptions{Encoding: Plain}
			}
			f := build(t.Context(), t, c.batch.Schema, options, func(w *Writer) (err error) {
				for i := 0; i < 80 && err == nil; i++ {
					if err = w.Write(c.batch.Slice(0, c.batch.Rows)); w.Buffered() > limit {
						t.Fatalf("%d bytes are buffered", w.Buffered())
					}
				}
				return err
			})
			if !c.groups(groupRows(f)) {
				t.Errorf("the row groups have %v rows", groupRows(f))
			}
			want := bytes.Repeat(c.batch.Columns[1].Values.Data, 80)[:8*groupRows(f)[0]]
			if !bytes.Equal(readRows(f.Chunk(0, 1), 0, groupRows(f)[0]).Values.Data, want) {
				t.Error("the values differ")
			}
		})
	}
}

func TestMetadataOfManyRowGroupsWaitsOnDisk(t *testing.T) {
	const groups = 33_000
	b := table(groups, []*column.Field{column.Optional("s", column.StringType)}, func(row int) []byte { return fmt.Appendf(nil, "%064d", row) })
	f := build(work.Serial(t.Context()), t, b.Schema, Options{RowGroupRows: 1, Compression: &Compression{}}, func(w *Writer) error {
		err := w.Write(b)
		if l := &w.layout; l.columnIndexes.spilled == 0 || l.groups.spilled == 0 {
			t.Error("nothing was moved to disk")
		}
		return err
	})
	for _, g := range []int{0, groups / 2, groups - 1} {
		verifyChunk(t, f, f.Chunk(g, 0), 1)
		if f.Meta.RowGroups[g].Ordinal.Set {
			t.Error("a row group has an ordinal, though some cannot")
		}
	}
}

func TestFragmentContinuesAFile(t *testing.T) {
	first, second := mixed(100), mixed(50)
	old := fromBatches(t.Context(), t, Options{}, first)
	out := bytes.NewBuffer(bytes.Clone(old.data))
	w := must(NewFragment(t.Context(), storage.ToWriter(out), old.Schema, Options{Columns: map[int]ColumnOptions{0: {Bloom: true}}}, int64(out.Len())))
	must(0, errors.Join(w.Write(second.Slice(0, 50)), w.Finish()))
	meta := *old.Meta
	meta.RowGroups, meta.NumRows = append(meta.RowGroups, w.RowGroups()...), 150
	SetOrdinals(meta.RowGroups)
	data := parquet.AppendFooter(out.Bytes(), &meta)
	f := written{File: must(parquet.Open(storage.FromBytes("joined", data))), data: data}
	columntest.Equal(t, rowsOf(t, f.File), columntest.Rows(first, second))
	verify(t, f)
}

func TestFooterHasWhatTheCallerGave(t *testing.T) {
	sorted := []format.SortingColumn{{ColumnIdx: 1}}
	f := fromBatches(t.Context(), t, Options{CreatedBy: "me", SortedBy: sorted, Metadata: func(rows int64) ([]format.KeyValue, error) {
		return []format.KeyValue{{Key: "rows", Value: format.Some(fmt.Sprint(rows))}}, nil
	}}, mixed(7))
	if rows, _ := f.Meta.Lookup("rows"); rows != "7" || f.Meta.CreatedBy != "me" || !slices.Equal(f.Meta.RowGroups[0].SortingColumns, sorted) {
		t.Errorf("the footer is %+v", f.Meta)
	}
}

func TestSizeIsNearTheFinalSize(t *testing.T) {
	b := noise(200_000, 2)
	var estimate int64
	f := build(t.Context(), t, b.Schema, Options{}, func(w *Writer) error {
		defer func() { estimate = w.Size() }()
		return w.Write(b)
	})
	if ratio := float64(estimate) / float64(len(f.data)); ratio < 0.95 || ratio > 1.05 {
		t.Errorf("%d bytes were estimated as %d", len(f.data), estimate)
	}
}

func TestUnsuitableOptionsAreRefused(t *testing.T) {
	schema := column.NewSchema([]*column.Field{column.Optional("b", column.BoolType), column.Optional("d", column.DoubleType), column.Optional("s", column.StringType)})
	for want, options := range map[string]Options{
		`column "d" is double, which encoding delta cannot store; use plain or dictionary or byte-stream-split`: {Columns: map[int]ColumnOptions{1: {Encoding: Delta}}},
		`column "s" is string, which encoding byte-stream-split cannot store; use plain or dictionary or delta`: {Columns: map[int]ColumnOptions{2: {Encoding: ByteStreamSplit}}},
		`column "b" is bool, which encoding dictionary cannot store; use plain`:                                 {Columns: map[int]ColumnOptions{0: {Encoding: Dictionary}}},
		`column "b" is bool, for which Parquet has no bloom filter; its statistics do that job`:                 {Columns: map[int]ColumnOptions{0: {Bloom: true}}},
		"the page version is 1 or 2, not 3": {PageVersion: 3},
	} {
		var usage *errs.Usage
		if _, err := New(t.Context(), nil, schema, options); !errors.As(err, &usage) || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

type fullDisk struct{ room int }

var errFull = errors.New("the disk is full")

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestAFailedWriteFailsFinish(t *testing.T) {
	b, options := noise(4000, 2), Options{RowGroupRows: 1000}
	size := len(fromBatches(t.Context(), t, options, b).data)
	for _, room := range []int{0, size / 2, size - 2000, size - 1} {
		w := must(New(withThreads(t, 2), storage.ToWriter(&fullDisk{room}), b.Schema, options))
		_ = w.Write(b.Slice(0, b.Rows)) // It may or may not have met the failure yet.
		if err := w.Finish(); !errors.Is(err, errFull) {
			t.Errorf("with room for %d of %d bytes: %v", room, size, err)
		}
	}
}

func TestThousandsOfColumnsSpendTheirMemoryOnValues(t *testing.T) {
	const columns, share = 200, 5000
	b := noise(500, columns)
	var parts []*column.Batch
	for row := 0; row < b.Rows; row += 10 {
		parts = append(parts, b.Slice(row, row+10))
	}
	if rows := groupRows(fromBatches(t.Context(), t, Options{RowGroupBytes: columns * share}, parts...)); len(rows) != 1 {
		t.Errorf("4000 bytes a column gave row groups of %v", rows)
	}
}
