package codec

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/s2"
)

func wordPage(rng *rand.Rand, values int, next func(i int) uint64) []byte {
	page := make([]byte, rng.IntN(12))
	for i := range values {
		page = binary.LittleEndian.AppendUint64(page, next(i))
	}
	return page
}

func roundedDouble(rng *rand.Rand) uint64 {
	return math.Float64bits(math.Round((100+25*rng.NormFloat64())*1000) / 1000)
}

func wordKinds(rng *rand.Rand) map[string]func(i int) uint64 {
	return map[string]func(i int) uint64{
		"rounded": func(int) uint64 { return roundedDouble(rng) },
		"random":  func(int) uint64 { return rng.Uint64() },
		"few":     func(int) uint64 { return rng.Uint64N(5) },
		"runs":    func(i int) uint64 { return uint64(i / 100) },
		"times":   func(i int) uint64 { return (1_700_000_000 + uint64(i/3) + rng.Uint64N(900)) * 1e6 },
		"sparse":  func(i int) uint64 { return rng.Uint64() * uint64(min(i%9, 1)) },
	}
}

func TestSnappyOfWordsIsReadAndStaysSmall(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	for name, next := range wordKinds(rng) {
		for _, values := range []int{0, 100, 20_000, 70_000} {
			page := wordPage(rng, values, next)
			block := compressSnappy(nil, page, Hint{Width: 8})
			if got, err := s2.Decode(nil, block); err != nil || !bytes.Equal(got, page) {
				t.Fatalf("%d %s values: %v", values, name, err)
			}
			if general := len(s2.EncodeSnappy(nil, page)); len(block) > general+general/10 {
				t.Errorf("%d %s values take %d bytes, against %d", values, name, len(block), general)
			}
		}
	}
}

func BenchmarkSnappyOfRoundedDoubles(b *testing.B) {
	rng := rand.New(rand.NewPCG(9, 9))
	page := wordPage(rng, 17_000, func(int) uint64 { return roundedDouble(rng) })
	for name, hint := range map[string]Hint{"general": {}, "words": {Width: 8}} {
		b.Run(name, func(b *testing.B) {
			var block []byte
			b.SetBytes(int64(len(page)))
			for b.Loop() {
				block = compressSnappy(block[:0], page, hint)
			}
			b.ReportMetric(float64(len(block))/float64(len(page)), "ratio")
		})
	}
}
