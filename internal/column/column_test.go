package column_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
)

func TestSliceAppendAndTakeKeepRows(t *testing.T) {
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 1))
		schema := columntest.RandomSchema(rng, 3)
		joined := column.NewBatch(schema)
		var want []string
		var taker column.Taker
		for range 4 {
			b := columntest.RandomBatch(rng, schema, 1+rng.IntN(40))
			rows := columntest.Rows(b)
			from := rng.IntN(b.Rows)
			end := from + rng.IntN(b.Rows-from+1)
			view := b.Slice(from, end)
			columntest.Equal(t, columntest.Rows(view), rows[from:end])
			if rng.IntN(2) == 0 {
				joined.Append(view)
				want = append(want, rows[from:end]...)
			}
			var picks []int32
			for range rng.IntN(2*(1+view.Rows)) / 2 * min(view.Rows, 2) {
				picks = append(picks, rng.Int32N(int32(view.Rows)))
				want = append(want, rows[from+int(picks[len(picks)-1])])
			}
			joined.Take(view, picks, &taker)
		}
		columntest.Equal(t, columntest.Rows(joined), want)
	}
}

func TestViewKeepsItsBatchOutOfThePool(t *testing.T) {
	schema := column.NewSchema([]*column.Field{column.Optional("a", column.StringType)})
	pool := column.NewPool(schema)
	b := pool.Get()
	b.AddValue(schema.Leaves[0], 0, []byte("kept"))
	b.Rows = 1
	view := b.Slice(0, 1)
	b.Release()
	if pool.Get() == b {
		t.Fatal("a batch was reused under its view")
	}
	view.Release()
	if again := pool.Get(); again != b || again.Rows != 0 {
		t.Fatal("a released batch was not reused empty")
	}
}

func TestTypeNamesReadBack(t *testing.T) {
	for seed := range uint64(200) {
		for _, f := range columntest.RandomSchema(rand.New(rand.NewPCG(seed, 2)), 3).Fields {
			got, err := column.ParseField(f.Name, f.TypeName())
			if err != nil {
				t.Fatal(err)
			}
			if got.Nullable = f.Nullable; !got.Equal(f) {
				t.Fatalf("%s read back as %s", f.TypeName(), got.TypeName())
			}
		}
	}
	for _, bad := range []string{"", "number", "decimal", "decimal(3,4)", "list<int64", "int64 x", strings.Repeat("list<", 500)} {
		if _, err := column.ParseField("a", bad); err == nil {
			t.Errorf("%.20q was accepted", bad)
		}
	}
}

func TestLookup(t *testing.T) {
	user, _ := column.ParseField("user", "struct<id: int64>")
	leaf := func(name string) *column.Field { return column.Optional(name, column.Int64Type) }
	schema := column.NewSchema([]*column.Field{leaf("Price"), leaf("ab"), leaf("AB"), user})
	for name, want := range map[string]string{
		"price": "Price", "AB": "AB", "USER.id": "user.id",
		"Ab": "exact letter case", "pirce": `did you mean "Price"`, "zzzzzz": "the columns are Price, ab",
	} {
		f, err := schema.Lookup(name)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && f.Path() != want {
			t.Errorf("Lookup(%q) = %v, %v; want %s", name, f, err, want)
		}
	}
}

func TestOrder(t *testing.T) {
	floats := []float64{math.Inf(-1), -1, 0, math.Inf(1), math.NaN()}
	for i, a := range floats {
		for j, b := range floats {
			if got := column.CompareFloats(a, b); (got < 0) != (i < j) || (got > 0) != (i > j) {
				t.Errorf("CompareFloats(%v, %v) = %d", a, b, got)
			}
		}
	}
	decimals := [][]byte{{0xfe, 0}, {0xff, 0x7f}, {0x80}, {0xff}, {0}, {0x7f}, {0, 0x80}, {1, 0, 0}}
	compare := column.Comparer(column.Type{Physical: column.ByteArray, Logical: column.Decimal})
	for i, a := range decimals {
		for j, b := range decimals {
			if got := compare(a, b); (got < 0) != (i < j) || (got > 0) != (i > j) {
				t.Errorf("comparing %x with %x gave %d", a, b, got)
			}
		}
	}
}
