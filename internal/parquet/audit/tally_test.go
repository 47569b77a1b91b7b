package audit

import (
	"math/rand/v2"
	"testing"

	"github.com/inlay/inlay/internal/column"
)

func TestKeysNeverFallAsValuesRise(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	random := func() []byte {
		value, common := make([]byte, 1+rng.IntN(17)), byte(-rng.IntN(2))
		for i := range value {
			value[i] = []byte{common, common, common, common, common, 0x7f, 0x80, byte(rng.Uint32())}[rng.IntN(8)]
		}
		return value
	}
	for logical, keyOf := range map[column.Logical]func([]byte) int64{column.Decimal: decimalKey, column.String: prefixKey} {
		compare := column.Comparer(column.Type{Physical: column.ByteArray, Logical: logical})
		for range 50_000 {
			if a, b := random(), random(); compare(a, b) <= 0 && keyOf(a) > keyOf(b) {
				t.Fatalf("%x has the key %d, and %x has %d", a, keyOf(a), b, keyOf(b))
			}
		}
	}
}
