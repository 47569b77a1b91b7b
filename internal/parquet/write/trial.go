package write

import "github.com/inlay/inlay/internal/column"

// Whether a dictionary pays is judged from the start of each chunk, while the first page can
// still be rewritten. Text gets more leeway than numbers: an index saves more of it.

const firstTrial = 2048

// nextTrial is the number of values at which the dictionary is next looked at.
func nextTrial(values int) int { return (values/firstTrial + 1) * firstTrial }

// hopeless reports whether so few values have repeated that there must be very many distinct
// ones: n draws from d equally likely values give about n²/2d repeats.
func hopeless(distinct, values, width int) bool {
	if values < firstTrial || values > pageEntries/4 {
		return false
	}
	most := 32_000
	if width == 0 || width > 12 {
		most = 100_000
	}
	return values-distinct < values*values/(2*most+values)
}

// crowded reports whether a full first page has too many distinct values.
func crowded(distinct, values, width int) bool {
	if values < firstTrial {
		return false
	}
	if width == 0 || width > 12 {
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
