package compare

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/parse"
	"github.com/inlay/inlay/internal/work"
)

// pieces returns the given rows of b, in batches of random lengths.
func pieces(rng *rand.Rand, b *column.Batch, rows []int32) column.Reader {
	var batches []*column.Batch
	for len(rows) > 0 {
		n := 1 + rng.IntN(min(len(rows), 90))
		piece := column.NewBatch(b.Schema)
		piece.Take(b, rows[:n], new(column.Taker))
		batches, rows = append(batches, piece), rows[n:]
	}
	return column.ReaderOf(batches...)
}

func TestPlantedDifferences(t *testing.T) {
	const n = 200
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 9))
		schema := column.NewSchema(append(columntest.RandomSchema(rng, 2).Fields, &column.Field{Name: "id", Type: column.Int32Type}))
		// Rows i and n+i are two versions of the row with id i.
		all := columntest.RandomBatch(rng, schema, 2*n)
		ids := &all.Columns[len(schema.Leaves)-1]
		ids.Expand()
		for i := range 2 * n {
			column.As[int32](ids.Values.Data)[i] = int32(i % n)
		}
		spelled, want := columntest.Rows(all), Result{}
		var a, b []int32
		for i := range int32(n) {
			switch choice := rng.IntN(12); {
			case choice == 0:
				a, want.Removed = append(a, i), want.Removed+1
			case choice == 1:
				b, want.Added = append(b, i), want.Added+1
			case choice == 2 && spelled[i] != spelled[n+i]:
				a, b, want.Changed = append(a, i), append(b, n+i), want.Changed+1
			default:
				a, b, want.Same = append(a, i), append(b, i), want.Same+1
			}
		}
		options := Options{Columns: MatchColumns(schema, schema).Shared, Samples: 1000}
		ctx := work.With(t.Context(), work.Env{Threads: 3, Memory: 64 << 10})
		check := func(want Result) {
			t.Helper()
			got, err := Rows(ctx, pieces(rng, all, a), pieces(rng, all, b), options)
			if err != nil || got.RepeatedKeys || int64(len(got.Samples)) != want.Changed+want.Added+want.Removed ||
				got.Same != want.Same || got.Changed != want.Changed || got.Added != want.Added || got.Removed != want.Removed {
				t.Fatalf("seed %d: got %+v, %v; want %+v", seed, got, err, want)
			}
		}
		inOrder := Result{Removed: int64(max(len(a)-len(b), 0)), Added: int64(max(len(b)-len(a), 0))}
		for i := range min(len(a), len(b)) {
			if spelled[a[i]] == spelled[b[i]] {
				inOrder.Same++
			} else {
				inOrder.Changed++
			}
		}
		check(inOrder)
		rng.Shuffle(len(b), func(i, j int) { b[i], b[j] = b[j], b[i] })
		options.Keys = options.Columns[len(options.Columns)-1:]
		check(want)
	}
}

func oneCell(t *testing.T, typeName, text string) *column.Batch {
	t.Helper()
	f, err := column.ParseField("x", typeName)
	if err != nil {
		t.Fatal(err)
	}
	b := column.NewBatch(column.NewSchema([]*column.Field{f}))
	value, err := parse.For(f.Type)(nil, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	b.AddValue(b.Schema.Leaves[0], 0, value)
	b.Rows = 1
	return b
}

func TestValuesOfDifferentTypes(t *testing.T) {
	same := [][4]string{
		{"int32", "100", "double", "100"}, {"decimal(9,2)", "1.50", "double", "1.5"}, {"decimal(9,2)", "10", "uint64", "10"},
		{"float", "0.1", "double", "0.1"}, {"double", "1e16", "int64", "10000000000000000"}, {"float", "NaN", "double", "NaN"},
		{"date", "2026-09-10", "timestamp(ms)", "2026-09-10T00:00:00"}, {"int96", "2026-09-01T10:00:00.5", "timestamp(ms)", "2026-09-01T10:00:00.5"},
		{"timestamp(ms,utc)", "2026-09-01T10:00:00.1Z", "timestamp(ns,utc)", "2026-09-01T10:00:00.1Z"},
	}
	for _, c := range append(same, [][4]string{
		{"int64", "9007199254740993", "double", "9007199254740992"}, {"double", "0", "double", "-0.0"}, {"string", "007", "int32", "7"},
		{"timestamp(us)", "2026-09-01T10:00:00", "timestamp(us,utc)", "2026-09-01T10:00:00Z"}, {"decimal(9,2)", "10", "int32", "1"},
	}...) {
		a, b := oneCell(t, c[0], c[1]), oneCell(t, c[2], c[3])
		got, err := Rows(t.Context(), column.ReaderOf(a), column.ReaderOf(b), Options{Columns: MatchColumns(a.Schema, b.Schema).Shared})
		if err != nil || (got.Same == 1) != slices.Contains(same, c) {
			t.Errorf("%v: %+v, %v", c, got, err)
		}
	}
}
