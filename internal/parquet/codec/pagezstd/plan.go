package pagezstd

import "math/bits"

// A matcher finds the copies in a block.
type matcher uint8

const (
	anyBytes  matcher = iota // hashes of bytes at any position
	nearWords                // the high bytes that an 8-byte value shares with the one before
	sameWords                // that, or an earlier value with the same low bytes
	records                  // the start that a string shares with the one before, all being of one length
)

// plan is how a page is matched.
type plan struct {
	matcher matcher
	stride  int // blocks end a multiple of this before the page does
	// shortest is the length of the shortest copy that takes fewer bits than its literals would.
	shortest int
}

// plan looks at samples of a page.
func (e *encoder) plan(src []byte, width int) plan {
	p := plan{stride: 1, shortest: 5}
	if len(src) < 512 {
		return p
	}
	if width == 8 {
		if p.stride, p.matcher = 8, sameWords; nearIsEnough(src) {
			p.matcher = nearWords
		}
		return p
	}
	var counts [256]uint32
	const copyBits = 26 * 256
	p.shortest = min(max(copyBits/max(entropy(&counts, countSample(&counts, src)), 256)+1, 5), 24)
	if stride := recordStride(src); width == 0 && stride > 0 && e.recordsAreEnough(src, stride, p.shortest) {
		p.stride, p.matcher = stride, records
	}
	return p
}

// nearIsEnough reports whether values differ from their neighbours in so few bytes that
// naming an earlier equal value would take as many bits.
func nearIsEnough(src []byte) bool {
	const samples = 62
	step, sum := max(len(src)/8/(samples+2), 1)*8, 0
	for i := range samples {
		at := len(src) - 8 - i*step
		sum += (bits.Len64(littleEndian.Uint64(src[at:])^littleEndian.Uint64(src[at-8:])) + 7) / 8
	}
	return sum <= 3*samples
}

// recordStride returns the size, with its length prefix, of each of the last PLAIN strings
// of a page, or 0 if they are not all of one small size.
func recordStride(src []byte) int {
	for stride := 8; stride <= 132 && 16*stride <= len(src); stride++ {
		found := 0
		for found < 16 && littleEndian.Uint32(src[len(src)-(found+1)*stride:]) == uint32(stride-4) {
			found++
		}
		if found == 16 {
			return stride
		}
	}
	return 0
}

// recordsAreEnough tries both matchers on the page's end. Hashes and random ids have nothing
// for the general one to find, and the few chance copies that it takes cost more than they save.
func (e *encoder) recordsAreEnough(src []byte, stride, shortest int) bool {
	sample := src[len(src)-min(len(src), 8192)/stride*stride:]
	general := e.match(sample, 0, len(sample), &plan{shortest: shortest})
	e.base += uint32(len(sample))
	byRecord := e.match(sample, 0, len(sample), &plan{matcher: records, stride: stride})
	return len(byRecord) <= len(general)+len(general)/16
}

// match cuts src[from:end] into the encoder's sequences, and returns the literals between them.
func (e *encoder) match(src []byte, from, end int, p *plan) (literals []byte) {
	e.at = cursor{}
	start := from
	if p.matcher != anyBytes {
		// Start at the first whole value that has one before it.
		if start += (len(src) - from) % p.stride; start < p.stride {
			start += p.stride
		}
		start = min(start, end)
		e.at.literals = copy(e.literals[:], src[from:start])
		e.at.run = e.at.literals
	}
	switch p.matcher {
	case anyBytes:
		start = e.matchBytes(e, src[:end], start, p.shortest)
	case nearWords:
		start = e.matchNearWords(e, src[:end], start)
	case sameWords:
		// Values that are all unlike, such as random doubles, are cheaper to skim.
		if start = e.matchSameWords(e, src[:end], start); e.at.literals > (end-from)/32*31 {
			p.matcher, p.shortest = anyBytes, 8
		}
	case records:
		start = e.matchRecords(src[:end], start, p.stride)
	}
	if e.at.sequences == 0 {
		return src[from:end]
	}
	return append(e.literals[:e.at.literals], src[start:end]...)
}

// cursor counts what a matcher has put in the encoder's buffers.
type cursor struct {
	literals, sequences int
	run                 int // the literals since the last sequence
}
