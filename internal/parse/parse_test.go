package parse

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/inlay/inlay/internal/column"
)

func TestFor(t *testing.T) {
	bytesDecimal := column.Type{Physical: column.ByteArray, Logical: column.Decimal, Precision: 50}
	micros, nanos := column.TimestampType(column.Micros, false), column.TimestampType(column.Nanos, true)
	for _, c := range []struct {
		t    column.Type
		text string
		want any // an integer, the bytes in hexadecimal, or the cause of the error
	}{
		{column.Int32Type, "-2147483648", math.MinInt32},
		{column.Int32Type, "2147483648", errRange},
		{column.Int32Type, "1.7", errFraction},
		{column.Int32Type, "7.00", 7},
		{column.Int32Type, "7e3", 7000},
		{column.Int32Type, "0e99", 0},
		{column.Int32Type, "", errNotNumber},
		{column.Int64Type, "1e999999999999", errRange},
		{column.IntType(8, false), "128", errRange},
		{column.IntType(8, true), "-1", errRange},
		{column.IntType(64, true), "18446744073709551615", -1},
		{column.IntType(64, true), "18446744073709551616", errRange},
		{column.DecimalType(5, 2), "-999.99", -99999},
		{column.DecimalType(5, 2), "1000", errRange},
		{column.DecimalType(5, 2), "0.001", errFraction},
		{column.DecimalType(2, 2), "0.05", 5},
		{column.DecimalType(22, 2), "123456789012345678.91", "0000000000000000ab54a98ceb1f0ad3"},
		{column.DecimalType(19, 2), "123456789012345678.91", errRange},
		{bytesDecimal, "-128", "80"},
		{bytesDecimal, "128", "0080"},
		{bytesDecimal, "-18446744073709551616", "ff0000000000000000"},
		{column.DoubleType, "9007199254740993", ErrRounded},
		{column.DoubleType, "123456789012345670000", int(math.Float64bits(123456789012345670000))},
		{column.DoubleType, "1e999", errRange},
		{column.DoubleType, "1e-999", ErrRounded},
		{column.DoubleType, "-Infinity", "000000000000f0ff"},
		{column.FloatType, "0.1", int(math.Float32bits(0.1))},
		{column.FloatType, "16777217", ErrRounded},
		{column.Float16Type, "0.1", "662e"},
		{column.Float16Type, "70000", errRange},
		{column.DateType, "1969-12-31", -1},
		{column.DateType, "2023-02-29", errNotMoment},
		{column.DateType, "2024-01-01 10:00", errTimed},
		{column.TimeType(column.Millis, false), "01:02:03.5", 3723500},
		{column.TimeType(column.Millis, true), "00:30:00+01:00", 84600000},
		{micros, "1970-01-01T00:00:00.0000001", errSubUnit},
		{micros, "1970-01-01T00:00:00Z", errZoned},
		{nanos, "1970-01-01T02:00:00+02:00", 0},
		{nanos, "1677-09-21T00:12:43.145224192Z", math.MinInt64},
		{nanos, "1677-09-21T00:12:43.145224191Z", errRange},
		{nanos, "2262-04-11T23:47:16.854775808Z", errRange},
		{column.Int96Type, "0001-01-01T00:00:00.000000001", "010000000000000052441a00"},
		{column.UUIDType, "00112233-4455-6677-8899-AABBCCDDEEFF", "00112233445566778899aabbccddeeff"},
		{column.BinaryType, "AP8=", "00ff"},
		{column.BoolType, "TRUE", "01"},
	} {
		out, err := For(c.t)(nil, []byte(c.text))
		var got any = hex.EncodeToString(out)
		if err != nil {
			got = err.(*Error).Cause //nolint:errorlint // For promises this type
		} else if _, isInt := c.want.(int); isInt {
			got = int(column.IntOf(out))
		}
		if got != c.want {
			t.Errorf("%q as %s = %v, want %v", c.text, c.t, got, c.want)
		}
	}
}

func TestFloatAgainstExactArithmetic(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 60_000 {
		text := fmt.Sprintf("%de%d", rng.Uint64()>>rng.IntN(20), rng.IntN(220)-140)
		switch i % 4 {
		case 1:
			text = strconv.FormatFloat(rng.NormFloat64()*100, 'f', rng.IntN(20)-1, 64)
		case 2:
			text = strconv.FormatUint(1<<53+rng.Uint64N(1<<55), 10)
		}
		n, ok := ParseNumber([]byte(text))
		got, faithful := n.Float([]byte(text))
		want, _ := strconv.ParseFloat(text, 64)
		miss, _ := new(big.Rat).SetString(text)
		unit, _ := new(big.Rat).SetString(fmt.Sprint("1e", n.Exponent))
		miss.Abs(miss.Sub(miss, new(big.Rat).SetFloat64(want)))
		if !ok || math.Float64bits(got) != math.Float64bits(want) || faithful != (miss.Cmp(unit) < 0) {
			t.Fatalf("%s = %v, faithful %v; want %v, off by %s units", text, got, faithful, want, miss.Quo(miss, unit).FloatString(3))
		}
	}
}

func TestTimestampAgainstTime(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 20_000 {
		zone := time.FixedZone("", (rng.IntN(100)-50)*900)
		want := time.Unix(rng.Int64N(315e9)-62e9, rng.Int64N(1e9)).In(zone)
		if want.Year() > 9999 {
			continue
		}
		text := want.Format(time.RFC3339Nano)
		if m, ok := Timestamp([]byte(text)); !ok || m.Seconds != want.Unix() || int(m.Nanos) != want.Nanosecond() {
			t.Fatalf("%s = %+v, %v", text, m, ok)
		}
	}
	for _, text := range []string{"2024-1-1", "20240101", "2024-01-01T", "2024-01-01 24:00:00", "2024-01-01 10:00:60", "2024-01-01 10:00:00.", "12024-01-01"} {
		if _, ok := Timestamp([]byte(text)); ok {
			t.Errorf("%s was accepted", text)
		}
	}
}

func TestTallies(t *testing.T) {
	for texts, want := range map[string]string{
		"5 9007199254740993 -9223372036854775808": "int64",
		"0.1 2.5e-7 3 NaN 0.30000000000000004":    "double",
		"0.5 9007199254740993":                    "decimal(38,1)",
		"0.1 12345678901234567.89":                "decimal(38,2)",
		"9223372036854775808":                     "decimal(38,0)",
		"100000000000000000000 0.5":               "decimal(38,1)",
		"100000000000000000000 NaN":               "string",
		"1e999":                                   "string",
		strings.Repeat("1", 39):                   "string",
		"2024-01-01":                              "date",
		"2024-01-01 2024-01-01T10:00":             "timestamp(us)",
		"2024-01-01T10:00:00.1234567+02":          "timestamp(ns,utc)",
		"0001-01-01T00:00:00.0000000":             "timestamp(us)",
		"0001-01-01T00:00:00.0000001":             "string",
		"2024-01-01T10:00Z 2024-01-01T10:00":      "string",
	} {
		var numbers Numbers
		var moments Moments
		var got column.Type
		for text := range strings.FieldsSeq(texts) {
			if n, ok := ParseNumber([]byte(text)); ok {
				numbers.Add(n, []byte(text))
				got = numbers.Type()
			} else if m, ok := Timestamp([]byte(text)); ok {
				moments.Add(m)
				got = moments.Type()
			}
		}
		if got.String() != want {
			t.Errorf("%s: %s, want %s", texts, got, want)
		}
	}
}
