//go:build !purego

package render

import "sync"

// doubleTables is what doublesAVX512 looks up.
type doubleTables struct {
	fives [32]uint64
	// layouts arranges the characters of a double, by its sign and by its point plus 3.
	// It picks from the 17 digits followed by ".0-".
	layouts [2][32][32]byte
}

var tables = sync.OnceValue(func() *doubleTables {
	const point, zero, minus = 17, 18, 19
	t := &doubleTables{}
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
		copy(t.layouts[0][whole+3][:], layout[1:])
		copy(t.layouts[1][whole+3][:], layout)
	}
	return t
})

//go:noescape
func doublesAVX512(s *sheet, numbers []float64, t *doubleTables) (done int)

// putDoubles writes leading doubles eight at a time, as putDouble would, and returns how many.
// It stops before a group with one that needs an exponent or is not finite.
func putDoubles(s *sheet, numbers []float64) int {
	if len(numbers) < 8 || len(s.glue) > maxBulkGlue || !hasAVX512() {
		return 0
	}
	return doublesAVX512(s, numbers[:len(numbers)&^7], tables())
}
