package pagezstd

import (
	"math/bits"
	"unsafe"
)

const (
	tableBits  = 15
	hashFactor = 0x9E3779B97F4A7C15
	// margin keeps a matcher's loads of whole words and vectors inside the block.
	margin = 64
	// The step grows by one for each 1<<patience bytes without a copy.
	patience = 5
)

// matchBytesPortable takes the first copy of at least shortest bytes that the table leads to.
// It returns where the block's last literals start.
func (e *encoder) matchBytesPortable(src []byte, from, shortest int) (anchor int) {
	in, end, at, factor := address(src), len(src), &e.at, hashFactorOf(shortest)
	insert := func(position int) (earlier int) {
		slot := &e.table[load64(in, position)*factor>>(64-tableBits)]
		earlier, *slot = int(*slot)-int(e.base), e.base+uint32(position)
		return max(earlier, 0)
	}
	anchor = from
	for position := max(from, 1); position < end-margin; {
		earlier := insert(position)
		length := commonPrefix(in, earlier, position, end-margin/2)
		if length < shortest {
			position += 1 + (position-anchor)>>patience
			continue
		}
		insert(position + 2)
		// Up to 8 literals may belong to the copy too.
		back := 0
		if earlier >= 8 {
			back = min(bits.LeadingZeros64(load64(in, earlier-8)^load64(in, position-8))/8, position-anchor)
		}
		run := copy(e.literals[at.literals:], src[anchor:position-back])
		e.sequences[at.sequences] = sequence{uint32(run), uint32(back + length), uint32(position - earlier)}
		at.literals, at.sequences = at.literals+run, at.sequences+1
		position += length
		anchor = position
	}
	return anchor
}

// hashFactorOf is a factor whose product depends only on the n low bytes of a word.
func hashFactorOf(n int) uint64 { return uint64(hashFactor) << (64 - 8*min(n, 8)) }

// commonPrefix counts the equal bytes at two positions, of which the later one stays below end.
func commonPrefix(in unsafe.Pointer, earlier, later, end int) (n int) {
	for ; later+n+8 <= end; n += 8 {
		if differing := load64(in, earlier+n) ^ load64(in, later+n); differing != 0 {
			return n + bits.TrailingZeros64(differing)/8
		}
	}
	for later+n < end && load8(in, earlier+n) == load8(in, later+n) {
		n++
	}
	return n
}
