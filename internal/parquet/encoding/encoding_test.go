package encoding

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
)

// randomRuns encodes random values bit by bit, as the specification describes.
func randomRuns(rng *rand.Rand, width int) (data []byte, values []uint32) {
	value := func() uint32 { return uint32(rng.Uint64() >> (64 - min(width, 31))) }
	for range 30 {
		if n := rng.IntN(1 << rng.IntN(8)); rng.IntN(2) == 0 {
			v := value()
			data = binary.AppendUvarint(data, uint64(n)<<1)
			data = append(data, le.AppendUint32(nil, v)[:(width+7)/8]...)
			values = append(values, slices.Repeat([]uint32{v}, n)...)
		} else {
			packed := make([]byte, n*width)
			for i := range 8 * n {
				values = append(values, value())
				for bit := range width {
					packed[(i*width+bit)/8] |= byte(values[len(values)-1]>>bit&1) << ((i*width + bit) % 8)
				}
			}
			data = append(binary.AppendUvarint(data, uint64(n)<<1|1), packed...)
		}
	}
	return data, values
}

func TestHybridInPiecesAtEveryWidth(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for width := 1; width <= 32; width++ {
		data, want := randomRuns(rng, width)
		var h Hybrid
		for h.Reset(data, width); len(want) > 0; {
			n := min(rng.IntN(1<<rng.IntN(9)), len(want))
			got, err := readAnyWay(&h, rng, width, want[:n])
			if err != nil || !slices.Equal(got, want[:n]) {
				t.Fatalf("width %d: %v\n got %v\nwant %v", width, err, got, want[:n])
			}
			want = want[n:]
		}
		if err := h.Skip(1); err != errShort {
			t.Errorf("width %d: reading past the end gave %v", width, err)
		}
	}
}

func readAnyWay(h *Hybrid, rng *rand.Rand, width int, want []uint32) (got []uint32, err error) {
	switch way := rng.IntN(3); {
	case way == 0:
		return want, h.Skip(len(want))
	case way == 1 && width <= 8:
		levels := make([]uint8, len(want))
		err = h.Levels(levels, 1<<width-1)
		for _, level := range levels {
			got = append(got, uint32(level))
		}
		return got, err
	}
	got = make([]uint32, len(want))
	return got, h.Indices(column.As[int32](column.Bytes(got)), 1<<31)
}

func TestValuesOutOfRangeAreFound(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for width := 1; width <= 20; width++ {
		data, values := randomRuns(rng, width)
		for range 20 {
			part := values[:1+rng.IntN(1<<rng.IntN(8))]
			most := slices.Max(part)
			var h Hybrid
			h.Reset(data, width)
			if err := h.Indices(make([]int32, len(part)), int(most)); err != errIndex {
				t.Fatalf("width %d: index %d in as many entries gave %v", width, most, err)
			}
			if h.Reset(data, width); width <= 8 && most > 0 && h.Levels(make([]uint8, len(part)), uint8(most-1)) != errLevel {
				t.Fatalf("width %d: level %d was accepted", width, most)
			}
		}
	}
}

func TestDeprecatedBitPackedLevels(t *testing.T) {
	var h Hybrid
	got := make([]uint8, 8)
	rest, err := h.ResetBitPacked([]byte{0b00000101, 0b00111001, 0b01110111, 42}, 3, len(got))
	if err != nil || h.Levels(got, 7) != nil || !bytes.Equal(got, []byte{0, 1, 2, 3, 4, 5, 6, 7}) || !bytes.Equal(rest, []byte{42}) {
		t.Errorf("got %v and then %v: %v", got, rest, err)
	}
}

func FuzzKernelsEqualTheirTwins(f *testing.F) {
	f.Add(bytes.Repeat([]byte("0123456789\xfe"), 31), uint32(7))
	f.Fuzz(func(t *testing.T, data []byte, pattern uint32) {
		for n := 0; n <= min(len(data), 400); n += 4 {
			if indices := column.As[int32](data[:n]); largest(indices) != largestPortable(indices) {
				t.Fatalf("the largest of %v", indices)
			}
			if got, want, word := bytes.Clone(data), bytes.Clone(data), uint64(pattern)<<32|uint64(pattern); n >= 32 {
				fillLong(got[:n], word)
				if fillPortable(want[:n], word); !bytes.Equal(got, want) {
					t.Fatalf("filling %d bytes", n)
				}
			}
		}
	})
}

// FuzzValues wants the same values, or a failure, however a page is cut into reads.
func FuzzValues(f *testing.F) {
	types := []column.Type{column.BoolType, column.Int32Type, column.Int64Type, column.BinaryType, column.Float16Type}
	const lengths = "\x80\x01\x04\x03\x04\x00\x02\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" // 2, 2, 2
	f.Add(uint8(format.Plain), uint8(3), uint16(2), []byte("\x01\x00\x00\x00a\x00\x00\x00\x00"))
	f.Add(uint8(format.RLE), uint8(0), uint16(9), []byte("\x04\x00\x00\x00\x03\xaa\x02\x01"))
	f.Add(uint8(format.DeltaBinaryPacked), uint8(2), uint16(3), []byte(lengths))
	f.Add(uint8(format.DeltaLengthByteArray), uint8(3), uint16(3), []byte(lengths+"aabbcc"))
	f.Add(uint8(format.DeltaByteArray), uint8(4), uint16(3), []byte("\x80\x01\x04\x03\x00\x00\x00\x00\x00\x00"+lengths+"aabbcc"))
	f.Add(uint8(format.ByteStreamSplit), uint8(1), uint16(2), []byte("abcdefgh"))
	f.Fuzz(func(t *testing.T, encoding, kind uint8, n uint16, data []byte) {
		read := func(step int) (column.Values, bool) {
			var d Values
			leaf := types[int(kind)%len(types)]
			v, err := column.Values{Width: leaf.Width()}, d.Reset(format.Encoding(encoding%11), leaf, data)
			for left := int(n); left > 0 && err == nil; left -= step {
				err = d.Read(&v, min(step, left))
			}
			return v, err == nil
		}
		whole, wholeOK := read(1 << 16)
		pieces, piecesOK := read(3)
		if wholeOK != piecesOK || wholeOK && (whole.Len() != int(n) || !bytes.Equal(whole.Data, pieces.Data) || !slices.Equal(whole.Offsets, pieces.Offsets)) {
			t.Fatalf("at once: %v, %v; in pieces: %v, %v", whole, wholeOK, pieces, piecesOK)
		}
	})
}
