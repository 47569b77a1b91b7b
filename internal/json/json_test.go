package json

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/render"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/textin"
	"github.com/inlay/inlay/internal/work"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func inputOf(text string) textin.Input {
	return must(textin.FromFile(storage.FromBytes("in.json", []byte(text)), ""))
}

// table is the result of reading: the columns, each row as JSON, the notes, and the bad rows' lines.
type table struct {
	types, rows, notes, bad string
}

func spellTypes(s *column.Schema) string {
	var types []string
	for _, f := range s.Fields {
		types = append(types, f.Name+" "+f.TypeName())
	}
	return strings.Join(types, "; ")
}

func spellRows(r column.Reader, err error) (string, error) {
	var rows []byte
	if err == nil {
		err = column.Each(r, func(b *column.Batch) error {
			rows = render.NewJSON(b.Schema, "", " ", 0).Append(rows, b)
			b.Release()
			return nil
		})
	}
	return strings.TrimSpace(string(rows)), err
}

// read reads as a command does: under the guess, and again if that fails.
func read(text string, o textin.Options, blockSize int) (got table, err error) {
	ctx := work.With(context.Background(), work.Env{Threads: 3, Note: func(note string) { got.notes += note + "\n" }})
	if o.BadRow != nil {
		o.BadRow = func(line int64, raw []byte, _ error) error { got.bad += fmt.Sprintf("%d:%s ", line, raw); return nil }
	}
	var src column.Source
	if blockSize == blockBytes {
		src, err = Open(ctx, inputOf(text), o)
	} else {
		src, err = open(ctx, inputOf(text), o, blockSize, func(string) bool { return true })
	}
	if err != nil {
		return got, err
	}
	if got.rows, err = spellRows(src.Read(ctx, nil)); errors.Is(err, column.ErrRetyped) {
		if err = src.Settle(ctx); err == nil {
			got.bad = ""
			got.rows, err = spellRows(src.Read(ctx, nil))
		}
	}
	got.types = spellTypes(src.Schema())
	return got, err
}

// blockSizes put every record in the guess, or hardly any.
var blockSizes = []int{blockBytes, 2, 50}

func lenient() textin.Options {
	return textin.Options{BadRow: func(int64, []byte, error) error { return nil }}
}

func expect(t *testing.T, text string, o textin.Options, want table) {
	t.Helper()
	for _, size := range blockSizes {
		got, err := read(text, o, size)
		if want.notes != "" && strings.Contains(got.notes, want.notes) {
			got.notes = want.notes
		}
		if want.rows == "" {
			got.rows = ""
		}
		if err != nil || got != want {
			t.Errorf("%.200s in blocks of %d: %v\n got %.400q\nwant %q", text, size, err, got, want)
		}
	}
}

// valuesOf returns JSON Lines in which v has each of the values, which are separated by |.
func valuesOf(values string) string {
	return `{"v":` + strings.ReplaceAll(values, "|", "}\n{\"v\":") + "}\n"
}

var typeCases = []struct{ values, typeName, want, note string }{
	{`5|null|9007199254740993|-123456789012345678`, "int64", "", ""},
	{`"123456789012345678"|"007"`, "string", "", ""},
	{`1|2.5|-0.0|1e3|0.30000000000000004`, "double", `1.0|2.5|-0.0|1000.0|0.30000000000000004`, ""},
	{`1|9007199254740993|0.5`, "decimal(38,1)", `1.0|9007199254740993.0|0.5`, ""},
	{`0.1|0.125|12345678901234567.89`, "decimal(38,3)", `0.100|0.125|12345678901234567.890`, ""},
	{`1|123456789012345678901`, "decimal(38,0)", "", ""},
	{`1.50|1e999`, "string", `"1.50"|"1e999"`, "no number type holds"},
	{`1.5|NaN|"-Infinity"|Infinity`, "double", `1.5|"NaN"|"-Infinity"|"Infinity"`, ""},
	{`"NaN"|"abc"|1`, "string", `"NaN"|"abc"|"1"`, "several types"},
	{`true|false|null`, "bool", "", ""},
	{`null|null`, "null", "", ""},
	{`7|"seven"|1.50|true`, "string", `"7"|"seven"|"1.50"|"true"`, `"v" kept as text`},
	{`7|"seven"|{"a": [1.50, NaN, "x \" y"]}`, "json", `7|"seven"|{"a":[1.50,"NaN","x \" y"]}`, `"v" kept as JSON`},
	{`{}|{ }`, "json", `{}|{}`, "every object is empty"},
	{`{}|null|{"a":1}`, "struct<a: int64>", `{"a":null}|null|{"a":1}`, ""},
	{`{"a":1}|{"a":2}|{"b":{"c":true},"a":3}`, "struct<a: int64, b: struct<c: bool>>", `{"a":1,"b":null}|{"a":2,"b":null}|{"a":3,"b":{"c":true}}`, ""},
	{`[]|null|[[]]|[[1,null],null,[2]]`, "list<list<int64>>", "", ""},
	{`[1,]|[2, 3, ]`, "list<int64>", `[1]|[2,3]`, ""},
	{`1|{"a":[",",],}`, "json", `1|{"a":[","]}`, "kept as JSON"},
	{`{"a":1,}|{"a":2 , }`, "struct<a: int64>", `{"a":1}|{"a":2}`, ""},
	{`[1]|[1,"a"]`, "list<string>", `["1"]|["1","a"]`, `"v.element" kept as text`},
	{`"2024-01-31"|null`, "date", "", ""},
	{`"2024-01-31"|"2024-02-30"`, "string", "", ""},
	{`"2024-01-01T10:00:00+02:00"|"2024-01-01T08:00:00Z"`, "timestamp(us,utc)", `"2024-01-01T08:00:00Z"|"2024-01-01T08:00:00Z"`, ""},
	{`"2024-01-01T10:00:00"|"2024-01-01T10:00:00.123456789"`, "timestamp(ns)", "", "nanosecond"},
	{`"2024-01-01T10:00:00"|"2024-01-01T10:00:00Z"`, "string", "", ""},
	{`"a"|""|"\u00e9\ud83d\ude00\/\n"|"日本 and a good deal more than sixteen bytes"`, "string", `"a"|""|"é😀/\n"|"日本 and a good deal more than sixteen bytes"`, ""},
}

func TestTypesAreThoseOfTheWholeInput(t *testing.T) {
	for _, c := range typeCases {
		if c.want == "" {
			c.want = c.values
		}
		rows := strings.ReplaceAll(strings.TrimSpace(valuesOf(c.want)), "\n", " ")
		expect(t, valuesOf(c.values), textin.Options{}, table{types: "v " + c.typeName, rows: rows, notes: c.note})
	}
}

func TestALateKeyIsAColumn(t *testing.T) {
	expect(t, "{\"a\":1}\n{}\n{\"b\":\"x\",\"a\":2}", textin.Options{},
		table{types: "a int64; b string", rows: `{"a":1,"b":null} {"a":null,"b":null} {"a":2,"b":"x"}`})
}

var layoutCases = []string{
	"A\nB\n", "A\r\nB", "\ufeffA\n\n \n\ufeffB\n", "AB", "A,\nB,\n", "\x1eA\n\x1eB\n", "[A,B]", "\n[\r\n  A,\r\n  B\r\n]\r\n", "[A]\n[]\n[B]",
	"// a \"[\nA\n// B\nB", "```json\n[A,B,]\n```", "// note\n[A,B]",
	"{\n  \"a\" : 1 ,\n  \"s\": \"]}\\\\\"\n}\nB", "A\n{\n\"a\":2,\n\"s\":\"\\\"[{\"\n}\n",
}

func spellLayout(layout string) string {
	return strings.NewReplacer("A", `{"a":1,"s":"]}\\"}`, "B", `{"s":"\"[{","a":2}`).Replace(layout)
}

func TestLayouts(t *testing.T) {
	want := table{types: "a int64; s string", rows: `{"a":1,"s":"]}\\"} {"a":2,"s":"\"[{"}`}
	for _, layout := range layoutCases[:len(layoutCases)-1] {
		expect(t, spellLayout(layout), textin.Options{}, want)
	}
	if got, err := read(spellLayout(layoutCases[len(layoutCases)-1]), textin.Options{}, blockBytes); got != want {
		t.Errorf("a line and then a spread record gave %q, %v", got, err)
	}
	for layout, note := range map[string]string{
		`{"users":[A,B]}`: `under "users"`, `{"total":2,"items":[A,B],"links":{"next":[]}}`: `left out "links"`, `{"by":"me","data":[A,B]}`: `left out "by"`,
	} {
		want.notes = note
		expect(t, spellLayout(layout), textin.Options{}, want)
	}
	for _, empty := range []string{"", " \n", "[]"} {
		expect(t, empty, textin.Options{}, table{})
	}
}

func TestAnObjectThatMayBeARecordIsNotUnwrapped(t *testing.T) {
	const list = "list<struct<a: int64>>"
	for text, types := range map[string]string{
		`{"order":7,"items":[{"a":1}]}`:         "order int64; items " + list,
		`{"data":[{"a":1}],"more":[{"a":2}]}`:   "data " + list + "; more " + list,
		`{"data":[{"a":1}]} {"data":[{"a":2}]}`: "data " + list,
	} {
		expect(t, text, textin.Options{}, table{types: types, rows: text})
	}
	if got := spellTypes(must(OpenLines(t.Context(), inputOf(`{"data":[{"a":1}]}`), textin.Options{})).Schema()); got != "data "+list {
		t.Errorf("JSON Lines gave %s", got)
	}
}

func repeat(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

func TestKeysThatAreDataMakeAMap(t *testing.T) {
	for text, types := range map[string]string{
		repeat(3000, `{"m":{"u%d":1}}`, " "):                       "m map<string, int64>",
		repeat(300, `{"m":{"u%d":{"n":true}}}`, " "):               "m map<string, struct<n: bool>>",
		`{"m":{` + repeat(5000, `"%d":[1]`, ",") + `}}`:            "m map<string, list<int64>>",
		repeat(3000, `{"u%d":1}`, " "):                             "record map<string, int64>",
		`{` + repeat(3000, `"u%d":{"name":"x"}`, ",") + `}`:        "record map<string, struct<name: string>>",
		`{"m":{` + repeat(300, `"%d":1`, ",") + `}} {"m":{"7":1}}`: "m map<string, int64>",
	} {
		rows := text
		if strings.HasPrefix(types, mapColumn) {
			rows = `{"record":` + strings.ReplaceAll(text, " ", `} {"record":`) + "}"
		}
		expect(t, text, textin.Options{}, table{types: types, rows: rows, notes: "as a map"})
	}
	wide := "{" + repeat(10_000, `"c%d":1`, ",") + "}"
	expect(t, wide+"\n"+wide, textin.Options{}, table{types: repeat(10_000, "c%d int64", "; "), rows: wide + " " + wide})
}

func TestALongCell(t *testing.T) {
	row := `{"s":"` + strings.Repeat("x", 5<<20) + `"}`
	if got, err := read("["+row+","+row+"]", textin.Options{}, blockBytes); err != nil || got.rows != row+" "+row {
		t.Errorf("got %d bytes, %v", len(got.rows), err)
	}
}

var brokenLines = map[string]string{
	`{"a":1,`: "line ends before", `{"a":}`: `expected a value, found "}"`, `{"a":"x}`: "not closed", `{a:1}`: "double quotes",
	`{"a":01}`: "leading zero", `{"a":1.}`: "bare point", `{"a":1.5.2}`: "a comma", `{"a":tru}`: "a value", `{"a":[1,,]}`: "a value", `{,}`: "double quotes",
	`{"a":1,"a":2}`: `key "a" twice`, "{\"a\":\"\xe9\"}": "--charset", `{"a":"\ud83d"}`: "half of a character", `{"a":"\x"}`: "an escape",
	`7`: "an object for each row", `oops`: "an object for each row", `{"a":` + strings.Repeat("[", 100) + "1": "more than 100 deep",
}

func TestABrokenLineIsNamedOrSetAside(t *testing.T) {
	for line, cause := range brokenLines {
		text := "{\"a\":1}\n\n" + line + "\r\n{\"a\":2}\n"
		for _, size := range blockSizes {
			_, err := read(text, textin.Options{}, size)
			if err == nil || !strings.HasPrefix(err.Error(), "in.json, line 3: ") || !strings.Contains(err.Error(), cause) {
				t.Errorf("%s in blocks of %d: %v", line, size, err)
			}
		}
		expect(t, text, lenient(), table{types: "a int64", rows: `{"a":1} {"a":2}`, bad: "3:" + line + " "})
		expect(t, line+"\n{\"a\":2}\n", lenient(), table{types: "a int64", rows: `{"a":2}`, bad: "1:" + line + " "})
	}
}

func TestBrokenArrays(t *testing.T) {
	expect(t, "[{\"a\":1},\n{\"a\":\ntru},null,{\"a\":2}]", lenient(), table{types: "a int64", rows: `{"a":1} {"a":2}`, bad: "2:{\"a\":\ntru} 3:null "})
	for text, want := range map[string]string{
		"[{\"a\":1},\n":                 "line 2: the text ends inside the array",
		"[{\"a\":1},\n{\"a\":":          "line 2: invalid JSON: the text ends where a value",
		"[{\"a\":1}}":                   "line 1: invalid JSON: a } has no {",
		"{\"data\":[{\"a\":1}],\n\"n\"": "line 2: invalid JSON: the text ends where a colon",
	} {
		for _, size := range blockSizes {
			if _, err := read(text, lenient(), size); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %v, want %s", text, err, want)
			}
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return len(column.AppendLevel(p[:0], byte(e), len(p))), nil
}

func TestLimits(t *testing.T) {
	in := textin.Input{Open: func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(strings.NewReader(`[{"a":"`), endless('x'))), nil
	}}
	if _, err := Open(t.Context(), in, textin.Options{}); err == nil || !strings.Contains(err.Error(), "longer than 64 MiB") {
		t.Errorf("an endless record gave %v", err)
	}
	if _, err := read("{"+repeat(column.MaxColumns+1, `"%d":1`, ",")+"}", textin.Options{}, blockBytes); !errors.Is(err, errTooWide) {
		t.Errorf("too many columns gave %v", err)
	}
	deepest := `{"a":` + strings.Repeat("[", 99) + "1" + strings.Repeat("]", 99) + "}"
	if got, err := read(deepest, textin.Options{}, blockBytes); got.rows != deepest {
		t.Errorf("the deepest record gave %s, %v", got.rows, err)
	}
}
