package write

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/parquet-go/bitpack"

	"github.com/inlay/inlay/internal/column"
)

// shortestRunBits is the packed size from which repeats become a run. Shorter runs save
// little that the codec would not, and slow every reader down.
const shortestRunBits = 128

// bitWidth is the bits that numbers up to largest need. It is never 0, which some readers mishandle.
func bitWidth(largest int) int { return max(bits.Len(uint(max(largest, 0))), 1) }

// appendIndices appends dictionary indices as a data page holds them.
func appendIndices(dst []byte, indices []int32, width int) []byte {
	return appendHybrid(append(dst, byte(width)), indices, width, packIndices)
}

// appendLevels appends n levels. An empty slice stands for n times the highest level.
func appendLevels(dst []byte, levels []uint8, n int, highest uint8) []byte {
	width := bitWidth(int(highest))
	if len(levels) == 0 {
		return appendRun(dst, int32(highest), n, width)
	}
	return appendHybrid(dst, levels, width, packBytes)
}

// appendHybrid appends values in Parquet's mix of runs and bit-packed groups of eight.
func appendHybrid[T uint8 | int32](dst []byte, values []T, width int, pack func([]byte, []T, int) []byte) []byte {
	block := (shortestRunBits/width + 7) &^ 7
	packed := func(values []T) {
		if len(values) > 0 {
			groups := (len(values) + 7) / 8
			dst = pack(binary.AppendUvarint(dst, uint64(groups)<<1|1), values, width)
		}
	}
	start := 0
	for i := 0; i+block <= len(values); {
		v := values[i]
		if (v^values[i+block-1])|(v^values[i+block/2])|(v^values[i+1]) != 0 || !uniform(values[i:i+block]) {
			i += block
			continue
		}
		end := i + block
		for end+256 <= len(values) && uniform(values[end-1:end+256]) {
			end += 256
		}
		for end < len(values) && values[end] == v {
			end++
		}
		packed(values[start:i])
		dst = appendRun(dst, int32(v), end-i, width)
		start, i = end, end
	}
	packed(values[start:])
	return dst
}

func uniform[T uint8 | int32](values []T) bool {
	return bytes.Equal(column.Bytes(values[1:]), column.Bytes(values[:len(values)-1]))
}

func appendRun(dst []byte, value int32, n, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(n)<<1)
	for shift := 0; shift < width; shift += 8 {
		dst = append(dst, byte(value>>shift))
	}
	return dst
}

// packSlack is the room that packing may overwrite past its result.
const packSlack = 32

// packIndices appends values of width bits, padded with zeros to a group of eight.
func packIndices(dst []byte, values []int32, width int) []byte {
	whole := len(values) &^ 7
	dst, out := column.Extend(dst, (len(values)+7)/8*width+packSlack)
	bitpack.Pack(out, values[:whole], uint(width))
	if whole < len(values) {
		var last [8]int32
		copy(last[:], values[whole:])
		bitpack.Pack(out[whole/8*width:], last[:], uint(width))
	}
	return dst[:len(dst)-packSlack]
}

// packBytes is packIndices for levels and booleans.
func packBytes(dst, values []byte, width int) []byte {
	dst, out := column.Extend(dst, (len(values)+7)/8*width+packSlack)
	w := uint(width) & 15
	for len(values) > 0 {
		var x uint64
		if len(values) >= 8 {
			x, values = binary.LittleEndian.Uint64(values), values[8:]
		} else {
			var last [8]byte
			copy(last[:], values)
			x, values = binary.LittleEndian.Uint64(last[:]), nil
		}
		x = x&0x00ff00ff00ff00ff | (x>>8&0x00ff00ff00ff00ff)<<w
		x = x&0x0000ffff0000ffff | (x>>16&0x0000ffff0000ffff)<<(2*w)
		binary.LittleEndian.PutUint64(out, x&0xffffffff|x>>32<<(4*w))
		out = out[w:]
	}
	return dst[:len(dst)-packSlack]
}
