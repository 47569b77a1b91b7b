package csv

import (
	"encoding/binary"
	"math/bits"
)

// classes has a bit for each of 64 bytes. Its layout is known to kernel_amd64.s.
type classes struct {
	delimiters, feeds, returns, quotes uint64
	foreign                            uint64 // not ASCII
}

// classifyPortable fills out from the first 64 × len(out) bytes of text.
func classifyPortable(out []classes, text []byte, delimiter byte) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	gather := func(word uint64) uint64 { return word & tops * 0x0002040810204081 >> 56 }
	equal := func(word uint64, c byte) uint64 {
		word ^= ones * uint64(c)
		return gather(^(word&^tops + ^uint64(tops) | word))
	}
	for i := range out {
		var c classes
		for shift := 0; shift < 64; shift += 8 {
			word := binary.LittleEndian.Uint64(text[64*i+shift:])
			c.delimiters |= equal(word, delimiter) << shift
			c.feeds |= equal(word, '\n') << shift
			c.returns |= equal(word, '\r') << shift
			c.quotes |= equal(word, '"') << shift
			c.foreign |= gather(word) << shift
		}
		out[i] = c
	}
}

// flattenSlack is how far past its result flatten may write.
const flattenSlack = 64

// flattenPortable lists the set bits of masks, numbering them from base.
func flattenPortable(out []uint32, masks []uint64, base uint32) {
	n := 0
	for _, mask := range masks {
		for ; mask != 0; mask &= mask - 1 {
			out[n] = base + uint32(bits.TrailingZeros64(mask))
			n++
		}
		base += 64
	}
}
