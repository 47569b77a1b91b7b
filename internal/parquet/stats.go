package parquet

import (
	"math"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
)

// Stats returns what can be trusted of the chunk's statistics.
func (c Chunk) Stats() format.Statistics {
	s := c.Trusted(&c.Meta.MetaData.Statistics, c.Meta.MetaData.NumValues)
	if c.misjoinsBounds() {
		s.MinValue, s.MaxValue = c.boundsOfPages()
		s.IsMinValueExact, s.IsMaxValueExact = format.Opt[bool]{}, format.Opt[bool]{}
	}
	if c.repeatsNullCount() && !c.MiscountsNulls() {
		s.NullCount = c.Meta.MetaData.Statistics.NullCount
	}
	return s
}

// Trusted filters the statistics of the chunk, or of one of its pages, which has this many entries.
// Bounds are in MinValue and MaxValue, both or neither, in the order of column.Comparer. They need
// not be values that occur, and those of floats say nothing of NaN: only a NaNCount of 0 rules it out.
func (c Chunk) Trusted(s *format.Statistics, entries int64) format.Statistics {
	possible := func(count format.Opt[int64]) format.Opt[int64] {
		if count.Value < 0 || count.Value > entries {
			return format.Opt[int64]{}
		}
		return count
	}
	trusted := format.Statistics{
		NullCount: possible(s.NullCount), DistinctCount: possible(s.DistinctCount), NaNCount: possible(s.NaNCount),
	}
	if c.repeatsNullCount() {
		trusted.NullCount = format.Opt[int64]{}
	}
	low, high := c.StoredBounds(s)
	if !validBounds(c.Leaf.Type, low, high) {
		return trusted
	}
	if c.Leaf.Type.IsFloat() {
		low, high = signZero(low, 0x80), signZero(high, 0)
	}
	trusted.MinValue, trusted.MaxValue = low, high
	trusted.IsMinValueExact, trusted.IsMaxValueExact = s.IsMinValueExact, s.IsMaxValueExact
	return trusted
}

// StoredBounds returns the bounds that claim to follow the order of the column's type, valid or not.
func (c Chunk) StoredBounds(s *format.Statistics) (low, high []byte) {
	switch {
	case !c.ordered():
		return nil, nil
	case s.MinValue == nil && s.MaxValue == nil && signedOrder(c.Leaf.Type):
		return s.Min, s.Max
	}
	return s.MinValue, s.MaxValue
}

// HasOrder reports whether a type's values have bounds that are of use.
func HasOrder(t column.Type) bool {
	switch t.Logical {
	case column.Interval, column.Null, column.Geometry, column.Geography, column.Unknown:
		return false
	}
	return t.Physical != column.Int96
}

// signedOrder reports whether a type sorts as its physical type does when that is taken as signed,
// which is how all writers ordered the deprecated min and max.
func signedOrder(t column.Type) bool { return t.Physical < column.ByteArray && !t.Unsigned }

// ordered reports whether the file's bounds for this column follow the order of its type.
func (c Chunk) ordered() bool {
	t, w := c.Leaf.Type, c.File.writer
	var order format.ColumnOrder
	if orders := c.File.Meta.ColumnOrders; len(orders) == len(c.File.Schema.Leaves) {
		order = orders[c.Leaf.First]
	}
	switch {
	case !HasOrder(t):
		return false
	case order == format.IEEE754TotalOrder:
		return t.IsFloat()
	case signedOrder(t):
		return order == 0 || order == format.TypeOrder
	case w.before(parquetMR, 1, 10, 0), w.before(parquetCPP, 1, 3, 0):
		return false
	case t.Logical == column.Decimal && (w.name == parquetCPP || w.before(parquetCPP+"-arrow", 4, 0, 0)):
		return false // These compared the bytes of decimals as signed.
	}
	return order == format.TypeOrder
}

// validBounds drops both bounds for one NaN, since a writer that let one in has compared with it.
func validBounds(t column.Type, low, high []byte) bool {
	width := t.Width()
	switch {
	case low == nil || high == nil, width > 0 && (len(low) != width || len(high) != width):
		return false
	case t.IsFloat() && (math.IsNaN(column.FloatOf(low)) || math.IsNaN(column.FloatOf(high))):
		return false
	case t.Logical == column.Decimal && (len(low) == 0 || len(high) == 0):
		return false
	}
	return column.Comparer(t)(low, high) <= 0
}

// signZero gives a zero bound the sign that makes it cover both zeros.
func signZero(bound []byte, signByte byte) []byte {
	if column.FloatOf(bound) != 0 {
		return bound
	}
	zero := make([]byte, len(bound))
	zero[len(zero)-1] = signByte
	return zero
}
