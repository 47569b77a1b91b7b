package write

import (
	"math/bits"

	"github.com/inlay/inlay/internal/column"
)

// Whether a dictionary pays is judged from the start of each chunk, while the first page can
// still be rewritten. Text gets more leeway than numbers: an index saves more of it.

// trialStep is how many values pass between two looks at the dictionary.
const trialStep = 2048

// firstTrial is sooner for a column with little memory, in a table of thousands.
func (s *settings) firstTrial() int { return min(max(s.dictionaryBytes/80, 64), trialStep) }

// nextTrial is the number of values at which the dictionary is next looked at.
func (s *settings) nextTrial(values int) int {
	if values < s.firstTrial() {
		return s.firstTrial()
	}
	return min(1<<bits.Len(uint(values)), (values/trialStep+1)*trialStep)
}

// hopeless reports whether so few values have repeated that there must be too many distinct
// ones: n draws from d equally likely values give about n²/2d repeats.
func (s *settings) hopeless(distinct, values int) bool {
	if values < s.firstTrial() || values > pageEntries/4 {
		return false
	}
	most := 32_000
	if s.longValues() {
		most = 100_000
	}
	return values-distinct < values*values/(2*min(most, s.dictionaryBytes/16)+values)
}

func (s *settings) longValues() bool { return s.t.Width() == 0 || s.t.Width() > 12 }

// crowded reports whether a full first page has too many distinct values.
func (s *settings) crowded(distinct, values int) bool {
	if values < trialStep {
		return false
	}
	if s.longValues() {
		return 4*distinct > 3*values
	}
	return 8*distinct > 3*values
}

// pays reports whether a whole chunk of so many values is better off with its dictionary.
// The margin is there because a codec finds some of the repeats in PLAIN pages too.
func pays(entries *column.Values, values int) bool {
	return paysAt(entries.Len(), entries.Size(), values)
}

func paysAt(distinct, size, values int) bool {
	if distinct == 0 {
		return false
	}
	plain := float64(size) / float64(distinct) * float64(values)
	return float64(size+values*bitWidth(distinct-1)/8) < 0.6*plain
}
