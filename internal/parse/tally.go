package parse

import "github.com/inlay/inlay/internal/column"

// MaxGuessedDigits is the precision of a guessed decimal, the most that other engines read.
const MaxGuessedDigits = 38

// Numbers finds the type that holds every number of a column. The result does not depend
// on the order of Add and Merge. The zero value has seen nothing.
type Numbers struct {
	Whole, Scale int32 // the most digits on each side of the point
	Forms        Form  // of all the numbers
	NoInt64      bool  // one is bare digits and out of range
	NoDouble     bool  // one has no faithful double
}

// Add counts a number, which was read from text.
func (t *Numbers) Add(n Number, text []byte) {
	faithful := true
	if !t.NoDouble && (n.Form&Long != 0 || n.Mantissa >= 1<<53 || n.Exponent < -300 || n.Whole > 300) {
		_, faithful = n.Float(text)
	}
	t.AddFloat(n, faithful)
}

// AddFloat is Add for a caller that has called Number.Float.
func (t *Numbers) AddFloat(n Number, faithful bool) {
	t.Whole, t.Scale, t.Forms = max(t.Whole, n.Whole), max(t.Scale, -n.Exponent), t.Forms|n.Form
	t.NoDouble = t.NoDouble || !faithful
	if n.Whole > 18 && n.IsInteger() {
		_, fits := n.Int64()
		t.NoInt64 = t.NoInt64 || !fits
	}
}

// Merge counts the numbers that other has seen.
func (t *Numbers) Merge(other Numbers) {
	t.Whole, t.Scale, t.Forms = max(t.Whole, other.Whole), max(t.Scale, other.Scale), t.Forms|other.Forms
	t.NoInt64, t.NoDouble = t.NoInt64 || other.NoInt64, t.NoDouble || other.NoDouble
}

// Type is int64, double, decimal(38,s) or string: the first that alters no number.
// An integer too large for int64 is likely an id, and never becomes a double.
func (t *Numbers) Type() column.Type {
	switch {
	case !t.NoInt64 && t.Forms&fractional == 0:
		return column.Int64Type
	case !t.NoInt64 && !t.NoDouble:
		return column.DoubleType
	case t.Forms&(Infinite|NaN) == 0 && t.Whole+t.Scale <= MaxGuessedDigits:
		return column.DecimalType(MaxGuessedDigits, int(t.Scale))
	}
	return column.StringType
}

// Moments is Numbers for dates and timestamps.
type Moments uint8

const (
	sawTime Moments = 1 << iota
	sawLocal
	sawZoned
	sawSevenDigits
	sawSubMicro
	sawBeyondNanos
	sawBeyondMicros
)

// Add counts a date or timestamp.
func (t *Moments) Add(m Moment) {
	seen := sawLocal
	if m.Zoned {
		seen = sawZoned
	}
	if m.Timed {
		seen |= sawTime
	}
	if m.Digits > 6 {
		if seen |= sawSevenDigits; m.Nanos%1000 != 0 {
			seen |= sawSubMicro
		}
	}
	const nanoSeconds = (1<<63 - 1) / 1_000_000_000
	if far := max(m.Seconds, -m.Seconds); far >= nanoSeconds {
		if _, err := m.In(column.Nanos); err != nil {
			seen |= sawBeyondNanos
		}
		if far >= nanoSeconds*1000 {
			seen |= sawBeyondMicros
		}
	}
	*t |= seen
}

// Merge counts the moments that other has seen.
func (t *Moments) Merge(other Moments) { *t |= other }

// Type is date, a timestamp, or string if instants are mixed with wall-clock readings
// or no unit holds them all.
func (t Moments) Type() column.Type {
	has := func(all Moments) bool { return t&all == all }
	switch {
	case has(sawLocal|sawZoned) || has(sawSubMicro|sawBeyondNanos) || has(sawBeyondMicros):
		return column.StringType
	case !has(sawTime):
		return column.DateType
	case has(sawSevenDigits) && !has(sawBeyondNanos):
		return column.TimestampType(column.Nanos, has(sawZoned))
	}
	return column.TimestampType(column.Micros, has(sawZoned))
}
