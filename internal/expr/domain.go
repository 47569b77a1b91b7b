package expr

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"math/bits"
	"strings"

	"github.com/inlay/inlay/internal/column"
)

// family is a group of types whose values can be compared with each other.
type family uint8

const (
	noFamily family = iota
	boolFamily
	numberFamily
	momentFamily // dates and timestamps
	timeFamily
	textFamily
	uuidFamily
	binaryFamily
)

func familyOf(t column.Type) family {
	switch {
	case t.Physical == column.Boolean:
		return boolFamily
	case t.IsInteger() || t.IsFloat() || t.Logical == column.Decimal:
		return numberFamily
	case t.Logical == column.Date || t.Logical == column.Timestamp || t.Physical == column.Int96:
		return momentFamily
	case t.Logical == column.Time:
		return timeFamily
	case t.IsText():
		return textFamily
	case t.Logical == column.UUID:
		return uuidFamily
	case t.Logical == column.Interval || t.Physical < column.ByteArray:
		return noFamily
	}
	return binaryFamily
}

// Alike reports whether two types hold the same kind of value, such as numbers or moments.
func Alike(a, b column.Type) bool { return familyOf(a) == familyOf(b) && familyOf(a) != noFamily }

// prefixFamily is the family of a literal such as DATE '2026-09-01'.
func prefixFamily(word string) family {
	switch strings.ToUpper(word) {
	case "DATE", "TIMESTAMP", "TIMESTAMPTZ":
		return momentFamily
	case "TIME":
		return timeFamily
	case "UUID":
		return uuidFamily
	case "X", "BASE64":
		return binaryFamily
	}
	return noFamily
}

const nanosPerDay = 86400e9

// stepOf is what 1 stands for in a type that counts: a number, or nanoseconds.
func stepOf(t column.Type) *big.Rat {
	switch t.Logical {
	case column.Decimal:
		return new(big.Rat).SetFrac(big.NewInt(1), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale)), nil))
	case column.Date:
		return big.NewRat(nanosPerDay, 1)
	case column.Time, column.Timestamp:
		return big.NewRat(1e9, t.Unit.PerSecond())
	}
	return big.NewRat(1, 1)
}

func powerOfTwo(exponent int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(exponent)) }

// countRange returns the least and the most that a type's storage holds, or around n if it has no limit.
func countRange(t column.Type, n *big.Int) (least, most *big.Int) {
	width := cmp.Or(t.Width(), n.BitLen()/8+1)
	if t.Physical == column.Int96 { // as far as Int96Time reads
		most = new(big.Int).Mul(big.NewInt(1<<63-1), big.NewInt(1000))
		return big.NewInt(0).Neg(most), most
	}
	if t.Unsigned {
		return new(big.Int), new(big.Int).Sub(powerOfTwo(8*width), big.NewInt(1))
	}
	half := powerOfTwo(8*width - 1)
	return new(big.Int).Neg(half), half.Sub(half, big.NewInt(1))
}

// encodeCount is the reverse of column.BigIntOf, for n within countRange.
func encodeCount(t column.Type, n *big.Int) []byte {
	le := binary.LittleEndian
	if t.Physical == column.Int96 {
		days, nanos := new(big.Int).DivMod(n, big.NewInt(nanosPerDay), new(big.Int))
		return le.AppendUint32(le.AppendUint64(nil, nanos.Uint64()), uint32(days.Int64()+column.JulianEpoch))
	}
	width := cmp.Or(t.Width(), n.BitLen()/8+1)
	wrapped := new(big.Int).Mod(n, powerOfTwo(8*width))
	if t.Physical == column.Int32 || t.Physical == column.Int64 {
		return le.AppendUint64(nil, wrapped.Uint64())[:width]
	}
	return wrapped.FillBytes(make([]byte, width))
}

// orderBetween returns a maker of the order between values of two types, or false if they
// are unlike. An order has scratch space, and so belongs to one goroutine.
func orderBetween(a, b column.Type) (func() order, bool) {
	kind, other := familyOf(a), familyOf(b)
	stringy := func(f family) bool { return f == textFamily || f == binaryFamily }
	switch {
	case stringy(kind) && stringy(other):
	case kind != other || kind == noFamily:
		return nil, false
	case a.Logical == column.Timestamp && b.Logical == column.Timestamp && a.UTC != b.UTC:
		return nil, false
	case a == b:
	case a.IsFloat() || b.IsFloat():
		return func() order {
			left, right := floatReader(a), floatReader(b)
			return func(x, y []byte) int { return column.CompareFloats(left(x), right(y)) }
		}, true
	default:
		return func() order { return orderCounts(a, b) }, true
	}
	return func() order { return column.Comparer(a) }, true
}

// floatReader returns a function that gives the nearest double to a number.
func floatReader(t column.Type) func([]byte) float64 {
	if t.IsFloat() {
		return column.FloatOf
	}
	var n big.Int
	var exact big.Rat
	divisor := stepOf(t).Denom()
	small, accuracy := divisor.Float64()
	return func(value []byte) float64 {
		if column.BigIntOf(&n, t, value).BitLen() <= 53 && accuracy == big.Exact {
			return float64(n.Int64()) / small
		}
		x, _ := exact.SetFrac(&n, divisor).Float64()
		return x
	}
}

// orderCounts compares values exactly, by multiplying them to a common step.
func orderCounts(a, b column.Type) order {
	ratio := new(big.Rat).Quo(stepOf(a), stepOf(b))
	up, down := ratio.Num(), ratio.Denom()
	signed := func(t column.Type) bool {
		return !t.Unsigned && (t.Physical == column.Int32 || t.Physical == column.Int64)
	}
	if signed(a) && signed(b) && up.IsUint64() && down.IsUint64() {
		up, down := up.Uint64(), down.Uint64()
		return func(x, y []byte) int {
			highX, lowX := multiply(column.IntOf(x), up)
			highY, lowY := multiply(column.IntOf(y), down)
			return cmp.Or(cmp.Compare(highX, highY), cmp.Compare(lowX, lowY))
		}
	}
	var n, left, right big.Int
	return func(x, y []byte) int {
		left.Mul(column.BigIntOf(&n, a, x), up)
		return left.Cmp(right.Mul(column.BigIntOf(&n, b, y), down))
	}
}

func multiply(x int64, by uint64) (high int64, low uint64) {
	top, low := bits.Mul64(uint64(x), by)
	return int64(top - uint64(x>>63)&by), low
}
