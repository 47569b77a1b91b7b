package json

import (
	"encoding/binary"
	"math/bits"
)

// marks has a bit for each of 64 bytes. brackets_amd64.s knows its layout.
type marks struct{ quotes, backslashes, openers, closers uint64 }

func markPortable(out []marks, text []byte) {
	for i := range out {
		var m marks
		for j := 0; j < 64; j += 8 {
			word := binary.LittleEndian.Uint64(text[64*i+j:])
			m.quotes |= equalBytes(word, '"') << j
			m.backslashes |= equalBytes(word, '\\') << j
			m.openers |= equalBytes(word|0x20*ones, '{') << j
			m.closers |= equalBytes(word|0x20*ones, '}') << j
		}
		out[i] = m
	}
}

// equalBytes has a bit for each byte of a word that is c.
func equalBytes(word, c uint64) uint64 {
	word ^= c * ones
	return (^(word&^tops + 0x7f*ones | word) & tops) * 0x0002040810204081 >> 56
}

// balance follows the brackets outside strings, in text that starts between values. It returns the
// end of the last object or array at that level, or 0, and the place of the first closing bracket
// that has no opening one, or -1. With onlyFirst it stops after one object or array.
func balance(text []byte, onlyFirst bool) (end, unopened int) {
	var (
		buffer            [64]marks
		last              [64]byte
		depth             int
		inString, escaped uint64 // as the previous word left them
	)
	for at := 0; at < len(text); {
		words, from := buffer[:min(len(buffer), (len(text)-at)/64)], text[at:]
		if len(words) == 0 {
			copy(last[:], from)
			words, from = buffer[:1], last[:]
		}
		mark(words, from)
		for _, m := range words {
			m.quotes, escaped = dropEscaped(m.quotes, m.backslashes, escaped)
			inString = prefixXOR(m.quotes) ^ uint64(int64(inString)>>63)
			for rest := (m.openers | m.closers) &^ inString; rest != 0; rest &= rest - 1 {
				bit := bits.TrailingZeros64(rest)
				if depth += int(m.openers>>bit&1)*2 - 1; depth < 0 {
					return end, at + bit
				}
				if depth == 0 {
					end = at + bit + 1
				}
				if onlyFirst && end > 0 {
					return end, -1
				}
			}
			at += 64
		}
	}
	return end, -1
}

// dropEscaped removes the quotes that a backslash escapes. escaped is 1 if the word's first
// byte is escaped, and next says the same of the following word.
func dropEscaped(quotes, backslashes, escaped uint64) (bare, next uint64) {
	for backslashes &^= escaped; backslashes != 0; backslashes &^= escaped {
		lowest := backslashes & -backslashes
		escaped, next, backslashes = escaped|lowest<<1, lowest>>63, backslashes^lowest
	}
	return quotes &^ escaped, next
}

// prefixXOR sets the bits from each opening quote up to its closing one.
func prefixXOR(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}
