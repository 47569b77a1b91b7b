package structs

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"time"
	"unsafe"

	"github.com/x448/float16"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
	"github.com/inlay/inlay/internal/render"
)

var le = binary.LittleEndian

func errMisfit(value any, to any) error { return fmt.Errorf("%v does not fit %v", value, to) }

func appendInteger(dst []byte, n int64, width int) []byte {
	return le.AppendUint64(dst, uint64(n))[:len(dst)+width]
}

// span is the width and sign of an integer type.
type span struct {
	bits     int
	unsigned bool
}

func spanOf(t column.Type) span {
	if t.Logical == column.Integer {
		return span{int(t.Bits), t.Unsigned}
	}
	return span{8 * t.Width(), false}
}

// extend fills the upper bits of n as the type does.
func (s span) extend(n int64) int64 {
	if s.unsigned {
		return int64(uint64(n) << (64 - s.bits) >> (64 - s.bits))
	}
	return n << (64 - s.bits) >> (64 - s.bits)
}

// holds reports whether a value of another span is also one of s.
func (s span) holds(n int64, from span) bool {
	return s.extend(n) == n && (n >= 0 || s.unsigned == from.unsigned)
}

// integerCodec also reads dates and times as the counts that they are stored as.
func integerCodec(g reflect.Type, natural, t column.Type) (codec, bool) {
	ours, theirs, size := spanOf(natural), spanOf(t), int(g.Size())
	switch counted := t.Logical == column.Date || t.Logical == column.Time || t.Logical == column.Timestamp; {
	case g == reflect.TypeFor[time.Duration]() && counted:
		return clockCodec(t), t.Logical == column.Time
	case !counted && !t.IsInteger() && (t.Logical != column.Unknown || t.Physical != natural.Physical):
		return codec{}, false
	case ours == theirs && size == 8:
		return copied[int64](), true
	case ours == theirs && size == 4:
		return copied[int32](), true
	}
	return converted(func(dst []byte, p unsafe.Pointer) ([]byte, error) {
		var word [8]byte
		copy(word[:], unsafe.Slice((*byte)(p), size))
		n := ours.extend(int64(le.Uint64(word[:])))
		if !theirs.holds(n, ours) {
			return dst, errMisfit(reflect.NewAt(g, p).Elem(), t)
		}
		return appendInteger(dst, n, t.Width()), nil
	}, func(p unsafe.Pointer, value []byte) error {
		n := span{8 * len(value), theirs.unsigned}.extend(column.IntOf(value))
		if !ours.holds(n, theirs) {
			return errMisfit(render.String(t, value), g)
		}
		var word [8]byte
		le.PutUint64(word[:], uint64(n))
		copy(unsafe.Slice((*byte)(p), size), word[:])
		return nil
	}), true
}

// floatCodec rounds when it writes to a narrower type, which only the user can have named.
// It never rounds when it reads.
func floatCodec(natural, t column.Type) (codec, bool) {
	switch {
	case t == natural && t == column.DoubleType:
		return copied[float64](), true
	case t == natural:
		return copied[float32](), true
	}
	return converted(func(dst []byte, p unsafe.Pointer) ([]byte, error) {
		x := column.FloatOf(unsafe.Slice((*byte)(p), natural.Width()))
		dst, stored := appendFloat(dst, x, t)
		if stored != x && (t.IsInteger() || math.IsInf(stored, 0)) {
			return dst, errMisfit(x, t)
		}
		return dst, nil
	}, func(p unsafe.Pointer, value []byte) error {
		x, exact := floatOf(t, value)
		var word [8]byte
		bits, stored := appendFloat(word[:0], x, natural)
		if !exact || stored != x && !math.IsNaN(x) {
			return errMisfit(render.String(t, value), natural)
		}
		copy(unsafe.Slice((*byte)(p), len(bits)), bits)
		return nil
	}), t.IsFloat() || t.IsInteger() && !t.Unsigned
}

// floatOf reads a float or a signed integer.
func floatOf(t column.Type, value []byte) (x float64, exact bool) {
	if t.IsFloat() {
		return column.FloatOf(value), true
	}
	n := column.IntOf(value)
	return float64(n), float64(n) < 1<<63 && int64(float64(n)) == n
}

// appendFloat appends the nearest value of a float or signed integer type, and returns that too.
func appendFloat(dst []byte, x float64, t column.Type) ([]byte, float64) {
	switch {
	case t.IsInteger() && !(math.Abs(x) < 1<<63):
		return dst, 0
	case t.IsInteger():
		n := spanOf(t).extend(int64(x))
		return appendInteger(dst, n, t.Width()), float64(n)
	case t.Width() == 8:
		return le.AppendUint64(dst, math.Float64bits(x)), x
	case t.Width() == 4:
		return le.AppendUint32(dst, math.Float32bits(float32(x))), float64(float32(x))
	}
	half := float16.Fromfloat32(float32(x))
	return le.AppendUint16(dst, half.Bits()), float64(half.Float32())
}

// clockCodec takes a time.Duration for the time since midnight.
func clockCodec(t column.Type) codec {
	tick := time.Second / time.Duration(t.Unit.PerSecond())
	return converted(func(dst []byte, p unsafe.Pointer) ([]byte, error) {
		d := *(*time.Duration)(p)
		if d < 0 || d >= 24*time.Hour {
			return dst, errMisfit(d, t)
		}
		return appendInteger(dst, int64(d/tick), t.Width()), nil
	}, func(p unsafe.Pointer, value []byte) error {
		d := time.Duration(column.IntOf(value)) * tick
		if *(*time.Duration)(p) = d; int64(d/tick) != column.IntOf(value) {
			return errMisfit(render.String(t, value), "time.Duration")
		}
		return nil
	})
}

// timeCodec reads times in UTC. A type without a zone gets the wall clock of the time's own zone,
// and one that is coarser than the time drops the rest.
func timeCodec(t column.Type) (c codec, ok bool) {
	switch {
	case t.Logical == column.Timestamp:
		c = timestampCodec(t)
	case t.Logical == column.Date:
		c = converted(func(dst []byte, p unsafe.Pointer) ([]byte, error) {
			year, month, day := (*time.Time)(p).Date()
			return parse.Moment{Seconds: time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix()}.Append(dst, t)
		}, func(p unsafe.Pointer, value []byte) error {
			*(*time.Time)(p) = time.Unix(column.IntOf(value)*parse.SecondsPerDay, 0).UTC()
			return nil
		})
	case t.Physical == column.Int96:
		c = converted(func(dst []byte, p unsafe.Pointer) ([]byte, error) {
			at := (*time.Time)(p)
			return parse.Moment{Seconds: at.Unix(), Nanos: int32(at.Nanosecond()), Timed: true}.Append(dst, t)
		}, func(p unsafe.Pointer, value []byte) error {
			*(*time.Time)(p) = time.Unix(column.Int96Time(value)).UTC()
			return nil
		})
	}
	c.isNull = func(p unsafe.Pointer) bool { return (*time.Time)(p).IsZero() }
	return c, c.put != nil
}

func timestampCodec(t column.Type) codec {
	var scratch column.Values
	perSecond := t.Unit.PerSecond()
	safeSeconds, tick := math.MaxInt64/perSecond-1, uint32(1e9/perSecond)
	return codec{
		put: func(v *column.Values, at []unsafe.Pointer, offset uintptr) (err error) {
			var added []byte
			v.Data, added = column.Extend(v.Data, 8*len(at))
			out := column.As[int64](added)[:len(at)]
			for i, p := range at {
				when := (*time.Time)(unsafe.Add(p, offset))
				seconds, part := when.Unix(), uint32(when.Nanosecond())/tick
				if !t.UTC {
					_, east := when.Zone()
					seconds += int64(east)
				}
				if out[i] = seconds*perSecond + int64(part); seconds > safeSeconds || seconds < -safeSeconds {
					if out[i], err = (parse.Moment{Seconds: seconds, Nanos: int32(part * tick)}).In(t.Unit); err != nil {
						return fmt.Errorf(`%w; the tag inlay:"timestamp(us,utc)" has a wider range`, errMisfit(when, t))
					}
				}
			}
			return nil
		},
		get: func(v *column.Vector, at []unsafe.Pointer, offset uintptr) error {
			for i, ticks := range column.As[int64](v.Plain(&scratch).Data)[:len(at)] {
				var when time.Time
				switch t.Unit {
				case column.Millis:
					when = time.UnixMilli(ticks)
				case column.Micros:
					when = time.UnixMicro(ticks)
				default:
					when = time.Unix(0, ticks)
				}
				*(*time.Time)(unsafe.Add(at[i], offset)) = when.UTC()
			}
			return nil
		},
	}
}
