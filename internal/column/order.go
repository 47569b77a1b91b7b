package column

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"

	"github.com/x448/float16"
)

// Comparer returns the order of a type's values. As in SQL engines, -0 equals 0, and
// NaN equals NaN and is above every number. Types without an order compare as bytes.
func Comparer(t Type) func(a, b []byte) int {
	le := binary.LittleEndian
	switch {
	case t.IsFloat():
		return func(a, b []byte) int { return CompareFloats(FloatOf(a), FloatOf(b)) }
	case t.Physical == Int32 && t.Unsigned:
		return func(a, b []byte) int { return cmp.Compare(le.Uint32(a), le.Uint32(b)) }
	case t.Physical == Int64 && t.Unsigned:
		return func(a, b []byte) int { return cmp.Compare(le.Uint64(a), le.Uint64(b)) }
	case t.Physical == Int32 || t.Physical == Int64:
		return func(a, b []byte) int { return cmp.Compare(IntOf(a), IntOf(b)) }
	case t.Physical == Int96:
		return func(a, b []byte) int {
			secondsA, nanosA := Int96Time(a)
			secondsB, nanosB := Int96Time(b)
			return cmp.Or(cmp.Compare(secondsA, secondsB), cmp.Compare(nanosA, nanosB))
		}
	case t.Logical == Decimal:
		return compareTwosComplement
	}
	return bytes.Compare
}

// CompareFloats orders floats as Comparer does.
func CompareFloats(a, b float64) int {
	// cmp.Compare puts NaN lowest, so compare the negations the other way round.
	return cmp.Compare(-b, -a)
}

// IntOf reads an INT32 or INT64 value as signed.
func IntOf(value []byte) int64 {
	if len(value) == 4 {
		return int64(int32(binary.LittleEndian.Uint32(value)))
	}
	return int64(binary.LittleEndian.Uint64(value))
}

// FloatOf reads a float of 2, 4 or 8 bytes.
func FloatOf(value []byte) float64 {
	switch len(value) {
	case 2:
		return float64(float16.Frombits(binary.LittleEndian.Uint16(value)).Float32())
	case 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(value)))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(value))
}

// JulianEpoch is the Julian day number of 1970-01-01.
const JulianEpoch = 2_440_588

// Int96Time reads an INT96 value as Unix seconds and the nanoseconds after them.
func Int96Time(value []byte) (seconds, nanos int64) {
	ofDay, days := IntOf(value[:8]), IntOf(value[8:12])-JulianEpoch
	seconds, nanos = days*86400+ofDay/1e9, ofDay%1e9
	if nanos < 0 {
		seconds, nanos = seconds-1, nanos+1e9
	}
	// Spark converts in 64-bit microseconds, which wrap for the last days of its range.
	// No writer has instants beyond that range, so wrapping back restores what it was given.
	const limit = math.MaxInt64 / 1_000_000
	if seconds < -limit-1 {
		micros := seconds*1e6 + nanos/1e3
		if micros > 0 {
			return micros / 1e6, micros%1e6*1e3 + nanos%1e3
		}
	}
	return seconds, nanos
}

// compareTwosComplement orders big-endian signed integers of any two lengths.
func compareTwosComplement(a, b []byte) int {
	if be := binary.BigEndian; len(a) == len(b) && len(a) >= 8 && len(a) <= 16 {
		if first, other := int64(be.Uint64(a)), int64(be.Uint64(b)); first != other {
			return cmp.Compare(first, other)
		}
		return cmp.Compare(be.Uint64(a[len(a)-8:]), be.Uint64(b[len(a)-8:]))
	}
	negativeA, negativeB := len(a) > 0 && a[0] >= 0x80, len(b) > 0 && b[0] >= 0x80
	var pad byte
	switch {
	case negativeA && !negativeB:
		return -1
	case negativeB && !negativeA:
		return 1
	case negativeA:
		pad = 0xff
	}
	for ; len(a) > len(b); a = a[1:] {
		if a[0] != pad {
			return cmp.Compare(a[0], pad)
		}
	}
	for ; len(b) > len(a); b = b[1:] {
		if b[0] != pad {
			return cmp.Compare(pad, b[0])
		}
	}
	return bytes.Compare(a, b)
}
