package avro

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/render"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(ctx context.Context, compression string, batches ...*column.Batch) ([]byte, error) {
	var out bytes.Buffer
	w, err := NewWriter(ctx, &out, batches[0].Schema, compression)
	if err != nil {
		return nil, err
	}
	defer w.Abort()
	for _, b := range batches {
		err = errors.Join(err, w.Write(b.Slice(0, b.Rows)))
	}
	err = errors.Join(err, w.Finish())
	return out.Bytes(), err
}

// decode returns a file's columns, and its rows as JSON Lines.
func decode(file []byte) (types, rows string, err error) {
	src, err := Open(context.Background(), storage.FromBytes("t.avro", file))
	if err != nil {
		return "", "", err
	}
	for _, f := range src.Schema().Fields {
		types += f.Name + " " + f.TypeName() + "; "
	}
	err = column.Each(must(src.Read(context.Background(), nil)), func(b *column.Batch) error {
		rows += string(render.NewJSON(b.Schema, "", "\n", 0).Append(nil, b))
		return nil
	})
	return types, rows, err
}

// writable lists the types of which every value can be written.
func writable() []column.Type {
	types := slices.DeleteFunc(columntest.Types(), func(t column.Type) bool { return t == column.Int96Type })
	return append(types, column.JSONType, intervalType, column.TimeType(column.Nanos, true), column.TimeType(column.Micros, true))
}

func TestRandomTablesComeBack(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 1))
		s := columntest.RandomSchema(rng, int(seed%4), writable()...)
		var batches []*column.Batch
		for range 1 + rng.IntN(4) {
			batches = append(batches, columntest.RandomBatch(rng, s, rng.IntN(150)))
		}
		compression := []string{"", "none", "snappy", "zstd:3", "deflate"}[seed%5]
		file := must(encode(t.Context(), compression, batches...))
		if !bytes.Equal(file, must(encode(work.Serial(t.Context()), compression, batches...))) {
			t.Fatal("the file depends on the threads")
		}
		src := must(Open(t.Context(), storage.FromBytes("t.avro", file)))
		if !src.Schema().Equal(s) {
			t.Fatalf("seed %d: the schema changed", seed)
		}
		columntest.Equal(t, columntest.Collect(t, must(src.Read(t.Context(), nil))), columntest.Rows(batches...))
	}
}

func TestManyBlocksAndSomeFields(t *testing.T) {
	s := column.NewSchema([]*column.Field{column.Optional("a", column.BinaryType), column.Optional("b", column.Int64Type)})
	rng := rand.New(rand.NewPCG(2, 2))
	var batches []*column.Batch
	var want []string
	for i := range 200 {
		b := columntest.RandomBatch(rng, s, []int{1, 900, 900, 900}[i%4])
		if i == 100 {
			b.Reset()
			b.AddValue(s.Fields[0], 0, make([]byte, 3*jobBytes))
			b.AddNull(s.Fields[1], 0)
			b.Rows = 1
		}
		batches, want = append(batches, b), append(want, columntest.Rows(b.Slice(0, b.Rows).Select(s.Select([]int{1}), []int{1}))...)
	}
	src := must(Open(t.Context(), storage.FromBytes("t.avro", must(encode(t.Context(), "none", batches...)))))
	columntest.Equal(t, columntest.Collect(t, must(src.Read(t.Context(), []int{1}))), want)
}

func TestBlocksThatUnpackToMuchComeInBoundedBatches(t *testing.T) {
	b := column.NewBatch(column.NewSchema([]*column.Field{column.Optional("a", column.BinaryType)}))
	b.AddValue(b.Schema.Fields[0], 0, make([]byte, 1<<20))
	b.Rows = 1
	file := must(encode(t.Context(), "zstd", slices.Repeat([]*column.Batch{b}, 40)...))
	var rows []int
	err := column.Each(must(must(Open(t.Context(), storage.FromBytes("", file))).Read(t.Context(), nil)), func(b *column.Batch) error {
		rows = append(rows, b.Rows)
		b.Release()
		return nil
	})
	if err != nil || !slices.Equal(rows, []int{16, 16, 8}) {
		t.Errorf("got batches of %v rows, %v", rows, err)
	}
}

func TestNamesAndShapesThatAvroLacks(t *testing.T) {
	names := []string{"a b", "a_x20b", "", "1st", "größe", "a b"}
	var fields []*column.Field
	for i, typeName := range []string{"map<int32, list<date>>", `struct<"x.y": bool>`, "null", "list<null>", "uint8", "float16"} {
		fields = append(fields, must(column.ParseField(names[i], typeName)))
	}
	b := columntest.RandomBatch(rand.New(rand.NewPCG(3, 3)), column.NewSchema(fields), 50)
	var notes []string
	ctx := work.With(t.Context(), work.Env{Note: func(note string) { notes = append(notes, note) }})
	src := must(Open(ctx, storage.FromBytes("t.avro", must(encode(ctx, "", b)))))
	if !src.Schema().Equal(b.Schema) || len(notes) != 1 {
		t.Fatalf("got the names %q and the notes %q", src.Schema().Names(), notes)
	}
	columntest.Equal(t, columntest.Collect(t, must(src.Read(ctx, nil))), columntest.Rows(b))
}

func TestInt96IsKeptOrRefused(t *testing.T) {
	b := column.NewBatch(column.NewSchema([]*column.Field{column.Optional("t", column.Int96Type)}))
	add := func(day uint32, nanos uint64) {
		b.AddValue(b.Schema.Fields[0], 0, le.AppendUint32(le.AppendUint64(nil, nanos), day))
		b.Rows++
	}
	add(1721426, 1000)
	add(5373484, 0)
	const want = "{\"t\":\"0001-01-01T00:00:00.000001\"}\n{\"t\":\"9999-12-31T00:00:00\"}\n"
	if types, rows, err := decode(must(encode(t.Context(), "", b))); types != "t int96; " || rows != want {
		t.Errorf("got %s%s%v", types, rows, err)
	}
	add(2440588, 1)
	if _, err := encode(t.Context(), "", b); !errors.Is(err, errSubMicro) {
		t.Errorf("a nanosecond gave %v", err)
	}
}

// fileOf returns an uncompressed file with one block.
func fileOf(schema string, rows int64, data string) []byte {
	sync := make([]byte, syncBytes)
	file := appendLong(appendLong(header([]byte(schema), "null", sync), rows), int64(len(data)))
	return append(append(file, data...), sync...)
}

func TestUnusualFiles(t *testing.T) {
	const self = `{"type":"record","name":"n","fields":[{"name":"next","type":["null","n"]}]}`
	for _, c := range []struct {
		file []byte
		want string
	}{
		{fileOf(`{"type":"array","items":"int"}`, 1, "\x03\x04\x02\x04\x02\x06\x00"), `{"value":[1,2,3]}`},
		{fileOf(`{"type":"record","name":"","fields":[{"name":"e","type":{"type":"record","name":"e-1","fields":[]}}]}`, 1, ""), `{"e":{}}`},
		{fileOf(`{"type":"long","logicalType":"novel","inlay.type":"uuid"}`, 1, "\x02"), `{"value":1}`},
		{fileOf(self, 0, ""), "contains itself"},
		{fileOf(`{"type":"array","items":"null"}`, 1, string(appendLong(nil, 1<<60))), "take no bytes"},
		{fileOf(`"string"`, 2, "\x00"+string(appendLong(nil, 1<<40))), `t.avro, row 2, column "value": a value runs past`},
		{fileOf(`["null","int"]`, 1, "\x04"), "names a branch"},
		{fileOf(`"int"`, 1, string(appendLong(nil, 1<<31))), "out of the range"},
		{fileOf(`"int"`, 1, "\x00\x00"), "bytes after its last row"},
		{fileOf(`"integer"`, 0, ""), "schema in the header is invalid"},
		{[]byte("a,b\n1,2\n"), "not an Avro container file"},
		{nil, "not an Avro container file"},
	} {
		if _, rows, err := decode(c.file); !strings.Contains(fmt.Sprint(rows, err), c.want) {
			t.Errorf("got %s%v, want %s", rows, err, c.want)
		}
	}
	if _, err := NewWriter(t.Context(), nil, column.NewSchema(nil), "brotli"); err == nil {
		t.Error("brotli was accepted")
	}
}

func sample(compression string) []byte {
	rng := rand.New(rand.NewPCG(11, 4))
	return must(encode(context.Background(), compression, columntest.RandomBatch(rng, columntest.RandomSchema(rng, 2, writable()...), 5)))
}

func TestATruncatedFileIsAnError(t *testing.T) {
	file := sample("snappy")
	headSize := int(must(readHead(storage.FromBytes("", file))).size)
	for size := range len(file) {
		if _, _, err := decode(file[:size]); err == nil && size != headSize {
			t.Fatalf("%d of %d bytes were accepted", size, len(file))
		}
	}
	file[len(file)-syncBytes-1] ^= 1
	if _, _, err := decode(file); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("a wrong checksum gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, compression := range []string{"none", "snappy", "deflate", "zstd"} {
		f.Add(sample(compression))
	}
	f.Add(fileOf(`["null","int",{"type":"enum","name":"e","symbols":["A"]},{"type":"map","values":"boolean"}]`, 2, "\x04\x00\x06\x02\x02k\x01\x00"))
	f.Fuzz(func(t *testing.T, file []byte) {
		var bug *work.Bug
		if _, _, err := decode(file); errors.As(err, &bug) {
			t.Fatalf("%v\n%s", err, bug.Stack)
		}
	})
}
