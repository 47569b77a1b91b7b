package structs

import (
	"encoding/json"
	"errors"
	"math"
	"math/big"
	oldrand "math/rand"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"testing/quick"
	"time"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/render"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func shredded[T any](rows ...T) (*column.Batch, error) {
	s, err := SchemaOf(reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	r, err := ForWriting[T](s)
	if err != nil {
		return nil, err
	}
	b := column.NewBatch(s)
	return b, r.Shred(b, rows)
}

func assembled[T any](b *column.Batch) ([]T, error) {
	r, err := ForReading[T](b.Schema, "the table", false)
	if err != nil {
		return nil, err
	}
	rows := make([]T, b.Rows)
	return rows, r.Assemble(rows, b, make([]column.Position, len(b.Columns)))
}

type (
	base   struct{ Embedded uint16 }
	point  struct{ X, Y *float32 }
	nested struct {
		base
		Small   int8
		Large   uint64
		Plain   int
		Flag    *bool
		Text    string
		Key     [3]byte
		Raw     []byte
		Inner   point
		Maybe   *point
		Lists   [][]*string
		Points  []struct{ P *point }
		ByName  map[string][]int32
		ByID    map[int16]point
		Zeroed  int32 `parquet:",optional"`
		Pointed *[]float64
	}
)

func TestRandomStructsComeBack(t *testing.T) {
	rng := oldrand.New(oldrand.NewSource(1)) // as package quick needs
	rows := make([]nested, 2*stripRows+7)
	for i := range rows {
		v := reflect.ValueOf(&rows[i]).Elem()
		for k := 1; k < v.NumField(); k++ {
			if rng.Intn(3) > 0 {
				value, _ := quick.Value(v.Field(k).Type(), rng)
				v.Field(k).Set(value)
			}
		}
		rows[i].Embedded = uint16(i)
	}
	if got := must(assembled[nested](must(shredded(rows...)))); !reflect.DeepEqual(got, rows) {
		t.Error("the rows changed")
	}
}

func TestRandomTablesComeBackThroughVectors(t *testing.T) {
	for seed := range columntest.Rounds(uint64(200)) {
		rng := rand.New(rand.NewPCG(seed, 1))
		s := columntest.RandomSchema(rng, int(seed%4))
		b, again := columntest.RandomBatch(rng, s, rng.IntN(600)), column.NewBatch(s)
		if err := NewVectors(s).Shred(again, must(NewVectors(s).Assemble(b))); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		columntest.Equal(t, columntest.Rows(again), columntest.Rows(b))
	}
}

func TestTagsAndTypes(t *testing.T) {
	type row struct {
		ID      int64           `parquet:"id"`
		Name    string          `json:"name,omitempty"`
		Comma   bool            `parquet:"a,b,"`
		Skipped chan int        `parquet:"-"`
		At      time.Time       `parquet:"at"`
		Never   time.Time       `parquet:"never"`
		Local   time.Time       `parquet:"local,required" inlay:"timestamp(ms)"`
		Days    []time.Time     `parquet:"days" inlay:"list<date>"`
		Clock   time.Duration   `parquet:"clock" inlay:"time(us)"`
		Price   string          `parquet:"price" inlay:"decimal(9,2)"`
		Big     *big.Int        `parquet:"big" inlay:"decimal(38,0)"`
		Key     [16]byte        `parquet:"key" inlay:"uuid"`
		Doc     json.RawMessage `parquet:"doc"`
		Tags    []string        `parquet:"tags,required"`
		Counts  map[int]int     `parquet:"counts"`
	}
	at := time.Date(2024, 1, 31, 23, 0, 0, 1_000_001, time.FixedZone("", -7200))
	b := must(shredded(row{
		ID: 1, At: at, Local: at, Days: []time.Time{at}, Clock: time.Hour, Price: "1.5", Big: new(big.Int).Lsh(big.NewInt(1), 70),
		Doc: []byte(`{"a":1}`), Counts: map[int]int{10: 1, 9: 2, -1: 3},
	}))
	const want = `{"id":1,"name":"","a,b":false,"at":"2024-02-01T01:00:00.001000001Z","never":null,"local":"2024-01-31T23:00:00.001",` +
		`"days":["2024-01-31"],"clock":"01:00:00","price":1.50,"big":1180591620717411303424,"key":"00000000-0000-0000-0000-000000000000",` +
		`"doc":{"a":1},"tags":[],"counts":{"-1":3,"9":2,"10":1}}`
	if got := string(render.NewJSON(b.Schema, "", "", 0).Append(nil, b)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := must(assembled[row](b))[0]; !got.At.Equal(at) || !got.Never.IsZero() || got.Price != "1.50" || got.Big.BitLen() != 71 || got.Clock != time.Hour {
		t.Errorf("read back %+v", got)
	}
}

type one[V any] struct{ V V }

func errorOf[T any](_ T, err error) error { return err }

func across[From, To any](values ...From) error {
	rows := make([]one[From], len(values))
	for i, v := range values {
		rows[i].V = v
	}
	return errorOf(assembled[one[To]](must(shredded(rows...))))
}

type tree struct{ Children []tree }

func TestErrorsNameTheField(t *testing.T) {
	type typo struct{ Other int64 }
	type narrow struct {
		N int64 `inlay:"int8"`
	}
	type option struct {
		N int64 `parquet:"n,zstd"`
	}
	var (
		data   *errs.Data
		schema *errs.Schema
		usage  *errs.Usage
	)
	for _, c := range []struct {
		err  error
		kind any
		want string
	}{
		{across[int64, int8](append(make([]int64, 300), 128)...), &data, `row 301, column "V": field one[int8].V: 128 does not fit int8`},
		{across[uint64, int64](math.MaxUint64), &data, "18446744073709551615 does not fit int64"},
		{across[int32, uint64](-1), &data, "-1 does not fit uint64"},
		{across[float64, float32](0.5, 0.1), &data, `row 2, column "V": field one[float32].V: 0.1 does not fit`},
		{across[int64, float64](1<<53 + 1), &data, "9007199254740993 does not fit"},
		{across[*int64, int64](new(int64), nil), &data, `row 2, column "V": field one[int64].V: the value is NULL`},
		{across[[]*int64, []int64]([]*int64{nil}), &data, "the value is NULL"},
		{across[string, int64]("1"), &schema, `field one[int64].V is int64, and column "V" is string`},
		{across[int64, []int64](1), &schema, "is []int64"},
		{errorOf(assembled[typo](must(shredded(one[int64]{})))), &schema, `field typo.Other has no column "Other"`},
		{errorOf(shredded(narrow{1}, narrow{300})), &data, `row 2, column "N": field narrow.N: 300 does not fit int8`},
		{errorOf(shredded(one[string]{"\xff"})), &data, "not UTF-8"},
		{errorOf(shredded(one[time.Time]{time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)})), &data, "has a wider range"},
		{errorOf(shredded(one[any]{})), &usage, "no column can hold"},
		{errorOf(shredded(tree{})), &usage, "field tree.Children[]: the type structs.tree contains itself"},
		{errorOf(shredded(option{})), &usage, `field option.N: the tag option "zstd"`},
		{errorOf(shredded(1)), &usage, "must be a struct"},
	} {
		if !errors.As(c.err, c.kind) || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got %v, want a %T with %s", c.err, c.kind, c.want)
		}
	}
	if err := errors.Join(across[int8, uint64](127), across[int32, float64](-7), across[float32, float64](0.1), across[[]byte, string]([]byte{1})); err != nil {
		t.Error(err)
	}
}
