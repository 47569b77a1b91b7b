package json

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/textin"
	"github.com/inlay/inlay/internal/textout"
	"github.com/inlay/inlay/internal/work"
)

func fieldsOf(namesAndTypes ...string) (fields []*column.Field) {
	for pair := range slices.Chunk(namesAndTypes, 2) {
		fields = append(fields, must(column.ParseField(pair[0], pair[1])))
	}
	return fields
}

func TestFixedTypes(t *testing.T) {
	const text = "{\"ID\":\"7\",\"u\":{\"n\":1.50,\"m\":1},\"j\":{\"x\": 1}}\n{\"ID\":8,\"late\":123456789012345678.91,\"j\":\"NA\"}\n"
	o := textin.Options{Nulls: []string{"NA"}, Types: fieldsOf("id", "int32", "u.n", "string", "j", "json", "late", "decimal(22,2)", "absent", "date")}
	expect(t, text, o, table{
		types: "ID int32; u struct<n: string, m: int64>; j json; late decimal(22,2)",
		rows:  `{"ID":7,"u":{"n":"1.50","m":1},"j":{"x":1},"late":null} {"ID":8,"u":null,"j":null,"late":123456789012345678.91}`,
	})
	schema := column.NewSchema(fieldsOf("a", "int32", "b", "binary"))
	schema.Fields[0].Nullable = false
	schema = column.NewSchema(schema.Fields)
	for line, want := range map[string]string{
		`{"a":1.7}`: `column "a": cannot read "1.7" as int32`, `{"a":[1]}`: `cannot read [1] as int32`, `{"b":""}`: "the column is required",
		`{"a":1,"c":1}`: `the key "c" is not in the schema`, `{"a":1,"b":1234}`: "cannot read 1234 as binary",
	} {
		text, o := "{\"a\":1}\n"+line+"\n{\"a\":2}", lenient()
		if _, err := read(text, textin.Options{Schema: schema}, blockBytes); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "line 2") {
			t.Errorf("%s: %v, want %s", line, err, want)
		}
		o.Schema = schema
		expect(t, text, o, table{types: "a int32; b binary", rows: `{"a":1,"b":null} {"a":2,"b":null}`, bad: "2:" + line + " "})
	}
}

func TestDateFormat(t *testing.T) {
	expect(t, `{"d":"03/04/2024","s":"x"} {"d":"2024-01-31","s":"03/04/2024"}`, textin.Options{DateFormat: "%d/%m/%Y"},
		table{types: "d date; s string", rows: `{"d":"2024-04-03","s":"x"} {"d":"2024-01-31","s":"03/04/2024"}`})
}

func TestALateChangeIsReadAgainOnlyFromItsBlock(t *testing.T) {
	const rows = 400_000
	text := "[" + repeat(rows, `{"n":%d,"s":"filler"}`, ",\n") + `,{"n":0.5}]`
	ctx := t.Context()
	src := must(Open(ctx, inputOf(text), textin.Options{}))
	delivered := 0
	tally := func(b *column.Batch) error { delivered += b.Rows; return nil }
	if err := column.Each(must(src.Read(ctx, []int{1})), tally); !errors.Is(err, column.ErrRetyped) {
		t.Fatalf("got %v", err)
	}
	if left := int64(len(text)) - src.(*source).known.offset; left > blockBytes {
		t.Errorf("Settle has %d bytes to read", left)
	}
	if err := errors.Join(src.Settle(ctx), column.Each(must(src.(column.Resumer).Resume(ctx)), tally)); err != nil {
		t.Fatal(err)
	}
	if got := spellTypes(src.Schema()); got != "n double; s string" || delivered != rows+1 {
		t.Errorf("got %s and %d rows", got, delivered)
	}
}

func TestSomeFields(t *testing.T) {
	src := must(Open(t.Context(), inputOf(`{"a":1,"b":{"c":[2],"d":3},"e":4}`), textin.Options{}))
	if got := must(spellRows(src.Read(t.Context(), []int{2, 1}))); got != `{"e":4,"b":{"c":[2],"d":3}}` {
		t.Errorf("got %s", got)
	}
}

func TestLiveRowsArriveAsTheyAreWritten(t *testing.T) {
	from, to := io.Pipe()
	in, free, err := textin.FromPipe(t.Context(), "pipe", from, "", true)
	if err != nil {
		t.Fatal(err)
	}
	defer free()
	defer to.Close()
	send := func(text string) { go func() { _, _ = io.WriteString(to, text) }() }
	send("{\"a\":1}\n{\"a\"")
	r := must(must(OpenLines(t.Context(), in, textin.Options{Live: true})).Read(t.Context(), nil))
	defer r.Close()
	for i, want := range []string{"1", "2"} {
		b := must(r.Next())
		if columntest.Equal(t, columntest.Rows(b), []string{want}); b.NextLine != int64(i+2) {
			t.Errorf("NextLine is %d after row %s", b.NextLine, want)
		}
		if i == 0 {
			send(":2}\n{\"a\":\"3\"}\n{\"a\":4}\n")
		}
	}
	if _, err := r.Next(); err == nil || !strings.Contains(err.Error(), `line 3, column "a"`) {
		t.Errorf("a misfit gave %v", err)
	}
}

func TestALiveInputHasTheNamedColumnsThatItsFirstRowsLack(t *testing.T) {
	expect(t, "{\"n\":1}\n", textin.Options{Live: true, Types: fieldsOf("N", "int32", "text", "string")},
		table{types: "n int32; text string", rows: `{"n":1,"text":null}`})
}

func TestRandomTablesComeBack(t *testing.T) {
	for seed := range columntest.Rounds(uint64(120)) {
		rng := rand.New(rand.NewPCG(seed, 7))
		s := columntest.RandomSchema(rng, int(seed%4))
		b := columntest.RandomBatch(rng, s, rng.IntN(300))
		want := columntest.Rows(b)
		var text bytes.Buffer
		create := textout.NewJSONLinesWriter
		if seed%3 > 0 {
			create = textout.NewJSONWriter
		}
		w := must(create(t.Context(), &text, s, textout.Options{}))
		if err := errors.Join(w.Write(b), w.Finish()); err != nil {
			t.Fatal(err)
		}
		if seed%3 == 2 {
			compact := slices.Clone(text.Bytes())
			if text.Reset(); json.Indent(&text, compact, "", "   ") != nil {
				t.Fatalf("invalid JSON: %s", compact)
			}
		}
		src := must(open(t.Context(), inputOf(text.String()), textin.Options{Schema: s}, 1+rng.IntN(5000), nil))
		columntest.Equal(t, columntest.Collect(t, must(src.Read(t.Context(), nil))), want)
		if err := sameInAnyBlocks(t, text.String(), textin.Options{}); err != nil {
			t.Fatalf("seed %d with guessed types: %v", seed, err)
		}
	}
}

func sameInAnyBlocks(t *testing.T, text string, o textin.Options) error {
	t.Helper()
	want, wantErr := read(text, o, blockBytes)
	for _, size := range []int{2, 700} {
		if got, err := read(text, o, size); err == nil && wantErr == nil && got != want {
			t.Fatalf("%.300q in blocks of %d:\n got %.500q\nwant %.500q", text, size, got, want)
		}
	}
	return wantErr
}

func TestCellParser(t *testing.T) {
	s := column.NewSchema(fieldsOf("a", "int64", "m", "map<list<int32>, struct<d: date>>"))
	b, p := column.NewBatch(s), NewCellParser(s.Fields[1])
	b.AddNull(s.Fields[0], 0)
	if b.Rows = 1; p.Append(b, []byte(` {"[1,2]": {"d": "1970-01-03"}} `)) != nil {
		t.Fatal("a valid cell was refused")
	}
	columntest.Equal(t, columntest.Rows(b), []string{"null [[1 2] {2}]"})
	for _, text := range []string{"", "{} x", `{"[1":null}`, "[]"} {
		if p.Append(column.NewBatch(s), []byte(text)) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestBalanceMatchesAPlainLoop(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 9))
	for range 3000 {
		text := make([]byte, 64*(1+rng.IntN(4)))
		for i := range text {
			text[i] = "[[{{{]}\"\\\\ aaaaa\xdb"[rng.IntN(17)]
		}
		got, want := make([]marks, len(text)/64), make([]marks, len(text)/64)
		mark(got, text)
		if markPortable(want, text); !slices.Equal(got, want) {
			t.Fatalf("marks differ for %q", text)
		}
		text = text[:rng.IntN(len(text))]
		end, unopened, depth, inString, escaped := 0, -1, 0, false, false
		for i := 0; i < len(text) && unopened < 0; i++ {
			c := text[i]
			inString, escaped = inString != (c == '"' && !escaped), c == '\\' && !escaped
			if !inString && (c|0x20 == '{' || c|0x20 == '}') {
				if depth += int(count(c|0x20 == '{'))*2 - 1; depth == 0 {
					end = i + 1
				} else if depth < 0 {
					unopened = i
				}
			}
		}
		if gotEnd, gotUnopened := balance(text, false); gotEnd != end || gotUnopened != unopened {
			t.Fatalf("%q: got %d and %d, want %d and %d", text, gotEnd, gotUnopened, end, unopened)
		}
	}
}

// FuzzRead checks that no input panics, that block edges change nothing, and that a record
// is accepted if the standard library accepts it and no rule of ours forbids it.
func FuzzRead(f *testing.F) {
	for _, c := range typeCases {
		f.Add(valuesOf(c.values))
	}
	for _, layout := range layoutCases {
		f.Add(spellLayout(layout))
	}
	for line := range brokenLines {
		f.Add(line)
	}
	f.Add(`{"":[{"":[10]},""]}`)
	f.Fuzz(func(t *testing.T, text string) {
		_, lenientErr := read(text, lenient(), 30)
		err := sameInAnyBlocks(t, text, textin.Options{})
		var bug *work.Bug
		if errors.As(errors.Join(err, lenientErr), &bug) || errors.Is(errors.Join(err, lenientErr), errMisfit) {
			t.Fatalf("%v, %v", err, lenientErr)
		}
		valid := strings.HasPrefix(text, "{") && json.Valid([]byte(text)) && utf8.ValidString(text)
		if valid && err != nil && strings.Contains(err.Error(), "invalid JSON") {
			t.Fatal(err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	text := repeat(50_000, `{"id":%d,"kind":"view","user":{"name":"someone","paid":false},"items":[{"qty":4,"price":16.25}]}`, "\n")
	src := must(OpenLines(context.Background(), inputOf(text), textin.Options{}))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if err := column.Each(must(src.Read(b.Context(), nil)), func(batch *column.Batch) error { batch.Release(); return nil }); err != nil {
			b.Fatal(err)
		}
	}
}
