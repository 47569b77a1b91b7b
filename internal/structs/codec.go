package structs

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
	"github.com/inlay/inlay/internal/render"
)

// codec moves the values of a leaf, each at an offset from its address, to and from a column.
type codec struct {
	put func(v *column.Values, at []unsafe.Pointer, offset uintptr) error
	get func(v *column.Vector, at []unsafe.Pointer, offset uintptr) error
	// isNull, if set, replaces the test for the zero value.
	isNull func(p unsafe.Pointer) bool
}

// codecOf returns the codec between a Go type and a column's type, if they can share values.
// A single value that the other side cannot hold is an error when it is met.
func codecOf(g reflect.Type, t column.Type) (_ codec, ok bool) {
	natural, ok := leafType(g)
	binary := t.Physical >= column.ByteArray && t.Logical != column.Decimal && !t.IsFloat()
	switch {
	case !ok:
	case isTime(g):
		return timeCodec(t)
	case natural.IsInteger():
		return integerCodec(g, natural, t)
	case natural.IsFloat():
		return floatCodec(natural, t)
	case natural == column.BoolType:
		return copied[uint8](), t == natural
	case g.Kind() == reflect.String && t.Physical == column.ByteArray && binary && t.Logical != column.JSON:
		return stringCodec(t.IsText()), true
	case natural == column.StringType:
		return textCodec(g, t), t.IsText() || t.Logical == column.Decimal || t.Logical == column.UUID || t.Logical == column.Interval
	case g.Kind() == reflect.Slice:
		return bytesCodec(t), binary
	default:
		return arrayCodec(g.Len()), binary && t.Length == g.Len()
	}
	return codec{}, false
}

// copied is the codec of values that have the same bits on both sides.
func copied[N column.Number]() codec {
	return codec{
		put: func(v *column.Values, at []unsafe.Pointer, offset uintptr) error {
			var added []byte
			v.Data, added = column.Extend(v.Data, len(at)*v.Width)
			out := column.As[N](added)[:len(at)]
			for i, p := range at {
				out[i] = *(*N)(unsafe.Add(p, offset))
			}
			return nil
		},
		get: func(v *column.Vector, at []unsafe.Pointer, offset uintptr) error {
			if v.Coded() {
				entries, index := column.As[N](v.Dict.Data), v.Index[:len(at)]
				for i, p := range at {
					*(*N)(unsafe.Add(p, offset)) = entries[index[i]]
				}
				return nil
			}
			values := column.As[N](v.Values.Data)[:len(at)]
			for i, p := range at {
				*(*N)(unsafe.Add(p, offset)) = values[i]
			}
			return nil
		},
	}
}

// converted is the codec of values that go one by one.
func converted(store func(dst []byte, p unsafe.Pointer) ([]byte, error), load func(p unsafe.Pointer, value []byte) error) codec {
	return codec{
		put: func(v *column.Values, at []unsafe.Pointer, offset uintptr) (err error) {
			for _, p := range at {
				if v.Data, err = store(v.Data, unsafe.Add(p, offset)); err != nil {
					return err
				}
				v.EndValue()
			}
			return nil
		},
		get: func(v *column.Vector, at []unsafe.Pointer, offset uintptr) error {
			for i, p := range at {
				if err := load(unsafe.Add(p, offset), v.Value(i)); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

var errNotUTF8 = errors.New("the string is not UTF-8; store it as []byte")

// stringCodec reads strings as parts of one copy of the strip's values, or of the dictionary.
func stringCodec(isText bool) codec {
	var dictionaries column.DictionaryCache[string]
	return codec{
		put: func(v *column.Values, at []unsafe.Pointer, offset uintptr) error {
			if len(v.Offsets) == 0 {
				v.Offsets = append(v.Offsets, 0)
			}
			var ends []uint32
			before, data := v.Len(), v.Data
			v.Offsets, ends = column.Extend(v.Offsets, len(at))
			for i, p := range at {
				data = append(data, *(*string)(unsafe.Add(p, offset))...)
				ends[i] = uint32(len(data))
			}
			v.Data = data
			if len(data) > maxColumnBytes {
				return errTooLong
			}
			if added := v.Slice(before, v.Len()); isText && !added.ValidUTF8() {
				return errNotUTF8
			}
			return nil
		},
		get: func(v *column.Vector, at []unsafe.Pointer, offset uintptr) error {
			if v.Coded() {
				text, known := dictionaries.Get(v.Dict.ID)
				if !known || len(*text) < len(v.Dict.Data) {
					*text = string(v.Dict.Data)
				}
				all, bounds, index := *text, v.Dict.Offsets, v.Index[:len(at)]
				for i, p := range at {
					*(*string)(unsafe.Add(p, offset)) = all[bounds[index[i]]:bounds[index[i]+1]]
				}
				return nil
			}
			bounds := v.Values.Offsets[:len(at)+1]
			all := string(v.Values.Data[bounds[0]:bounds[len(at)]])
			for i, p := range at {
				*(*string)(unsafe.Add(p, offset)) = all[bounds[i]-bounds[0] : bounds[i+1]-bounds[0]]
			}
			return nil
		},
	}
}

// maxColumnBytes keeps offsets, and Parquet's page sizes, from overflowing.
const maxColumnBytes = 1<<31 - 1

var errTooLong = errors.New("the values of one call pass 2 GiB; write fewer rows at once")

// textCodec goes through the text of a value, for a string or a struct that has a text form.
func textCodec(g reflect.Type, t column.Type) codec {
	read, spell := parse.For(t), render.Text(t)
	var text []byte
	return converted(func(dst []byte, p unsafe.Pointer) (_ []byte, err error) {
		if g.Kind() == reflect.String {
			text = append(text[:0], *(*string)(p)...)
			return read(dst, text)
		}
		own, err := reflect.NewAt(g, p).Interface().(encoding.TextMarshaler).MarshalText()
		if err != nil {
			return dst, err
		}
		return read(dst, own)
	}, func(p unsafe.Pointer, value []byte) error {
		if text = spell(text[:0], value); g.Kind() == reflect.String {
			*(*string)(p) = string(text)
			return nil
		}
		return reflect.NewAt(g, p).Interface().(encoding.TextUnmarshaler).UnmarshalText(text)
	})
}

func bytesCodec(t column.Type) codec {
	check := parse.For(t)
	return converted(func(dst []byte, p unsafe.Pointer) ([]byte, error) {
		switch value := *(*[]byte)(p); {
		case len(dst)+len(value) > maxColumnBytes:
			return dst, errTooLong
		case t.IsText():
			return check(dst, value)
		case t.Length > 0 && len(value) != t.Length:
			return dst, fmt.Errorf("%d bytes do not fit %s", len(value), t)
		default:
			return append(dst, value...), nil
		}
	}, func(p unsafe.Pointer, value []byte) error {
		*(*[]byte)(p) = append([]byte{}, value...)
		return nil
	})
}

func arrayCodec(size int) codec {
	return converted(func(dst []byte, p unsafe.Pointer) ([]byte, error) {
		return append(dst, unsafe.Slice((*byte)(p), size)...), nil
	}, func(p unsafe.Pointer, value []byte) error {
		copy(unsafe.Slice((*byte)(p), size), value)
		return nil
	})
}
