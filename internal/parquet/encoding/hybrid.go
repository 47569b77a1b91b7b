// Package encoding decodes the levels and values of Parquet pages. Every decoder streams, since a
// few bytes may stand for billions of values, and none trusts a count or length that it reads.
package encoding

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"github.com/parquet-go/bitpack"

	"github.com/inlay/inlay/internal/column"
)

// Padding is the spare capacity that lets decoders load whole words past the end of their input.
// Input without it is copied.
const Padding = 64

var (
	errShort = errors.New("it holds fewer values than it declares")
	errLevel = errors.New("it has a level that the schema does not allow")
	errIndex = errors.New("it refers to an entry past the end of the dictionary")
	errWidth = errors.New("it has an impossible bit width")
)

var le = binary.LittleEndian

func padded(data []byte) []byte {
	if cap(data)-len(data) >= Padding {
		return data
	}
	return append(make([]byte, 0, len(data)+Padding), data...)
}

// Hybrid decodes the RLE/bit-packing hybrid.
type Hybrid struct {
	rest  []byte // after the current run
	width uint
	left  int    // in the current run
	value uint32 // of a repeated run
	run   []byte // of a bit-packed run, with padding; nil for a repeated run
	at    uint   // the next value of run
}

// Reset starts on runs of values of at most 32 bits.
func (h *Hybrid) Reset(data []byte, width int) {
	*h = Hybrid{rest: padded(data), width: uint(width)}
	if width == 0 {
		h.left = math.MaxInt
	}
}

// ResetIndices starts on the values of a dictionary-coded page, which begin with their bit width.
func (h *Hybrid) ResetIndices(data []byte) error {
	switch {
	case len(data) == 0: // Valid if every entry is NULL.
		*h = Hybrid{}
	case data[0] > 32:
		return errWidth
	default:
		h.Reset(data[1:], int(data[0]))
	}
	return nil
}

// ResetPrefixed starts on runs that follow their 4-byte length, and returns what comes after them.
func (h *Hybrid) ResetPrefixed(data []byte, width int) ([]byte, error) {
	if len(data) < 4 || uint64(le.Uint32(data)) > uint64(len(data)-4) {
		return nil, errShort
	}
	end := 4 + int(le.Uint32(data))
	h.Reset(data[4:end], width)
	return data[end:], nil
}

// ResetBitPacked starts on n levels in the deprecated BIT_PACKED encoding, which fills bytes from
// their high bit, and returns what comes after them.
func (h *Hybrid) ResetBitPacked(data []byte, width, n int) ([]byte, error) {
	size := (n*width + 7) / 8
	if size > len(data) {
		return nil, errShort
	}
	turned := make([]byte, size, size+Padding)
	for bit := range n * width {
		to := bit - bit%width + width - 1 - bit%width
		turned[to/8] |= data[bit/8] >> (7 - bit%8) & 1 << (to % 8)
	}
	h.resetPacked(turned, width)
	return data[size:], nil
}

// resetPacked starts on one bit-packed run without a header.
func (h *Hybrid) resetPacked(data []byte, width int) {
	data = padded(data)
	*h = Hybrid{width: uint(width), left: 8 * len(data) / width, run: data[:len(data)+Padding]}
}

// LevelWidth is the bit width of levels up to most.
func LevelWidth(most uint8) int { return bits.Len8(most) }

func (h *Hybrid) nextRun() error {
	for h.left == 0 {
		header, n := binary.Uvarint(h.rest)
		if n <= 0 || header > math.MaxUint32 {
			return errShort
		}
		data, count := h.rest[n:], int(header>>1)
		size := int(h.width+7) / 8
		if header&1 == 1 {
			h.left, h.run, h.at = 8*count, data[:len(data)+Padding], 0
			// Some writers leave out the unused end of the last run.
			if size = count * int(h.width); size > len(data) {
				size, h.left = len(data), 8*len(data)/int(h.width)
			}
		} else {
			if size > len(data) {
				return errShort
			}
			h.left, h.run, h.value = count, nil, uint32(uint64(le.Uint32(data[:4]))&(1<<(8*size)-1))
		}
		h.rest = data[size:]
	}
	return nil
}

// SkipRun passes n values if they lie in one run that repeats value, and reports whether it did.
func (h *Hybrid) SkipRun(n int, value uint8) bool {
	if h.nextRun() != nil || h.run != nil || h.left < n || h.value != uint32(value) {
		return false
	}
	h.left -= n
	return true
}

// Skip passes n values.
func (h *Hybrid) Skip(n int) error {
	for n > 0 {
		if err := h.nextRun(); err != nil {
			return err
		}
		step := min(n, h.left)
		h.left, h.at, n = h.left-step, h.at+uint(step), n-step
	}
	return nil
}

// one takes the next value of a bit-packed run.
func (h *Hybrid) one() uint32 {
	bit := h.at * h.width
	h.at++
	return uint32(le.Uint64(h.run[bit/8:]) >> (bit % 8) & (1<<h.width - 1))
}

// Indices fills dst with indices into a dictionary of the given length.
func (h *Hybrid) Indices(dst []int32, entries int) error {
	for rest := dst; len(rest) > 0; {
		if err := h.nextRun(); err != nil {
			return err
		}
		part := rest[:min(len(rest), h.left)]
		rest, h.left = rest[len(part):], h.left-len(part)
		if h.run == nil {
			fill(column.Bytes(part), uint64(h.value)<<32|uint64(h.value))
			continue
		}
		for ; h.at%8 != 0 && len(part) > 0; part = part[1:] {
			part[0] = int32(h.one())
		}
		whole := len(part) &^ 7
		if whole > 0 {
			bitpack.Unpack(part[:whole], h.run[h.at/8*h.width:], h.width)
			h.at += uint(whole)
		}
		for i := whole; i < len(part); i++ {
			part[i] = int32(h.one())
		}
	}
	if len(dst) > 0 && int64(largest(dst)) >= int64(entries) {
		return errIndex
	}
	return nil
}

const lowBits = 0x0101010101010101

// Levels fills dst with levels, none of which may be above most.
func (h *Hybrid) Levels(dst []uint8, most uint8) error {
	for len(dst) > 0 {
		if err := h.nextRun(); err != nil {
			return err
		}
		part := dst[:min(len(dst), h.left)]
		dst, h.left = dst[len(part):], h.left-len(part)
		if h.run == nil {
			if h.value > uint32(most) {
				return errLevel
			}
			fill(part, uint64(h.value)*lowBits)
		} else if !h.packedLevels(part, most) {
			return errLevel
		}
	}
	return nil
}

// packedLevels spreads eight levels at a time over the bytes of a word, and reports whether all are valid.
func (h *Hybrid) packedLevels(dst []uint8, most uint8) bool {
	w, valid := h.width&15, true
	for ; (h.at%8 != 0 || w == 8) && len(dst) > 0; dst = dst[1:] {
		dst[0] = uint8(h.one())
		valid = valid && dst[0] <= most
	}
	var (
		half    = uint64(1)<<(4*w) - 1
		quarter = (uint64(1)<<(2*w) - 1) * 0x0000000100000001
		eighth  = (uint64(1)<<w - 1) * 0x0001000100010001
		bias    = uint64(0x7f-most) * lowBits // carries a level above most into its byte's high bit
		over    uint64
		offset  = h.at / 8 * w
	)
	for h.at += uint(len(dst) &^ 7); len(dst) >= 8; dst = dst[8:] {
		x := le.Uint64(h.run[offset:])
		x = x&half | x>>(4*w)&half<<32
		x = x&quarter | x>>(2*w)&quarter<<16
		x = x&eighth | x>>w&eighth<<8
		le.PutUint64(dst, x)
		over |= x + bias
		offset += w
	}
	for i := range dst {
		dst[i] = uint8(h.one())
		valid = valid && dst[i] <= most
	}
	return valid && over&(lowBits<<7) == 0
}

// fill repeats a word whose period divides both 4 and len(dst).
func fill(dst []byte, word uint64) {
	switch n := len(dst); {
	case n < 8:
		for i := range dst {
			dst[i] = byte(word >> (8 * i))
		}
	case n < 32:
		le.PutUint64(dst[n-8:], word)
		for ; len(dst) >= 8; dst = dst[8:] {
			le.PutUint64(dst, word)
		}
	default:
		fillLong(dst, word)
	}
}
