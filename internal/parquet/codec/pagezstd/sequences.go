package pagezstd

import (
	"math/bits"
	"slices"
)

// The three symbols of a sequence, in the order of their tables in a block.
const (
	literalsSymbol = iota
	offsetSymbol
	lengthSymbol
)

// codedSequence is a sequence as three symbols, and the extra bits that pick its numbers from their ranges.
type codedSequence struct {
	extra     uint64
	symbols   [3]uint8
	extraBits uint8
}

// appendSequences appends a block's sequences section.
func (e *encoder) appendSequences(dst []byte) []byte {
	n := e.at.sequences
	switch {
	case n == 0:
		return append(dst, 0)
	case n < 128:
		dst = append(dst, byte(n))
	case n < 0x7F00:
		dst = append(dst, byte(n>>8+128), byte(n))
	default:
		dst = littleEndian.AppendUint16(append(dst, 255), uint16(n-0x7F00))
	}
	clear(e.counts[:])
	e.codeSequences(e, n)

	const runMode, tableMode = 1, 2
	modes, last := len(dst), &e.coded[n-1]
	dst = append(dst, 0)
	for i, limit := range [...]uint{9, 8, 9} {
		t, symbol, mode := &e.fse[i], last.symbols[i], byte(tableMode)
		if int(e.counts[i][symbol]) == n {
			t.single(int(symbol))
			dst, mode = append(dst, symbol), runMode
		} else {
			t.build(e.counts[i][:], n, limit)
			dst = t.appendDescription(dst)
		}
		dst[modes] |= mode << (6 - 2*i)
		e.states[i] = t.start(symbol)
	}
	w := bitWriter{out: dst}
	w.add(last.extra, uint(last.extraBits))
	w.out = slices.Grow(w.out, 11*n+slack) // 26 bits of states and 54 extra at most
	e.pending, e.nPending = w.bits, w.n
	written := e.encodeSequences(e, n-1, w.out[len(w.out):cap(w.out)])
	w = bitWriter{w.out[:len(w.out)+written], e.pending, e.nPending}
	for _, i := range [...]int{lengthSymbol, offsetSymbol, literalsSymbol} {
		e.fse[i].finish(&w, e.states[i])
	}
	return w.mark()
}

// codeSequencesPortable turns sequences into symbols and counts those.
func (e *encoder) codeSequencesPortable(n int) {
	coded, sequences, counts := e.coded[:n], e.sequences[:n], &e.counts
	var latest, second uint32 // the offsets that have short names; 0 until the block has used one
	for i := range sequences {
		s := &sequences[i]
		// After no literals, the names shift by one, and the latest offset has none.
		name, nameOfSecond, repeatable := s.offset+3, uint32(2), latest
		if s.literals == 0 {
			nameOfSecond, repeatable = 1, 0
		}
		if s.offset == second {
			name = nameOfSecond
		}
		if s.offset == repeatable {
			name, latest = 1, second
		}
		latest, second = s.offset, latest

		offsetBits := uint(bits.Len32(name|1)-1) & 31
		literals, length := literalsCode(s.literals), lengthCode(s.length)
		extra := uint64(name&^(1<<offsetBits))<<(length.bits&63) | uint64(length.extra)
		c := &coded[i]
		c.extra, c.extraBits = extra<<(literals.bits&63)|uint64(literals.extra), literals.bits+length.bits+uint8(offsetBits)
		c.symbols[literalsSymbol], c.symbols[offsetSymbol], c.symbols[lengthSymbol] = literals.symbol, uint8(offsetBits), length.symbol
		counts[literalsSymbol][literals.symbol%maxSymbols]++
		counts[offsetSymbol][offsetBits]++
		counts[lengthSymbol][length.symbol%maxSymbols]++
	}
}

// rangeCode is a number as the symbol of its range and its place in that range.
type rangeCode struct {
	symbol, bits uint8
	extra        uint16
}

var (
	// The extra bits of the symbols that follow those that stand for one number each.
	literalsRanges = []uint8{1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}
	lengthRanges   = []uint8{1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}

	shortLiterals = shortCodes(16, literalsRanges)
	shortLengths  = shortCodes(32, lengthRanges)
)

func shortCodes(singles uint8, ranges []uint8) (codes [128]rangeCode) {
	for n := range singles {
		codes[n].symbol = n
	}
	for n, i := int(singles), 0; n < len(codes); i++ {
		for extra := range uint16(1) << ranges[i] {
			codes[n], n = rangeCode{singles + uint8(i), ranges[i], extra}, n+1
		}
	}
	return codes
}

// longCode is for the ranges that each span a power of two.
func longCode(n uint32, symbolOfOne uint8) rangeCode {
	log := uint8(bits.Len32(n) - 1)
	return rangeCode{symbolOfOne + log, log, uint16(n - 1<<log)}
}

func literalsCode(n uint32) rangeCode {
	if n < 128 {
		return shortLiterals[n]
	}
	return longCode(n, 19)
}

func lengthCode(n uint32) rangeCode {
	if n -= minMatch; n < 128 {
		return shortLengths[n]
	}
	return longCode(n, 36)
}

// encodeSequencesPortable codes n sequences from the last to the first. It goes on from the
// encoder's states and pending bits, updates those, and returns the whole bytes written.
func (e *encoder) encodeSequencesPortable(n int, dst []byte) (written int) {
	out, bits, count := address(dst), e.pending, e.nPending
	put := func(value uint64, length uint) {
		bits |= value << (count & 63)
		count += length
	}
	flush := func() {
		store64(out, written, bits)
		written, bits, count = written+int(count/8), bits>>(count&56), count%8
	}
	for i := n - 1; i >= 0; i-- {
		c := &e.coded[i]
		for _, kind := range [...]int{offsetSymbol, lengthSymbol, literalsSymbol} {
			next, shed, length := e.fse[kind].step(e.states[kind], c.symbols[kind])
			e.states[kind] = next
			put(shed, length)
		}
		flush()
		put(c.extra, uint(c.extraBits))
		flush()
	}
	e.pending, e.nPending = bits, count
	return written
}
