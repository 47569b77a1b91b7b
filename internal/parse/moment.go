package parse

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"github.com/inlay/inlay/internal/column"
)

// SecondsPerDay ignores leap seconds, as Parquet does.
const SecondsPerDay = 86400

// Moment is a date, a time of day, or both.
type Moment struct {
	Seconds int64 // since 1970, or since midnight; in UTC if Zoned
	Nanos   int32
	Digits  uint8 // written after the seconds' point
	Timed   bool  // a time of day was written
	Zoned   bool  // Z or an offset was written
}

// Days counts from 1970 to a date of the proleptic Gregorian calendar, if there is such a date.
func Days(year, month, day int) (int64, bool) {
	if month < 1 || month > 12 || day < 1 {
		return 0, false
	}
	length := 30 + (month+month>>3)&1
	if month == 2 {
		if length = 28; year%4 == 0 && (year%100 != 0 || year%400 == 0) {
			length = 29
		}
	}
	// Years start in March, so that the leap day is last, and far enough back to be positive.
	const eras = 1 << 22
	y, m := uint64(int64(year)+400*eras), uint64(month-3)
	if month < 3 {
		y, m = y-1, m+12
	}
	return int64(y*365+y/4-y/100+y/400+(153*m+2)/5) + int64(day) - 719469 - 146097*eras, day <= length
}

// Timestamp reads an ISO 8601 date, with or without a time of day after T or a space.
// A year of other than four digits needs a sign.
func Timestamp(text []byte) (Moment, bool) {
	days, rest, ok := scanDate(text)
	if !ok || len(rest) == 0 {
		return Moment{Seconds: days * SecondsPerDay}, ok
	}
	m, ok := Clock(rest[1:])
	m.Seconds += days * SecondsPerDay
	return m, ok && (rest[0] == ' ' || rest[0]|0x20 == 't')
}

func scanDate(text []byte) (days int64, rest []byte, ok bool) {
	start := 0
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		start = 1
	}
	digits, end := digitRun(0, text, start)
	if end-start < 4 || end-start > 4+5*start || len(text) < end+6 || text[end] != '-' || text[end+3] != '-' {
		return 0, nil, false
	}
	year := int(digits)
	if text[0] == '-' {
		year = -year
	}
	days, ok = Days(year, twoDigits(text[end+1:]), twoDigits(text[end+4:]))
	return days, text[end+6:], ok
}

// twoDigits returns a value that is too large for any field if they are not digits.
func twoDigits(text []byte) int {
	if len(text) < 2 || text[0]-'0' > 9 || text[1]-'0' > 9 {
		return 100
	}
	return int(text[0]-'0')*10 + int(text[1]-'0')
}

// ClockWord reads the eight bytes of HH:MM:SS as seconds since midnight.
func ClockWord(word uint64) (int64, bool) {
	word ^= 0x30303A30303A3030
	pairs := word * (10<<8 + 1) >> 8 & 0x00FF0000FF0000FF
	// A top bit is set by a digit above 9, a colon above 0, and a pair above 23 or 59.
	wrong := (word + 0x76767F76767F7676 | word | (pairs + 0x0044000044000068)) & 0x8080808080808080
	return int64(pairs*(3600<<24+60)>>24&0xFFFFFF + pairs>>48), wrong == 0
}

// Clock reads HH:MM or HH:MM:SS, a fraction of a second, and a zone. An offset is subtracted,
// so Seconds may lie outside the day.
func Clock(text []byte) (m Moment, ok bool) {
	m.Timed = true
	switch {
	case len(text) >= 8 && text[5] == ':':
		m.Seconds, ok = ClockWord(binary.LittleEndian.Uint64(text))
		if text = text[8:]; len(text) > 1 && (text[0] == '.' || text[0] == ',') {
			size := m.ScanFraction(text[1:])
			text, ok = text[1+size:], ok && size > 0
		}
	case len(text) >= 5 && text[2] == ':':
		hour, minute := twoDigits(text), twoDigits(text[3:])
		m.Seconds, text, ok = int64(hour*3600+minute*60), text[5:], hour < 24 && minute < 60
	}
	if ok && len(text) > 0 {
		var offset int64
		offset, ok = Zone(text)
		m.Seconds, m.Zoned = m.Seconds-offset, true
	}
	return m, ok
}

// ScanFraction sets Nanos and Digits from up to nine digits, and returns how many there are.
func (m *Moment) ScanFraction(text []byte) int {
	value, size := digitRun(0, text[:min(len(text), 9)], 0)
	m.Nanos, m.Digits = int32(value*Pow10[9-size]), uint8(size)
	return size
}

// Zone reads Z, UTC, GMT, ±HH, ±HHMM or ±HH:MM, after an optional space, as seconds east of UTC.
func Zone(text []byte) (int64, bool) {
	if len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	switch string(text) {
	case "Z", "z", "UTC", "GMT":
		return 0, true
	}
	if len(text) < 3 || text[0] != '+' && text[0] != '-' {
		return 0, false
	}
	hour, minute := twoDigits(text[1:]), 0
	switch {
	case len(text) == 5 || len(text) == 6 && text[3] == ':':
		minute = twoDigits(text[len(text)-2:])
	case len(text) != 3:
		return 0, false
	}
	offset := int64(hour*3600 + minute*60)
	if text[0] == '-' {
		offset = -offset
	}
	return offset, hour < 24 && minute < 60
}

var (
	errNotMoment = errors.New("it is not an ISO 8601 date or time")
	errSubUnit   = errors.New("it would lose a fraction of a second")
	errZoned     = errors.New("it has a time zone and the type has none")
	errTimed     = errors.New("it has a time of day")
)

// In returns the moment as a count of unit, if that is exact and in range.
func (m Moment) In(unit column.Unit) (int64, error) {
	per := unit.PerSecond()
	part := int64(m.Nanos) * per / 1e9
	if part*1e9 != int64(m.Nanos)*per {
		return 0, errSubUnit
	}
	high, low := bits.Mul64(uint64(m.Seconds), uint64(per))
	low, carry := bits.Add64(low, uint64(part), 0)
	if int64(high+carry)-m.Seconds>>63&per != int64(low)>>63 {
		return 0, errRange
	}
	return int64(low), nil
}

// Append appends the moment as a date, time, timestamp or INT96.
// A moment without a zone is taken as UTC if the type is.
func (m Moment) Append(dst []byte, t column.Type) ([]byte, error) {
	second := (m.Seconds%SecondsPerDay + SecondsPerDay) % SecondsPerDay
	days := (m.Seconds - second) / SecondsPerDay
	switch {
	case t.Physical == column.Int96:
		const julian1970 = 2440588
		if days+julian1970 != int64(int32(days+julian1970)) {
			return dst, errRange
		}
		return appendInt(appendInt(dst, second*1e9+int64(m.Nanos), 8), days+julian1970, 4), nil
	case m.Zoned && !t.UTC:
		return dst, errZoned
	case t.Logical == column.Date:
		if second != 0 || m.Nanos != 0 {
			return dst, errTimed
		}
		if days < math.MinInt32 || days > math.MaxInt32 {
			return dst, errRange
		}
		return appendInt(dst, days, 4), nil
	case t.Logical == column.Time:
		m.Seconds = second
	}
	value, err := m.In(t.Unit)
	if err != nil {
		return dst, err
	}
	return appendInt(dst, value, t.Width()), nil
}

func momentFunc(t column.Type) Func {
	read := Timestamp
	if t.Logical == column.Time {
		read = Clock
	}
	return func(dst, text []byte) ([]byte, error) {
		m, ok := read(text)
		if !ok {
			return dst, errNotMoment
		}
		return m.Append(dst, t)
	}
}
