// Package guess finds the type of a column of text cells, and how its numbers and dates are spelled.
//
// Every cell rules out the readings that it does not fit. What is left decides, so the result
// does not depend on the order of the cells or on how they were shared among workers.
package guess

import (
	"github.com/inlay/inlay/internal/parse"
)

// Rules are what all the columns of one input share. They are not changed once cells are read.
type Rules struct {
	DecimalComma *bool
	DateFormat   *DateFormat // replaces the search for the order of day and month
	// MayUseComma says that decimal commas would be no surprise, as in a file with semicolons.
	MayUseComma bool

	// What the columns showed at the start of the input; see Survey.
	pointShown, commaShown bool
}

// readings is a set of ways to read a column. The second of each pair follows the first.
type readings uint8

const (
	asPoint readings = 1 << iota
	asComma
	asDayFirst
	asMonthFirst
	asBool

	asNumber   = asPoint | asComma
	asDate     = asDayFirst | asMonthFirst
	asAnything = asNumber | asDate | asBool
)

// marks are things that some cell showed.
type marks uint16

const (
	sawValue marks = 1 << iota
	sawEmptyString
	sawNullWord
	sawTwoWays    // its value depends on the reading
	sawPlainWhole // an integer without separators
	sawSpaceGroup // thousands apart by a plain space, as in a phone number
	sawGroup      // any separator of thousands, when read with a decimal point
	sawCommaGroup // the same, when read with a decimal comma
	sawDayMonth   // a date whose day and month are numbers, before the year
	sawShortYear  // the same, with two digits for the year
	sawOneDecimal // 3.9
	sawTenth      // 3.10
)

// Tally is what the cells of a column have shown. The zero value has seen none.
type Tally struct {
	out     readings
	seen    marks
	numbers [2]parse.Numbers // with a decimal point, with a decimal comma
	moments [2]parse.Moments // day first, month first
}

// Final reports whether the column is text whatever else it holds.
func (t *Tally) Final() bool { return t.out == asAnything }

// Blank reports whether the cells were at most empty strings.
func (t *Tally) Blank() bool { return t.seen&^sawEmptyString == 0 }

// RuleOutNumbers rules out booleans too, for cells that are known to be text.
func (t *Tally) RuleOutNumbers() { t.out |= asNumber | asBool }

// RuleOutDecimalComma is for cells that are known to have a decimal point.
func (t *Tally) RuleOutDecimalComma() { t.out |= asComma }

// Merge adds the cells of another tally. Adding the same ones twice changes nothing.
func (t *Tally) Merge(other *Tally) {
	t.out, t.seen = t.out|other.out, t.seen|other.seen
	for i := range 2 {
		t.numbers[i].Merge(other.numbers[i])
		t.moments[i].Merge(other.moments[i])
	}
}

// IsNullWord reports whether text means a missing value among numbers, dates or booleans.
func IsNullWord(text []byte) bool {
	switch string(text) {
	case "NA", "N/A", "n/a", "#N/A", "NULL", "Null", "null", `\N`:
		return true
	}
	return false
}

func trim(text []byte) []byte {
	for len(text) > 0 && (text[0] == ' ' || text[0] == '\t') {
		text = text[1:]
	}
	for len(text) > 0 && (text[len(text)-1] == ' ' || text[len(text)-1] == '\t') {
		text = text[:len(text)-1]
	}
	return text
}

// Add counts a cell that is not NULL.
func (r *Rules) Add(t *Tally, text []byte) {
	switch text = trim(text); {
	case len(text) == 0:
		t.seen |= sawEmptyString
		return
	case IsNullWord(text):
		t.seen |= sawNullWord
		return
	}
	t.seen |= sawValue
	if t.out&asBool == 0 {
		if _, ok := parse.Bool(text); !ok {
			t.out |= asBool
		}
	}
	if t.out&asNumber != asNumber {
		t.addNumber(text)
	}
	if t.out&asDate != asDate {
		d := r.readDate(text)
		t.addDate(&d)
	}
}

func (t *Tally) addNumber(text []byte) {
	var buffer [64]byte
	var forms [2]parse.Form
	for i, point := range [2]byte{'.', ','} {
		if t.out&(asPoint<<i) != 0 {
			continue
		}
		plain, groups := respell(buffer[:0], text, point)
		n, ok := parse.ParseNumber(plain)
		if !ok || n.Form&parse.Padded != 0 {
			t.out |= asPoint << i
			continue
		}
		t.numbers[i].Add(n, plain)
		forms[i] = n.Form
		if groups == 0 && n.IsInteger() {
			t.seen |= sawPlainWhole
		}
		if i == 0 && n.Exponent == -1 {
			t.seen |= sawOneDecimal
		} else if i == 0 && n.Exponent == -2 && n.Mantissa%100 == 10 && n.Whole > 0 {
			t.seen |= sawTenth
		}
		if groups != 0 {
			t.seen |= groups&sawSpaceGroup | sawGroup<<i
		}
	}
	if t.out&asNumber == 0 && (forms[0]^forms[1])&parse.Point != 0 {
		t.seen |= sawTwoWays
	}
}

func (t *Tally) addDate(d *date) {
	t.out, t.seen = t.out|asDate&^d.fits, t.seen|d.marks
	for i := range 2 {
		if d.fits&(asDayFirst<<i) != 0 {
			t.moments[i].Add(d.moments[i])
		}
	}
}

// Run sums up numbers that a fast path read: digits with an optional minus and fraction,
// not padded with zeros, and faithful as doubles or in the range of int64.
type Run struct {
	parse.Numbers
	Integers bool // one has no fraction
	// Ungrouped says that one has a fraction that cannot be three digits of thousands.
	Ungrouped bool
	// OneDecimal and Tenth say that one is like 3.9, and one like 3.10.
	OneDecimal, Tenth bool
}

// AddRun counts at least one number, read with the given style.
func (t *Tally) AddRun(run Run, style Style) {
	own := 0
	if style == DecimalComma {
		own = 1
	}
	t.out, t.seen = t.out|asDate|asBool, t.seen|sawValue
	t.numbers[own].Merge(run.Numbers)
	if run.Integers {
		t.seen |= sawPlainWhole
	}
	if run.OneDecimal {
		t.seen |= sawOneDecimal
	}
	if run.Tenth {
		t.seen |= sawTenth
	}
	if run.Ungrouped {
		t.out |= asComma >> own
	} else if run.Forms&parse.Point != 0 {
		t.seen |= sawTwoWays | sawCommaGroup>>own
		run.Whole, run.Scale, run.Forms = max(run.Whole, 6), 0, run.Forms&^parse.Point
	}
	t.numbers[1-own].Merge(run.Numbers)
}

// AddMoments counts at least one ISO 8601 date or timestamp.
func (t *Tally) AddMoments(seen parse.Moments) {
	t.out, t.seen = t.out|asNumber|asBool, t.seen|sawValue
	t.moments[0].Merge(seen)
	t.moments[1].Merge(seen)
}
