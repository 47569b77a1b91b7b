package render

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
)

// walk is the plain way to the JSON of a cell: value by value.
func walk(dst []byte, c *column.Cursor, f *column.Field) []byte {
	brackets := map[column.Kind]string{column.Struct: "{}", column.List: "[]", column.Map: "{}"}[f.Kind]
	switch {
	case c.Null(f):
		c.Skip(f)
		return append(dst, "null"...)
	case f.Kind == column.Leaf:
		return JSON(f.Type)(dst, c.Value(f))
	case f.Kind == column.Struct:
		return walkObject(dst, c, f.Children)
	case c.Empty(f):
		c.Skip(f)
		return append(dst, brackets...)
	}
	for mark := brackets[0]; mark != ',' || c.More(f); mark = ',' {
		if dst = append(dst, mark); f.Kind == column.Map {
			dst = append(walk(dst, c, f.Children[0]), ':')
		}
		dst = walk(dst, c, f.Children[len(f.Children)-1])
	}
	return append(dst, brackets[1])
}

func walkObject(dst []byte, c *column.Cursor, fields []*column.Field) []byte {
	for i, f := range fields {
		dst = walk(append(AppendQuoted(append(dst, "{,"[min(i, 1)]), []byte(f.Name)), ':'), c, f)
	}
	return append(dst, '}')
}

func walkText(c *column.Cursor, f *column.Field) []byte {
	switch {
	case c.Null(f):
		c.Skip(f)
		return nil
	case f.Kind == column.Leaf:
		return Text(f.Type)([]byte{}, c.Value(f))
	}
	return walk(nil, c, f)
}

func TestRowsAndCellsMatchAWalk(t *testing.T) {
	for seed := range columntest.Rounds(uint64(150)) {
		rng := rand.New(rand.NewPCG(seed, 0))
		s := columntest.RandomSchema(rng, int(seed%4))
		rows := 1 + rng.IntN(1200)
		if seed%50 == 1 {
			s, rows = wideSchema(rng), 150
		}
		b := columntest.RandomBatch(rng, s, rows)
		delimiter := []string{",", "\t", ".", "¦"}[rng.IntN(4)]
		var wantJSON, wantCSV []byte
		var forJSON, forCSV column.Cursor
		forJSON.Reset(b)
		forCSV.Reset(b)
		for range b.Rows {
			wantJSON = append(walkObject(wantJSON, &forJSON, s.Fields), '\n')
			for _, f := range s.Fields {
				if text := walkText(&forCSV, f); text != nil {
					wantCSV = csvSpecial(delimiter).appendCSV(wantCSV, text)
				}
				wantCSV = append(wantCSV, delimiter...)
			}
			wantCSV = append(bytes.TrimSuffix(wantCSV, []byte(delimiter)), '\n')
		}
		asJSON, asCSV := NewJSON(s, "", "\n", 1<<20), NewCSV(s, delimiter, 1<<20)
		for range 3 { // by the last time, dictionaries have been formatted
			sameLines(t, asJSON.Append(nil, b), wantJSON)
			sameLines(t, asCSV.Append(nil, b), wantCSV)
		}
		checkCells(t, b, s.Fields)
	}
}

// wideSchema has enough fields to be formatted in bundles, and so has one struct among them.
func wideSchema(rng *rand.Rand) *column.Schema {
	many := func() (fields []*column.Field) {
		for len(fields) <= mostUnbundled {
			for _, f := range columntest.RandomSchema(rng, 1).Fields {
				f.Name = "c" + strconv.Itoa(len(fields))
				fields = append(fields, f)
			}
		}
		return fields
	}
	return column.NewSchema(append(many(), &column.Field{Name: "inner", Kind: column.Struct, Nullable: true, Children: many()}))
}

func sameLines(t *testing.T, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		split := func(text []byte) (lines []string) {
			for line := range bytes.Lines(text) {
				lines = append(lines, string(line))
			}
			return lines
		}
		columntest.Equal(t, split(got), split(want))
	}
}

func checkCells(t *testing.T, b *column.Batch, fields []*column.Field) {
	for _, f := range fields {
		var c column.Cursor
		c.Reset(b)
		rows := 0
		for row, got := range TextCells(b, f) {
			if want := walkText(&c, f); !bytes.Equal(got, want) || (got == nil) != (want == nil) {
				t.Fatalf("%s, row %d: text %q, want %q", f.Path(), row, got, want)
			}
			rows++
		}
		if rows != b.Rows {
			t.Fatalf("%s: %d cells for %d rows", f.Path(), rows, b.Rows)
		}
		if f.Kind == column.Struct {
			checkCells(t, b, f.Children)
		}
	}
}

func TestAFewValuesAmongNulls(t *testing.T) {
	s := column.NewSchema([]*column.Field{column.Optional("n", column.Int64Type)})
	b, want := column.NewBatch(s), []byte{}
	for b.Rows = 0; b.Rows < 1500; b.Rows++ {
		if b.Rows%50 < 2 || b.Rows == 1499 {
			b.AddValue(s.Leaves[0], 0, stored(int64(b.Rows)))
			want = strconv.AppendInt(want, int64(b.Rows), 10)
		} else {
			b.AddNull(s.Leaves[0], 0)
		}
		want = append(want, '\n')
	}
	sameLines(t, NewCSV(s, ",", 0).Append(nil, b), want)
}

func TestMapKeysBecomeStrings(t *testing.T) {
	f, err := column.ParseField("m", "map<int64, map<list<int64>, int64>>")
	if err != nil {
		t.Fatal(err)
	}
	b := column.NewBatch(column.NewSchema([]*column.Field{f}))
	for i, leaf := range b.Schema.Leaves {
		b.AddValue(leaf, 0, stored(int64(i)))
	}
	b.Rows = 1
	sameLines(t, NewJSON(b.Schema, "", "", 0).Append(nil, b), []byte(`{"m":{"0":{"[1]":2}}}`))
}

func TestADictionaryIsFormattedOnce(t *testing.T) {
	s := column.NewSchema([]*column.Field{column.Optional("n", column.Int64Type)})
	b := column.NewBatch(s)
	b.Rows, b.Columns[0] = 5000, column.Vector{
		Len: 5000, Index: make([]int32, 5000),
		Dict: column.Dictionary{ID: column.NewDictionaryID(), Values: column.Values{Width: 8, Data: stored[int64](7, 8, 9)}},
	}
	rows, formatted := NewCSV(s, ",", 1<<20), 0
	l := rows.root.(nodes)[0].(*leaf)
	fill := l.fill
	l.fill = func(t *table, values *column.Values) { formatted += values.Len(); fill(t, values) }
	sameLines(t, rows.Append(rows.Append(nil, b), b), bytes.Repeat([]byte("7\n"), 10000))
	if formatted != 3 {
		t.Errorf("formatted %d values for 3 entries", formatted)
	}
}

func TestTimestampsAtTheEndsOfTheirRange(t *testing.T) {
	for unit := column.Millis; unit <= column.Nanos; unit++ {
		put := timestampPutter(column.TimestampType(unit, true))
		for _, ticks := range []int64{0, math.MinInt64, math.MinInt64 + 1, 5, math.MaxInt64, math.MaxInt64 - 1, -1} {
			var out slot
			sameLines(t, out[:put(&out, ticks)], AppendTimestamp(nil, ticks, unit, true))
		}
	}
}

func TestStringsInBulkMatchThoseAlone(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	odd := []string{"\"", "\\", "\n", "\r", "\t", "\x00", "\x7f", ",", " ", "#", "\ufeff", "é", "日"}
	for round := range 300 {
		var values column.Values
		for range rng.IntN(60) {
			for range rng.IntN(4) {
				values.Data = append(values.Data, bytes.Repeat([]byte("a"), rng.IntN(3)*rng.IntN(40))...)
				values.Data = append(values.Data, bytes.Repeat([]byte(odd[rng.IntN(len(odd))]), rng.IntN(2)+rng.IntN(20)/19*70)...)
			}
			values.EndValue()
			if round%10 == 0 { // a character that is cut in two
				values.Add([]byte("a\xc3"))
				values.Add([]byte("\xa9"))
			}
		}
		for _, s := range []style{{json: true}, {delimiter: ","}, {delimiter: "\t"}} {
			pieces := newTable("")
			s.filler(column.StringType, frame{"<", ">"})(&pieces, &values)
			for i := range values.Len() {
				sameLines(t, pieces.piece(int32(i)), append(s.quoter()([]byte("<"), values.At(i)), '>'))
			}
		}
	}
}

func TestKernelsMatchTheirPortableTwins(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		text := bytes.Repeat([]byte("a"), 1+rng.IntN(130))
		text[rng.IntN(len(text))] = byte(rng.Uint32())
		text = text[:rng.IntN(len(text)+1):len(text)]
		for _, set := range []*byteSet{&jsonSpecial, csvSpecial(";")} {
			if got, want := set.index(text), set.indexPortable(text); got != want {
				t.Fatalf("%q: index %d, want %d", text, got, want)
			}
		}
	}
	pieces := newTable("null", "", "a", string(bytes.Repeat([]byte("0123456789"), 10)))
	runs := []run{pieces.repeat([]int32{-1, 2, 0}, 300), pieces.repeat([]int32{2, 1, 0}, 300)}
	var got table
	got.join(runs)
	want := make([]byte, 700)
	ends := make([]int, 3)
	joinPortable(want, 0, ends, runs)
	sameLines(t, got.data, want[:ends[2]])
}
