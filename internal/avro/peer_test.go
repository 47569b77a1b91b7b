package avro

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/testenv"
)

// fastavroTable defines a schema and its rows, with a field of every kind.
const fastavroTable = `
import datetime as dt, decimal, fastavro, sys, uuid
logical = lambda base, name, **more: {"type": base, "logicalType": name, **more}
point = {"type": "record", "name": "geo.Point", "fields": [{"name": "x", "type": "float"}]}
columns = {
    "id": ("long", -2**63), "first name": (["string", "null"], "é"), "ok": ("boolean", True), "raw": ("bytes", b"\xff"),
    "day": (logical("int", "date"), dt.date(1, 1, 1)), "clock": (logical("long", "time-micros"), dt.time(1, 2, 3, 4)),
    "at": (logical("long", "timestamp-millis"), dt.datetime(2024, 1, 2, tzinfo=dt.timezone.utc)),
    "local": (logical("long", "local-timestamp-micros"), dt.datetime(2024, 1, 2, 3)),
    "price": (logical("bytes", "decimal", precision=22, scale=2), decimal.Decimal("-123456789012345678.91")),
    "rate": ({"type": "fixed", "name": "Rate", "size": 3, "logicalType": "decimal", "precision": 6, "scale": 3}, decimal.Decimal("-1.500")),
    "key": (logical("string", "uuid"), uuid.UUID(int=1)), "suit": ({"type": "enum", "name": "Suit", "symbols": ["A", "B"]}, "B"),
    "p": (["null", point], {"x": 0.5}), "path": ({"type": "array", "items": "geo.Point"}, [{"x": 1.0}]),
    "tags": ({"type": "map", "values": ["null", "double"]}, {"k": None}), "any": (["null", "int", "string"], "s"),
}
schema = {"type": "record", "name": "Row", "fields": [{"name": k, "type": t} for k, (t, _) in columns.items()]}
row = {k: v for k, (_, v) in columns.items()}
`

func TestFastavroBothWays(t *testing.T) {
	dir := t.TempDir()
	testenv.Python(t, fastavroTable+`
for codec in ["null", "deflate", "snappy", "zstandard", "bzip2", "xz"]:
    try:
        with open(f"{sys.argv[1]}/{codec}.avro", "wb") as out:
            fastavro.writer(out, schema, [row, row], codec=codec, sync_interval=1)
    except ValueError:
        assert codec == "zstandard"  # needs a module that fastavro does not require
        import os; os.remove(out.name)
`, dir)
	const types = "id int64; first name string; ok bool; raw binary; day date; clock time(us); at timestamp(ms,utc); local timestamp(us); " +
		"price decimal(22,2); rate decimal(6,3); key uuid; suit string; p struct<x: float not null>; path list<struct<x: float not null> not null>; " +
		"tags map<string, double>; any struct<member0: int32, member1: string>; "
	const row = `{"id":-9223372036854775808,"first name":"é","ok":true,"raw":"/w==","day":"0001-01-01","clock":"01:02:03.000004",` +
		`"at":"2024-01-02T00:00:00Z","local":"2024-01-02T03:00:00","price":-123456789012345678.91,"rate":-1.500,` +
		`"key":"00000000-0000-0000-0000-000000000001","suit":"B","p":{"x":0.5},"path":[{"x":1.0}],"tags":{"k":null},` +
		`"any":{"member0":null,"member1":"s"}}` + "\n"
	for _, path := range must(filepath.Glob(dir + "/*.avro")) {
		if gotTypes, rows, err := decode(must(os.ReadFile(path))); gotTypes != types || rows != row+row {
			t.Errorf("%s: %v\n%s\n%s", filepath.Base(path), err, gotTypes, rows)
		}
	}

	src := must(Open(t.Context(), storage.FromBytes("", must(os.ReadFile(dir+"/null.avro")))))
	r := must(src.Read(t.Context(), nil))
	defer r.Close()
	b := must(r.Next())
	for _, compression := range []string{"none", "deflate", "snappy"} {
		save(t, dir+"/ours-"+compression, must(encode(t.Context(), compression, b)))
	}
	testenv.Python(t, fastavroTable+`
row["first_x20name"], row["any"] = row.pop("first name"), {"member0": None, "member1": "s"}
for codec in ["none", "deflate", "snappy"]:
    got = list(fastavro.reader(open(f"{sys.argv[1]}/ours-{codec}", "rb")))
    assert got == [row, row], got
`, dir)
}

func save(t *testing.T, path string, data []byte) {
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestFastavroCopiesRandomTables(t *testing.T) {
	dir := t.TempDir()
	want := map[string]*column.Batch{}
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 5))
		// Python has no exact copy of a local time in a zone with summer time.
		types := slices.DeleteFunc(writable(), func(t column.Type) bool { return t.Logical == column.Timestamp && !t.UTC })
		path := fmt.Sprint(dir, "/", seed)
		want[path] = columntest.RandomBatch(rng, columntest.RandomSchema(rng, int(seed%3), types...), 40)
		save(t, path, must(encode(t.Context(), "", want[path])))
	}
	testenv.Python(t, `
import fastavro, glob, json, sys
for path in glob.glob(sys.argv[1] + "/*"):
    reader = fastavro.reader(open(path, "rb"))
    rows = list(reader)
    with open(path, "wb") as out:
        fastavro.writer(out, json.loads(reader.metadata["avro.schema"]), rows)
`, dir)
	for path, b := range want {
		src := must(Open(t.Context(), storage.FromBytes(path, must(os.ReadFile(path)))))
		columntest.Equal(t, columntest.Collect(t, must(src.Read(t.Context(), nil))), columntest.Rows(b))
	}
}
