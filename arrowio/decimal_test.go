package arrowio

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/inlay/inlay/internal/column"
)

// Values without a fixed width take the general way.
func TestShortDecimalsResizeAsAnyOthers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		value, width, fromBig, toBig := make([]byte, 4+rng.IntN(13)), 4+rng.IntN(13), rng.IntN(2) == 0, rng.IntN(2) == 0
		sign, digits := byte(-rng.IntN(2)), rng.IntN(len(value)+1)
		for i := range value {
			if value[i] = sign; fromBig && i >= len(value)-digits || !fromBig && i < digits {
				value[i] = byte(rng.Uint32())
			}
		}
		var loose column.Values
		loose.Add(value)
		want, wantErr := resizeDecimals(make([]byte, width), &loose, width, fromBig, toBig)
		got, err := resizeDecimals(make([]byte, width), &column.Values{Width: len(value), Data: value}, width, fromBig, toBig)
		if err != wantErr || err == nil && !bytes.Equal(got, want) {
			t.Fatalf("%x to %d bytes, big-endian %t to %t: got %x, %v; want %x, %v", value, width, fromBig, toBig, got, err, want, wantErr)
		}
	}
}
