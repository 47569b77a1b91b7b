package profile

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"

	"github.com/inlay/inlay/internal/column"
)

func newMeasure(t column.Type) measure {
	switch {
	case t.IsFloat():
		return &floatMeasure{}
	case t.Physical == column.Int96:
		return newTickMeasure(column.TimestampType(column.Micros, false))
	case t.Physical == column.Int64 && t.Unsigned, t.Logical == column.Decimal && t.Physical >= column.ByteArray:
		return &wideMeasure{typ: t}
	case t.Physical == column.Int32 || t.Physical == column.Int64:
		return newTickMeasure(t)
	}
	return nil
}

// sum128 is an exact sum of products of two int64.
type sum128 struct{ high, low uint64 }

func (s *sum128) add(x, weight int64) {
	high, low := bits.Mul64(uint64(x), uint64(weight))
	var carry uint64
	s.low, carry = bits.Add64(s.low, low, 0)
	s.high += high - uint64(x>>63&weight) + carry
}

func (s sum128) big() *big.Int {
	n := big.NewInt(int64(s.high))
	return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(s.low))
}

func double(x float64) Value { return Value{column.DoubleType, column.Bytes([]float64{x})} }

func mean(sum, divisor *big.Int, count int64) *Value {
	x, _ := new(big.Rat).SetFrac(sum, new(big.Int).Mul(divisor, big.NewInt(count))).Float64()
	return new(double(x))
}

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// tickMeasure is for values that an int64 counts: integers, short decimals, dates and times.
type tickMeasure struct {
	typ       column.Type // of the ticks
	sum       sum128
	histogram tickHistogram
}

func newTickMeasure(t column.Type) *tickMeasure {
	return &tickMeasure{typ: t, histogram: newTickHistogram(t)}
}

func (m *tickMeasure) ticksOf(values *column.Values, s *scratch) []int64 {
	if values.Width == 8 {
		return column.As[int64](values.Data)
	}
	s.ticks, _ = column.Extend(s.ticks[:0], values.Len())
	for i := range s.ticks {
		switch value := values.At(i); {
		case len(value) == 12:
			seconds, nanos := column.Int96Time(value)
			s.ticks[i] = seconds*1e6 + nanos/1e3
		case m.typ.Unsigned:
			s.ticks[i] = int64(binary.LittleEndian.Uint32(value))
		default:
			s.ticks[i] = column.IntOf(value)
		}
	}
	return s.ticks
}

func (m *tickMeasure) add(values *column.Values, weights []int64, s *scratch) (least, most int) {
	ticks, sum := m.ticksOf(values, s), m.sum
	low, high := ticks[0], ticks[0]
	for i, tick := range ticks {
		sum.add(tick, weights[i])
		if tick < low {
			low, least = tick, i
		} else if tick > high {
			high, most = tick, i
		}
	}
	m.sum = sum
	m.histogram.add(ticks, weights, low, high)
	if values.Width == 12 { // INT96 is finer than its ticks
		return -1, -1
	}
	return least, most
}

// value gives a tick its type. Numbers are widened, since the end of a bin may lie past their range.
func (m *tickMeasure) value(tick int64) Value {
	t := m.typ
	switch t.Logical {
	case column.Date:
		tick = min(max(tick, math.MinInt32), math.MaxInt32)
	case column.Time, column.Timestamp:
	case column.Decimal:
		t = column.DecimalType(18, t.Scale)
	default:
		t = column.Int64Type
	}
	return Value{t, column.Bytes([]int64{tick})[:t.Width()]}
}

func (m *tickMeasure) summarise(s *Summary, bins int) {
	s.Histogram = m.histogram.bins(bins, m.value)
	if sum := m.sum.big(); m.typ.Unit != 0 || m.typ.Logical == column.Date {
		s.Mean = new(m.value(sum.Div(sum.Add(sum, big.NewInt(s.Count/2)), big.NewInt(s.Count)).Int64()))
	} else {
		s.Mean = mean(sum, powerOfTen(m.typ.Scale), s.Count)
	}
}

// floatMeasure sums the mantissas of each exponent apart, so that nothing is rounded before the end.
type floatMeasure struct {
	sums      [64]*[32]sum128
	nonFinite float64 // their sum
	nans      int64
	histogram floatHistogram
}

func (s *scratch) floatsOf(values *column.Values) []float64 {
	if values.Width == 8 {
		return column.As[float64](values.Data)
	}
	s.floats, _ = column.Extend(s.floats[:0], values.Len())
	for i := range s.floats {
		s.floats[i] = column.FloatOf(values.At(i))
	}
	return s.floats
}

func (m *floatMeasure) add(values *column.Values, weights []int64, s *scratch) (least, most int) {
	floats, low, high, finite := s.floatsOf(values), math.Inf(1), math.Inf(-1), true
	for i, x := range floats {
		word := math.Float64bits(x)
		exponent, mantissa, sign := word>>52&0x7ff, int64(word&(1<<52-1)), int64(word)>>63
		switch exponent {
		case 0x7ff:
			if m.nonFinite, finite = m.nonFinite+x, false; mantissa != 0 {
				m.nans += weights[i]
			}
			continue
		case 0:
			mantissa *= 2 // subnormals have the scale of exponent 1
		default:
			mantissa |= 1 << 52
		}
		if m.sums[exponent/32] == nil {
			m.sums[exponent/32] = new([32]sum128)
		}
		m.sums[exponent/32][exponent%32].add((mantissa^sign)-sign, weights[i])
		if x < low {
			low, least = x, i
		}
		if x > high {
			high, most = x, i
		}
	}
	m.histogram.add(floats, weights, low, high)
	if !finite {
		return -1, -1
	}
	return least, most
}

func (m *floatMeasure) summarise(s *Summary, bins int) {
	const bias = 1023 + 52
	s.NaNs, s.Histogram = m.nans, m.histogram.bins(bins)
	if m.nonFinite != 0 {
		s.Mean = new(double(m.nonFinite))
		return
	}
	sum := new(big.Int)
	for i, block := range m.sums {
		for j := 0; block != nil && j < len(block); j++ {
			sum.Add(sum, new(big.Int).Lsh(block[j].big(), uint(32*i+j)))
		}
	}
	s.Mean = mean(sum, new(big.Int).Lsh(big.NewInt(1), bias), s.Count)
}

// wideMeasure is for uint64 and long decimals, whose histogram is that of the nearest doubles.
type wideMeasure struct {
	typ       column.Type
	sum       big.Int
	histogram floatHistogram
}

func (m *wideMeasure) add(values *column.Values, weights []int64, s *scratch) (least, most int) {
	var n, weight, product big.Int
	low, high, scale := math.Inf(1), math.Inf(-1), math.Pow10(m.typ.Scale)
	s.floats, _ = column.Extend(s.floats[:0], len(weights))
	for i := range weights {
		x, _ := column.BigIntOf(&n, m.typ, values.At(i)).Float64()
		m.sum.Add(&m.sum, product.Mul(&n, weight.SetInt64(weights[i])))
		if s.floats[i] = x / scale; math.Abs(s.floats[i]) <= math.MaxFloat64 {
			low, high = min(low, s.floats[i]), max(high, s.floats[i])
		}
	}
	m.histogram.add(s.floats, weights, low, high)
	return -1, -1
}

func (m *wideMeasure) summarise(s *Summary, bins int) {
	s.Mean, s.Histogram = mean(&m.sum, powerOfTen(m.typ.Scale), s.Count), m.histogram.bins(bins)
}
