package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/x448/float16"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
)

func stored[T column.Number](v ...T) []byte { return column.Bytes(v) }

func int96(day int32, nanos int64) []byte { return append(stored(nanos), stored(day)...) }

func TestEveryType(t *testing.T) {
	micros := column.TimestampType(column.Micros, false)
	varDecimal := column.Type{Physical: column.ByteArray, Logical: column.Decimal, Precision: 30, Scale: 2}
	const quoted = "quoted"
	for _, c := range []struct {
		typ        column.Type
		value      []byte
		text, json string
	}{
		{column.BoolType, []byte{1}, "true", ""},
		{column.Int64Type, stored[int64](math.MinInt64), "-9223372036854775808", ""},
		{column.IntType(32, true), stored[int32](-1), "4294967295", ""},
		{column.IntType(64, true), stored[int64](-1), "18446744073709551615", ""},
		{column.DoubleType, stored(1.0), "1.0", ""},
		{column.DoubleType, stored(math.Copysign(0, -1)), "-0.0", ""},
		{column.DoubleType, stored(2.5e-7), "2.5e-7", ""},
		{column.DoubleType, stored(1e20), "1e20", ""},
		{column.DoubleType, stored(math.NaN()), "NaN", `"NaN"`},
		{column.DoubleType, stored(math.Inf(-1)), "-inf", `"-Infinity"`},
		{column.FloatType, stored(float32(math.Inf(1))), "inf", `"Infinity"`},
		{column.FloatType, stored[float32](1.1), "1.1", ""},
		{column.Float16Type, stored[uint16](0x2e66), "0.1", ""},
		{column.Float16Type, stored[uint16](0x7bff), "65504.0", ""},
		{column.DecimalType(9, 4), stored[int32](-5), "-0.0005", ""},
		{column.DecimalType(18, 2), stored[int64](150), "1.50", ""},
		{column.DecimalType(38, 2), append([]byte{0, 0, 0, 0, 0, 0, 0, 1}, make([]byte, 8)...), "184467440737095516.16", ""},
		{varDecimal, append([]byte{0xff}, make([]byte, 8)...), "-184467440737095516.16", ""},
		{varDecimal, []byte{0xff, 0x38}, "-2.00", ""},
		{column.DateType, stored[int32](-719162), "0001-01-01", quoted},
		{column.DateType, stored[int32](-719529), "-0001-12-31", quoted},
		{column.DateType, stored[int32](math.MaxInt32), "+5881580-07-11", quoted},
		{column.TimeType(column.Millis, false), stored[int32](3723004), "01:02:03.004", quoted},
		{column.TimeType(column.Micros, false), stored[int64](86400e6), "24:00:00", quoted},
		{micros, stored[int64](-1), "1969-12-31T23:59:59.999999", quoted},
		{column.TimestampType(column.Millis, true), stored[int64](1e12), "2001-09-09T01:46:40Z", quoted},
		{column.TimestampType(column.Nanos, true), stored[int64](1), "1970-01-01T00:00:00.000000001Z", quoted},
		{column.Int96Type, int96(1721426, 0), "0001-01-01T00:00:00", quoted},
		{column.Int96Type, int96(5373484, 86400e9-1), "9999-12-31T23:59:59.999999999", quoted},
		{column.Int96Type, int96(-105862232, -32509551616000), "+290000-12-30T23:00:00", quoted},
		{column.Type{Physical: column.FixedLenByteArray, Length: 12, Logical: column.Interval}, stored[uint32](14, 3, 4500), "P14M3DT4.5S", quoted},
		{column.Type{Physical: column.FixedLenByteArray, Length: 12, Logical: column.Interval}, stored[uint32](0, 0, 10000), "P0M0DT10S", quoted},
		{column.UUIDType, []byte("0123456789abcdef"), "30313233-3435-3637-3839-616263646566", quoted},
		{column.BinaryType, []byte{0, 0xff}, "AP8=", quoted},
		{column.Type{Physical: column.ByteArray, Logical: column.Geometry}, []byte{1}, "AQ==", quoted},
		{column.StringType, []byte("=1+1 <script>é"), "=1+1 <script>é", quoted},
		{column.StringType, []byte("\x1b[0m\"\\\n\xff"), "\x1b[0m\"\\\n\xff", `"\u001b[0m\"\\\n\udcff"`},
		{column.JSONType, []byte("{\"a\":\n 1.50}"), "{\"a\":\n 1.50}", `{"a":1.50}`},
		{column.JSONType, []byte("{oops"), "{oops", quoted},
	} {
		want := map[string]string{"": c.text, quoted: `"` + c.text + `"`}[c.json]
		if want == "" {
			want = c.json
		}
		if got := string(Text(c.typ)([]byte("e-"), c.value)); got != "e-"+c.text {
			t.Errorf("%s: text %q, want %q", c.typ, got[2:], c.text)
		}
		if got := JSON(c.typ)([]byte("e-"), c.value)[2:]; string(got) != want || !json.Valid(got) {
			t.Errorf("%s: JSON %s, want %s", c.typ, got, want)
		}
	}
}

func TestDoublesMatchStrconv(t *testing.T) {
	var all []float64
	check := func(x float64) {
		all = append(all, x)
		if got, want := AppendDouble(nil, x), appendAnyDouble(nil, x); string(got) != string(want) {
			t.Fatalf("%b: got %s, want %s", x, got, want)
		}
	}
	for e := -30; e < 60; e++ {
		for _, x := range []float64{math.Ldexp(1, e), math.Pow10(e)} {
			check(x)
			check(math.Nextafter(x, 0))
			check(math.Nextafter(x, math.Inf(1)))
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range columntest.Rounds(200_000) {
		check(math.Float64frombits(r.Uint64() * uint64(count(r.IntN(8) == 0))))
		check(math.Ldexp(r.Float64()-0.5, r.IntN(72)-15))
		check(math.Ldexp(float64(r.Int64N(1<<r.IntN(54))), -r.IntN(40))) // exact, so ties occur
		check(float64(r.Int64N(1<<r.IntN(54))) / math.Pow10(r.IntN(18)))
	}
	// Sorted, nearly all lie in groups that the vector code takes.
	for _, numbers := range [][]float64{all, slices.Sorted(slices.Values(all))} {
		pieces := newTable("")
		style{}.filler(column.DoubleType, frame{"<", ">"})(&pieces, &column.Values{Width: 8, Data: stored(numbers...)})
		for i, x := range numbers {
			if got := pieces.piece(int32(i)); string(got) != string(append(AppendDouble([]byte("<"), x), '>')) {
				t.Fatalf("%v is written %s among others", x, got)
			}
		}
	}
}

func TestFloatsMatchStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 3))
	for i := range columntest.Rounds(uint32(400_000)) {
		x := math.Float32frombits(r.Uint32N(0x7f800000) >> (i % 24) << (i % 24))
		want, _ := strconv.ParseFloat(strconv.FormatFloat(float64(x), 'e', -1, 32), 64)
		if widen(x) != want || widen(-x) != -want {
			t.Fatalf("%v is written %s", x, AppendFloat(nil, x))
		}
	}
}

func TestDecimalsAndDates(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 4))
	for i := range columntest.Rounds(100_000) {
		n, scale := int64(r.Uint64())>>r.IntN(64), r.IntN(maxPutScale+1)
		if i < 99 {
			n = math.MinInt64
		}
		want := new(big.Rat).SetFrac(big.NewInt(n), big.NewInt(int64(math.Pow10(scale)))).FloatString(scale)
		var out slot
		if got := out[:decimalPutter(scale)(&out, n)]; string(got) != want || String(column.DecimalType(18, scale), stored(n)) != want {
			t.Fatalf("%s is written %s", want, got)
		}
		days := n >> 27
		year, month, day := civil(days)
		if y, m, d := time.Unix(days*secondsPerDay, 0).UTC().Date(); year != y || month != int(m) || day != d {
			t.Fatalf("day %d is %d-%d-%d", days, year, month, day)
		}
	}
}

func TestIntegersAndDecimalsInBulk(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 5))
	for round := range 2000 {
		typ := column.Type{Physical: column.FixedLenByteArray, Length: 1 + r.IntN(17), Logical: column.Decimal, Scale: r.IntN(18)}
		if round%2 == 0 {
			typ.Physical, typ.Length = column.Int32+column.Physical(r.IntN(2)), 0
		}
		values := column.Values{Width: typ.Width()}
		for range 40 {
			n := int64(r.Uint64()) >> (9 + r.IntN(55))
			value := append(stored(n), bytes.Repeat([]byte{byte(n >> 63)}, 9)...)[:values.Width]
			if typ.Length > 0 {
				slices.Reverse(value)
			}
			values.Add(value)
		}
		pieces := newTable("")
		style{}.filler(typ, frame{after: ","})(&pieces, &values)
		for i := range values.Len() {
			if got, want := string(pieces.piece(int32(i))), String(typ, values.At(i))+","; got != want {
				t.Fatalf("%s is written %s among others", want, got)
			}
		}
	}
}

func TestEveryFloat16ReadsBack(t *testing.T) {
	for bits := range uint16(0x7c01) {
		text := String(column.Float16Type, stored(bits))
		if x, err := strconv.ParseFloat(text, 32); err != nil || float16.Fromfloat32(float32(x)).Bits() != bits {
			t.Fatalf("%#x is written %s", bits, text)
		}
	}
}

func TestIntegersAndClocks(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range columntest.Rounds(200_000) {
		n := int64(r.Uint64()) >> r.IntN(64)
		if got := string(appendInt(nil, n)); got != fmt.Sprint(n) {
			t.Fatalf("%d is written %s", n, got)
		}
	}
	for second := range int64(secondsPerDay) {
		at := time.Unix(second*(10*secondsPerDay+1)-1e10, 0).UTC()
		if got := string(AppendTimestamp(nil, at.UnixMicro(), column.Micros, true)); got != at.Format(time.RFC3339) {
			t.Fatalf("%v is written %s", at, got)
		}
	}
}
