package parse

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/x448/float16"

	"github.com/inlay/inlay/internal/column"
)

// Func appends the stored form of text, as column.Values holds it. After an error, dst is as it was.
// A Func is safe for concurrent use. It does not trim spaces and knows no word for NULL.
type Func func(dst, text []byte) ([]byte, error)

// Error reports text that is not a value of a type.
type Error struct {
	Text  string // cut short if long
	Type  column.Type
	Cause error
}

// NewError returns an *Error.
func NewError(text []byte, t column.Type, cause error) error { return &Error{Excerpt(text), t, cause} }

func (e *Error) Error() string {
	return fmt.Sprintf("cannot read %q as %s: %v", e.Text, e.Type, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// Excerpt returns the start of text, for a message.
func Excerpt(text []byte) string {
	end := 60
	if len(text) <= end {
		return string(text)
	}
	for end > 56 && !utf8.RuneStart(text[end]) {
		end--
	}
	return string(text[:end]) + "…"
}

// For returns the Func of a type. It never wraps or drops a digit: a float must be less than
// one unit of the last non-zero digit away. Its errors are of type *Error.
func For(t column.Type) Func { return described(t, bare(t, false)) }

// Nearest is For, but a float type takes the nearest value however many digits are written.
func Nearest(t column.Type) Func { return described(t, bare(t, true)) }

// DropsZeros reports whether t is a type of numbers, and text a number with needless zeros in front.
func DropsZeros(text []byte, t column.Type) bool {
	if !t.IsInteger() && !t.IsFloat() && t.Logical != column.Decimal {
		return false
	}
	n, _ := ScanNumber(text)
	return n.Form&Padded != 0
}

func described(t column.Type, f Func) Func {
	return func(dst, text []byte) ([]byte, error) {
		out, err := f(dst, text)
		if err != nil {
			return dst, NewError(text, t, err)
		}
		return out, nil
	}
}

func bare(t column.Type, round bool) Func {
	switch {
	case t.Logical == column.Null:
		return func(dst, _ []byte) ([]byte, error) { return dst, errors.New("the column holds only NULL") }
	case t.IsText():
		return textFunc(t)
	case t.Logical == column.UUID:
		return appendUUID
	case t.Logical == column.Interval:
		return appendInterval
	case t.Logical == column.Date || t.Logical == column.Time || t.Logical == column.Timestamp || t.Physical == column.Int96:
		return momentFunc(t)
	case t.IsFloat():
		return floatFunc(t.Width(), round)
	case t.Physical == column.Boolean:
		return appendBool
	case t.Physical == column.Int32 || t.Physical == column.Int64:
		return integerFunc(t)
	case t.Logical == column.Decimal:
		return wideDecimalFunc(t)
	}
	return binaryFunc(t.Length)
}

func textFunc(t column.Type) Func {
	return func(dst, text []byte) ([]byte, error) {
		if !utf8.Valid(text) {
			return dst, errors.New("it is not UTF-8")
		}
		if t.Logical == column.JSON && !json.Valid(text) {
			return dst, errors.New("it is not JSON")
		}
		return append(dst, text...), nil
	}
}

func appendBool(dst, text []byte) ([]byte, error) {
	switch strings.ToLower(string(text)) {
	case "true", "t", "yes", "y", "1":
		return append(dst, 1), nil
	case "false", "f", "no", "n", "0":
		return append(dst, 0), nil
	}
	return dst, errors.New("it is not true or false")
}

// ErrRounded is the cause of an Error that Nearest would not give.
var ErrRounded = errors.New("it has more digits than the type holds")

func floatFunc(width int, round bool) Func {
	return func(dst, text []byte) ([]byte, error) {
		n, ok := ParseNumber(text)
		if !ok {
			return dst, errNotNumber
		}
		value, faithful := n.Float(text)
		finite, wide := n.Form&(Infinite|NaN) == 0, value
		switch width {
		case 8:
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(value))
		case 4:
			if finite { // Going through the double would round twice.
				value, _ = strconv.ParseFloat(string(text), 32)
			}
			dst = binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(value)))
		default:
			half := float16.Fromfloat32(float32(value))
			dst, value = binary.LittleEndian.AppendUint16(dst, half.Bits()), float64(half.Float32())
		}
		switch {
		case !finite:
		case math.IsInf(value, 0):
			return dst, errRange
		case !round && (!faithful || value != wide) && !n.holds(value, text):
			return dst, ErrRounded
		}
		return dst, nil
	}
}

func appendUUID(dst, text []byte) (_ []byte, err error) {
	var digits [32]byte
	if len(text) == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' {
		text = append(append(append(append(append(digits[:0], text[:8]...), text[9:13]...), text[14:18]...), text[19:23]...), text[24:]...)
	}
	if len(text) == 32 {
		if dst, err = hex.AppendDecode(dst, text); err == nil {
			return dst, nil
		}
	}
	return dst, errors.New("it is not 32 hexadecimal digits")
}

// appendInterval reads months, days and seconds, as in P14M3DT4.5S.
func appendInterval(dst, text []byte) ([]byte, error) {
	rest, ok := bytes.CutPrefix(text, []byte("P"))
	for i, mark := range []string{"M", "DT", "S"} {
		part, after, found := bytes.Cut(rest, []byte(mark))
		limbs, negative, err := magnitude(nil, part, 10, i/2*3)
		if ok = ok && found && err == nil && !negative && limbs[0] <= math.MaxUint32; !ok {
			break
		}
		dst, rest = binary.LittleEndian.AppendUint32(dst, uint32(limbs[0])), after
	}
	if !ok || len(rest) > 0 {
		return dst, errors.New("it is not written as P14M3DT4.5S")
	}
	return dst, nil
}

func binaryFunc(length int) Func {
	return func(dst, text []byte) ([]byte, error) {
		out, err := base64.StdEncoding.AppendDecode(dst, text)
		if err != nil {
			return dst, errors.New("it is not base64")
		}
		if size := len(out) - len(dst); length > 0 && size != length {
			return dst, fmt.Errorf("it has %d bytes", size)
		}
		return out, nil
	}
}
