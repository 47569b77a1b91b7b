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
	isString := t.IsText() && t.Width() == 0
	switch {
	case isString && s.delimiter != "":
		return fillStrings(f, "", csvSpecial(s.delimiter), s.quoter())
	case isString && s.json && t.Logical != column.JSON:
		return fillStrings(f, `"`, &jsonSpecial, AppendQuoted)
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
	case t == column.DoubleType && s.json:
		return fillNumbers(f, putJSONDouble, putDoubles)
	case t == column.DoubleType:
		return fillNumbers(f, putDouble, putDoubles)
	case t == column.Int64Type:
		return fillNumbers(f, putInt, nil)
	case t.IsInteger() && t.Physical == column.Int32 && !t.Unsigned:
		return fillNumbers(f, func(out *slot, n int32) int { return putInt(out, int64(n)) }, nil)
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
func (f frame) glue() []byte { return slices.Grow([]byte(f.after+f.before), 2*slack) }

// sheet is room in a table for numbers, and how far it is filled. Assembly knows its layout.
type sheet struct {
	out   []byte
	at    int
	ends  []int // of the pieces still to come
	glue  []byte
	after int // the length of the frame's end
}

// fillNumbers writes with bulk, if there is one, and with put the groups that bulk leaves.
func fillNumbers[T column.Number](f frame, put func(*slot, T) int, bulk func(*sheet, []T) int) filler {
	s := &sheet{glue: f.glue(), after: len(f.after)}
	return func(t *table, values *column.Values) {
		numbers := column.As[T](values.Data)
		out := slices.Grow(append(t.data, f.before...), len(numbers)*(len(slot{})+len(s.glue))+2*slack)
		s.out, s.at = out[:cap(out)], len(out)
		t.ends, s.ends = column.Extend(t.ends, len(numbers))
		for len(numbers) > 0 {
			n := len(numbers)
			if bulk != nil {
				done := bulk(s, numbers)
				numbers, s.ends, n = numbers[done:], s.ends[done:], min(n-done, 8)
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

// fillStrings scans the values as one text, so that those without a special byte cost a move.
// Such a value goes between two marks; quote takes the others.
func fillStrings(f frame, mark string, special *byteSet, quote Appender) filler {
	glue := f.glue()
	return func(t *table, values *column.Values) {
		if values.Len() == 0 {
			return
		}
		data, start := values.Data[:values.Offsets[values.Len()]], int(values.Offsets[0])
		out, next := append(t.data, f.before...), -1
		for _, offset := range values.Offsets[1:] {
			end := int(offset)
			if next < start {
				next = start + special.index(data[start:])
			}
			text := data[start:end]
			if next < end || mark == "" && fragile(text) {
				out = quote(out, text)
			} else {
				out = appendMarked(out, text, mark)
			}
			t.ends, start = append(t.ends, len(out)+len(f.after)), end
			out = slices.Grow(out, len(glue)+slack)
			out = out[:len(out)+move(out[len(out):cap(out)], glue)]
		}
		t.data = out[:len(out)-len(f.before)]
	}
}

func appendMarked(dst, text []byte, mark string) []byte {
	dst = slices.Grow(dst, len(text)+2+slack)
	at, dst := len(dst), dst[:cap(dst)]
	dst[at] = '"'
	at += len(mark)
	at += move(dst[at:], text)
	dst[at] = '"'
	return dst[:at+len(mark)]
}

func fillAny(f frame, appendValue Appender) filler {
	return func(t *table, values *column.Values) {
		for i := range values.Len() {
			t.data = append(appendValue(append(t.data, f.before...), values.At(i)), f.after...)
			t.end()
		}
	}
}
