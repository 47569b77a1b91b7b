package xlsx

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
	"github.com/inlay/inlay/internal/render"
)

// numberFormat is what a cell's format says of the meaning of its number.
type numberFormat struct {
	date, clock bool
	elapsed     bool // [h]:mm, which goes past 24 hours
	padding     int  // 5 for 00000, as postcodes are kept
}

// builtInFormat follows ECMA-376, 18.8.30. From 27 on, the formats are East Asian and Thai.
func builtInFormat(id int) numberFormat {
	within := func(from, to int) bool { return id >= from && id <= to }
	return numberFormat{
		date:    within(14, 17) || id == 22 || within(27, 31) || within(34, 36) || within(50, 58) || within(71, 74) || id == 77 || id == 81,
		clock:   within(18, 22) || within(32, 33) || within(45, 47) || within(75, 80),
		elapsed: id == 46 || id == 79,
	}
}

func customFormat(code string) (f numberFormat) {
	if len(code) > 1 && strings.Trim(code, "0") == "" {
		return numberFormat{padding: min(len(code), 30)}
	}
	month := false
	for code = strings.ToLower(code); code != "" && code[0] != ';'; {
		c := code[0]
		switch code = code[1:]; c {
		case '"':
			_, code, _ = strings.Cut(code, `"`)
		case '\\', '_', '*':
			code = code[min(len(code), 1):]
		case '[':
			var inside string
			if inside, code, _ = strings.Cut(code, "]"); inside != "" && strings.Trim(inside, "hms") == "" {
				f.clock, f.elapsed = true, true
			}
		case '#', '?':
			return numberFormat{}
		case 'y', 'd':
			f.date = true
		case 'h', 's':
			f.clock = true
		case 'm':
			month = true
		}
	}
	f.date = f.date || month && !f.clock
	return f
}

const (
	millisPerDay = 1000 * parse.SecondsPerDay
	// Serial numbers count days from the end of 1899, and are one too high before March 1900,
	// which Lotus 1-2-3 gave a 29 February.
	serialOf1970, serialOf1904 = 25569, 1462
	firstTrueSerial            = 61
	serialOf10000              = 2958466
)

// appendNumber appends what a number cell means, as package csv reads it.
func (b *workbook) appendNumber(dst, text []byte, f numberFormat) ([]byte, bool) {
	n, ok := parse.ParseNumber(text)
	if ok && n.IsInteger() && f == (numberFormat{}) {
		return append(dst, text...), true
	}
	value, _ := n.Float(text)
	switch size := math.Abs(value); {
	case !ok:
	case (f.date || f.clock) && value >= 0 && value < serialOf10000-serialOf1904*float64(bit(b.date1904)):
		dst = b.appendMoment(dst, int64(math.Round(value*millisPerDay)), f)
	case f.padding > 0 && value >= 0 && value == math.Trunc(value):
		dst = fmt.Appendf(dst, "%0*.0f", f.padding, value)
	case size == 0 || size >= 1e-5 && size < 1<<53:
		// Excel stores 19.99 as 19.989999999999998.
		dst = strconv.AppendFloat(dst, value, 'f', -1, 64)
	default:
		dst = strconv.AppendFloat(dst, value, 'e', -1, 64)
	}
	return dst, ok
}

func (b *workbook) appendMoment(dst []byte, millis int64, f numberFormat) []byte {
	switch {
	case f.elapsed || millis < millisPerDay && (!f.date || !b.date1904):
		dst = fmt.Appendf(dst, "%02d", millis/3600_000)
		return append(dst, render.AppendTime(nil, millis%3600_000, column.Millis, false)[2:]...)
	case b.date1904:
		millis += serialOf1904 * millisPerDay
	case millis/millisPerDay == firstTrueSerial-1:
		return append(dst, "1900-02-29"...)
	case millis/millisPerDay < firstTrueSerial:
		millis += millisPerDay
	}
	if millis -= serialOf1970 * millisPerDay; !f.clock && millis%millisPerDay == 0 {
		return render.AppendDate(dst, millis/millisPerDay)
	}
	return render.AppendTimestamp(dst, millis, column.Millis, false)
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
