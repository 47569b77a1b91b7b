package render

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/inlay/inlay/internal/column"
)

// frame is the fixed text around a field's cell: keys, brackets, delimiters and line ends.
// It is pushed down to the leaves, so that a row is nothing but their pieces in turn.
type frame struct{ before, after string }

func (f frame) around(text string) string { return f.before + text + f.after }

// filler adds a framed piece to a table for each value.
type filler func(t *table, values *column.Values)

// style is how cells are spelled: as JSON, as CSV fields, or, when zero, as plain text.
type style struct {
	json      bool
	delimiter string
}

func (s style) null() string {
	if s.json {
		return "null"
	}
	return ""
}

// quoter returns what protects any text in this style.
func (s style) quoter() Appender {
	switch {
	case s.json:
		return AppendQuoted
	case s.delimiter != "":
		return csvSpecial(s.delimiter).appendCSV
	}
	return Text(column.StringType)
}

// quoted is the Appender of a type's plain text, protected by quoter.
func (s style) quoted(t column.Type) Appender {
	text, quote := Text(t), s.quoter()
	var scratch []byte
	return func(dst, v []byte) []byte {
		scratch = text(scratch[:0], v)
		return quote(dst, scratch)
	}
}

// filler picks the fastest way to spell a type. It must be used by one goroutine at a time.
func (s style) filler(t column.Type, f frame) filler {
	// Numbers and times are made of letters, digits and these signs.
	clash := strings.ContainsFunc(s.delimiter, func(c rune) bool {
		return '0' <= c && c <= ':' || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '+' || c == '-' || c == '.'
	})
	if fill := s.numberFiller(t, f); fill != nil && !clash {
		return fill
	}
	switch {
	case t.IsText() && t.Width() == 0 && (s.delimiter != "" || s.json && t.Logical != column.JSON):
		return s.stringFiller(f)
	case s.json:
		return fillAny(f, JSON(t))
	case isBare(t) && !clash:
		return fillAny(f, Text(t))
	}
	return fillAny(f, s.quoted(t))
}

func (s style) numberFiller(t column.Type, f frame) filler {
	inQuotes := f
	if s.json {
		inQuotes = frame{f.before + `"`, `"` + f.after}
	}
	switch {
	case t == column.FloatType:
		return fillFloats(s.numberFiller(column.DoubleType, f))
	case t.Logical == column.Decimal && t.Scale >= 0 && t.Scale <= maxPutScale:
		return fillUnscaled(t.Physical, fillIntegers(f, t.Scale), fillAny(f, Text(t)))
	case t == column.DoubleType && s.json:
		return fillNumbers(f, putJSONDouble, putDoubles)
	case t == column.DoubleType:
		return fillNumbers(f, putDouble, putDoubles)
	case t == column.Int64Type:
		return fillIntegers(f, 0)
	case t.IsInteger() && t.Physical == column.Int32 && !t.Unsigned:
		return fillUnscaled(t.Physical, fillIntegers(f, 0), nil)
	case t == column.BoolType:
		return fillNumbers(f, putBool, nil)
	case t.Logical == column.Timestamp && t.Physical == column.Int64:
		return fillNumbers(inQuotes, timestampPutter(t), nil)
	case t == column.DateType:
		return fillNumbers(inQuotes, func(out *slot, days int32) int { return len(AppendDate(out[:0], int64(days))) }, nil)
	}
	return nil
}

func putBool(out *slot, b uint8) int { return len(strconv.AppendBool(out[:0], b != 0)) }

func putJSONDouble(out *slot, x float64) int {
	if math.Abs(x) <= math.MaxFloat64 {
		return putDouble(out, x)
	}
	return len(quoteNonFinite(out[:putDouble(out, x)], 0))
}

// glue is what lies between two values: the end of one frame and the start of the next.
func (f frame) glue() []byte { return slices.Grow([]byte(f.after+f.before), maxBulkGlue) }

// maxBulkGlue is the glue that vector code can write with two moves.
const maxBulkGlue = 64

// sheet is room in a table for values, and how far it is filled. Assembly knows its layout.
type sheet struct {
	out   []byte
	at    int
	ends  []int // of the pieces still to come
	glue  []byte
	after int // the length of the frame's end
}

func (f frame) sheet() *sheet { return &sheet{glue: f.glue(), after: len(f.after)} }

// open makes room for pieces that take size bytes at most, and starts the first.
func (s *sheet) open(t *table, f frame, pieces, size int) {
	out := column.Grow(append(t.data, f.before...), size+2*maxBulkGlue)
	s.out, s.at = out[:cap(out)], len(out)
	t.ends, s.ends = column.Extend(t.ends, pieces)
}

// fillNumbers writes with bulk, if there is one, and with put the groups that bulk leaves.
func fillNumbers[T column.Number](f frame, put func(*slot, T) int, bulk func(*sheet, []T) int) filler {
	s := f.sheet()
	return func(t *table, values *column.Values) {
		numbers := column.As[T](values.Data)
		s.open(t, f, len(numbers), len(numbers)*(len(slot{})+len(s.glue)))
		for len(numbers) > 0 {
			n := len(numbers)
			if bulk != nil {
				done := bulk(s, numbers)
				numbers, s.ends, n = numbers[done:], s.ends[done:], min(n-done, 4)
			}
			putEach(s, numbers[:n], put)
			numbers, s.ends = numbers[n:], s.ends[n:]
		}
		t.data = s.out[:s.at-len(f.before)]
	}
}

func putEach[T column.Number](s *sheet, numbers []T, put func(*slot, T) int) {
	at := s.at
	for i, n := range numbers {
		at += put((*slot)(s.out[at:]), n)
		s.ends[i] = at + s.after
		at += move(s.out[at:], s.glue)
	}
	s.at = at
}

func fillIntegers(f frame, scale int) filler {
	return fillNumbers(f, decimalPutter(scale), func(s *sheet, numbers []int64) int { return putIntegers(s, numbers, scale) })
}

func fillFloats(asDoubles filler) filler {
	var doubles []float64
	return func(t *table, values *column.Values) {
		doubles = doubles[:0]
		for _, x := range column.As[float32](values.Data) {
			doubles = append(doubles, widen(x))
		}
		asDoubles(t, &column.Values{Width: 8, Data: column.Bytes(doubles)})
	}
}

// fillUnscaled uses asInt64 if every integer or decimal fits, as those of up to 64 bits do.
func fillUnscaled(storage column.Physical, asInt64, otherwise filler) filler {
	var integers []int64
	return func(t *table, values *column.Values) {
		if storage == column.Int64 {
			asInt64(t, values)
			return
		}
		if integers, _ = column.Extend(integers[:0], values.Len()); !unscaleAll(integers, storage, values) {
			otherwise(t, values)
			return
		}
		asInt64(t, &column.Values{Width: 8, Data: column.Bytes(integers)})
	}
}

func fillAny(f frame, appendValue Appender) filler {
	return func(t *table, values *column.Values) {
		for i := range values.Len() {
			t.data = append(appendValue(append(t.data, f.before...), values.At(i)), f.after...)
			t.end()
		}
	}
}
