package render

import (
	"math"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
)

// Values in bulk go through the vector code, and values alone through its portable twins.
func FuzzValuesInBulkEqualThoseAlone(f *testing.F) {
	f.Add(stored(0, -0.001, 1e15, 123.456, 0.3, -2, 1e-4, math.Pi), uint8(0), uint8(1))
	f.Add(stored[int64](0, -1, 1e8, 1e16-1, 99999999, -1e15, 7, math.MinInt64), uint8(3), uint8(40))
	f.Add([]byte("plain|with, comma|\"quoted\"||\x11|\ttab |"+strings.Repeat("\\\n", 40)), uint8(16), uint8(70))
	f.Fuzz(func(t *testing.T, data []byte, scale, glue uint8) {
		around := frame{before: strings.Repeat("<", int(glue%80)), after: ">"}
		check := func(s style, typ column.Type, values *column.Values, alone Appender) {
			pieces := newTable("")
			s.filler(typ, around)(&pieces, values)
			for i := range values.Len() {
				if got, want := string(pieces.piece(int32(i))), around.around(string(alone(nil, values.At(i)))); got != want {
					t.Fatalf("%s: %q is written %q among others", typ, want, got)
				}
			}
		}
		numbers := column.Values{Width: 8, Data: append(column.Bytes(make([]int64, 0, len(data)/8)), data[:len(data)&^7]...)}
		for _, typ := range []column.Type{column.DoubleType, column.Int64Type, column.DecimalType(18, int(scale%18))} {
			check(style{}, typ, &numbers, Text(typ))
		}
		var texts column.Values
		for text := range strings.SplitSeq(string(data), "|") {
			texts.Add([]byte(text))
		}
		for _, s := range []style{{json: true}, {delimiter: ","}, {delimiter: "\t"}, {delimiter: "\x1f"}} {
			check(s, column.StringType, &texts, s.quoter())
		}
	})
}
