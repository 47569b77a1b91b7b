package write

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
)

func fromSpans(t testing.TB, options Options, spans ...parquet.Span) written {
	t.Helper()
	return build(withThreads(t, 3), t, spans[0].Schema(), options, func(w *Writer) (err error) {
		for _, s := range spans {
			err = errors.Join(err, w.WriteSpan(s))
		}
		return err
	})
}

func spansOf(f *parquet.File) (spans []parquet.Span) {
	for g := range f.Meta.RowGroups {
		spans = append(spans, f.Span(g))
	}
	return spans
}

// dealt cuts a row group before each of the given rows, and returns a file for each part between two cuts.
func dealt(t testing.TB, threads int, options Options, s parquet.Span, cuts ...int64) (files []written) {
	t.Helper()
	ctx, outs := withThreads(t, threads), make([]bytes.Buffer, len(cuts)-1)
	var writers []*Writer
	var spans []parquet.Span
	for i := range outs {
		s.From, s.To = cuts[i], cuts[i+1]
		writers, spans = append(writers, must(New(ctx, storage.ToWriter(&outs[i]), s.Schema(), options))), append(spans, s)
	}
	if err := Deal(writers, spans); err != nil {
		t.Fatal(err)
	}
	for i, w := range writers {
		files = append(files, finish(t, w, &outs[i]))
	}
	return files
}

// verifyDictionaries fails if a dictionary has an entry that no row uses.
func verifyDictionaries(t testing.TB, f written) {
	t.Helper()
	for g := range f.Meta.RowGroups {
		for leaf := range f.Schema.Leaves {
			c := f.Chunk(g, leaf)
			entries, values, used := must(c.Dictionary()), readRows(c, 0, c.Rows()).Values, map[string]bool{}
			for i := range values.Len() {
				used[string(values.At(i))] = true
			}
			for i := range entries.Len() {
				if !used[string(entries.At(i))] {
					t.Fatalf("%s: no row has the entry %x", c.Leaf.Path(), entries.At(i))
				}
			}
		}
	}
}

func withoutIndexes(f *parquet.File) {
	for _, g := range f.Meta.RowGroups {
		for i := range g.Columns {
			g.Columns[i].OffsetIndexLength, g.Columns[i].ColumnIndexLength = format.Opt[int32]{}, format.Opt[int32]{}
		}
	}
}

func randomSpanOptions(rng *rand.Rand) Options {
	return Options{
		KeepRowGroups: rng.IntN(4) > 0, RowGroupRows: pick[int64](rng, 0, 0, 0, 333), RowGroupBytes: pick[int64](rng, 0, 0, 3000),
		Compression: pick(rng, nil, nil, &Compression{Codec: codec.Snappy}, &Compression{Codec: codec.Zstd}),
	}
}

func TestRandomSpansReadBack(t *testing.T) {
	for seed := range columntest.Rounds(uint64(200)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 2))
			schema := columntest.RandomSchema(rng, 2)
			source := fromBatches(t.Context(), t, randomOptions(rng, schema), randomBatches(rng, schema)...)
			if rng.IntN(2) == 0 {
				withoutIndexes(source.File)
			}
			options, want := randomSpanOptions(rng), rowsOf(t, source.File)
			whole := fromSpans(t, options, spansOf(source.File)...)
			columntest.Equal(t, rowsOf(t, whole.File), want)
			verify(t, whole)

			s := source.Span(0)
			cuts := []int64{pick(rng, 0, rng.Int64N(s.To)), rng.Int64N(s.To), rng.Int64N(s.To), pick(rng, s.To, rng.Int64N(s.To))}
			slices.Sort(cuts)
			serial := dealt(t, 1, options, s, cuts...)
			for i, part := range dealt(t, 4, options, s, cuts...) {
				columntest.Equal(t, rowsOf(t, part.File), want[cuts[i]:cuts[i+1]])
				verify(t, part)
				verifyDictionaries(t, part)
				if !bytes.Equal(part.data, serial[i].data) {
					t.Error("one thread wrote other bytes than four")
				}
			}
		})
	}
}

// watched counts the calls that reach an output, and the bytes that are read from a file.
type watched struct {
	storage.Output
	storage.File
	copies int
	read   atomic.Int64
}

func (w *watched) CopyFrom(src storage.File, r storage.Range) error {
	w.copies++
	return w.Output.CopyFrom(w.File, r)
}

func (w *watched) ReadAt(p []byte, offset int64) (int, error) {
	w.read.Add(int64(len(p)))
	return w.File.ReadAt(p, offset)
}

func snappy() *Compression { return &Compression{Codec: codec.Snappy} }

func TestLargeRowGroupsAreCopiedWithAllTheyKnow(t *testing.T) {
	sorted := []format.SortingColumn{{ColumnIdx: 1}}
	source := fromBatches(t.Context(), t, Options{Compression: snappy(), SortedBy: sorted, Columns: map[int]ColumnOptions{1: {Bloom: true}}}, mixed(smallRows))
	var out bytes.Buffer
	io := &watched{Output: storage.ToWriter(&out), File: source.Source}
	w := must(New(t.Context(), io, source.Schema, Options{}))
	s := source.With(io).Span(0)
	s.File.Name = "s3://bucket/key" // so that no checksum is verified
	must(0, errors.Join(w.WriteSpan(s), w.WriteSpan(s)))
	f := finish(t, w, &out)
	if f.counts != (Counts{ChunksCopied: 12}) || io.copies != 4 || io.read.Load() > 4000 || !w.SameDictionary(0) {
		t.Errorf("%+v in %d copies, after reading %d bytes", f.counts, io.copies, io.read.Load())
	}
	c := f.Chunk(1, 1)
	if m := &c.Meta.MetaData; m.Codec != format.Snappy || !hasBloom(c) || must(c.ColumnIndex()) == nil ||
		!bytes.Equal(m.Statistics.MaxValue, long(smallRows-1)) || !slices.Equal(f.Meta.RowGroups[1].SortingColumns, sorted) {
		t.Errorf("the copy has %+v", c.Meta)
	}
	verify(t, f)
}

func TestAnotherCodecRecompressesPages(t *testing.T) {
	b := mixed(smallRows)
	source := fromBatches(t.Context(), t, Options{Compression: snappy(), Columns: map[int]ColumnOptions{1: {Encoding: Dictionary}}}, b)
	f := fromSpans(t, Options{Compression: &Compression{Codec: codec.Zstd}}, source.Span(0))
	if c := f.counts; c.ChunksEncoded != 1 || c.PagesRecompressed < 10 || c.ChunksCopied+c.PagesCopied > 0 {
		t.Errorf("%+v", c)
	}
	if got := fmt.Sprint(encodingsOf(f, 0, 0), encodingsOf(f, 0, 1)); got != "[RLE_DICTIONARY] [PLAIN]" {
		t.Errorf("the pages are %s", got)
	}
	columntest.Equal(t, rowsOf(t, f.File), columntest.Rows(b))
	verify(t, f)
}

func TestACutCopiesInteriorPagesAndLeavesNoTrace(t *testing.T) {
	const rows = 10_000
	secret := func(row int) []byte {
		return fmt.Appendf(nil, "%s%04d", map[bool]string{true: "secret", false: "public"}[row < 1234 || row >= 8765], row)
	}
	b := table(rows, []*column.Field{
		column.Optional("plain", column.StringType), column.Optional("coded", column.StringType),
		column.Optional("filtered", column.StringType), column.Optional("few", column.Int64Type),
	}, secret, func(row int) []byte { return secret(row)[:8] }, secret, func(row int) []byte { return long(row % 200) })
	source := fromBatches(t.Context(), t, Options{Compression: &Compression{}, PageBytes: 1400, Columns: map[int]ColumnOptions{
		0: {Encoding: Plain}, 1: {Encoding: Dictionary}, 2: {Bloom: true}, 3: {Encoding: Dictionary},
	}}, b)
	f := dealt(t, 2, Options{KeepRowGroups: true}, source.Span(0), 1234, 8765)[0]
	// 74 whole pages of 100 strings, and the dictionary of few with 4 whole pages of indices.
	if f.counts != (Counts{PagesCopied: 79, ChunksEncoded: 1}) || bytes.Contains(f.data, []byte("secret")) {
		t.Errorf("%+v; a secret is at %d", f.counts, bytes.Index(f.data, []byte("secret")))
	}
	filter, passed := must(f.Chunk(0, 2).Bloom()), 0
	for row := range 1234 {
		if must(filter.MayContain(secret(row))) {
			passed++
		}
	}
	if passed > 25 {
		t.Errorf("the bloom filter passes %d of the rows left out", passed)
	}
	columntest.Equal(t, rowsOf(t, f.File), columntest.Rows(b)[1234:8765])
	verify(t, f)
}

func mapped(s parquet.Span, fields ...*column.Field) parquet.Span {
	s.Map = must(adapt.NewMapping(s.File.Schema, column.NewSchema(fields), adapt.Options{}))
	return s
}

func TestOnlyChangedColumnsAreEncoded(t *testing.T) {
	source := fromBatches(t.Context(), t, Options{SortedBy: []format.SortingColumn{{ColumnIdx: 2}, {ColumnIdx: 1}}}, mixed(smallRows))
	s := mapped(source.Span(0), source.Schema.Fields[2], column.Optional("new", column.DateType), column.Optional("unique", column.DoubleType))
	f := fromSpans(t, Options{}, s)
	if g := f.Meta.RowGroups[0]; f.counts != (Counts{ChunksCopied: 1, ChunksEncoded: 2}) ||
		g.Columns[1].MetaData.TotalCompressedSize > 150 || !slices.Equal(g.SortingColumns, []format.SortingColumn{{ColumnIdx: 0}}) {
		t.Errorf("%+v gave %+v", f.counts, g)
	}
	columntest.Equal(t, rowsOf(t, f.File), columntest.Collect(t, s.Reader(t.Context())))
	verify(t, f)

	w := must(New(t.Context(), storage.ToWriter(new(bytes.Buffer)), column.NewSchema([]*column.Field{column.Optional("unique", column.IntType(16, false))}), Options{}))
	var bad *errs.Data
	if err := w.WriteSpan(mapped(source.Span(0), w.schema.Fields...)); !errors.As(err, &bad) || bad.Row != 32769 || w.Finish() == nil {
		t.Errorf("a cast that overflows gave %v", err)
	}
}

func TestSmallRowGroupsAreJoinedAndALoneOneIsCopied(t *testing.T) {
	sorted := []format.SortingColumn{{ColumnIdx: 1}}
	small := fromBatches(t.Context(), t, Options{SortedBy: sorted, Columns: map[int]ColumnOptions{1: {Bloom: true}}}, mixed(10))
	large := fromBatches(t.Context(), t, Options{}, mixed(smallRows))
	cut := small.Span(0)
	cut.From = 3
	f := fromSpans(t, Options{}, small.Span(0), large.Span(0), small.Span(0), small.Span(0), large.Span(0), cut)
	if !slices.Equal(groupRows(f), []int64{10, smallRows, 20, smallRows, 7}) || f.counts != (Counts{ChunksCopied: 18, ChunksEncoded: 12}) {
		t.Fatalf("%+v in row groups of %v", f.counts, groupRows(f))
	}
	for g, want := range []string{"true true", "false false", "false true", "false false", "true true"} {
		if got := fmt.Sprint(f.Meta.RowGroups[g].SortingColumns != nil, hasBloom(f.Chunk(g, 1))); got != want {
			t.Errorf("row group %d: sorted and filtered are %s, want %s", g, got, want)
		}
	}
	verify(t, f)
}

func TestAPatchReplacesOneColumn(t *testing.T) {
	source := fromBatches(t.Context(), t, Options{RowGroupRows: 40}, noise(100, 2))
	words := table(100, []*column.Field{column.Optional("word", column.StringType)}, func(row int) []byte { return fmt.Append(nil, "w", row) })
	patch := &Patch{Leaves: []int{0}, Rows: column.ReaderOf(words.Slice(0, 30), words.Slice(30, 100))}
	fields := []*column.Field{words.Schema.Fields[0], source.Schema.Fields[1]}
	f := build(t.Context(), t, column.NewSchema(fields), Options{}, func(w *Writer) (err error) {
		for _, s := range spansOf(source.File) {
			err = errors.Join(err, w.WritePatched(mapped(s, fields...), patch))
		}
		return err
	})
	want := rowsOf(t, source.File)
	for i, row := range want {
		want[i] = fmt.Sprintf(`"w%d" %s`, i, strings.Fields(row)[1])
	}
	columntest.Equal(t, rowsOf(t, f.File), want)
	if f.counts != (Counts{ChunksCopied: 3, ChunksEncoded: 3}) {
		t.Errorf("%+v", f.counts)
	}
}

func TestADamagedPageFailsEveryRoute(t *testing.T) {
	source := fromBatches(t.Context(), t, Options{Compression: &Compression{}, PageBytes: 200}, noise(100, 1))
	source.data[600]++
	cut := source.Span(0)
	cut.From = 1
	for _, s := range []parquet.Span{source.Span(0), cut} {
		for _, options := range []Options{{}, {KeepRowGroups: true}, {KeepRowGroups: true, Compression: snappy()}} {
			w := must(New(t.Context(), storage.ToWriter(new(bytes.Buffer)), source.Schema, options))
			if err := errors.Join(w.WriteSpan(s), w.Finish()); err == nil || !strings.Contains(err.Error(), "CRC") {
				t.Errorf("%+v gave %v", options, err)
			}
		}
	}
}

func TestNamingACodecRestoresMissingBounds(t *testing.T) {
	source := fromBatches(t.Context(), t, Options{}, noise(100, 2))
	source.Meta.RowGroups[0].Columns[1].MetaData.Statistics = format.Statistics{}
	f := fromSpans(t, Options{Compression: &Compression{Codec: codec.Zstd}}, source.Span(0))
	if f.counts != (Counts{ChunksCopied: 1, ChunksEncoded: 1}) || f.Chunk(0, 1).Stats().MinValue == nil {
		t.Errorf("%+v gave %+v", f.counts, f.Chunk(0, 1).Stats())
	}
}
