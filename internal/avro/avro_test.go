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
	for seed := range columntest.Rounds(uint64(200)) {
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

func TestALargeBlockComesInSmallBatches(t *testing.T) {
	const rows, longRow = 10_000, 7000
	value := func(row int) []byte {
		if row == longRow {
			return make([]byte, 2*windowBytes)
		}
		return fmt.Appendf(nil, "%1000d", row)
	}
	var content []byte
	for row := range rows {
		content = append(appendLong(content, int64(len(value(row)))), value(row)...)
	}
	for _, compression := range []string{"none", "deflate:1", "zstd", "snappy"} {
		packing, name, _ := parsePacking(compression)
		sync := make([]byte, syncBytes)
		blockOf := func(rows int64, content []byte) []byte {
			packed := must(packing.newPacker()(nil, content))
			return slices.Concat(appendLong(appendLong(nil, rows), int64(len(packed))), packed, sync)
		}
		read := func(claimed int64) (got int, err error) {
			file := slices.Concat(header([]byte(`"bytes"`), name, sync), blockOf(claimed, content), blockOf(1, content[:1002]))
			src := must(Open(t.Context(), storage.FromBytes("t.avro", file)))
			err = column.Each(must(src.Read(t.Context(), nil)), func(b *column.Batch) error {
				defer b.Release()
				for i := range b.Rows {
					if b.Size() > 4*windowBytes || !bytes.Equal(b.Columns[0].Value(i), value((got+i)%rows)) {
						return fmt.Errorf("row %d is wrong, or its batch of %d bytes too large", got+i, b.Size())
					}
				}
				got += b.Rows
				return nil
			})
			return got, err
		}
		if got, err := read(rows); got != rows+1 || err != nil {
			t.Errorf("%s: got %d rows, %v", name, got, err)
		}
		for claimed, want := range map[int64]string{rows - 1: "row 9999: a block has bytes after", rows + 1: `row 10001, column "value": a value runs past`} {
			if _, err := read(claimed); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s: a count of %d gave %v", name, claimed, err)
			}
		}
	}
}

func TestUnusualFiles(t *testing.T) {
	const self = `{"type":"record","name":"n","fields":[{"name":"next","type":["null","n"]}]}`
	pair := func(a, b string) string {
		return `{"type":"record","name":"r","namespace":"n","fields":[{"name":"a","type":` + a + `},{"name":"b","type":` + b + `}]}`
	}
	for _, c := range []struct {
		file []byte
		want string
	}{
		{fileOf(`{"type":"array","items":"int"}`, 1, "\x03\x04\x02\x04\x02\x06\x00"), `{"value":[1,2,3]}`},
		{fileOf(`{"type":"record","name":"","fields":[{"name":"e","type":{"type":"record","name":"e-1","fields":[]}}]}`, 1, ""), `{"e":{}}`},
		{fileOf(`{"type":"long","logicalType":"novel","inlay.type":"uuid"}`, 1, "\x02"), `{"value":1}`},
		{fileOf(`{"type":"fixed","name":"d","size":1,"logicalType":"decimal","precision":2,"scale":1}`, 1, "\xff"), `{"value":-0.1}`},
		{fileOf(`{"type":"fixed","name":"d","size":1,"logicalType":"decimal","precision":3,"scale":1}`, 1, "\xff"), `{"value":"/w=="}`},
		{fileOf(pair(`{"type":"fixed","name":"f","namespace":"","size":1}`, `{"type":"fixed","name":"f","size":2}`), 1, "abc"), `{"a":"YQ==","b":"YmM="}`},
		{fileOf(pair(`{"type":"fixed","name":"f","namespace":null,"size":1}`, `"f"`), 1, "ab"), `{"a":"YQ==","b":"Yg=="}`},
		{fileOf(pair(`{"type":"fixed","name":"x.f","namespace":"y","size":1}`, `{"type":"x.f"}`), 1, "ab"), `{"a":"YQ==","b":"Yg=="}`},
		{fileOf(pair(`{"type":"fixed","name":"map","size":1}`, `"map"`), 1, "ab"), `{"a":"YQ==","b":"Yg=="}`},
		{fileOf(pair(`{"type":"enum","name":"e","symbols":["A","B"]}`, `["null","n.e"]`), 1, "\x00\x02\x02"), `{"a":"A","b":"B"}`},
		{fileOf(pair(`{"type":"bytes","logicalType":"decimal","precision":2,"scale":3}`, `{"type":"int","logicalType":7}`), 1, "\x02a\x02"), `{"a":"YQ==","b":1}`},
		{fileOf(pair(`{"type":"fixed","name":"f","namespace":"","size":1}`, `"f"`), 1, "ab"), `{"a":"YQ==","b":"Yg=="}`},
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
