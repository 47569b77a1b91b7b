package guess

import (
	"strings"
	"time"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parse"
)

// DateFormat is a pattern in strftime's notation.
type DateFormat struct {
	pattern string
	timed   bool
}

// ParseDateFormat checks a pattern. One without a time of day lets any usual time follow it.
func ParseDateFormat(pattern string) (*DateFormat, error) {
	expanded := strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S", "%R", "%H:%M", "%D", "%m/%d/%y",
		"%-", "%", "%:z", "%z").Replace(pattern)
	var verbs []byte
	for i := 0; i < len(expanded); i++ {
		if expanded[i] != '%' {
			continue
		}
		if i++; i == len(expanded) || !strings.Contains("YymbBdejaAHIMSfpzZ%", expanded[i:i+1]) {
			return nil, errs.Usagef("the date format %q has an unknown directive; these are known: "+
				"%%Y %%y %%m %%b %%B %%d %%e %%j %%a %%A %%H %%I %%M %%S %%f %%p %%z %%Z %%F %%T %%R %%D %%%%", pattern)
		}
		verbs = append(verbs, expanded[i])
	}
	has := func(choices string) bool { return strings.ContainsAny(string(verbs), choices) }
	if !has("Yy") || !has("mbBj") {
		return nil, errs.Usagef("the date format %q needs a year and a month, as in %%d/%%m/%%Y", pattern)
	}
	if has("I") != has("p") {
		return nil, errs.Usagef("the date format %q needs both %%I and %%p for a 12-hour clock", pattern)
	}
	return &DateFormat{expanded, has("HIMSfzZ")}, nil
}

// dateParts collects what the directives of a pattern read.
type dateParts struct {
	parse.Moment
	year, month, day, yearDay, hour, minute, second int
	afternoon, halfDays                             bool
}

// Read reads text that is all of one date in this format.
func (f *DateFormat) Read(text []byte) (parse.Moment, bool) {
	l, p := lexer{text: text}, dateParts{month: 1, day: 1, yearDay: 1}
	for i := 0; i < len(f.pattern) && !l.failed; i++ {
		if f.pattern[i] == '%' {
			i++
			p.take(&l, f.pattern[i], f.packed(i))
		} else {
			l.need(l.oneOf(f.pattern[i:i+1]) != 0)
		}
	}
	if p.halfDays {
		l.need(p.hour >= 1 && p.hour <= 12)
		if p.hour %= 12; p.afternoon {
			p.hour += 12
		}
	}
	if f.timed {
		l.addClock(&p.Moment, p.hour, p.minute, p.second)
	} else {
		p.Moment = l.timeOfDay()
	}
	days, ok := parse.Days(p.year, p.month, p.day)
	nextYear, _ := parse.Days(p.year+1, 1, 1)
	days += int64(p.yearDay - 1)
	p.Seconds += days * parse.SecondsPerDay
	return p.Moment, ok && !l.failed && len(l.text) == 0 && p.yearDay > 0 && days < nextYear
}

// packed reports whether the directive at i touches another, as in %Y%m%d, and so needs all its digits.
func (f *DateFormat) packed(i int) bool {
	return i+1 < len(f.pattern) && f.pattern[i+1] == '%' || i >= 3 && f.pattern[i-3] == '%'
}

func (p *dateParts) take(l *lexer, verb byte, packed bool) {
	least := 1
	if packed {
		least = 2
	}
	switch verb {
	case 'Y':
		p.year, _ = l.number(4, 4)
	case 'y': // as POSIX: 1969 to 2068
		p.year, _ = l.number(2, 2)
		p.year = 1969 + (p.year+31)%100
	case 'm':
		p.month, _ = l.number(least, 2)
	case 'b', 'B':
		p.month = l.month()
	case 'd', 'e':
		l.oneOf(" ")
		p.day, _ = l.number(least, 2)
	case 'j':
		p.yearDay, _ = l.number(3, 3)
	case 'a', 'A':
		l.need(l.weekday())
	case 'H', 'I':
		p.hour, _ = l.number(least, 2)
	case 'M':
		p.minute, _ = l.number(2, 2)
	case 'S':
		p.second, _ = l.number(2, 2)
	case 'f':
		l.fraction(&p.Moment)
	case 'p':
		p.halfDays, p.afternoon = true, l.word("PM")
		l.need(p.afternoon || l.word("AM"))
	case 'z', 'Z':
		l.zone(&p.Moment)
	default:
		l.need(l.oneOf("%") != 0)
	}
}

func (l *lexer) weekday() bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if l.word(day.String()) || l.word(day.String()[:3]) {
			return true
		}
	}
	return false
}
