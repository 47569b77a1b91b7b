package arrowio

import (
	"errors"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

var (
	errRange    = errors.New("a value is outside the range of its type")
	errPartDay  = errors.New("a date64 value is not a whole day")
	errLongText = errs.Unsupportedf("a few rows pass the limit of 2 GiB of text")
)

// valuesOf returns the values of a leaf array at some positions, or if those are nil, n of them.
// It reuses the memory of out.
func valuesOf(out column.Values, t column.Type, a arrow.Array, positions []int32, from, n int, borrow bool) (column.Values, error) {
	out.Reset(t.Width())
	if positions != nil {
		n = len(positions)
	}
	if n == 0 {
		return out, nil
	}
	stored, laidOut := storedValues(a)
	if !laidOut {
		return collect(t, a, slots{at: positions, from: from, n: n})
	}
	first, end := from, from+n
	if positions != nil {
		first, end = int(slices.Min(positions)), int(slices.Max(positions))+1
	}
	if end > a.Len() || stored.Width == 0 && (!slices.IsSorted(stored.Offsets[first:end+1]) || int(stored.Offsets[end]) > len(stored.Data)) {
		return out, errDamaged
	}
	if positions != nil {
		out.Reset(stored.Width)
		out.Gather(&stored, positions)
		converted, _, err := fromArrowLayout(nil, t, a.DataType(), out)
		return converted, err
	}
	values, converted, err := fromArrowLayout(out.Data, t, a.DataType(), stored.Slice(from, from+n))
	if converted || borrow {
		return values, err
	}
	out.AddAll(&values)
	return out, nil
}

// storedValues views the array's own buffers, if they are laid out as Values are.
func storedValues(a arrow.Array) (column.Values, bool) {
	data := a.Data()
	buffer := func(i int) []byte {
		if data.Buffers()[i] == nil {
			return nil
		}
		return slices.Clip(data.Buffers()[i].Bytes())
	}
	from, end := data.Offset(), data.Offset()+data.Len()
	if id := a.DataType().ID(); id == arrow.STRING || id == arrow.BINARY {
		return column.Values{Data: buffer(2), Offsets: column.As[uint32](buffer(1))[from : end+1 : end+1]}, true
	}
	fixed, is := a.DataType().(arrow.FixedWidthDataType)
	if !is || a.DataType().ID() == arrow.BOOL {
		return column.Values{}, false
	}
	width := fixed.BitWidth() / 8
	return column.Values{Width: width, Data: buffer(1)[from*width : end*width : end*width]}, true
}

// collect copies booleans, and strings in the large and view layouts, one by one.
func collect(t column.Type, a arrow.Array, at slots) (column.Values, error) {
	out := column.Values{Width: t.Width()}
	if bools, is := a.(*array.Boolean); is {
		out.Data = make([]byte, at.n)
		for i := range out.Data {
			if bools.Value(at.position(i)) {
				out.Data[i] = 1
			}
		}
		return out, nil
	}
	var value func(int) string
	if text, is := a.(array.StringLike); is {
		value = text.Value
	} else {
		value = a.(interface{ ValueString(int) string }).ValueString
	}
	out.Offsets = make([]uint32, 1, at.n+1)
	for i := range at.n {
		text := value(at.position(i))
		if len(out.Data)+len(text) > math.MaxInt32 {
			return out, errLongText
		}
		out.Data = append(out.Data, text...)
		out.Offsets = append(out.Offsets, uint32(len(out.Data)))
	}
	return out, nil
}

// fromArrowLayout converts the types whose bytes differ between Arrow and Parquet. It may reuse spare.
func fromArrowLayout(spare []byte, t column.Type, from arrow.DataType, in column.Values) (_ column.Values, converted bool, _ error) {
	const millisPerDay = 86_400_000
	out, err := column.Values{Width: t.Width()}, error(nil)
	switch id := from.ID(); {
	case id == arrow.INT8:
		out.Data = mapNumbers(in.Data, func(n uint8) int32 { return int32(int8(n)) })
	case id == arrow.UINT8:
		out.Data = mapNumbers(in.Data, func(n uint8) int32 { return int32(n) })
	case id == arrow.INT16:
		out.Data = mapNumbers(in.Data, func(n uint16) int32 { return int32(int16(n)) })
	case id == arrow.UINT16:
		out.Data = mapNumbers(in.Data, func(n uint16) int32 { return int32(n) })
	case id == arrow.DATE64:
		out.Data = mapNumbers(in.Data, func(millis int64) int32 {
			days := int32(millis / millisPerDay)
			if int64(days)*millisPerDay != millis {
				err = errPartDay
			}
			return days
		})
	case id == arrow.TIME32 && from.(*arrow.Time32Type).Unit == arrow.Second:
		out.Data = mapNumbers(in.Data, toMillis[int32](&err))
	case id == arrow.TIMESTAMP && from.(*arrow.TimestampType).Unit == arrow.Second:
		out.Data = mapNumbers(in.Data, toMillis[int64](&err))
	case t.Logical == column.Decimal:
		spare, _ = column.Extend(spare, out.Width*in.Len())
		out.Data, err = resizeDecimals(spare, &in, out.Width, false, t.Physical == column.FixedLenByteArray)
	default:
		return in, false, nil
	}
	return out, true, err
}

func mapNumbers[From, To column.Number](data []byte, convert func(From) To) []byte {
	from := column.As[From](data)
	to := make([]To, len(from))
	for i, n := range from {
		to[i] = convert(n)
	}
	return column.Bytes(to)
}

func toMillis[T int32 | int64](err *error) func(T) T {
	return func(seconds T) T {
		if seconds*1000/1000 != seconds {
			*err = errRange
		}
		return seconds * 1000
	}
}

// intervalPart views one member of an array of intervals as every few integers of a longer array.
func intervalPart(f *column.Field, a arrow.Array, member int, in slots) (arrow.Array, slots) {
	stored, _ := storedValues(a)
	t := f.Children[member].Type
	stride, first := stored.Width/t.Width(), 4*member/t.Width()
	data := array.NewData(typeToArrow(t), a.Len()*stride, []*memory.Buffer{nil, memory.NewBufferBytes(stored.Data)}, nil, 0, 0)
	return array.MakeFromData(data), in.moved(0, func(p int) int { return p*stride + first })
}
