package render

import (
	"bytes"
	"strconv"

	"github.com/inlay/inlay/internal/column"
)

const secondsPerDay = 86400

// floorDiv divides by a positive number, and leaves a remainder that is not negative.
func floorDiv(n, by int64) (quotient, remainder int64) {
	quotient, remainder = n/by, n%by
	if remainder < 0 {
		return quotient - 1, remainder + by
	}
	return quotient, remainder
}

// civil turns days from 1970 into a date. It counts years from March, so that the leap day
// is last, and from far enough back that nothing is negative.
func civil(days int64) (year, month, day int) {
	const eras, daysPerEra = 1 << 20, 146097 // of 400 years
	quarters := 4*uint64(days+719468+eras*daysPerEra) + 3
	century, quarters := quarters/daysPerEra, quarters%daysPerEra|3
	ofCentury, ofYear := quarters/1461, quarters%1461/4
	fifths := 5*ofYear + 461
	nextYear := count(fifths/153 > 12)
	return int(100*century+ofCentury) - 400*eras + nextYear, int(fifths/153) - 12*nextYear, int(fifths%153/5) + 1
}

// AppendDate appends a count of days from 1970 in ISO 8601. A year outside 0 to 9999 has a sign.
func AppendDate(dst []byte, days int64) []byte {
	year, month, day := civil(days)
	switch {
	case year < 0:
		dst, year = append(dst, '-'), -year
	case year > 9999:
		dst = append(dst, '+')
	}
	if year > 9999 {
		dst = strconv.AppendInt(dst, int64(year/10000), 10)
	}
	d := digits8(uint64(year%10000*10000+month*100+day)) | zeros
	dst = le.AppendUint64(dst, d&0xffffffff|'-'<<32|d>>32&0xffff<<40|'-'<<56)
	return le.AppendUint16(dst, uint16(d>>48))
}

// clock spells a second of the day as the eight characters of HH:MM:SS.
func clock(second uint64) uint64 {
	minute := second * 139811 >> 23
	hour := minute * 1093 >> 16
	lanes := hour | (minute-hour*60)<<24 | (second-minute*60)<<48
	tens := lanes * 103 >> 10 & 0x000f_00000f_00000f
	return lanes<<8 - tens*(10<<8-1) | 0x3030_3a_3030_3a_3030
}

// putFraction writes a part of a second and returns its length: nothing for a whole second,
// three digits for milliseconds, else six, or nine where six are too few.
func putFraction(out *[16]byte, part uint64, unit column.Unit) int {
	if part == 0 {
		return 0
	}
	out[0] = '.'
	switch unit {
	case column.Millis:
		le.PutUint64(out[1:], (digits8(part)|zeros)>>40)
		return 4
	case column.Micros:
		le.PutUint64(out[1:], (digits8(part)|zeros)>>16)
		return 7
	}
	le.PutUint64(out[1:], digits8(part/10)|zeros)
	out[9] = byte('0' + part%10)
	if part%1000 == 0 {
		return 7
	}
	return 10
}

func appendClock(dst []byte, second, part uint64, unit column.Unit, utc bool) []byte {
	dst, out := spare(le.AppendUint64(dst, clock(second)))
	dst = dst[:len(dst)+putFraction((*[16]byte)(out[:]), part, unit)]
	if utc {
		dst = append(dst, 'Z')
	}
	return dst
}

// AppendTime appends a time of day. One outside the day keeps its sign and all of its hours.
func AppendTime(dst []byte, ticks int64, unit column.Unit, utc bool) []byte {
	magnitude := uint64(ticks)
	if ticks < 0 {
		dst, magnitude = append(dst, '-'), -magnitude
	}
	second, part := splitSecond(magnitude, unit)
	if tens := second / 36000; second >= secondsPerDay {
		dst = appendInt(dst, int64(tens))
		at := len(dst)
		dst = appendClock(dst, second%36000, part, unit, utc)
		return append(dst[:at], dst[at+1:]...)
	}
	return appendClock(dst, second, part, unit, utc)
}

// AppendTimestamp appends a timestamp in ISO 8601, with Z if it is an instant.
func AppendTimestamp(dst []byte, ticks int64, unit column.Unit, utc bool) []byte {
	seconds, part := floorDiv(ticks, unit.PerSecond())
	return appendInstant(dst, seconds, part, unit, utc)
}

func appendInstant(dst []byte, seconds, part int64, unit column.Unit, utc bool) []byte {
	days, second := floorDiv(seconds, secondsPerDay)
	return appendClock(append(AppendDate(dst, days), 'T'), uint64(second), uint64(part), unit, utc)
}

func appendInt96(dst, v []byte) []byte {
	seconds, nanos := column.Int96Time(v)
	return appendInstant(dst, seconds, nanos, column.Nanos, false)
}

// appendInterval appends months, days and milliseconds as an ISO 8601 duration: P14M3DT4.5S.
func appendInterval(dst, v []byte) []byte {
	dst = append(appendInt(append(dst, 'P'), int64(le.Uint32(v))), 'M')
	dst = append(appendInt(dst, int64(le.Uint32(v[4:]))), "DT"...)
	dst = placePoint(appendInt(dst, int64(le.Uint32(v[8:]))), len(dst), 3)
	return append(bytes.TrimSuffix(bytes.TrimRight(dst, "0"), []byte(".")), 'S')
}

// splitSecond divides by constants, which the compiler turns into multiplications.
func splitSecond(ticks uint64, unit column.Unit) (seconds, part uint64) {
	switch unit {
	case column.Millis:
		return ticks / 1e3, ticks % 1e3
	case column.Micros:
		return ticks / 1e6, ticks % 1e6
	}
	return ticks / 1e9, ticks % 1e9
}

// timestampPutter returns a function that writes what AppendTimestamp appends,
// and spells a date only when the day changes.
func timestampPutter(t column.Type) func(*slot, int64) int {
	var (
		date          [24]byte
		dateSize      int
		midnight, end int64 // of the day in date
	)
	ticksPerDay := t.Unit.PerSecond() * secondsPerDay
	return func(out *slot, ticks int64) int {
		if ticks < midnight || ticks >= end {
			days, since := floorDiv(ticks, ticksPerDay)
			dateSize = len(append(AppendDate(date[:0], days), 'T'))
			// On the first and last days these wrap, so that no value lies between them.
			midnight, end = ticks-since, ticks-since+ticksPerDay
		}
		second, part := splitSecond(uint64(ticks-midnight), t.Unit)
		*(*[24]byte)(out[:]) = date
		at := dateSize
		le.PutUint64(out[at:], clock(second))
		at += 8 + putFraction((*[16]byte)(out[at+8:]), part, t.Unit)
		if t.UTC {
			out[at] = 'Z'
			at++
		}
		return at
	}
}
