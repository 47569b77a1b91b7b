package guess

import (
	"bytes"
	"time"

	"github.com/inlay/inlay/internal/parse"
)

// date is a cell read with the day first and with the month first.
type date struct {
	moments [2]parse.Moment
	fits    readings
	marks   marks
}

func eitherWay(m parse.Moment) date { return date{moments: [2]parse.Moment{m, m}, fits: asDate} }

func (r *Rules) readDate(text []byte) date {
	if r.DateFormat != nil {
		if m, ok := r.DateFormat.Read(text); ok {
			return eitherWay(m)
		}
	}
	if m, ok := parse.Timestamp(text); ok {
		return eitherWay(m)
	}
	if d := readSpelledDate(text); r.DateFormat == nil || d.marks&sawDayMonth == 0 {
		return d
	}
	return date{}
}

// lexer takes the parts of a date off the start of text. After a part is missing, failed stays set.
type lexer struct {
	text   []byte
	failed bool
}

func (l *lexer) need(ok bool) { l.failed = l.failed || !ok }

func (l *lexer) number(least, most int) (value, size int) {
	size = min(countDigits(l.text), most)
	for _, c := range l.text[:size] {
		value = value*10 + int(c-'0')
	}
	l.text = l.text[size:]
	l.need(size >= least)
	return value, size
}

// oneOf takes one of the given bytes, or returns 0.
func (l *lexer) oneOf(choices string) byte {
	for i := range len(choices) {
		if len(l.text) > 0 && l.text[0] == choices[i] {
			l.text = l.text[1:]
			return choices[i]
		}
	}
	return 0
}

// word takes the given word in any letter case.
func (l *lexer) word(word string) bool {
	if len(l.text) < len(word) || l.text[0]|0x20 != word[0]|0x20 || !bytes.EqualFold(l.text[:len(word)], []byte(word)) {
		return false
	}
	l.text = l.text[len(word):]
	return true
}

// month takes an English name, whole or cut short, or returns 0.
func (l *lexer) month() int {
	if countDigits(l.text) > 0 {
		return 0
	}
	for m := time.January; m <= time.December; m++ {
		if name := m.String(); l.word(name) || m == time.September && l.word("Sept") || l.word(name[:3]) {
			return int(m)
		}
	}
	return 0
}

// halfDay takes AM or PM and returns the hour of the day.
func (l *lexer) halfDay(hour int) (int, bool) {
	switch {
	case l.word("AM"):
		l.need(hour >= 1 && hour <= 12)
		return hour % 12, true
	case l.word("PM"):
		l.need(hour >= 1 && hour <= 12)
		return hour%12 + 12, true
	}
	return hour, false
}

func (l *lexer) fraction(m *parse.Moment) {
	size := m.ScanFraction(l.text)
	l.text = l.text[size:]
	l.need(size > 0)
}

// zone takes the rest of the text.
func (l *lexer) zone(m *parse.Moment) {
	offset, ok := parse.Zone(l.text)
	m.Seconds, m.Zoned, l.text = m.Seconds-offset, true, nil
	l.need(ok)
}

func (l *lexer) addClock(m *parse.Moment, hour, minute, second int) {
	m.Seconds, m.Timed = m.Seconds+int64(hour*3600+minute*60+second), true
	l.need(hour < 24 && minute < 60 && second < 60)
}

// timeOfDay takes what follows a date: nothing, or a time such as 9:05, 9:05:30.5 PM or 21:05 +01:00.
func (l *lexer) timeOfDay() (m parse.Moment) {
	if len(l.text) == 0 {
		return m
	}
	l.oneOf(",")
	l.need(l.oneOf(" T") != 0)
	hour, _ := l.number(1, 2)
	l.need(l.oneOf(":") != 0)
	minute, _ := l.number(2, 2)
	second := 0
	if l.oneOf(":") != 0 {
		if second, _ = l.number(2, 2); l.oneOf(".,") != 0 {
			l.fraction(&m)
		}
	}
	if len(l.text) > 0 {
		_ = l.oneOf(" ") != 0 || l.word("\u202f")
		hour, _ = l.halfDay(hour)
	}
	if len(l.text) > 0 {
		l.zone(&m)
	}
	l.addClock(&m, hour, minute, second)
	return m
}

// readSpelledDate reads 31/01/2024, 1-31-2024, 31.01.2024, 2024/01/31, 31 Jan 2024 and Jan 31, 2024.
func readSpelledDate(text []byte) (d date) {
	l := lexer{text: text}
	year, month, day, marks := l.calendar()
	clock := l.timeOfDay()
	// Other years are more likely parts of codes. 9999 stands for "no end".
	if l.failed || (year < 1000 || year > 2999) && year != 9999 {
		return date{}
	}
	for i := range 2 {
		if days, ok := parse.Days(year, month, day); ok {
			d.fits |= asDayFirst << i
			d.moments[i] = clock
			d.moments[i].Seconds += days * parse.SecondsPerDay
		}
		if marks&sawDayMonth != 0 {
			month, day = day, month
		}
	}
	if d.marks = marks; d.fits == asDate && d.moments[0] != d.moments[1] {
		d.marks |= sawTwoWays
	}
	return d
}

func (l *lexer) calendar() (year, month, day int, seen marks) {
	if month = l.month(); month != 0 {
		l.oneOf(".")
		l.need(l.oneOf(" -") != 0)
		day, _ = l.number(1, 2)
		l.oneOf(",")
		l.need(l.oneOf(" -") != 0)
		year, _ = l.number(4, 4)
		return year, month, day, 0
	}
	first, size := l.number(1, 4)
	separator := l.oneOf("/.- ")
	if size == 4 {
		least := 2 // 2024.1.5 is a version
		if separator == '/' {
			least = 1
		}
		month, _ = l.number(least, 2)
		l.need(separator != 0 && l.oneOf("/.-") == separator)
		day, _ = l.number(least, 2)
		return first, month, day, 0
	}
	if month = l.month(); month == 0 {
		month, _ = l.number(1, 2)
		seen = sawDayMonth
		l.need(separator != ' ')
	}
	l.need(size <= 2 && separator != 0 && l.oneOf("/.- ") == separator)
	if year, size = l.number(2, 4); size == 2 && separator != '.' {
		year, seen = 2000+year, seen|sawShortYear
	}
	return year, month, first, seen
}
