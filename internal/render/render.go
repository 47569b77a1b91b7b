// Package render is the one place where a value becomes text: for CSV, JSON, statistics,
// terminals and the web page. Nothing is rounded or cut, and nothing is escaped for display.
package render

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/inlay/inlay/internal/column"
)

// Appender appends the text of one value, given as column.Values holds it.
// It keeps no state, and may write to all of the spare capacity of dst.
type Appender func(dst, value []byte) []byte

var le = binary.LittleEndian

// Text returns the Appender of a type's plain text. Strings are copied as they are,
// even if they are not valid UTF-8.
func Text(t column.Type) Appender {
	switch t.Logical {
	case column.String, column.Enum, column.JSON:
		return func(dst, v []byte) []byte { return append(dst, v...) }
	case column.Null:
		return func(dst, _ []byte) []byte { return dst }
	case column.UUID:
		return appendUUID
	case column.Interval:
		return appendInterval
	case column.Float16:
		return appendFloat16
	case column.Decimal:
		return decimalText(t)
	case column.Date:
		return func(dst, v []byte) []byte { return AppendDate(dst, column.IntOf(v)) }
	case column.Time:
		return func(dst, v []byte) []byte { return AppendTime(dst, column.IntOf(v), t.Unit, t.UTC) }
	case column.Timestamp:
		return func(dst, v []byte) []byte { return AppendTimestamp(dst, column.IntOf(v), t.Unit, t.UTC) }
	}
	return physicalText(t)
}

func physicalText(t column.Type) Appender {
	switch {
	case t.Physical == column.Boolean:
		return func(dst, v []byte) []byte { return strconv.AppendBool(dst, v[0] != 0) }
	case t.Physical == column.Int32 && t.Unsigned:
		return func(dst, v []byte) []byte { return appendInt(dst, int64(le.Uint32(v))) }
	case t.Physical == column.Int64 && t.Unsigned:
		return func(dst, v []byte) []byte { return strconv.AppendUint(dst, le.Uint64(v), 10) }
	case t.Physical == column.Int32 || t.Physical == column.Int64:
		return func(dst, v []byte) []byte { return appendInt(dst, column.IntOf(v)) }
	case t.Physical == column.Int96:
		return appendInt96
	case t.Physical == column.Float:
		return func(dst, v []byte) []byte { return AppendFloat(dst, math.Float32frombits(le.Uint32(v))) }
	case t.Physical == column.Double:
		return func(dst, v []byte) []byte { return AppendDouble(dst, math.Float64frombits(le.Uint64(v))) }
	}
	return base64.StdEncoding.AppendEncode
}

// JSON returns the Appender of a type's JSON, which is always valid and on one line.
// Booleans and numbers, decimals too, are bare. NaN and the infinities are the strings
// "NaN", "Infinity" and "-Infinity". All else is the plain text as a string.
func JSON(t column.Type) Appender {
	text := Text(t)
	switch {
	case t.Logical == column.Null:
		return func(dst, _ []byte) []byte { return append(dst, "null"...) }
	case t.Logical == column.JSON:
		return appendEmbedded
	case t.IsText():
		return AppendQuoted
	case t.IsFloat():
		return func(dst, v []byte) []byte { return quoteNonFinite(text(dst, v), len(dst)) }
	case isBare(t):
		return text
	}
	return func(dst, v []byte) []byte { return append(text(append(dst, '"'), v), '"') }
}

// isBare reports whether a type's plain text is a JSON number or boolean.
func isBare(t column.Type) bool {
	if t.Logical == column.Unknown {
		t.Logical = column.None
	}
	return t.Physical == column.Boolean || t.IsInteger() || t.IsFloat() || t.Logical == column.Decimal
}

// String is the plain text of one value.
func String(t column.Type, value []byte) string { return string(Text(t)(nil, value)) }

// quoteNonFinite respells the float at dst[start:] if JSON has no number for it.
func quoteNonFinite(dst []byte, start int) []byte {
	switch last := dst[len(dst)-1]; {
	case last <= '9':
		return dst
	case last == 'N':
		return append(dst[:start], `"NaN"`...)
	case dst[start] == '-':
		return append(dst[:start], `"-Infinity"`...)
	}
	return append(dst[:start], `"Infinity"`...)
}

// appendEmbedded appends a value of a JSON column as JSON, or as a string if it is not JSON.
func appendEmbedded(dst, v []byte) []byte {
	out := bytes.NewBuffer(dst)
	if !utf8.Valid(v) || json.Compact(out, v) != nil {
		return AppendQuoted(dst, v)
	}
	return out.Bytes()
}

func appendUUID(dst, v []byte) []byte {
	for _, n := range [...]int{4, 2, 2, 2} {
		dst, v = append(hex.AppendEncode(dst, v[:n]), '-'), v[n:]
	}
	return hex.AppendEncode(dst, v)
}
