package avro

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/x448/float16"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
	"github.com/inlay/inlay/internal/render"
)

var le = binary.LittleEndian

// converter appends a value in another representation. On Avro's side, that is the content of
// bytes, a string or a float, or a long as eight little-endian bytes.
type converter func(dst, value []byte) ([]byte, error)

var (
	errRange    = errors.New("a value is out of the range of its type")
	errSubMicro = errors.New("an INT96 value has nanoseconds, and Avro gets microseconds; give the column --type timestamp(ns)")
)

// converters returns the ways between a column's type and the form that it has in a file,
// or nil if values are the same in both.
func converters(t column.Type, f form) (toAvro, fromAvro converter) {
	switch {
	case t.Logical == column.UUID && f.Type == "string":
		text := render.Text(t)
		return func(dst, v []byte) ([]byte, error) { return text(dst, v), nil }, converter(parse.For(t))
	case t.Logical == column.Float16:
		return widenFloat16, narrowFloat16
	case t.Physical == column.Int96:
		return int96ToMicros, microsToInt96
	case t.Unsigned && t.Bits == 32:
		return widenUint32, narrowUint32
	case t.Logical == column.Decimal || t.Unsigned && t.Bits == 64:
		return toBigEndian(t), fromBigEndian(t)
	}
	return nil, nil
}

func widenFloat16(dst, v []byte) ([]byte, error) {
	return le.AppendUint32(dst, math.Float32bits(float16.Frombits(le.Uint16(v)).Float32())), nil
}

func narrowFloat16(dst, v []byte) ([]byte, error) {
	x := math.Float32frombits(le.Uint32(v))
	half := float16.Fromfloat32(x)
	if half.Float32() != x && !half.IsNaN() {
		return dst, errRange
	}
	return le.AppendUint16(dst, half.Bits()), nil
}

func widenUint32(dst, v []byte) ([]byte, error) { return append(append(dst, v...), 0, 0, 0, 0), nil }

func narrowUint32(dst, v []byte) ([]byte, error) {
	if le.Uint64(v) > math.MaxUint32 {
		return dst, errRange
	}
	return append(dst, v[:4]...), nil
}

func int96ToMicros(dst, v []byte) ([]byte, error) {
	seconds, nanos := column.Int96Time(v)
	if nanos%1000 != 0 {
		return dst, errSubMicro
	}
	micros, err := parse.Moment{Seconds: seconds, Nanos: int32(nanos)}.In(column.Micros)
	return le.AppendUint64(dst, uint64(micros)), err
}

func microsToInt96(dst, v []byte) ([]byte, error) {
	at := time.UnixMicro(column.IntOf(v))
	return parse.Moment{Seconds: at.Unix(), Nanos: int32(at.Nanosecond()), Timed: true}.Append(dst, column.Int96Type)
}

// trimSign drops the leading bytes of a big-endian integer that only repeat its sign.
func trimSign(v []byte) []byte {
	for len(v) > 1 && v[0] == byte(int8(v[1])>>7) {
		v = v[1:]
	}
	return v
}

func toBigEndian(t column.Type) converter {
	return func(dst, v []byte) ([]byte, error) {
		var wide [9]byte
		if t.Physical == column.Int32 || t.Physical == column.Int64 {
			binary.BigEndian.PutUint64(wide[1:], uint64(column.IntOf(v)))
			if v = wide[1:]; t.Unsigned {
				v = wide[:]
			}
		}
		return append(dst, trimSign(v)...), nil
	}
}

func fromBigEndian(t column.Type) converter {
	width := t.Width()
	return func(dst, v []byte) ([]byte, error) {
		if width == 0 {
			return append(dst, v...), nil
		}
		var sign byte
		if v = trimSign(v); len(v) > 0 {
			sign = byte(int8(v[0]) >> 7)
		}
		if t.Unsigned && len(v) > 0 && v[0] == 0 {
			v = v[1:]
		}
		if len(v) > width || t.Unsigned && sign != 0 {
			return dst, errRange
		}
		dst = append(column.AppendLevel(dst, sign, width-len(v)), v...)
		if t.Physical != column.FixedLenByteArray {
			slices.Reverse(dst[len(dst)-width:])
		}
		return dst, nil
	}
}
