package pagezstd

import "math/bits"

// These matchers take one step for each value, from start to the end of src, which is within
// a block. They return where they stopped.

func (e *encoder) matchNearWordsPortable(src []byte, start int) int {
	at := &e.at
	in, literals := address(src), address(e.literals[:])
	for ; start+8 <= len(src); start += 8 {
		value := load64(in, start)
		differing := (bits.Len64(value^load64(in, start-8)) + 7) / 8
		if differing > 8-minMatch {
			differing = 8
		}
		store64(literals, at.literals, value)
		at.literals += differing
		at.run += differing
		switch {
		case at.run == 0 && at.sequences > 0:
			e.sequences[at.sequences-1].length += 8
		case differing < 8:
			e.sequences[at.sequences] = sequence{uint32(at.run), uint32(8 - differing), 8}
			at.sequences, at.run = at.sequences+1, 0
		}
	}
	return start
}

// wordHash hashes a value's five low bytes. Doubles that are short decimals share those
// far more often than their sign and exponent.
func wordHash(value uint64) uint64 { return value * hashFactorOf(5) >> (64 - tableBits) }

func (e *encoder) matchSameWordsPortable(src []byte, start int) int {
	at := &e.at
	in, literals := address(src), address(e.literals[:])
	lastOffset := 0
	for ; start+8 <= len(src); start += 8 {
		value := load64(in, start)
		slot := &e.table[wordHash(value)]
		earlier := int(*slot) - int(e.base)
		*slot = e.base + uint32(start)
		if earlier < 0 {
			earlier = start - 8
		}
		low, high := bits.TrailingZeros64(value^load64(in, earlier))/8, bits.LeadingZeros64(value^load64(in, start-8))/8

		// The value is some literals, a copy, and more literals; any of the three may be empty.
		before, length, offset := 8, 0, 8
		if high >= minMatch {
			before, length = 8-high, high
		}
		if low >= 5 && high < 6 {
			before, length, offset = 0, low, start-earlier
			value >>= (8 * low) & 63
		}
		store64(literals, at.literals, value)
		at.literals += 8 - length
		at.run += before
		switch {
		case length == 0:
			continue
		case at.run == 0 && offset == lastOffset:
			e.sequences[at.sequences-1].length += uint32(length)
		default:
			e.sequences[at.sequences] = sequence{uint32(at.run), uint32(length), uint32(offset)}
			at.sequences++
		}
		at.run, lastOffset = 8-length-before, offset
	}
	return start
}

func (e *encoder) matchRecords(src []byte, start, stride int) int {
	at := &e.at
	for ; start+stride <= len(src); start += stride {
		length := commonPrefix(address(src), start-stride, start, start+stride)
		// One or two equal bytes past the length prefix are chance, and make the lengths costly to code.
		if length > 4 && length < 7 {
			length = 4
		}
		if length >= minMatch {
			e.sequences[at.sequences] = sequence{uint32(at.run), uint32(length), uint32(stride)}
			at.sequences, at.run = at.sequences+1, 0
		} else {
			length = 0
		}
		copied := copy(e.literals[at.literals:], src[start+length:start+stride])
		at.literals, at.run = at.literals+copied, at.run+copied
	}
	return start
}
