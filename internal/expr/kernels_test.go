package expr

import (
	"bytes"
	"math"
	"testing"

	"github.com/inlay/inlay/internal/column"
)

func FuzzKernelsEqualTheirTwins(f *testing.F) {
	edges := []float64{0, math.Copysign(0, -1), 1, -1, 5e-324, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(), math.Float64frombits(math.MaxUint64)}
	for _, low := range edges {
		for i, high := range edges {
			f.Add(column.Bytes(append(edges[i:], edges...)), math.Float64bits(low), math.Float64bits(high), i%2 == 0)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, low, high uint64, takesNaN bool) {
		words, doubles := column.As[uint64](data), column.As[float64](data)
		got, want := make([]byte, len(words)), make([]byte, len(words))
		n := markWordBlocks(got, words, low, high)
		if markInSpan(want[:n], words, low, high); !bytes.Equal(got, want) {
			t.Errorf("words: got %v, want %v", got, want)
		}
		from, to := math.Float64frombits(low), math.Float64frombits(high)
		n = markDoubleBlocks(got, doubles, from, to, bit(takesNaN))
		if markBetween(want[:n], doubles, from, to, bit(takesNaN)); !bytes.Equal(got, want) {
			t.Errorf("doubles: got %v, want %v", got, want)
		}
	})
}
