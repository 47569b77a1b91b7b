package write

import (
	"bytes"
	"context"
	"math"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/parquet-go/parquet-go/bloom"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
	"github.com/inlay/inlay/internal/storage"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// written is a file that a test made, and how.
type written struct {
	*parquet.File
	data   []byte
	counts Counts
}

func build(ctx context.Context, t testing.TB, schema *column.Schema, options Options, fill func(*Writer) error) written {
	t.Helper()
	var out bytes.Buffer
	w := must(New(ctx, storage.ToWriter(&out), schema, options))
	defer w.Abort()
	if err := fill(w); err != nil {
		t.Fatal(err)
	}
	return finish(t, w, &out)
}

func finish(t testing.TB, w *Writer, out *bytes.Buffer) written {
	t.Helper()
	if err := w.Finish(); err != nil {
		t.Fatal(err)
	}
	if w.Size() != int64(out.Len()) {
		t.Fatalf("Size is %d, and the file has %d bytes", w.Size(), out.Len())
	}
	return written{must(parquet.Open(storage.FromBytes("test.parquet", out.Bytes()))), out.Bytes(), w.Counts()}
}

func fromBatches(ctx context.Context, t testing.TB, options Options, batches ...*column.Batch) written {
	t.Helper()
	return build(ctx, t, batches[0].Schema, options, func(w *Writer) error {
		for _, b := range batches {
			if err := w.Write(b.Slice(0, b.Rows)); err != nil {
				return err
			}
		}
		return nil
	})
}

func rowsOf(t testing.TB, f *parquet.File) []string {
	return columntest.Collect(t, f.Reader(t.Context()))
}

// table returns n rows of optional columns, whose values come from functions; nil is NULL.
func table(n int, fields []*column.Field, values ...func(row int) []byte) *column.Batch {
	b := column.NewBatch(column.NewSchema(fields))
	b.Rows = n
	for i, value := range values {
		v := &b.Columns[i]
		v.Len, v.Def = n, make([]uint8, n)
		for row := range n {
			if x := value(row); x != nil {
				v.Def[row] = 1
				v.Values.Add(x)
			}
		}
	}
	return b
}

func long(n int) []byte { return column.Bytes([]int64{int64(n)}) }

// verify checks all that a file says of its chunks against their values.
func verify(t testing.TB, f written) {
	t.Helper()
	for g, group := range f.Meta.RowGroups {
		for leaf := range f.Schema.Leaves {
			verifyChunk(t, f, f.Chunk(g, leaf), group.NumRows)
		}
	}
}

func verifyChunk(t testing.TB, f written, c parquet.Chunk, rows int64) {
	t.Helper()
	m, name := &c.Meta.MetaData, c.Leaf.Path()
	all := readRows(c, 0, rows)
	if s := m.Statistics; int64(all.Len) != m.NumValues || s.NullCount.Set && s.NullCount.Value != int64(all.Len-all.Values.Len()) {
		t.Fatalf("%s: %d entries and %d values, but the footer has %d and %v NULLs", name, all.Len, all.Values.Len(), m.NumValues, s.NullCount)
	}
	if s := m.Statistics; s.MinValue != nil {
		verifyBound(t, c.Leaf, &all.Values, s.MinValue, 1, s.IsMinValueExact.Value)
		verifyBound(t, c.Leaf, &all.Values, s.MaxValue, -1, s.IsMaxValueExact.Value)
	}
	if count := m.Statistics.NaNCount; count.Set {
		for i := range all.Values.Len() {
			if math.IsNaN(column.FloatOf(all.Values.At(i))) {
				count.Value--
			}
		}
		if count.Value != 0 {
			t.Fatalf("%s: the count of NaNs is %d too high", name, count.Value)
		}
	}
	if m.BloomFilterOffset.Set {
		var header format.BloomFilterHeader
		stored := f.data[m.BloomFilterOffset.Value:][:m.BloomFilterLength.Value]
		filter := bloom.MakeSplitBlockFilter(bytes.Clone(stored[must(header.Decode(stored)):]))
		for i := range all.Values.Len() {
			if !filter.Check(xxhash.Sum64(all.Values.At(i))) {
				t.Fatalf("%s: the bloom filter lacks %x", name, all.Values.At(i))
			}
		}
	}
	verifyPages(t, f, c, all)
}

func readRows(c parquet.Chunk, from, to int64) *column.Vector {
	r := c.Reader()
	defer r.Close()
	var all, v column.Vector
	all.Reset(c.Leaf)
	v.Reset(c.Leaf)
	r.Skip(int(from))
	must(0, r.Read(int(to-from), &v))
	all.Append(c.Leaf, &v)
	all.Expand()
	return &all
}

func verifyBound(t testing.TB, leaf *column.Field, values *column.Values, bound []byte, side int, exact bool) {
	t.Helper()
	compare, met := column.Comparer(leaf.Type), false
	for i := range values.Len() {
		c := side * compare(values.At(i), bound)
		if met = met || c == 0; c < 0 || leaf.Type.IsFloat() && math.IsNaN(column.FloatOf(values.At(i))) {
			t.Fatalf("%s: %x is outside the bound %x", leaf.Path(), values.At(i), bound)
		}
	}
	if exact && !met {
		t.Fatalf("%s: the exact bound %x is no value", leaf.Path(), bound)
	}
}

func verifyPages(t testing.TB, f written, c parquet.Chunk, all *column.Vector) {
	t.Helper()
	offsets, index := must(c.OffsetIndex()), must(c.ColumnIndex())
	if offsets == nil {
		return
	}
	m, name := &c.Meta.MetaData, c.Leaf.Path()
	var at column.Position
	next, plain := m.DataPageOffset, false
	for i, location := range offsets.PageLocations {
		var h format.PageHeader
		size := must(h.Decode(f.data[location.Offset:])) + int(h.CompressedPageSize)
		if location.Offset != next || size != int(location.CompressedPageSize) || !h.IsData() || plain && h.Encoding.IsDictionary() {
			t.Fatalf("%s: page %d at %+v has the header %+v", name, i, location, h)
		}
		next, plain = next+int64(size), !h.Encoding.IsDictionary()
		endRow := f.Meta.RowGroups[c.RowGroup].NumRows
		if i+1 < len(offsets.PageLocations) {
			endRow = offsets.PageLocations[i+1].FirstRowIndex
		}
		end := all.Advance(c.Leaf, at, int(endRow-location.FirstRowIndex))
		v := all.Slice(at, end)
		if at = end; v.Len != int(h.NumValues) {
			t.Fatalf("%s: page %d has %d entries, and its rows have %d", name, i, h.NumValues, v.Len)
		}
		if index == nil {
			continue
		}
		if index.NullPages[i] != (v.NumValues() == 0) || index.NullCounts[i] != int64(v.Len-v.NumValues()) {
			t.Fatalf("%s: page %d has other NULLs than its index", name, i)
		}
		exact := c.Leaf.Type.Width() > 0 && !index.NullPages[i]
		verifyBound(t, c.Leaf, &v.Values, index.MinValues[i], 1, exact)
		verifyBound(t, c.Leaf, &v.Values, index.MaxValues[i], -1, exact)
	}
	if extent := must(c.Extent()); next != extent.Offset+extent.Length {
		t.Fatalf("%s: the pages end at %d, and the chunk is %+v", name, next, extent)
	}
}
