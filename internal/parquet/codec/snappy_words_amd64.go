//go:build !purego

package codec

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"
	"golang.org/x/sys/cpu"
)

// trySnappyWords encodes a page with snappyWords if that does about as well on its end as the
// general search. That one is quick enough on pages with long matches or with none.
func trySnappyWords(dst, src []byte) (n int, suits bool) {
	const sample = 4 << 10
	if !cpu.X86.HasBMI2 || len(src) < 8*sample {
		return 0, false
	}
	tail := src[len(src)-sample:]
	general := len(s2.EncodeSnappy(dst, tail))
	if general < sample/2 || general > sample-sample/32 || snappyWords(dst, tail) > general+general/16 {
		return 0, false
	}
	return snappyWords(dst, src), true
}

// wordSearch is where snappyWords stands. The kernel knows its layout.
type wordSearch struct {
	d, s    int // the next byte of the block, and the next value
	pending int // the first byte that the block does not have yet
	// long and short hold the last positions of 6 and of 4 low bytes, modulo 64 KiB.
	long, short [1 << 13]uint16 //nolint:unused // The kernel uses them.
}

// longestWordLiteral is how many bytes the kernel moves for each literal.
const longestWordLiteral = 32

// snappyWords writes a block for a page that ends in 8-byte values, and returns its length. It looks
// for one match per value, at its low bytes. Doubles that were rounded to a few decimals nearly all
// have one, so it needs few branches where a general search mispredicts at every value.
func snappyWords(dst, src []byte) int {
	dst = dst[:len(src)+len(src)/16+2*longestWordLiteral]
	search := wordSearch{d: binary.PutUvarint(dst, uint64(len(src))), s: len(src)%8 + 8}
	for search.pending < len(src) {
		matchWordsBMI(dst, src, &search)
		end := search.s
		if end > len(src)-longestWordLiteral {
			end = len(src)
		}
		literal := src[search.pending:end]
		if len(literal) > 60 {
			dst[search.d], dst[search.d+1] = 60<<2, byte(len(literal)-1)
			search.d++
		} else {
			dst[search.d] = byte(len(literal)-1) << 2
		}
		search.d, search.pending = search.d+1+copy(dst[search.d+1:], literal), end
	}
	return search.d
}

// matchWordsBMI writes the elements for value after value. It stops when more than
// longestWordLiteral bytes are pending, or fewer are left.
//
//go:noescape
func matchWordsBMI(dst, src []byte, search *wordSearch)
