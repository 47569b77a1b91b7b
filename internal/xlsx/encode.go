package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parse"
)

// A cellFunc finishes a <c> element, given the text of its value. A value that a
// cell of its own kind cannot hold exactly gets a string cell.
type cellFunc func(dst, text []byte) ([]byte, error)

func (s *styles) cellFunc(f *column.Field) cellFunc {
	switch t := f.Type; {
	case f.Kind != column.Leaf || t.UTC: // A cell has no time zone.
	case t.Logical == column.Date || t.Logical == column.Timestamp || t.Physical == column.Int96:
		return s.appendTimestamp
	case t.Logical == column.Time:
		return s.appendTime
	case t.IsFloat():
		return appendFloat
	case t.IsInteger() || t.Logical == column.Decimal:
		return appendExact
	case t.Physical == column.Boolean:
		return func(dst, text []byte) ([]byte, error) {
			return appendValue(append(dst, ` t="b"`...), []byte{byte('0' + bit(text[0] == 't'))}), nil
		}
	}
	return appendText
}

func appendValue(dst, value []byte) []byte {
	return append(append(append(dst, "><v>"...), value...), "</v></c>"...)
}

func appendStyle(dst []byte, style int) []byte {
	return append(strconv.AppendInt(append(dst, ` s="`...), int64(style), 10), '"')
}

// appendFloat leaves out what Excel lacks: NaN, infinities and subnormal numbers.
func appendFloat(dst, text []byte) ([]byte, error) {
	if n, size := parse.ScanNumber(text); size == 0 || n.Whole < -306 {
		return appendText(dst, text)
	}
	return appendValue(dst, text), nil
}

// appendExact writes numbers of up to 15 digits, as Excel shows the rest as zeros.
func appendExact(dst, text []byte) ([]byte, error) {
	digits := text
	if bytes.IndexByte(text, '.') >= 0 {
		digits = bytes.TrimRight(text, "0")
	}
	if n, _ := parse.ScanNumber(digits); n.Whole-n.Exponent > 15 || n.Whole < -306 {
		return appendText(dst, text)
	}
	return appendValue(dst, text), nil
}

func (s *styles) appendTimestamp(dst, text []byte) ([]byte, error) {
	m, ok := parse.Timestamp(text)
	m.Seconds += serialOf1970 * parse.SecondsPerDay
	switch days := m.Seconds / parse.SecondsPerDay; {
	case !ok || days < firstTrueSerial || days >= serialOf10000:
		return appendText(dst, text)
	case !m.Timed:
		return appendSerial(dst, text, m, s.date, s.date)
	}
	return appendSerial(dst, text, m, s.timestamp, s.fineTimestamp)
}

func (s *styles) appendTime(dst, text []byte) ([]byte, error) {
	m, ok := parse.Clock(text)
	if !ok {
		return appendText(dst, text)
	}
	return appendSerial(dst, text, m, s.time, s.fineTime)
}

// appendSerial writes days and their fraction, which spreadsheets keep to the millisecond.
func appendSerial(dst, text []byte, m parse.Moment, style, fineStyle int) ([]byte, error) {
	millis, err := m.In(column.Millis)
	if err != nil {
		return appendText(dst, text)
	}
	if m.Nanos != 0 {
		style = fineStyle
	}
	var buffer [32]byte
	return appendValue(appendStyle(dst, style), strconv.AppendFloat(buffer[:0], float64(millis)/millisPerDay, 'f', -1, 64)), nil
}

// maxCellUnits is the most UTF-16 units that a cell holds.
const maxCellUnits = 32767

// appendText writes an inline string, which is never taken for a formula.
func appendText(dst, text []byte) ([]byte, error) {
	if len(text) > maxCellUnits && len(utf16.Encode(bytes.Runes(text[:min(len(text), 4*maxCellUnits)]))) > maxCellUnits {
		return dst, errs.Unsupportedf("the text is longer than the %d characters that a cell holds; leave the column out with --columns", maxCellUnits)
	}
	dst = append(dst, ` t="inlineStr"><is><t xml:space="preserve">`...)
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		_, isEscape := escapeAt(text)
		switch {
		case r == utf8.RuneError && size == 1:
			return dst, errors.New("the text is not UTF-8")
		case r == '<' || r == '>' || r == '&' || r == '\r':
			dst = append(strconv.AppendInt(append(dst, "&#"...), int64(r), 10), ';')
		case r < ' ' && r != '\t' && r != '\n' || r == 0xFFFE || r == 0xFFFF || isEscape:
			dst = fmt.Appendf(dst, "_x%04X_", r)
		default:
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
	return append(dst, "</t></is></c>"...), nil
}
