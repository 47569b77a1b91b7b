// Package pagezstd writes Zstandard frames (RFC 8878) for Parquet pages.
//
// A general compressor probes for a match at every byte. Knowing that a page is an array of
// values, this one probes once for each value, and codes what is left with tight loops. Its
// frames are about the size of those of the reference encoder's default level.
package pagezstd

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"
)

// MaxSize is the largest input. It bounds the window that a decoder needs, and an offset's bits.
const MaxSize = 4 << 20

const (
	magic     = 0xFD2FB528
	blockSize = 128 << 10
	// slack lets loops store whole words past the end of their output.
	slack = 64

	rawBlock        = 0
	compressedBlock = 2
)

// encoder holds the scratch memory of one call.
type encoder struct {
	*kernels
	at cursor
	// What the sequence kernels share with their caller.
	counts   [3][maxSymbols]uint32
	states   [3]uint32
	pending  uint64
	nPending uint

	// table maps hashes to base plus a position. Raising base empties it without clearing it.
	table [1 << tableBits]uint32
	base  uint32

	literals  [blockSize + slack]byte
	sequences [blockSize/minMatch + 2]sequence
	coded     [blockSize/minMatch + 2]codedSequence
	huffman   huffman
	fse       [3]fse
	out       [4*blockSize + 1024]byte
}

// A sequence is a run of literals and then a copy of earlier bytes.
type sequence struct{ literals, length, offset uint32 }

// minMatch is the shortest copy that the format has.
const minMatch = 3

var encoders = sync.Pool{New: func() any { return &encoder{kernels: fastest} }}

// Append appends src, of at most MaxSize bytes, as one frame. width is the size of the values
// that src ends with, or 0 if they have none; a wrong width costs only compression.
func Append(dst, src []byte, width int) []byte {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	return e.appendFrame(dst, src, width)
}

func (e *encoder) appendFrame(dst, src []byte, width int) []byte {
	if e.base > math.MaxUint32-2*MaxSize {
		clear(e.table[:])
		e.base = 0
	}
	e.base++ // so that an empty slot lies before the input
	defer func() { e.base += uint32(len(src)) }()

	dst = appendFrameHeader(slices.Grow(dst, len(src)+len(src)>>10+32), len(src))
	plan := e.plan(src, width)
	for from := 0; ; {
		// Blocks of equal size, cut between values, leave no small last block with tables of its own.
		blocks := (len(src) - from + blockSize - plan.stride) / (blockSize - plan.stride + 1)
		end := len(src) - (len(src)-from)/max(blocks, 1)*max(blocks-1, 0)/plan.stride*plan.stride
		end = min(end, from+blockSize)
		dst = e.appendBlock(dst, src, from, end, &plan)
		if from = end; from == len(src) {
			return dst
		}
	}
}

func appendFrameHeader(dst []byte, size int) []byte {
	const singleSegment = 1 << 5
	dst = binary.LittleEndian.AppendUint32(dst, magic)
	switch {
	case size < 256:
		return append(dst, singleSegment, byte(size))
	case size < 256+1<<16:
		return binary.LittleEndian.AppendUint16(append(dst, 1<<6|singleSegment), uint16(size-256))
	}
	return binary.LittleEndian.AppendUint32(append(dst, 2<<6|singleSegment), uint32(size))
}

// appendBlock appends src[from:end]. No block leans on the tables or recent offsets
// of the one before it, so any of them can be stored raw.
func (e *encoder) appendBlock(dst, src []byte, from, end int, plan *plan) []byte {
	kind, body := rawBlock, src[from:end]
	if len(body) >= minBlock {
		literals := e.match(src, from, end, plan)
		if out := e.appendSequences(e.appendLiterals(e.out[:0], literals)); len(out) < len(body) {
			kind, body = compressedBlock, out
		}
	}
	header := len(body)<<3 | kind<<1
	if end == len(src) {
		header |= 1
	}
	return append(append(dst, byte(header), byte(header>>8), byte(header>>16)), body...)
}

// minBlock is the size below which a block is not worth looking at.
const minBlock = 32
