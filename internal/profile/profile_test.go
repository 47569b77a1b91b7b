package profile

import (
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/work"
)

func describe(t *testing.T, env work.Env, batches ...*column.Batch) []Summary {
	t.Helper()
	views := make([]*column.Batch, len(batches))
	for i, b := range batches {
		views[i] = b.Slice(0, b.Rows)
	}
	_, summaries, err := Table(work.With(t.Context(), env), column.ReaderOf(views...), batches[0].Schema, Options{Bins: 12, Common: 3})
	if err != nil {
		t.Fatal(err)
	}
	return summaries
}

// walk counts the NULLs of every field and gathers the values of every leaf, record by record.
func walk(c *column.Cursor, f *column.Field, nulls map[*column.Field]int64, values map[*column.Field][][]byte) {
	switch {
	case c.Null(f):
		c.Skip(f)
		countNull(f, nulls)
	case f.Kind == column.Leaf:
		values[f] = append(values[f], c.Value(f))
	case f.Kind != column.Struct && c.Empty(f):
		c.Skip(f)
		values[f] = append(values[f], nil)
	default:
		values[f] = append(values[f], nil)
		for more := true; more; more = f.Kind != column.Struct && c.More(f) {
			for _, child := range f.Children {
				walk(c, child, nulls, values)
			}
		}
	}
}

func countNull(f *column.Field, nulls map[*column.Field]int64) {
	if nulls[f]++; f.Kind == column.Struct {
		for _, member := range f.Children {
			countNull(member, nulls)
		}
	}
}

// exactly returns a finite number or tick as a fraction.
func exactly(t column.Type, value []byte) *big.Rat {
	if t.IsFloat() {
		return new(big.Rat).SetFloat64(column.FloatOf(value))
	}
	return new(big.Rat).SetFrac(column.BigIntOf(new(big.Int), t, value), powerOfTen(t.Scale))
}

func checkLeaf(t *testing.T, s Summary, values [][]byte) {
	typ := s.Field.Type
	order := column.Comparer(typ)
	slices.SortFunc(values, order)
	if order(s.Min.Bytes, values[0]) != 0 || order(s.Max.Bytes, values[len(values)-1]) != 0 {
		t.Errorf("%s: wrong bounds", typ)
	}
	runs := map[int]int64{}
	for i, start := 0, 0; i < len(values); i++ {
		if order(values[i], values[start]) != 0 {
			start = i
		}
		runs[start]++
	}
	var most int64
	for _, n := range runs {
		most = max(most, n)
	}
	if s.Distinct != int64(len(runs)) || s.Estimated || most > 1 && s.Common[0].Count != most {
		t.Errorf("%s: %d distinct and %v, want %d and a count of %d", typ, s.Distinct, s.Common, len(runs), most)
	}
	if s.Mean == nil || typ.Physical == column.Int96 {
		return
	}
	sum, finite, counts := new(big.Rat), int64(0), make([]int64, len(s.Histogram))
	for _, value := range values {
		if x := exactly(typ, value); x != nil {
			sum, finite = sum.Add(sum, x), finite+1
			if _, wide := newMeasure(typ).(*wideMeasure); wide {
				near, _ := x.Float64()
				x.SetFloat64(near)
			}
			after := slices.IndexFunc(append(s.Histogram[:len(counts):len(counts)], Bin{}), func(b Bin) bool {
				return b.From.Bytes == nil || exactly(b.From.Type, b.From.Bytes).Cmp(x) > 0
			})
			counts[after-1]++
		}
	}
	if len(counts) > 12 || !slices.EqualFunc(counts, s.Histogram, func(n int64, b Bin) bool { return n == b.Count }) {
		t.Errorf("%s: bins %v, want counts %v", typ, s.Histogram, counts)
	}
	if want, _ := sum.Quo(sum, big.NewRat(s.Count, 1)).Float64(); finite == s.Count && s.Mean.Type == column.DoubleType && column.FloatOf(s.Mean.Bytes) != want {
		t.Errorf("%s: mean %v, want %v", typ, column.FloatOf(s.Mean.Bytes), want)
	}
}

func TestAgainstRecords(t *testing.T) {
	for seed := range columntest.Rounds(uint64(80)) {
		rng := rand.New(rand.NewPCG(seed, 7))
		schema := columntest.RandomSchema(rng, 2)
		nulls, values := map[*column.Field]int64{}, map[*column.Field][][]byte{}
		var batches, plain []*column.Batch
		for range 3 {
			b := columntest.RandomBatch(rng, schema, 1+rng.IntN(80))
			var cursor column.Cursor
			cursor.Reset(b)
			for i := range b.Rows * len(schema.Fields) {
				walk(&cursor, schema.Fields[i%len(schema.Fields)], nulls, values)
			}
			expanded := column.NewBatch(schema)
			expanded.Append(b)
			for i := range expanded.Columns {
				expanded.Columns[i].Expand()
			}
			batches, plain = append(batches, b), append(plain, expanded)
		}
		for _, s := range describe(t, work.Env{}, batches...) {
			if s.Nulls != nulls[s.Field] || s.Count != int64(len(values[s.Field])) {
				t.Fatalf("seed %d, %s: %d and %d NULLs, want %d and %d", seed, s.Field.Path(), s.Count, s.Nulls, len(values[s.Field]), nulls[s.Field])
			}
			if s.Field.Kind == column.Leaf && s.Count > 0 {
				checkLeaf(t, s, values[s.Field])
			}
		}
		if !reflect.DeepEqual(describe(t, work.Env{Threads: 1, Memory: 20_000}, batches...), describe(t, work.Env{Threads: 4, Memory: 20_000}, plain...)) {
			t.Errorf("seed %d: the result depends on dictionaries or threads", seed)
		}
	}
}

func numbers[T int64 | float64](typ column.Type, values ...T) *column.Batch {
	b := column.NewBatch(column.NewSchema([]*column.Field{{Name: "x", Type: typ}}))
	b.Rows, b.Columns[0].Len, b.Columns[0].Values.Data = len(values), len(values), column.Bytes(values)
	return b
}

func TestEstimatesPastTheBudget(t *testing.T) {
	for _, distinct := range []int{3000, 40_000, 500_000} {
		values := make([]int64, 2*distinct)
		for i := range distinct {
			values[2*i] = int64(i)
		}
		s := describe(t, work.Env{Memory: 100_000}, numbers(column.Int64Type, values[:distinct]...), numbers(column.Int64Type, values[distinct:]...))[0]
		if !s.Estimated || math.Abs(float64(s.Distinct)/float64(distinct)-1) > 0.025 || len(s.Common) != 1 || s.Common[0].Count != int64(distinct)+1 {
			t.Errorf("%d values: %d distinct, common %v", distinct, s.Distinct, s.Common)
		}
	}
}

func TestExtremes(t *testing.T) {
	for _, b := range []*column.Batch{
		numbers[int64](column.Int64Type, math.MinInt64, math.MaxInt64, math.MaxInt64, 0),
		numbers[int64](column.TimestampType(column.Nanos, true), math.MaxInt64, math.MinInt64),
		numbers(column.DoubleType, 1e308, 1e308, 1, -1e308, 5e-324), numbers(column.DoubleType, 0.29, 0.3, 0.28, 0.35),
		numbers(column.DoubleType, 5e-324, -5e-324), numbers(column.DoubleType, 1e15+0.25, 1e15+0.5),
	} {
		var values [][]byte
		for i := range b.Rows {
			values = append(values, b.Columns[0].Value(i))
		}
		checkLeaf(t, describe(t, work.Env{}, b)[0], values)
	}
}
