package adapt

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/x448/float16"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
	"github.com/inlay/inlay/internal/render"
)

// exact appends a value's new form to dst, and reports whether it is still the same value.
type exact func(dst, value []byte) ([]byte, bool)

// converterFor returns nil if there is no cast between two types.
func converterFor(from, to column.Type) converter {
	convert := exactFor(from, to)
	switch {
	case convert != nil:
		return func(dst, value []byte) ([]byte, error) {
			if dst, ok := convert(dst, value); ok {
				return dst, nil
			}
			text := parse.Excerpt([]byte(render.String(from, value)))
			return nil, fmt.Errorf("%s does not fit %s without changing", text, to)
		}
	case isBinary(from) && (to == column.StringType || to.Logical == column.Enum):
		return bytesAsText
	case to == column.StringType || to.Logical == column.Enum:
		return infallible(render.Text(from))
	case from.IsText():
		return converter(parse.For(to))
	case to.Logical == column.JSON:
		return infallible(render.JSON(from))
	}
	return nil
}

func infallible(appender render.Appender) converter {
	return func(dst, value []byte) ([]byte, error) { return appender(dst, value), nil }
}

func bytesAsText(dst, value []byte) ([]byte, error) {
	if !utf8.Valid(value) {
		return nil, errors.New("the bytes are not UTF-8, so they cannot be text")
	}
	return append(dst, value...), nil
}

func exactFor(from, to column.Type) exact {
	isNumber := func(t column.Type) bool { return isExact(t) || t.IsFloat() || t == column.BoolType }
	isBytes := func(t column.Type) bool { return t.Physical >= column.ByteArray && !isNumber(t) }
	switch {
	case to.Logical == column.Null:
		return func([]byte, []byte) ([]byte, bool) { return nil, false }
	case isNumber(from) && isNumber(to):
		return numberCast(from, to)
	case isMoment(from) && isMoment(to), from.Logical == column.Time && to.Logical == column.Time:
		return momentCast(from, to)
	case isBytes(from) && isBinary(to), isBinary(from) && isBytes(to) && !to.IsText():
		return func(dst, value []byte) ([]byte, bool) {
			return append(dst, value...), to.Physical == column.ByteArray || len(value) == to.Length
		}
	}
	return nil
}

// numberCast works in 64 bits where it can, and leaves the rest to the digits of the value's text.
func numberCast(from, to column.Type) exact {
	switch {
	case from.IsFloat() && to.IsFloat():
		return func(dst, value []byte) ([]byte, bool) { return appendFloat(dst, column.FloatOf(value), to) }
	case from.IsFloat():
		return floatToExact(from, to)
	case to.IsFloat():
		return exactToFloat(from, to)
	}
	digits := viaText(from, to)
	return func(dst, value []byte) ([]byte, bool) {
		if n, ok := unscaled(value, from); ok {
			if n, ok = rescale(n, to.Scale-from.Scale); ok {
				return appendExact(dst, n, to)
			}
		}
		return digits(dst, value)
	}
}

// floatToExact takes a fraction to be the shortest decimal that rounds to it, as it is shown.
func floatToExact(from, to column.Type) exact {
	whole, large, digits := numberCast(column.Int64Type, to), numberCast(column.IntType(64, true), to), viaText(from, to)
	return func(dst, value []byte) ([]byte, bool) {
		switch x := column.FloatOf(value); {
		case x == math.Trunc(x) && x >= -1<<63 && x < 1<<63:
			return whole(dst, binary.LittleEndian.AppendUint64(nil, uint64(int64(x))))
		case x >= 1<<63 && x < 1<<64:
			return large(dst, binary.LittleEndian.AppendUint64(nil, uint64(x)))
		}
		return digits(dst, value)
	}
}

// exactToFloat accepts a float only if floatToExact gives the value back.
func exactToFloat(from, to column.Type) exact {
	digits, back, compare := viaText(from, to), floatToExact(to, from), column.Comparer(from)
	return func(dst, value []byte) ([]byte, bool) {
		if n, ok := unscaled(value, from); ok && from.Scale == 0 {
			x := float64(n)
			dst, ok = appendFloat(dst, x, to)
			return dst, ok && x < 1<<63 && int64(x) == n
		}
		start := len(dst)
		dst, ok := digits(dst, value)
		if !ok {
			return dst, false
		}
		again, ok := back(dst[len(dst):], dst[start:])
		return dst, ok && compare(again, value) == 0
	}
}

func viaText(from, to column.Type) exact {
	text, read := render.Text(from), parse.For(to)
	return func(dst, value []byte) ([]byte, bool) {
		// The text is put past dst's end, with room before it for the result.
		start, room := len(dst), max(to.Width(), 40)
		dst = text(append(dst, make([]byte, room)...), value)
		dst, err := read(dst[:start], dst[start+room:])
		return dst, err == nil
	}
}

// unscaled reads a boolean, an integer or a decimal's digits, if they fit an int64.
func unscaled(value []byte, t column.Type) (n int64, ok bool) {
	switch {
	case t.Physical == column.Boolean:
		return int64(value[0]), true
	case t.Physical == column.Int32 && t.Unsigned:
		return int64(binary.LittleEndian.Uint32(value)), true
	case t.Physical == column.Int32 || t.Physical == column.Int64:
		n = column.IntOf(value)
		return n, n >= 0 || !t.Unsigned
	case len(value) > 0 && value[0] >= 0x80:
		n = -1
	}
	for _, b := range value {
		if n<<8>>8 != n {
			return 0, false
		}
		n = n<<8 | int64(b)
	}
	return n, true
}

// rescale multiplies n by a power of ten, if the result is a whole int64.
func rescale(n int64, exponent int) (int64, bool) {
	switch {
	case exponent == 0 || n == 0:
		return n, true
	case exponent > 18 || exponent < -18:
		return 0, false
	case exponent < 0:
		divisor := int64(parse.Pow10[-exponent])
		return n / divisor, n%divisor == 0
	}
	factor := int64(parse.Pow10[exponent])
	return n * factor, n <= math.MaxInt64/factor && n >= math.MinInt64/factor
}

// appendExact stores n as a boolean, an integer or a decimal's digits.
func appendExact(dst []byte, n int64, t column.Type) (_ []byte, ok bool) {
	switch bits := bitsOf(t); {
	case t.Physical == column.Boolean:
		return append(dst, byte(n)), n == 0 || n == 1
	case t.Logical == column.Decimal:
		ok = t.Precision > 18 || n < int64(parse.Pow10[t.Precision]) && n > -int64(parse.Pow10[t.Precision])
	case t.Unsigned:
		ok = n >= 0 && n>>bits == 0
	default:
		ok = n>>(bits-1) == n>>63
	}
	switch t.Physical {
	case column.Int32:
		return binary.LittleEndian.AppendUint32(dst, uint32(n)), ok
	case column.Int64:
		return binary.LittleEndian.AppendUint64(dst, uint64(n)), ok
	}
	length := t.Length
	if t.Physical == column.ByteArray {
		for length = 1; n>>(8*length-1) != n>>63; {
			length++
		}
	}
	for shift := 8 * (length - 1); shift >= 0; shift -= 8 {
		dst = append(dst, byte(n>>shift))
	}
	return dst, ok
}

func appendFloat(dst []byte, x float64, t column.Type) ([]byte, bool) {
	start := len(dst)
	switch t.Physical {
	case column.Double:
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(x))
	case column.Float:
		dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(x)))
	default:
		dst = binary.LittleEndian.AppendUint16(dst, float16.Fromfloat32(float32(x)).Bits())
	}
	return dst, column.FloatOf(dst[start:]) == x || math.IsNaN(x)
}

// momentCast keeps the reading of the clock, so a local timestamp that becomes an instant is taken as UTC.
func momentCast(from, to column.Type) exact {
	perSecond := from.Unit.PerSecond()
	return func(dst, value []byte) ([]byte, bool) {
		var seconds, nanos int64
		switch {
		case from.Physical == column.Int96:
			seconds, nanos = column.Int96Time(value)
		case from.Logical == column.Date:
			seconds = column.IntOf(value) * parse.SecondsPerDay
		default:
			ticks := column.IntOf(value)
			if seconds, nanos = ticks/perSecond, ticks%perSecond*(1e9/perSecond); nanos < 0 {
				seconds, nanos = seconds-1, nanos+1e9
			}
		}
		dst, err := parse.Moment{Seconds: seconds, Nanos: int32(nanos)}.Append(dst, to)
		return dst, err == nil
	}
}
