package csv

import (
	"bytes"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/inlay/inlay/internal/column"
)

// pad is the room before and after a block's text, so that a load of a few words at either
// end of a field stays inside the buffer. It is one word of the masks.
const pad = 64

// dialect is how text is cut into fields.
type dialect struct {
	delimiter byte
	spaced    bool // spaces after a delimiter belong to no field
	sheet     bool // lines are rows of a spreadsheet, so quoted line breaks do not count
}

// position is the start of a row in the input.
type position struct{ offset, line int64 }

// block is text that starts with a row, and the masks of where its fields and rows end.
// Offsets and bit numbers count from the start of buf.
type block struct {
	dialect
	buf   []byte // pad bytes and then the text, with room for twice as many after it
	end   int    // of the last whole row
	start position
	next  position // of end

	ends    []uint64 // delimiters, CR and LF outside quotes
	breaks  []uint64 // CR and LF outside quotes
	foreign []span   // cover the bytes that are not ASCII
	flaws   []uint32 // bytes that follow a closing quote and should not; see findFlaws
	escapes bool     // some quoted field holds more than text between two quotes
	// unclosed says that the block is one line, with a quote that never closes.
	unclosed bool
	tiny     bool // it is all of a small input
}

// reset empties the block, with room for size bytes of text.
func (b *block) reset(d dialect, size int) {
	b.dialect, b.unclosed = d, false
	b.buf = column.Grow(b.buf[:0], size+3*pad)[:pad]
}

// scan fills the masks, and returns the number of line ends in the text.
func (b *block) scan() (lines int) {
	words := (len(b.buf) + 63) / 64
	text := b.buf[:64*words]
	clear(text[len(b.buf):])
	b.ends, _ = column.Extend(b.ends[:0], words)
	b.breaks, _ = column.Extend(b.breaks[:0], words)
	b.foreign, b.flaws, b.escapes = b.foreign[:0], b.flaws[:0], false
	b.ends[0], b.breaks[0] = 0, 0

	var chunk [128]classes
	var afterReturn uint64
	q := quoting{afterEnd: 1}
	for first := 1; first < words; first += len(chunk) {
		part := chunk[:min(len(chunk), words-first)]
		classify(part, text[64*first:], b.delimiter)
		allEnds, allBreaks := b.ends[first:][:len(part)], b.breaks[first:][:len(part)]
		for i := range part {
			c := &part[i]
			breaks := c.feeds | c.returns
			ends := breaks | c.delimiters
			lines += bits.OnesCount64(breaks &^ (c.feeds & (c.returns<<1 | afterReturn)))
			afterReturn = c.returns >> 63
			if c.quotes|q.inside|q.afterQuote != 0 {
				outside := ^q.step(b, first+i, c.quotes, ends)
				ends, breaks = ends&outside, breaks&outside
			}
			q.afterEnd = ends >> 63
			allEnds[i], allBreaks[i] = ends, breaks
			if c.foreign != 0 {
				b.addForeign(64*(first+i), c.foreign)
			}
		}
	}
	return lines
}

type span struct{ from, end int32 }

// addForeign joins the spans of neighbouring words, since a character may lie in both.
func (b *block) addForeign(base int, mask uint64) {
	s := span{int32(base + bits.TrailingZeros64(mask)), int32(base + bits.Len64(mask))}
	if last := len(b.foreign) - 1; last >= 0 && b.foreign[last].end == s.from {
		b.foreign[last].end = s.end
	} else {
		b.foreign = append(b.foreign, s)
	}
}

// quoting is what one word of text needs to know of those before it.
type quoting struct {
	inside               uint64 // all ones or all zeros
	afterEnd, afterQuote uint64 // 1 if the last byte ended a field, or closed a quote
}

// step returns the bytes of a word that are inside quotes.
//
// Quotes alternate between opening and closing, with "" as a close and an open. One that
// would open in the middle of a field, as in 5" pipe, is text: it is dropped and the rest redone.
func (q *quoting) step(b *block, word int, quotes, ends uint64) (inside uint64) {
	var excused uint64
	for {
		inside = prefixParity(quotes) ^ q.inside
		stray := quotes & inside &^ ((ends|quotes)<<1 | q.afterEnd | q.afterQuote | excused)
		if stray == 0 {
			break
		}
		if first := stray & -stray; b.spaced && b.startsField(64*word+bits.TrailingZeros64(stray)) {
			excused |= first
		} else {
			quotes &^= first
		}
	}
	closing := quotes &^ inside
	if odd := (closing<<1 | q.afterQuote) &^ ends; odd != 0 {
		b.escapes = true
		for odd &^= quotes; odd != 0; odd &= odd - 1 {
			b.flaws = append(b.flaws, uint32(64*word+bits.TrailingZeros64(odd)))
		}
	}
	q.inside, q.afterQuote = uint64(int64(inside)>>63), closing>>63
	return inside
}

// prefixParity sets each bit to the XOR of itself and all those below it.
func prefixParity(mask uint64) uint64 {
	mask ^= mask << 1
	mask ^= mask << 2
	mask ^= mask << 4
	mask ^= mask << 8
	mask ^= mask << 16
	return mask ^ mask<<32
}

// startsField reports whether only spaces lie between an offset and the delimiter before it.
func (b *block) startsField(offset int) bool {
	for offset--; offset >= pad && b.buf[offset] == ' '; {
		offset--
	}
	return offset < pad || b.buf[offset] == b.delimiter || isBreak(b.buf[offset])
}

// findFlaws adds to flaws the bytes that are not UTF-8. Only what scan found
// not to be ASCII is read again.
func (b *block) findFlaws() {
	known := len(b.flaws)
	for _, s := range b.foreign {
		from, end := int(s.from), min(int(s.end), b.end)
		if from >= end || utf8.Valid(b.buf[from:end]) {
			continue
		}
		for from < end {
			r, size := utf8.DecodeRune(b.buf[from:end])
			if r == utf8.RuneError && size == 1 {
				b.flaws = append(b.flaws, uint32(from))
				size = min(b.rowEnd(from), end) - from // one is enough for a row
			}
			from += size
		}
	}
	if len(b.flaws) > known {
		slices.Sort(b.flaws)
	}
}

func isBreak(c byte) bool { return c == '\n' || c == '\r' }

// afterBreak passes the line end at text[at].
func afterBreak(text []byte, at int) int {
	if text[at] == '\r' && at+1 < len(text) && text[at+1] == '\n' {
		return at + 2
	}
	return at + 1
}

// rowEnd returns the start of the row that follows the one at an offset.
func (b *block) rowEnd(offset int) int { return afterBreak(b.buf, nextBit(b.breaks, offset)) }

// lastRowEnd returns the end of the last row that is whole before limit, or pad.
func (b *block) lastRowEnd(limit int) int {
	for word := (limit - 1) / 64; word > 0; word-- {
		mask := b.breaks[word]
		if above := 64*word + 64 - limit; above > 0 {
			mask = mask << above >> above
		}
		if mask != 0 {
			return 64*word + bits.Len64(mask)
		}
	}
	return pad
}

// countLines counts the line ends between two starts of rows.
func (b *block) countLines(from, end int) int64 {
	if b.sheet {
		return int64(countBits(b.breaks, from, end))
	}
	return countLineEnds(b.buf[from:end])
}

func countLineEnds(text []byte) int64 {
	return int64(bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n")))
}

// nextBit returns the first set bit from a given one on. There must be one.
func nextBit(masks []uint64, from int) int {
	if mask := masks[from/64] >> (from % 64); mask != 0 {
		return from + bits.TrailingZeros64(mask)
	}
	word := from/64 + 1
	for masks[word] == 0 {
		word++
	}
	return 64*word + bits.TrailingZeros64(masks[word])
}

func countBits(masks []uint64, from, end int) (n int) {
	if from >= end {
		return 0
	}
	first, last := from/64, (end-1)/64
	for _, mask := range masks[first : last+1] {
		n += bits.OnesCount64(mask)
	}
	return n - bits.OnesCount64(masks[first]&(1<<(from%64)-1)) - bits.OnesCount64(masks[last]>>((end-1)%64)>>1)
}
