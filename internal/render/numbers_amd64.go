//go:build !purego

package render

import (
	"sync"
	"sync/atomic"
)

// layouts arranges the characters of numbers: by a double's point plus 3 or an integer's count of
// digits, and from firstNegative on the same with a sign. Every row has 32 bytes, so one offset serves all three.
type layouts struct {
	picks [2 * firstNegative][32]byte  // the digit for each place, as VPSHUFB takes it
	marks [2 * firstNegative][32]byte  // what is added to it: '0', or a sign or point where there is no digit
	least [2 * firstNegative][8]uint32 // a bit for the place up to which zeros are kept
}

const firstNegative = 32

// set takes a number without its sign, in which bytes up to 16 stand for its digits, and the length that it has at least.
func (l *layouts) set(i int, number []byte, least int) {
	for sign, text := range [][]byte{number, append([]byte{'-'}, number...)} {
		row := sign*firstNegative + i
		l.least[row][0] = 1 << (sign + least - 1)
		for place := range l.picks[row] {
			const none = 0x80
			l.picks[row][place] = none
			switch {
			case place >= len(text):
			case text[place] > 16:
				l.marks[row][place] = text[place]
			default:
				// The upper half of a register is filled from the ninth digit on.
				l.picks[row][place], l.marks[row][place] = text[place]-byte(place/16*8), '0'
			}
		}
	}
}

// scaling is the part of shortest that depends on the exponent alone.
type scaling struct{ gap, layout uint64 }

type doubleTables struct {
	layouts
	scalings [128]scaling // by the low bits of the stored exponent
}

var forDoubles = sync.OnceValue(func() *doubleTables {
	t := &doubleTables{}
	for stored := smallestPlain >> 52; stored < firstWhole>>52; stored++ {
		gap, places := scaleFor(1075 - stored)
		t.scalings[stored%len(t.scalings)] = scaling{gap, uint64(16-places+3) * 32}
	}
	for whole := -3; whole <= 16; whole++ {
		number := []byte("0.000"[:(2-whole)*count(whole <= 0)])
		for digit := range 17 {
			if number = append(number, byte(digit)); digit+1 == whole {
				number = append(number, '.')
			}
		}
		t.set(whole+3, number, max(whole, 1)+2)
	}
	return t
})

// forIntegers is by scale, and is filled as needed.
var forIntegers [16]atomic.Pointer[layouts]

func integerLayouts(scale int) *layouts {
	if l := forIntegers[scale].Load(); l != nil {
		return l
	}
	l := &layouts{}
	for digits := scale + 1; digits <= 16; digits++ {
		var number []byte
		for digit := 16 - digits; digit < 16; digit++ {
			if digit == 16-scale {
				number = append(number, '.')
			}
			number = append(number, byte(digit))
		}
		l.set(digits, number, len(number))
	}
	forIntegers[scale].Store(l)
	return l
}

// spelling holds numbers between the kernels' passes. One long pass would wait on its own results.
//
//nolint:unused // Only assembly touches the fields.
type spelling struct {
	high, low, last [spellingSize]uint64 // eight digits, eight more and the seventeenth, a byte each
	layout          [spellingSize]uint64 // offset of the row
}

const spellingSize = 64

// The kernels take four numbers at a time. The two that spell stop before a group that they cannot take.

//go:noescape
func spellDoublesAVX2(sp *spelling, numbers []float64, scalings *[128]scaling) (done int)

//go:noescape
func spellIntegersAVX2(sp *spelling, numbers []int64, leastDigits int) (done int)

//go:noescape
func putSpelledAVX2(s *sheet, sp *spelling, l *layouts, ends []int)

// putDoubles writes leading doubles as putDouble would, and returns how many.
// It stops before a group with one that needs an exponent or is not finite.
func putDoubles(s *sheet, numbers []float64) int {
	return putSpelled(s, len(numbers), func(sp *spelling, from, to int) (int, *layouts) {
		t := forDoubles()
		return spellDoublesAVX2(sp, numbers[from:to], &t.scalings), &t.layouts
	})
}

// putIntegers is putDoubles for decimalPutter. It stops before a group with over 16 digits in a number.
func putIntegers(s *sheet, numbers []int64, scale int) int {
	if scale >= len(forIntegers) {
		return 0
	}
	return putSpelled(s, len(numbers), func(sp *spelling, from, to int) (int, *layouts) {
		return spellIntegersAVX2(sp, numbers[from:to], scale+1), integerLayouts(scale)
	})
}

var spellings = sync.Pool{New: func() any { return new(spelling) }}

func putSpelled(s *sheet, numbers int, spell func(sp *spelling, from, to int) (int, *layouts)) (done int) {
	if len(s.glue) > maxBulkGlue || !hasAVX2() {
		return 0
	}
	sp := spellings.Get().(*spelling)
	defer spellings.Put(sp)
	for n := spellingSize; n == spellingSize && done < numbers&^3; done += n {
		var l *layouts
		if n, l = spell(sp, done, min(done+spellingSize, numbers&^3)); n > 0 {
			putSpelledAVX2(s, sp, l, s.ends[done:done+n])
		}
	}
	return done
}
