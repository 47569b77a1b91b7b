package adapt

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parse"
	"github.com/inlay/inlay/internal/render"
)

func TestCasts(t *testing.T) {
	const refused = "refused"
	for _, c := range [][4]string{
		{"int64", "1099511627776", "int32", refused},
		{"int64", "-2147483648", "int32", "-2147483648"},
		{"int32", "128", "int8", refused},
		{"int32", "-1", "uint64", refused},
		{"uint32", "4294967295", "int64", "4294967295"},
		{"uint64", "18446744073709551615", "int64", refused},
		{"uint64", "18446744073709551615", "decimal(20,0)", "18446744073709551615"},
		{"uint64", "18446744073709551615", "double", refused},
		{"int64", "9007199254740993", "double", refused},
		{"int64", "9007199254740992", "double", "9007199254740992.0"},
		{"int64", "9223372036854775807", "double", refused},
		{"int32", "16777217", "float", refused},
		{"double", "1.7", "int32", refused},
		{"double", "-3.0", "int32", "-3"},
		{"double", "NaN", "int64", refused},
		{"double", "1e19", "uint64", "10000000000000000000"},
		{"double", "0.1", "float", refused},
		{"double", "0.5", "float16", "0.5"},
		{"double", "0.1", "decimal(5,2)", "0.10"},
		{"double", "0.125", "decimal(5,2)", refused},
		{"decimal(5,2)", "0.10", "double", "0.1"},
		{"decimal(20,2)", "12345678901234567.89", "double", refused},
		{"decimal(5,2)", "-12.50", "decimal(30,20)", "-12.50000000000000000000"},
		{"decimal(38,20)", "12.0", "int8", "12"},
		{"decimal(5,2)", "12.55", "decimal(5,1)", refused},
		{"decimal(5,2)", "123.00", "decimal(4,2)", refused},
		{"int32", "2", "bool", refused},
		{"bool", "true", "int64", "1"},
		{"timestamp(ms)", "1969-12-31T23:59:59.999", "timestamp(us)", "1969-12-31T23:59:59.999000"},
		{"timestamp(us)", "2024-01-01T00:00:00.000001", "timestamp(ms)", refused},
		{"timestamp(us)", "9999-01-01T00:00:00", "timestamp(ns)", refused},
		{"timestamp(us)", "2024-01-01T10:00:00", "timestamp(us,utc)", "2024-01-01T10:00:00Z"},
		{"timestamp(us)", "2024-01-01T10:00:00", "date", refused},
		{"timestamp(us)", "1900-01-01T00:00:00", "date", "1900-01-01"},
		{"date", "0001-01-01", "int96", "0001-01-01T00:00:00"},
		{"int96", "9999-12-31T01:02:03.000004", "timestamp(us,utc)", "9999-12-31T01:02:03.000004Z"},
		{"time(ms)", "01:02:03.5", "time(ns)", "01:02:03.500000"},
		{"string", "12", "int32", "12"},
		{"string", "twelve", "int32", refused},
		{"date", "2024-02-29", "string", "2024-02-29"},
		{"binary", "/w==", "string", refused},
		{"binary", "aGk=", "string", "hi"},
		{"binary", "aGk=", "binary(3)", refused},
		{"int32", "1", "null", refused},
	} {
		from, to := schemaOf(t, "c: "+c[0]), schemaOf(t, "c: "+c[2])
		value, err := parse.For(from.Leaves[0].Type)(nil, []byte(c[1]))
		if err != nil {
			t.Fatal(err)
		}
		b := column.NewBatch(from)
		b.AddNull(from.Leaves[0], 0)
		b.AddValue(from.Leaves[0], 0, value)
		b.Rows = 2
		m, err := NewMapping(from, to, Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := refused
		if b, err = m.Batch(b); err == nil {
			got = render.String(to.Leaves[0].Type, b.Columns[0].Value(0))
		} else if data := (*errs.Data)(nil); !errors.As(err, &data) || data.Row != 2 {
			t.Errorf("%v: %v does not name row 2", c, err)
		}
		if got != c[3] {
			t.Errorf("%v: got %s (%v)", c, got, err)
		}
	}
}

func TestACastThatSucceedsCanBeUndone(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, from := range columntest.Types() {
		for _, to := range columntest.Types() {
			there, back := exactFor(from, to), exactFor(to, from)
			for i := 0; there != nil && back != nil && i < 200; i++ {
				value := columntest.RandomValue(rng, from)
				if cast, ok := there(nil, value); ok {
					if again, ok := back(nil, cast); !ok || column.Comparer(from)(again, value) != 0 {
						t.Errorf("%s %s became %s %s", from, render.String(from, value), to, render.String(to, cast))
						break
					}
				}
			}
		}
	}
}

func TestADictionaryIsCastOnceAndUnusedEntriesMayFail(t *testing.T) {
	m, err := NewMapping(schemaOf(t, "c: string"), schemaOf(t, "c: int32"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	calls, convert := 0, m.leaves[0].cast.convert
	m.leaves[0].cast.convert = func(dst, value []byte) ([]byte, error) { calls++; return convert(dst, value) }
	src := column.Vector{Len: 3, Dict: column.Dictionary{ID: column.NewDictionaryID()}, Index: []int32{2, 0, 2}}
	for _, entry := range []string{"1", "x", "3"} {
		src.Dict.Add([]byte(entry))
	}
	for range 2 {
		if v, err := m.Vector(0, &src, 3); err != nil || column.IntOf(v.Value(2)) != 3 || calls != 3 {
			t.Fatalf("%d conversions, %v", calls, err)
		}
	}
	src.Index[1] = 1
	if _, err := m.Vector(0, &src, 3); err == nil || err.(*errs.Data).Row != 2 { //nolint:errorlint // The type is Vector's contract.
		t.Errorf("got %v", err)
	}
}
