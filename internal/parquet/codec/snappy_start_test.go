package codec

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestSnappyStart(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var page []byte
		for alphabet := 1 + rng.IntN(256); len(page) < 5000; {
			page = append(page, byte(rng.IntN(alphabet)))
			if rng.IntN(alphabet) == 0 {
				from := rng.IntN(len(page))
				page = append(page, page[from:min(from+rng.IntN(100), len(page))]...)
			}
		}
		block, err := Compress(Snappy, 0, nil, page, Hint{})
		if err != nil {
			t.Fatal(err)
		}
		start := make([]byte, rng.IntN(len(page)/2))
		if n := SnappyStart(start, block); n < len(start) && len(block) > 500 || !bytes.HasPrefix(page, start[:n]) {
			t.Fatalf("%d of %d bytes, or the wrong ones", n, len(start))
		}
		if n := SnappyStart(start, block[:rng.IntN(len(block))]); !bytes.HasPrefix(page, start[:n]) {
			t.Fatal("wrong bytes from a block that is cut short")
		}
	}
}
