//go:build !purego

package render

import (
	"sync"
	"sync/atomic"
)

// numberTables is what the vector code looks up.
type numberTables struct {
	fives [32]uint64
	// layouts arranges the characters of a number, by its sign, and by a double's point plus 3
	// or an integer's count of digits. It picks from 17 digits followed by ".0-".
	layouts [2][32][32]byte
	// leastDigits and points, which is 0 or 1, are for integers with a scale.
	leastDigits, points int
}

const point, zero, minus = 17, 18, 19

// setLayout takes the layout of a negative number.
func (t *numberTables) setLayout(i int, layout []byte) {
	copy(t.layouts[0][i][:], layout[1:])
	copy(t.layouts[1][i][:], layout)
}

var doubleTables = sync.OnceValue(func() *numberTables {
	t := &numberTables{}
	copy(t.fives[:], powersOfFive[:])
	for whole := -3; whole <= 16; whole++ {
		layout := []byte{minus}
		if whole <= 0 {
			layout = append(layout, []byte{zero, point, zero, zero, zero}[:2-whole]...)
		}
		for digit := range 17 {
			if layout = append(layout, byte(digit)); digit+1 == whole {
				layout = append(layout, point)
			}
		}
		t.setLayout(whole+3, layout)
	}
	return t
})

//go:noescape
func doublesAVX512(s *sheet, numbers []float64, t *numberTables) (done int)

// putDoubles writes leading doubles eight at a time, as putDouble would, and returns how many.
// It stops before a group with one that needs an exponent or is not finite.
func putDoubles(s *sheet, numbers []float64) int {
	if !s.suitsBulk(len(numbers)) {
		return 0
	}
	return doublesAVX512(s, numbers[:len(numbers)&^7], doubleTables())
}

func (s *sheet) suitsBulk(numbers int) bool {
	return numbers >= 8 && len(s.glue) <= maxBulkGlue && hasAVX512()
}

// integerTables is by scale, and is filled as needed.
var integerTables [16]atomic.Pointer[numberTables]

func newIntegerTables(scale int) *numberTables {
	t := &numberTables{leastDigits: scale + 1, points: min(scale, 1)}
	for digits := 1; digits <= 16; digits++ {
		layout := []byte{minus}
		for digit := 16 - digits; digit < 16; digit++ {
			if digit == 16-scale {
				layout = append(layout, point)
			}
			layout = append(layout, byte(digit))
		}
		t.setLayout(digits, layout)
	}
	return t
}

//go:noescape
func integersAVX512(s *sheet, numbers []int64, t *numberTables) (done int)

// putIntegers is putDoubles for decimalPutter. It stops before a group with over 16 digits in a number.
func putIntegers(s *sheet, numbers []int64, scale int) int {
	if !s.suitsBulk(len(numbers)) || scale >= len(integerTables) {
		return 0
	}
	t := integerTables[scale].Load()
	if t == nil {
		t = newIntegerTables(scale)
		integerTables[scale].Store(t)
	}
	return integersAVX512(s, numbers[:len(numbers)&^7], t)
}
