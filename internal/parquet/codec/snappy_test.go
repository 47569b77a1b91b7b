package codec

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
)

// patchwork has literals and repeats of every length, near and far.
func patchwork(rng *rand.Rand, size int) (data []byte) {
	for len(data) < size {
		length := 1 + rng.IntN(1<<rng.IntN(9))
		back := 1 + rng.IntN(1<<rng.IntN(18))
		for range length {
			if back <= len(data) {
				data = append(data, data[len(data)-back])
			} else {
				data = append(data, byte(rng.Uint32()))
			}
		}
		data = append(data, byte(rng.Uint32()))
	}
	return data[:size]
}

// checkSnappy wants the library's answer, and nothing written past the output.
func checkSnappy(t *testing.T, block []byte) {
	size, err := s2.DecodedLen(block)
	if err != nil || size > 1<<20 {
		return
	}
	want, wantErr := snappy.DecodeStrict(nil, block)
	guard := bytes.Repeat([]byte{0xa5}, 256)
	got := append(make([]byte, size), guard...)
	err = decodeSnappy(got[:size], block)
	if !bytes.Equal(got[size:], guard) || wantErr == nil && (err != nil || !bytes.Equal(got[:size], want)) {
		t.Fatalf("a block of %d bytes decoded wrongly: %v", size, err)
	}
	if _, lenient := s2.Decode(nil, block); lenient != nil && err == nil {
		t.Fatalf("accepted a block that is corrupt: %v", lenient)
	}
}

func TestSnappyEqualsLibrary(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		data := patchwork(rng, rng.IntN(1<<rng.IntN(19)))
		for n, step := rng.Uint64(), uint64(1)<<rng.IntN(32); rng.IntN(300) > 0; n += rng.Uint64N(step) {
			data = binary.LittleEndian.AppendUint64(data, n)
		}
		block := snappy.Encode(nil, data)
		checkSnappy(t, block)
		block[rng.IntN(len(block))] = byte(rng.Uint32())
		checkSnappy(t, block)
		checkSnappy(t, block[:rng.IntN(len(block))])
	}
}

func FuzzSnappy(f *testing.F) {
	f.Add(snappy.Encode(nil, patchwork(rand.New(rand.NewPCG(3, 4)), 8000)))
	f.Fuzz(checkSnappy)
}
