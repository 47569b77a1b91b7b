//go:build cgo && ((linux && (amd64 || arm64)) || darwin || (windows && amd64))

package duck

import (
	"encoding/binary"
	"math/big"
	"slices"
	"unsafe"

	api "github.com/duckdb/duckdb-go-bindings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// copier appends the values of a DuckDB vector at some positions.
type copier func(dst *column.Values, data unsafe.Pointer, positions []int32) error

// leafOf gives a DuckDB type the type that holds each of its values, which is text where Parquet has none.
func leafOf(t api.LogicalType) (column.Type, copier, error) {
	switch api.GetTypeId(t) {
	case api.TypeBoolean:
		return column.BoolType, convert[uint8, uint8], nil
	case api.TypeTinyInt:
		return column.IntType(8, false), convert[int8, int32], nil
	case api.TypeSmallInt:
		return column.IntType(16, false), convert[int16, int32], nil
	case api.TypeInteger:
		return column.Int32Type, copy4, nil
	case api.TypeBigInt:
		return column.Int64Type, copy8, nil
	case api.TypeUTinyInt:
		return column.IntType(8, true), convert[uint8, int32], nil
	case api.TypeUSmallInt:
		return column.IntType(16, true), convert[uint16, int32], nil
	case api.TypeUInteger:
		return column.IntType(32, true), copy4, nil
	case api.TypeUBigInt:
		return column.IntType(64, true), copy8, nil
	case api.TypeHugeInt:
		return column.DecimalType(38, 0), copyDecimal128, nil
	case api.TypeFloat:
		return column.FloatType, copy4, nil
	case api.TypeDouble:
		return column.DoubleType, copy8, nil
	case api.TypeDecimal:
		return column.DecimalType(int(api.DecimalWidth(t)), int(api.DecimalScale(t))), decimalCopier(t), nil
	case api.TypeDate:
		return column.DateType, copy4, nil
	case api.TypeTime:
		return column.TimeType(column.Micros, false), copy8, nil
	case api.TypeTimeNS:
		return column.TimeType(column.Nanos, false), copy8, nil
	case api.TypeTimestampS:
		return column.TimestampType(column.Millis, false), each(appendSecondsAsMillis), nil
	case api.TypeTimestampMS:
		return column.TimestampType(column.Millis, false), copy8, nil
	case api.TypeTimestamp:
		return column.TimestampType(column.Micros, false), copy8, nil
	case api.TypeTimestampNS:
		return column.TimestampType(column.Nanos, false), copy8, nil
	case api.TypeTimestampTZ:
		return column.TimestampType(column.Micros, true), copy8, nil
	case api.TypeUUID:
		return column.UUIDType, each(appendUUID), nil
	case api.TypeBlob, api.TypeGeometry:
		return column.BinaryType, copyStrings, nil
	case api.TypeSQLNull:
		return column.NullType, copy4, nil
	case api.TypeVarchar:
		if api.LogicalTypeGetAlias(t) == "JSON" {
			return column.JSONType, copyStrings, nil
		}
		return column.StringType, copyStrings, nil
	}
	if copier := textCopier(t); copier != nil {
		return column.StringType, copier, nil
	}
	return column.Type{}, nil, errs.Unsupportedf("inlay has no type for it; cast it, as in x::JSON or x::VARCHAR")
}

func decimalCopier(t api.LogicalType) copier {
	switch api.DecimalInternalType(t) {
	case api.TypeSmallInt:
		return convert[int16, int32]
	case api.TypeInteger:
		return copy4
	case api.TypeBigInt:
		return copy8
	}
	return copyDecimal128
}

func textCopier(t api.LogicalType) copier {
	switch api.GetTypeId(t) {
	case api.TypeEnum:
		switch api.EnumInternalType(t) {
		case api.TypeUTinyInt:
			return enumCopier[uint8](t)
		case api.TypeUSmallInt:
			return enumCopier[uint16](t)
		}
		return enumCopier[uint32](t)
	case api.TypeInterval: // Parquet's interval has neither a sign nor microseconds.
		return spelled(api.CreateInterval)
	case api.TypeTimeTZ:
		return spelled(api.CreateTimeTZValue)
	case api.TypeUHugeInt:
		return spelled(api.CreateUHugeInt)
	case api.TypeBit:
		return each(appendBits)
	case api.TypeBigNum:
		return each(appendBigNum)
	}
	return nil
}

func valueAt[T any](data unsafe.Pointer, at int32) T { return *pointerAt[T](data, at) }

func pointerAt[T any](data unsafe.Pointer, at int32) *T {
	var zero T
	return (*T)(unsafe.Add(data, uintptr(at)*unsafe.Sizeof(zero)))
}

func convert[From int8 | int16 | column.Number, To column.Number](dst *column.Values, data unsafe.Pointer, positions []int32) error {
	var added []byte
	dst.Data, added = column.Extend(dst.Data, len(positions)*dst.Width)
	out := column.As[To](added)
	for i, at := range positions {
		out[i] = To(valueAt[From](data, at))
	}
	return nil
}

var copy4, copy8 copier = convert[uint32, uint32], convert[uint64, uint64]

// each makes a copier of a function that appends one value.
func each[T any](appendValue func([]byte, *T) []byte) copier {
	return func(dst *column.Values, data unsafe.Pointer, positions []int32) error {
		for _, at := range positions {
			dst.Data = appendValue(dst.Data, pointerAt[T](data, at))
			dst.EndValue()
		}
		return nil
	}
}

// blob is duckdb_string_t: up to 12 bytes follow the length, and longer ones are pointed to.
type blob struct {
	length uint32
	prefix [4]byte
	rest   uintptr
}

func (b *blob) bytes() []byte {
	if b.length <= 12 {
		return unsafe.Slice(&b.prefix[0], b.length)
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&b.rest)), b.length)
}

func stringAt(data unsafe.Pointer, at int32) []byte { return pointerAt[blob](data, at).bytes() }

// maxText keeps a batch's offsets within 32 bits.
const maxText = 1<<31 - 1

func copyStrings(dst *column.Values, data unsafe.Pointer, positions []int32) error {
	for _, at := range positions {
		value := stringAt(data, at)
		if len(dst.Data)+len(value) > maxText {
			return errs.Unsupportedf("2,048 rows of it hold more than 2 GB; select shorter values")
		}
		dst.Add(value)
	}
	return nil
}

type int128 struct{ low, high uint64 }

func (n int128) appendBigEndian(dst []byte) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, n.high), n.low)
}

// fits38Digits compares the magnitude with 10^38 - 1.
func (n int128) fits38Digits() bool {
	const high, low = 0x4b3b4ca85a86c47a, 0x098a223fffffffff
	if int64(n.high) < 0 {
		n = int128{-n.low, ^n.high}
		if n.low == 0 {
			n.high++
		}
	}
	return n.high < high || n.high == high && n.low <= low
}

func copyDecimal128(dst *column.Values, data unsafe.Pointer, positions []int32) error {
	for _, at := range positions {
		n := valueAt[int128](data, at)
		if !n.fits38Digits() {
			return errs.Unsupportedf("a HUGEINT of 39 digits does not fit decimal(38,0); cast it, as in x::VARCHAR")
		}
		dst.Data = n.appendBigEndian(dst.Data)
	}
	return nil
}

// appendUUID undoes the flipped top bit by which DuckDB sorts UUIDs as signed numbers.
func appendUUID(dst []byte, n *int128) []byte {
	return int128{n.low, n.high ^ 1<<63}.appendBigEndian(dst)
}

func appendSecondsAsMillis(dst []byte, seconds *int64) []byte {
	millis := *seconds * 1000
	if millis/1000 != *seconds { // Infinity is the same number in every unit.
		millis = *seconds
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(millis))
}

func enumCopier[Index uint8 | uint16 | uint32](t api.LogicalType) copier {
	names := make([]string, api.EnumDictionarySize(t))
	for i := range names {
		names[i] = api.EnumDictionaryValue(t, api.IdxT(i))
	}
	return each(func(dst []byte, i *Index) []byte { return append(dst, names[*i]...) })
}

// spelled copies values as the text that DuckDB gives them, and casts back.
func spelled[T any](create func(T) api.Value) copier {
	return each(func(dst []byte, stored *T) []byte {
		value := create(*stored)
		defer api.DestroyValue(&value)
		return append(dst, api.GetVarchar(value)...)
	})
}

// appendBits reads a count of leading bits that are padding, and then the bits.
func appendBits(dst []byte, b *blob) []byte {
	padding, bits := int(b.bytes()[0]), b.bytes()[1:]
	for i := padding; i < 8*len(bits); i++ {
		dst = append(dst, '0'+bits[i/8]>>(7-i%8)&1)
	}
	return dst
}

// appendBigNum reads a header of 3 bytes and the magnitude, all inverted if the number is negative.
func appendBigNum(dst []byte, b *blob) []byte {
	magnitude := slices.Clone(b.bytes()[3:])
	if b.bytes()[0]&0x80 == 0 {
		dst = append(dst, '-')
		for i := range magnitude {
			magnitude[i] ^= 0xff
		}
	}
	return new(big.Int).SetBytes(magnitude).Append(dst, 10)
}
