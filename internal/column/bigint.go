package column

import "math/big"

// BigIntOf sets n to the integer that a value stores: the number of an integer, the unscaled
// number of a decimal, the ticks of a date or time, or the nanoseconds since 1970 of an INT96.
func BigIntOf(n *big.Int, t Type, value []byte) *big.Int {
	switch {
	case t.Unsigned:
		return n.SetUint64(uint64(IntOf(value)) << (64 - 8*len(value)) >> (64 - 8*len(value)))
	case t.Physical == Int32 || t.Physical == Int64:
		return n.SetInt64(IntOf(value))
	case t.Physical == Int96:
		seconds, nanos := Int96Time(value)
		return n.Add(n.Mul(n.SetInt64(seconds), big.NewInt(1e9)), big.NewInt(nanos))
	}
	if n.SetBytes(value); len(value) > 0 && value[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
	}
	return n
}
