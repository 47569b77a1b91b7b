package parquet_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/work"
)

var uncompressed = &write.Compression{Codec: codec.Uncompressed}

func withoutIndexes(m *format.FileMetaData) {
	for i := range m.RowGroups[0].Columns {
		m.RowGroups[0].Columns[i].OffsetIndexOffset = format.Opt[int64]{}
	}
}

func TestAnySpanGivesItsRows(t *testing.T) {
	for seed := range columntest.Rounds(uint64(40)) {
		b := randomBatch(seed, 1000)
		data := encode(t, b, write.Options{PageBytes: 1024, PageVersion: 1 + int(seed%2)})
		if seed%3 == 0 {
			data = withFooter(data, withoutIndexes)
		}
		span, rng := must(open(data)).Span(0), rand.New(rand.NewPCG(seed, 1))
		span.From = rng.Int64N(span.To)
		span.To -= rng.Int64N(span.Rows() + 1)
		columntest.Equal(t, columntest.Collect(t, span.Reader(t.Context())), columntest.Rows(b)[span.From:span.To])
	}
}

func TestSkipPassesPagesUnread(t *testing.T) {
	const rows = 600_000
	data := encode(t, flatBatch(rows, func(row int) (int64, string) { return int64(row), "" }), write.Options{
		Compression: uncompressed, PageBytes: 128 << 10, Columns: map[int]write.ColumnOptions{0: {Encoding: write.Plain}},
	})
	// The damage shows that the first page is never decoded.
	data[1000] ^= 1
	for most, data := range map[int][]byte{len(data) / 20: data, len(data) / 10: withFooter(data, withoutIndexes)} {
		m := metered(data)
		c, v := must(parquet.Open(m)).Chunk(0, 0), column.Vector{}
		m.bytes.Store(0)
		r := c.Reader()
		r.Skip(rows - 1)
		v.Reset(c.Leaf)
		if err := r.Read(1, &v); err != nil || column.IntOf(v.Value(0)) != rows-1 || m.bytes.Load() > int64(most) {
			t.Errorf("read %d bytes of %d for the last row: %v", m.bytes.Load(), len(data), err)
		}
		r.Close()
	}
}

func TestSmallRowGroupTakesOneRead(t *testing.T) {
	m := metered(encode(t, randomBatch(1, 100), write.Options{}))
	if err := drain(must(parquet.Open(m)).Reader(t.Context())); err != nil || m.reads.Load() != 2 {
		t.Errorf("%d reads with that of the footer: %v", m.reads.Load(), err)
	}
}

func TestBatchesDependOnNoThreadCountAndShareADictionary(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	span := must(open(encode(t, flatBatch(300_000, func(int) (int64, string) { return rng.Int64(), fmt.Sprint(rng.IntN(9)) }), write.Options{}))).Span(0)
	var sizes [2][]int
	for i, threads := range []int{1, 4} {
		var done atomic.Int64
		ids := map[uint64]bool{}
		ctx := work.With(t.Context(), work.Env{Threads: threads, Progress: func(n, _ int64) { done.Add(n) }})
		err := column.Each(span.Reader(ctx), func(b *column.Batch) error {
			sizes[i], ids[b.Columns[1].Dict.ID] = append(sizes[i], b.Rows), true
			b.Release()
			return nil
		})
		if err != nil || len(ids) != 1 || ids[0] || done.Load() != span.StoredSize() {
			t.Errorf("dictionaries %v, progress %d of %d: %v", ids, done.Load(), span.StoredSize(), err)
		}
	}
	if len(sizes[0]) < 2 || !slices.Equal(sizes[0], sizes[1]) {
		t.Errorf("batches of %v rows", sizes)
	}
}

func TestALargeColumnIsDecompressedAhead(t *testing.T) {
	b := flatBatch(4000, func(row int) (int64, string) { return int64(row), strings.Repeat(fmt.Sprint(row, " "), 200) })
	data := encode(t, b, write.Options{PageBytes: 128 << 10})
	ctx := work.With(t.Context(), work.Env{Threads: 4})
	f := must(open(data))
	columntest.Equal(t, columntest.Collect(t, f.Span(0).Reader(ctx)), columntest.Rows(b))

	pages := must(f.Chunk(0, 1).OffsetIndex()).PageLocations
	late := pages[len(pages)-2]
	data[late.Offset+int64(late.CompressedPageSize)-1]++
	err := drain(must(open(data)).Span(0).Reader(ctx))
	if want := fmt.Sprintf("page at offset %d: it fails its CRC check", late.Offset); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestColumnsThatPassTheBudgetAreReadInPasses(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	b := flatBatch(200_000, func(int) (int64, string) { return rng.Int64(), fmt.Sprint(rng.Int64()) })
	want := columntest.Rows(b)
	for i, encoding := range []write.Encoding{write.Plain, write.Dictionary} {
		same := write.ColumnOptions{Encoding: encoding}
		data := encode(t, b, write.Options{Compression: uncompressed, Columns: map[int]write.ColumnOptions{0: same, 1: same}})
		if i == 0 {
			data = withFooter(data, withoutIndexes)
		}
		var read [2]int64
		for j, memory := range []int64{work.DefaultMemory, 256 << 10} {
			m := metered(data)
			span := must(parquet.Open(m)).Span(0)
			span.From, span.To = 1000, span.To-1000
			columntest.Equal(t, columntest.Collect(t, span.Reader(work.With(t.Context(), work.Env{Memory: memory}))), want[span.From:span.To])
			read[j] = m.bytes.Load()
		}
		if size := int64(len(data)); read[0] > size*11/10 || read[1] <= size*11/10 || read[1] > 9*size {
			t.Errorf("%s: read %v bytes of %d", encoding, read, size)
		}
	}
}

// The footer's averages say nothing of a stretch of huge values, or of one that a dictionary repeats.
func TestHugeValuesShortenBatches(t *testing.T) {
	const rows, huge = 30_000, 1 << 20
	long := strings.Repeat("x", huge)
	for _, encoding := range []write.Encoding{write.Dictionary, write.Delta} {
		isLong := func(row int) bool { return row >= 100 && row < 220 }
		b := flatBatch(rows, func(row int) (int64, string) {
			if isLong(row) {
				return int64(row), long[:huge/2]
			}
			return int64(row), "short"
		})
		f := must(open(encode(t, b, write.Options{RowGroupRows: rows, Columns: map[int]write.ColumnOptions{1: {Encoding: encoding}}})))
		row, batches := 0, 0
		err := column.Each(f.Reader(t.Context()), func(b *column.Batch) error {
			defer b.Release()
			size := 0
			for i := range b.Rows {
				if size += len(b.Columns[1].Value(i)); column.IntOf(b.Columns[0].Value(i)) != int64(row) || isLong(row) != (len(b.Columns[1].Value(i)) > 5) {
					return fmt.Errorf("row %d is wrong", row)
				}
				row++
			}
			if batches++; size > 40*huge {
				return fmt.Errorf("a batch holds %d bytes", size)
			}
			return nil
		})
		if err != nil || row != rows || batches > 30 {
			t.Errorf("%s: %d rows in %d batches: %v", encoding, row, batches, err)
		}
	}
}

// page is a v1 page of a list of required int32, whose levels have one bit.
func page(reps, defs byte, entries int, values ...int32) []byte {
	body := slices.Concat([]byte{2, 0, 0, 0, 3, reps, 2, 0, 0, 0, 3, defs}, column.Bytes(values))
	size := int32(len(body))
	h := format.PageHeader{UncompressedPageSize: size, CompressedPageSize: size, NumValues: int32(entries), DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE}
	return append(h.Append(nil), body...)
}

func handMade(nodes string, rows, entries int64, chunks ...[]byte) *parquet.File {
	data, group := []byte(parquet.Magic), format.RowGroup{NumRows: rows}
	for _, pages := range chunks {
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: format.ColumnMetaData{
			Type: format.Int32, NumValues: entries, DataPageOffset: int64(len(data)), TotalCompressedSize: int64(len(pages)),
		}})
		data = append(data, pages...)
	}
	return must(open(parquet.AppendFooter(data, &format.FileMetaData{Schema: elements(nodes), RowGroups: []format.RowGroup{group}})))
}

func TestRowsThatSpanPages(t *testing.T) {
	f := handMade("*a", 4, 8, slices.Concat(page(0b010, 0b111, 3, 1, 2, 3), page(0b11, 0b11, 2, 4, 5), page(0, 0, 0), page(0b001, 0b101, 3, 6, 7)))
	want := []string{"[1 2]", "[3 4 5 6]", "[]", "[7]"}
	for from := range int64(4) {
		for to := from; to <= 4; to++ {
			columntest.Equal(t, columntest.Collect(t, parquet.Span{File: f, From: from, To: to}.Reader(t.Context())), want[from:to])
		}
	}
}

func TestContradictoryLevelsAreAnError(t *testing.T) {
	for want, f := range map[string]*parquet.File{
		"middle of a row":           handMade("*a", 1, 2, page(0b01, 0b11, 2, 1, 2)),
		`contradict those of "a.el`: handMade("*a/2 !x !y", 2, 3, page(0b010, 0b111, 3, 1, 2, 3), page(0b100, 0b111, 3, 1, 2, 3)),
	} {
		if err := drain(f.Reader(t.Context())); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// withoutCRCs lets damage reach the decoders. It renames the field, which keeps every offset.
func withoutCRCs(data []byte) []byte {
	f, out := must(open(data)), bytes.Clone(data)
	for leaf := range f.Schema.Leaves {
		pages := f.Chunk(0, leaf).Pages()
		for p, err := pages.Next(); err == nil; p, err = pages.Next() {
			sizes := format.PageHeader{Type: -1, UncompressedPageSize: p.Header.UncompressedPageSize, CompressedPageSize: p.Header.CompressedPageSize}
			out[int(p.Offset)+len(sizes.Append(nil))-1]++ // An i64 where an i32 belongs is passed over.
		}
		pages.Close()
	}
	return out
}

func seedFile(t testing.TB, seed uint64) []byte {
	b := randomBatch(seed, 30)
	options := write.Options{Compression: uncompressed, PageVersion: 1 + int(seed%2), Columns: map[int]write.ColumnOptions{}}
	for leaf := range b.Schema.Leaves {
		options.Columns[leaf] = write.ColumnOptions{Encoding: write.Encoding(int(seed)+leaf) % 5, Bloom: leaf == 0}
		if options.Check(b.Schema) != nil {
			delete(options.Columns, leaf)
		}
	}
	return withoutCRCs(encode(t, b, options))
}

// readEverything must end in values or an error, and never in a panic.
func readEverything(t *testing.T, data []byte) {
	f, err := open(data)
	if err != nil {
		return
	}
	for group, g := range f.Meta.RowGroups {
		for leaf := range f.Schema.Leaves {
			c := f.Chunk(group, leaf)
			c.Stats()
			_, _ = c.ColumnIndex()
			if bloom, _ := c.Bloom(); bloom != nil {
				_, _ = bloom.MayContain(nil)
			}
		}
		span := parquet.Span{File: f, RowGroup: group, From: min(g.NumRows, 7), To: min(g.NumRows, 1000)}
		err := column.Each(span.Reader(t.Context()), func(b *column.Batch) error {
			if b.Size() < 1<<20 {
				columntest.Rows(b)
			}
			b.Release()
			return nil
		})
		if errors.As(err, new(*work.Bug)) {
			t.Fatal(err)
		}
	}
}

func TestDamageNeverPanics(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for seed := range columntest.Rounds(uint64(40)) {
		data := seedFile(t, seed)
		columntest.Equal(t, columntest.Collect(t, must(open(data)).Reader(t.Context())), columntest.Rows(randomBatch(seed, 30)))
		for range 150 {
			damaged := bytes.Clone(data)
			damaged[rng.IntN(len(data))] ^= 1 << rng.IntN(8)
			readEverything(t, damaged)
		}
	}
}

func FuzzFile(f *testing.F) {
	for seed := range columntest.Rounds(uint64(20)) {
		f.Add(seedFile(f, seed))
	}
	f.Fuzz(readEverything)
}

func TestOnlyEntriesThatRepeatComeAsADictionary(t *testing.T) {
	coded := write.Options{Columns: map[int]write.ColumnOptions{0: {Encoding: write.Dictionary}, 1: {Encoding: write.Dictionary}}}
	for _, distinct := range []int{10, 900} {
		value := func(row int) (int64, string) { return int64(row % distinct), fmt.Sprint("v", row%distinct) }
		r := must(open(encode(t, flatBatch(1000, value), coded))).Reader(t.Context())
		got := must(r.Next())
		r.Close()
		// Another read takes the memory that the first one gave back.
		other := flatBatch(1000, func(row int) (int64, string) { return value(row + 1) })
		if err := drain(must(open(encode(t, other, coded))).Reader(t.Context())); err != nil {
			t.Fatal(err)
		}
		for leaf := range got.Columns {
			if got.Columns[leaf].Coded() != (distinct == 10) {
				t.Errorf("%d distinct values: column %d is coded: %v", distinct, leaf, got.Columns[leaf].Coded())
			}
		}
		if !slices.Equal(columntest.Rows(got), columntest.Rows(flatBatch(1000, value))) {
			t.Errorf("%d distinct values: the rows changed", distinct)
		}
	}
}
