package textout

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/parquet/codec"
	"github.com/inlay/inlay/internal/work"
)

type constructor func(context.Context, io.Writer, *column.Schema, Options) (*Writer, error)

var constructors = []constructor{NewCSVWriter, NewJSONLinesWriter, NewJSONWriter}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(ctx context.Context, t *testing.T, create constructor, o Options, b *column.Batch) string {
	t.Helper()
	var out bytes.Buffer
	w := must(create(ctx, &out, b.Schema, o))
	defer w.Abort()
	if err := errors.Join(w.Write(b.Slice(0, b.Rows)), w.Finish()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func awkwardTable() *column.Batch {
	b := column.NewBatch(column.NewSchema([]*column.Field{
		column.Optional("a,b", column.StringType), column.Optional("x", column.DoubleType),
		must(column.ParseField("l", "list<binary>")),
	}))
	text, number, list := b.Schema.Fields[0], b.Schema.Fields[1], b.Schema.Fields[2]
	for _, f := range b.Schema.Fields {
		b.AddNull(f, 0)
	}
	for i, s := range []string{"", "=1+1 <script>\x1b[2J", " say \"hi\"\n"} {
		b.AddValue(text, 0, []byte(s))
		b.AddValue(number, 0, column.Bytes([]float64{1, math.NaN(), math.Inf(-1)}[i:i+1]))
	}
	b.AddEmpty(list, 0)
	b.AddValue(list.Children[0], 0, []byte{0xff})
	b.AddNull(list.Children[0], 1)
	b.AddNull(list, 0)
	b.Rows = 4
	return b
}

func TestFormats(t *testing.T) {
	objects := []string{
		`{"a,b":null,"x":null,"l":null}`, `{"a,b":"","x":1.0,"l":[]}`,
		`{"a,b":"=1+1 <script>\u001b[2J","x":"NaN","l":["/w==",null]}`, `{"a,b":" say \"hi\"\n","x":"-Infinity","l":null}`,
	}
	const csv = ",,\n\"\",1.0,[]\n=1+1 <script>\x1b[2J,NaN,\"[\"\"/w==\"\",null]\"\n\" say \"\"hi\"\"\n\",-inf,\n"
	b := awkwardTable()
	for _, c := range []struct {
		create      constructor
		options     Options
		want, empty string
	}{
		{NewCSVWriter, Options{}, "\"a,b\",x,l\n" + csv, "\"a,b\",x,l\n"},
		{NewCSVWriter, Options{Delimiter: "\t", NoHeader: true}, strings.ReplaceAll(strings.ReplaceAll(csv, ",", "\t"), "\tnull", ",null"), ""},
		{NewJSONLinesWriter, Options{}, strings.Join(objects, "\n") + "\n", ""},
		{NewJSONWriter, Options{}, "[\n" + strings.Join(objects, ",\n") + "\n]\n", "[]\n"},
	} {
		if got := write(t.Context(), t, c.create, c.options, b); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
		if got := write(t.Context(), t, c.create, c.options, b.Slice(0, 0)); got != c.empty {
			t.Errorf("without rows got %q, want %q", got, c.empty)
		}
	}
}

func TestCompressedOutputIsTheSameTextOnAnyThreads(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	s := column.NewSchema([]*column.Field{column.Optional(strings.Repeat("n", 500), column.Int64Type)})
	readers := map[codec.Codec]func(io.Reader) io.Reader{
		codec.Gzip: func(r io.Reader) io.Reader { return must(gzip.NewReader(r)) },
		codec.Zstd: func(r io.Reader) io.Reader { return must(zstd.NewReader(r, zstd.WithDecoderConcurrency(1))) },
	}
	one, five := work.With(t.Context(), work.Env{Threads: 1}), work.With(t.Context(), work.Env{Threads: 5})
	for _, rows := range []int{0, 9000} {
		b := columntest.RandomBatch(rng, s, rows)
		for _, create := range constructors {
			want := write(one, t, create, Options{}, b)
			for c, open := range readers {
				packed := write(five, t, create, Options{Codec: c}, b)
				if packed != write(one, t, create, Options{Codec: c}, b) {
					t.Errorf("%s depends on the threads", c)
				}
				if string(must(io.ReadAll(open(strings.NewReader(packed))))) != want {
					t.Errorf("%s of %d rows differs from the plain text", c, rows)
				}
			}
		}
	}
}

type meter struct {
	total, largest int
	err            error
}

func (m *meter) Write(p []byte) (int, error) {
	m.total, m.largest = m.total+len(p), max(m.largest, len(p))
	return len(p), m.err
}

func TestALongDictionaryEntryIsWrittenInBoundedBlocks(t *testing.T) {
	b := column.NewBatch(column.NewSchema([]*column.Field{column.Optional("s", column.StringType)}))
	v := &b.Columns[0]
	v.Dict.ID = column.NewDictionaryID()
	v.Dict.Add([]byte("a"))
	v.Dict.Add(bytes.Repeat([]byte("b"), 100_000))
	b.Rows, v.Len, v.Index = 50_000, 50_000, make([]int32, 50_000)
	for i := range 200 {
		v.Index[i] = 1
	}
	var out meter
	w := must(NewCSVWriter(t.Context(), &out, b.Schema, Options{NoHeader: true}))
	defer w.Abort()
	if err := w.Write(b); err != nil {
		t.Fatal(err)
	}
	const want = 200*100_001 + 49_800*2
	if size := must(w.Size()); size != want || out.total != want || out.largest > blockBytes {
		t.Errorf("Size is %d, and %d bytes were written, %d at once; want %d", size, out.total, out.largest, want)
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	full := errors.New("the disk is full")
	for _, create := range constructors {
		b := awkwardTable()
		w := must(create(t.Context(), &meter{err: full}, b.Schema, Options{}))
		_ = w.Write(b) // It may or may not know yet.
		if _, err := w.Size(); !errors.Is(err, full) {
			t.Errorf("Size gave %v", err)
		}
		if err := w.Finish(); !errors.Is(err, full) {
			t.Errorf("Finish gave %v", err)
		}
	}
}
