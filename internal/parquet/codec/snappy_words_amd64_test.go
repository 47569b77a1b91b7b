//go:build !purego

package codec

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
	"golang.org/x/sys/cpu"
)

func TestSnappyWordsTakesAnyPageWithinItsRoom(t *testing.T) {
	if !cpu.X86.HasBMI2 {
		t.Skip("needs BMI2")
	}
	rng := rand.New(rand.NewPCG(7, 7))
	for name, next := range wordKinds(rng) {
		for round := range 100 {
			page := wordPage(rng, rng.IntN(1<<(round%17)), next)
			room := len(page) + len(page)/16 + 64
			block := bytes.Repeat([]byte{0xaa}, room+64)
			got, err := s2.Decode(nil, block[:snappyWords(block, page)])
			if err != nil || !bytes.Equal(got, page) || bytes.Count(block[room:], []byte{0xaa}) != 64 {
				t.Fatalf("%d bytes of %s values: %v", len(page), name, err)
			}
		}
	}
	page := wordPage(rng, 20_000, wordKinds(rng)["rounded"])
	if _, suits := trySnappyWords(make([]byte, 2*len(page)), page); !suits {
		t.Error("rounded doubles were left to the general search")
	}
}
