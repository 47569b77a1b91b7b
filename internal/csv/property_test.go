package csv

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/guess"
	"github.com/inlay/inlay/internal/parse"
	"github.com/inlay/inlay/internal/render"
	"github.com/inlay/inlay/internal/textin"
	"github.com/inlay/inlay/internal/textout"
)

func TestKernelsMatchTheirPortableTwins(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		text := make([]byte, 64*8)
		for i := range text {
			text[i] = "\r\n\",;a\x00\xac\x8a\xff"[rng.IntN(1+rng.IntN(10))]
		}
		var got, want [8]classes
		classify(got[:], text, ',')
		classifyPortable(want[:], text, ',')
		masks := []uint64{got[0].returns, 0, got[1].quotes, 1<<64 - 1, got[2].foreign}
		count := countBits(masks, 0, 64*len(masks))
		a, b := make([]uint32, count+flattenSlack), make([]uint32, count)
		flatten(a, masks, 128)
		flattenPortable(b, masks, 128)
		if got != want || !slices.Equal(a[:count], b) {
			t.Fatalf("%q", text)
		}
	}

	w := loadColumn("a\n\n12345678\n\x00\na\x00\n123456789\n")
	d, c := newDictionary(8, 1<<20), w.cells(0)
	for row := range w.rows {
		got, want := make([]int32, w.rows), make([]int32, w.rows)
		stop, all := d.lookup(c, got, 0)
		if wantStop, wantAll := d.lookupPortable(c, want, 0); stop != wantStop || all != wantAll || !slices.Equal(got, want) {
			t.Fatalf("with %d keys: %v up to %d, want %v up to %d", row, got, stop, want, wantStop)
		}
		if from, size := c.span(row); size > 0 {
			d.add(keyOf(c, from, size), c.bytes(from, size), int32(row))
		}
	}
}

func TestDoubleKernelsRoundCorrectly(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	var texts []string
	for i := range 100_000 {
		digits := fmt.Sprint(rng.Uint64() >> (1 + rng.IntN(16)))
		text := strings.Repeat("0", rng.IntN(6)) + digits
		switch point := 1 + rng.IntN(len(text)-1); i % 3 {
		case 0:
			text = text[:point] + "." + text[point:]
		case 1: // next to a tie between two doubles
			tie := new(big.Float).SetMantExp(new(big.Float).SetUint64(1<<53|rng.Uint64()>>11|1), rng.IntN(70)-72)
			text = tie.Text('f', 22)[:17+rng.IntN(7)]
		default:
			text = spellings[rng.IntN(9)](rng)
		}
		texts = append(texts, text)
	}
	w := loadColumn(strings.Join(texts, "\n") + "\n")
	for name, kernel := range map[string]func(cells, []uint64, int, byte) (int, uint64){"best": readDoubles, "portable": doublesPortable} {
		read := 0
		for row, text := range texts {
			var out [1]uint64
			if n, _ := kernel(w.cells(0), out[:], row, '.'); n == 1 {
				number, ok := parse.ParseNumber([]byte(text))
				_, faithful := number.Float([]byte(text))
				if want, _ := strconv.ParseFloat(text, 64); !ok || !faithful || out[0] != math.Float64bits(want) {
					t.Fatalf("%s kernel: %s = %v, faithful %v", name, text, math.Float64frombits(out[0]), faithful)
				}
				read++
			}
		}
		if read < len(texts)/8 {
			t.Errorf("%s kernel read only %d", name, read)
		}
	}
}

func loadColumn(text string) *window {
	w := &window{block: &block{}, width: 1}
	w.reset(dialect{delimiter: ';'}, len(text))
	w.buf = append(w.buf, text...)
	w.scan()
	w.load(pad, len(w.buf), true)
	return w
}

func TestQuotesAtEveryOffset(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 60 {
		text, rows := "a,b\n", []string(nil)
		for range 60 {
			var cells [2]string
			for i := range cells {
				cells[i] = "x"
				for range rng.IntN(12) {
					cells[i] += []string{`"`, `""`, "\n", "\r\n", ",", " ", "é", "0123456789"}[rng.IntN(8)]
				}
				if strings.ContainsAny(cells[i], ",\n") || rng.IntN(2) == 0 {
					text += `"` + strings.ReplaceAll(cells[i], `"`, `""`) + `"`
				} else {
					text += cells[i]
				}
				text += []string{",", []string{"\n", "\r\n", "\r"}[rng.IntN(3)]}[i]
			}
			rows = append(rows, cells[0]+"|"+cells[1])
		}
		got, err := readAll(inputOf(t, text), textin.Options{}, settings{1 + rng.IntN(300), 1 + rng.IntN(3)})
		if err != nil || got.rows != strings.Join(rows, "; ") {
			t.Fatalf("%q: %q, %v", text, got.rows, err)
		}
	}
}

// spellings make cells on and around the fast paths.
var spellings = []func(*rand.Rand) string{
	func(r *rand.Rand) string { return fmt.Sprint(r.Int64() >> r.IntN(64) * (1 - 2*r.Int64N(2))) },
	func(r *rand.Rand) string { return fmt.Sprint(r.Uint64() >> r.IntN(14)) },
	func(r *rand.Rand) string { return fmt.Sprint(r.IntN(2000)) },
	func(r *rand.Rand) string { return fmt.Sprint(r.NormFloat64() * float64(r.Int32()>>r.IntN(32))) },
	func(r *rand.Rand) string { return strconv.FormatFloat(r.NormFloat64()*30, 'f', r.IntN(21), 64) },
	func(r *rand.Rand) string { return fmt.Sprintf("%d.%03d", 1+r.IntN(999), r.IntN(1000)) },
	func(r *rand.Rand) string { return fmt.Sprintf("%d,%03d", 1+r.IntN(999), r.IntN(1000)) },
	func(r *rand.Rand) string { return fmt.Sprintf("%d,%d", r.IntN(9999)-99, r.Int64()>>(14+r.IntN(50))) },
	func(r *rand.Rand) string { return fmt.Sprintf("%d.%d", r.IntN(99), r.Int64()>>r.IntN(12)) },
	func(r *rand.Rand) string { return fmt.Sprintf("%d.%d", r.IntN(4), r.IntN(400)%99) },
	func(r *rand.Rand) string { return moment(r, "2006-01-02 15:04:05.999999") },
	func(r *rand.Rand) string { return moment(r, "2006-01-02T15:04:05.999Z07:00") },
	func(r *rand.Rand) string { return moment(r, time.RFC3339Nano) },
	func(r *rand.Rand) string { return moment(r, "2006-01-02 15:04:05-07:00") },
	func(r *rand.Rand) string { return moment(r, time.DateOnly) },
	func(r *rand.Rand) string { return moment(r, "02.01.2006 15:04:05") },
	func(r *rand.Rand) string {
		odd := []string{"", "NA", "-", "-0", "00", "01.5", "1.", ".5", "1.2.3", "1e5", "0.000000000", " 1", "+1", "1-", "2024-01-30 24:00:00"}
		return odd[r.IntN(len(odd))]
	},
}

func moment(r *rand.Rand, layout string) string {
	zone := time.FixedZone("", r.IntN(2)*r.IntN(2)*3600)
	return time.Unix(1706572800+r.Int64N(200_000), r.Int64N(1e9)*r.Int64N(2)).In(zone).Format(layout)
}

// TestFastPathsAgreeWithCellByCell compares whole reads with package guess used on its own.
func TestFastPathsAgreeWithCellByCell(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 600 {
		usual, rare := spellings[rng.IntN(len(spellings))], spellings[rng.IntN(len(spellings))]
		text, quote := "v;n\n", []string{"", `"`}[rng.IntN(2)]
		var cells []string
		var tally, first guess.Tally
		rules := guess.Rules{MayUseComma: true}
		for row := range 300 {
			cell := usual(rng)
			if rng.IntN(200) == 0 {
				cell = rare(rng)
			}
			if cells = append(cells, cell); cell != "" {
				rules.Add(&tally, []byte(cell))
				cell = quote + cell + quote
			}
			if text += cell + ";x\n"; row == 198 {
				first = tally
			}
		}
		rules.Survey([]guess.Tally{first})
		reading, _ := rules.Decide(&tally, "v")
		parser := rules.NewParser(reading, false)
		for i, cell := range cells {
			value, null, err := parser.Append(nil, []byte(cell))
			if cells[i] = "∅|x"; err != nil {
				t.Fatal(err)
			} else if !null && cell != "" {
				cells[i] = render.String(reading.Type, value) + "|x"
			}
		}
		got, err := readAll(inputOf(t, text), textin.Options{}, settings{500 + rng.IntN(1000), 1 + rng.IntN(2)})
		if want := fmt.Sprintf("v %s, n string", reading.Type); err != nil || got.types != want {
			t.Fatalf("%q: %s, %v; want %s", text, got.types, err, want)
		}
		columntest.Equal(t, strings.Split(got.rows, "; "), cells)
	}
}

func TestRandomTablesComeBackWithTheirSchema(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for range 150 {
		schema := columntest.RandomSchema(rng, 2)
		batch := columntest.RandomBatch(rng, schema, rng.IntN(150))
		want := strings.Join(rowsOf(batch), "; ")
		var text bytes.Buffer
		w, err := textout.NewCSVWriter(t.Context(), &text, schema, textout.Options{})
		if err != nil || w.Write(batch) != nil || w.Finish() != nil {
			t.Fatal("cannot write", err)
		}
		got, err := readAll(inputOf(t, text.String()), textin.Options{Schema: schema}, settings{1 + rng.IntN(5000), 2})
		if err != nil || got.rows != want {
			t.Fatalf("%s: %v\n got %.500q\nwant %.500q", typesOf(schema), err, got.rows, want)
		}
	}
}

// FuzzRead checks that no input panics and that block edges and threads change nothing.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		clean, "a;b\r\n1,5;\"x\r\ny\"\r\n;\r\n", "Title\n\na, b,\n 1, \"2\",\n", "v\n\n1.234\n1.234,5\n", "v\n\"\x9a", "sep=|\na|b\n5\" x|NA\n",
		"t,u\n2024-01-31 10:00:00,31/01/2024\n2024-01-31 10:00:01.5,1/2/2024\n",
	} {
		f.Add(seed, uint8(3), false)
	}
	f.Add("0\n\n,00", uint8(3), true) // A bad row is data, so the NULL above it is a row.
	f.Add("a,b\n1,2\n,\n \n", uint8(0), false)
	f.Fuzz(func(t *testing.T, text string, size uint8, tolerant bool) {
		var o textin.Options
		if tolerant {
			o.BadRow = func(int64, []byte, error) error { return nil }
		}
		want, wantErr := readAll(inputOf(t, text), o, settings{0, 1})
		got, err := readAll(inputOf(t, text), o, settings{1 + int(size), 2})
		if (err == nil) != (wantErr == nil) || err == nil && (got.types != want.types || got.rows != want.rows) {
			t.Fatalf("got %+v, %v; want %+v, %v", got, err, want, wantErr)
		}
		if err != nil && (strings.Contains(err.Error(), "internal error") || strings.Contains(err.Error(), "cannot read") || err == column.ErrRetyped) {
			t.Fatal(err)
		}
	})
}
