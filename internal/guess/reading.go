package guess

import (
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
)

// Style is how a column spells its numbers or dates.
type Style uint8

// The styles. Standard admits only spellings that have one meaning.
const (
	Standard Style = iota
	DecimalPoint
	DecimalComma
	DayFirst
	MonthFirst
)

// Reading is all that is needed to turn a column's cells into values.
type Reading struct {
	Type  column.Type
	Style Style
}

// Remark is a guess that changes meaning, or a reason not to guess, worded to follow a list of columns.
type Remark string

// TextCells is for a spreadsheet's column of numbers that are stored as text.
const TextCells Remark = "kept as text, as the sheet stores these numbers; --type COLUMN=TYPE converts them"

const (
	nullWords      Remark = "NA, N/A, NULL and \\N are read as NULL; --type COLUMN=string keeps them"
	decimalCommas  Remark = "read with a decimal comma; --decimal-comma=false or --type COLUMN=string turns that off"
	thousands      Remark = "separators of thousands are dropped; --type COLUMN=string keeps them"
	pointAssumed   Remark = "values such as 1.234 are read with a decimal point; pass --decimal-comma if it separates thousands"
	twoWayNumbers  Remark = "kept as text, since values such as 1,234 or 1.234 may be thousands or fractions; choose with --decimal-comma or --decimal-comma=false"
	groupedCodes   Remark = "kept as text, since digits in groups may be codes; --decimal-comma or --decimal-comma=false reads them as numbers"
	signedCodes    Remark = "kept as text, since values such as +49 or 12E3 may be codes; --type COLUMN=double reads them as numbers"
	versions       Remark = "kept as text, since 1.1 and 1.10 are different versions; --type COLUMN=double reads them as numbers"
	exactDecimals  Remark = "read as decimals, since a double would lose digits; --type COLUMN=double rounds them"
	tooManyDigits  Remark = "kept as text, since no number type holds every digit; --type COLUMN=double rounds them"
	daysFirst      Remark = "dates are read with the day first; --date-format sets another order"
	monthsFirst    Remark = "dates are read with the month first; --date-format sets another order"
	twoWayDates    Remark = "kept as text, since dates such as 03/04/2024 may have the day or the month first; choose with --date-format %d/%m/%Y or %m/%d/%Y"
	shortYears     Remark = "kept as text, since a year of two digits names no century; read them with --date-format, such as %d/%m/%y"
	mixedMoments   Remark = "kept as text, since no timestamp type holds them all: some have a time zone and some none, or they are out of range; choose with --type COLUMN='timestamp(us,utc)'"
	nanosecondUnit Remark = "stored in nanoseconds, which Spark cannot read; --type COLUMN='timestamp(us)' stores microseconds if the last digits are zeros"
)

// Survey learns from all the columns at the start of the input which decimal mark it uses.
func (r *Rules) Survey(tallies []Tally) {
	for i := range tallies {
		t := &tallies[i]
		r.pointShown = r.pointShown || t.out&asNumber == asComma && t.numbers[0].Forms&parse.Point != 0
		r.commaShown = r.commaShown || t.out&asNumber == asPoint && t.numbers[1].Forms&parse.Point != 0
	}
}

// shown is the decimal mark that the user chose or that other columns agree on.
func (r *Rules) shown() Style {
	switch {
	case r.DecimalComma != nil && *r.DecimalComma, r.DecimalComma == nil && r.commaShown && !r.pointShown:
		return DecimalComma
	case r.DecimalComma != nil, r.pointShown && !r.commaShown:
		return DecimalPoint
	}
	return Standard
}

// Decide returns the reading of a named column, and what the user should know of it.
func (r *Rules) Decide(t *Tally, name string) (Reading, []Remark) {
	reading, remarks := Reading{Type: column.StringType}, []Remark(nil)
	switch {
	case t.seen == 0:
		reading.Type = column.NullType
	case t.seen&sawValue == 0:
	case t.out&asBool == 0:
		reading.Type = column.BoolType
	case t.out&asDate != asDate:
		reading, remarks = t.decideDates()
	case t.out&asNumber != asNumber:
		reading, remarks = r.decideNumbers(t, name)
	}
	if t.seen&sawNullWord != 0 && reading.Type != column.StringType {
		remarks = append(remarks, nullWords)
	}
	return reading, remarks
}

func keepText(why Remark) (Reading, []Remark) { return Reading{Type: column.StringType}, []Remark{why} }

func (t *Tally) decideDates() (reading Reading, remarks []Remark) {
	reading, order := Reading{t.moments[0].Type(), DayFirst}, daysFirst
	if t.out&asDayFirst != 0 {
		reading, order = Reading{t.moments[1].Type(), MonthFirst}, monthsFirst
	}
	switch {
	case t.seen&sawShortYear != 0:
		return keepText(shortYears)
	case t.out&asDate == 0 && t.seen&sawTwoWays != 0:
		return keepText(twoWayDates)
	case reading.Type == column.StringType:
		return keepText(mixedMoments)
	case t.out&asDate != 0:
		remarks = append(remarks, order)
	}
	if reading.Type.Unit == column.Nanos {
		remarks = append(remarks, nanosecondUnit)
	}
	return reading, remarks
}

// decimalMark returns Standard, with the reason, if the column's numbers cannot be read with confidence.
func (r *Rules) decimalMark(t *Tally) (Style, Remark) {
	shown, mixed := r.shown(), t.seen&sawPlainWhole != 0
	switch {
	case r.DecimalComma != nil && shown == DecimalComma && t.out&asComma != 0,
		r.DecimalComma != nil && shown == DecimalPoint && t.out&asPoint != 0:
		return Standard, ""
	case r.DecimalComma != nil:
		return shown, ""
	case t.out&asPoint != 0 && t.numbers[1].Forms&parse.Point == 0 && shown != DecimalComma:
		return Standard, groupedCodes
	case t.out&asPoint != 0:
		return DecimalComma, ""
	case t.out&asComma != 0 || t.seen&sawTwoWays == 0:
		return DecimalPoint, ""
	case t.numbers[1].Forms&parse.Point == 0 && shown != DecimalComma: // 1.234, and never 1,234
		if r.MayUseComma && shown == Standard {
			return DecimalPoint, pointAssumed
		}
		return DecimalPoint, ""
	case mixed && shown != Standard:
		return shown, ""
	}
	return Standard, twoWayNumbers
}

func (r *Rules) decideNumbers(t *Tally, name string) (reading Reading, remarks []Remark) {
	style, doubt := r.decimalMark(t)
	if doubt != "" {
		remarks = append(remarks, doubt)
	}
	numbers, grouped := &t.numbers[0], t.seen&sawGroup != 0
	if style == DecimalComma {
		numbers, grouped = &t.numbers[1], t.seen&sawCommaGroup != 0
	}
	reading = Reading{numbers.Type(), style}
	fractions := numbers.Forms&parse.Point != 0
	switch {
	case style == Standard:
		return Reading{Type: column.StringType}, remarks
	case looksLikeCodes(numbers):
		return keepText(signedCodes)
	case t.seen&sawSpaceGroup != 0 && !fractions && r.DecimalComma == nil && (r.shown() != DecimalComma || t.seen&sawPlainWhole == 0):
		return keepText(groupedCodes)
	case fractions && namesVersion(name), style == DecimalPoint && t.looksLikeVersions():
		return keepText(versions)
	case reading.Type == column.StringType:
		return keepText(tooManyDigits)
	case reading.Type.Logical == column.Decimal:
		remarks = append(remarks, exactDecimals)
	}
	if style == DecimalComma && fractions && r.DecimalComma == nil {
		remarks = append(remarks, decimalCommas)
	}
	if grouped {
		remarks = append(remarks, thousands)
	}
	return reading, remarks
}

// looksLikeVersions reports whether 3.10 stands beside 3.9, as no program writes numbers,
// and nothing else in the column could not be a version.
func (t *Tally) looksLikeVersions() bool {
	n := &t.numbers[0]
	return t.seen&(sawOneDecimal|sawTenth|sawPlainWhole) == sawOneDecimal|sawTenth && n.Forms == parse.Point && n.Whole <= 2 && n.Scale == 2
}

// namesVersion reports whether a name is version, app_version, osVersion or the like, but not conversion.
func namesVersion(name string) bool {
	lower := strings.ToLower(name)
	before, found := strings.CutSuffix(lower, "version")
	return lower == "ver" || found && (before == "" || strings.HasSuffix(name, "Version") || strings.ContainsAny(before[len(before)-1:], "_-. "))
}

// Fit returns the reading of a column whose type is fixed. Its first cells can only prove a style.
func (r *Rules) Fit(t *Tally, fixed column.Type) (Reading, []Remark) {
	guessed, _ := r.Decide(t, "")
	switch {
	case isMoment(fixed) && t.out&asDate == asMonthFirst:
		return Reading{fixed, DayFirst}, []Remark{daysFirst}
	case isMoment(fixed) && t.out&asDate == asDayFirst:
		return Reading{fixed, MonthFirst}, []Remark{monthsFirst}
	case !isNumeric(fixed):
	case r.DecimalComma != nil:
		return Reading{fixed, r.shown()}, nil
	case guessed.Style == DecimalComma, r.shown() == DecimalComma && t.out&asNumber != asComma:
		return Reading{fixed, DecimalComma}, []Remark{decimalCommas}
	case guessed.Style == DecimalPoint && t.seen&sawGroup != 0:
		return Reading{fixed, DecimalPoint}, []Remark{thousands}
	}
	return Reading{Type: fixed}, nil
}

func isMoment(t column.Type) bool {
	return t.Logical == column.Date || t.Logical == column.Timestamp || t.Physical == column.Int96
}

func isNumeric(t column.Type) bool {
	return t.IsInteger() || t.IsFloat() || t.Logical == column.Decimal
}
