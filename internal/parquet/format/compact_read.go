package format

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"
)

// The types of the compact protocol. In a field header, true and false are types of their own.
const (
	tStop = iota
	tTrue
	tFalse
	tI8
	tI16
	tI32
	tI64
	tDouble
	tBinary
	tList
	tSet
	tMap
	tStruct
	tUUID

	tBool = tTrue
)

const maxSkipDepth = 32

// ErrShort means that the input ends inside a struct, so more of it might decode.
var ErrShort = errors.New("the metadata is cut short")

var (
	errMalformed = errors.New("the metadata is not valid Thrift")
	errMissing   = errors.New("the metadata lacks a required field")
)

// decoder keeps its first error and then reads as if the input had ended, so callers
// check once.
type decoder struct {
	data  []byte
	pos   int
	err   error
	arena *Arena // nil unless a footer or a part of one is decoded
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
	d.pos = len(d.data)
}

func (d *decoder) byte() byte {
	if d.pos >= len(d.data) {
		d.fail(ErrShort)
		return 0
	}
	d.pos++
	return d.data[d.pos-1]
}

func (d *decoder) uvarint() (value uint64) {
	if data, pos := d.data, d.pos; uint(pos) < uint(len(data)) && data[pos] < 0x80 {
		d.pos = pos + 1
		return uint64(data[pos])
	}
	for i, b := range d.data[d.pos:] {
		if i == binary.MaxVarintLen64 {
			d.fail(errMalformed)
			break
		}
		value |= uint64(b&0x7f) << (7 * uint(i) & 63)
		if b < 0x80 {
			d.pos += i + 1
			return value
		}
	}
	d.fail(ErrShort)
	return 0
}

func unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }

func (d *decoder) i64() int64 { return unzigzag(d.uvarint()) }

func (d *decoder) i32() int32 {
	if data, pos := d.data, d.pos; uint(pos) < uint(len(data)) && data[pos] < 0x80 {
		d.pos = pos + 1
		return int32(unzigzag(uint64(data[pos])))
	}
	value := d.i64()
	if value != int64(int32(value)) {
		d.fail(errMalformed)
	}
	return int32(value)
}

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.data)-d.pos) {
		d.fail(ErrShort)
		return nil
	}
	start := d.pos
	d.pos += int(n)
	return d.data[start:d.pos:d.pos]
}

func (d *decoder) double() float64 {
	if b := d.take(8); b != nil {
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	}
	return 0
}

func (d *decoder) binary() []byte { return d.take(d.uvarint()) }

func (d *decoder) string() string {
	b := d.binary()
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// field is the state of a walk over one struct. Declare it before the loop: a loop's own
// variable is copied on each turn, which stalls on the narrow stores of next.
type field struct {
	// key is id<<4 | type, so that one switch matches both. A field of an unexpected
	// type is skipped like an unknown one, as generated Thrift code does.
	key  int
	id   int
	wire byte
	seen uint64
}

func (f *field) bool() bool { return f.wire == tTrue }

// next reads a field header, and reports false at the end of the struct.
func (d *decoder) next(f *field) bool {
	data, pos := d.data, d.pos
	if uint(pos) >= uint(len(data)) {
		d.fail(ErrShort)
		return false
	}
	b := data[pos]
	d.pos = pos + 1
	id, wire := f.id+int(b>>4), b&15
	if b>>4 == 0 {
		if b == tStop {
			return false
		}
		id = int(int16(d.i64()))
	}
	key := id<<4 | int(wire)
	if wire == tFalse {
		key--
	}
	f.key, f.id, f.wire, f.seen = key, id, wire, f.seen|1<<uint(id)
	return true
}

// require fails unless the struct had each field whose bit is in ids.
func (d *decoder) require(f *field, ids uint64) {
	if f.seen&ids != ids {
		d.fail(errMissing)
	}
}

func (d *decoder) listHeader() (n uint64, element byte) {
	b := d.byte()
	if n = uint64(b >> 4); n == 15 {
		n = d.uvarint()
	}
	return n, b & 15
}

// list returns the length of a list whose elements take at least minSize bytes each,
// which keeps what is allocated in proportion to the input.
func (d *decoder) list(want byte, minSize int) int {
	n, got := d.listHeader()
	isInt := func(t byte) bool { return t >= tI16 && t <= tI64 }
	switch {
	case n > uint64(len(d.data)-d.pos) || int(n)*minSize > len(d.data)-d.pos:
		d.fail(ErrShort)
	case n == 0 || got == want || isInt(got) && isInt(want) || want == tBool && got == tFalse:
		return int(n)
	default:
		d.fail(errMalformed)
	}
	return 0
}

func (d *decoder) i64List() []int64 { return d.i64s(make([]int64, d.list(tI64, 1))) }

func (d *decoder) i64s(list []int64) []int64 {
	for i := range list {
		list[i] = d.i64()
	}
	return list
}

func structList[T any](d *decoder, minSize int, decode func(*T, *decoder)) []T {
	return structs(d, make([]T, d.list(tStruct, minSize)), decode)
}

func structs[T any](d *decoder, list []T, decode func(*T, *decoder)) []T {
	for i := 0; i < len(list) && d.err == nil; i++ {
		decode(&list[i], d)
	}
	return list
}

// member reads a union of empty structs and returns the id of the one that is set.
func (d *decoder) member() int16 {
	var f field
	for d.next(&f) {
		d.skip(&f)
	}
	return int16(f.id)
}

func (d *decoder) skip(f *field) { d.skipValue(f.wire, 0) }

func (d *decoder) skipValue(wire byte, depth int) {
	if depth > maxSkipDepth {
		d.fail(errMalformed)
		return
	}
	switch wire {
	case tTrue, tFalse:
	case tI8:
		d.byte()
	case tI16, tI32, tI64:
		d.uvarint()
	case tDouble:
		d.take(8)
	case tUUID:
		d.take(16)
	case tBinary:
		d.binary()
	case tList, tSet:
		n, element := d.listHeader()
		d.skipElements(n, depth, element)
	case tMap:
		if n := d.uvarint(); n > 0 {
			types := d.byte()
			d.skipElements(n, depth, types>>4, types&15)
		}
	case tStruct:
		var f field
		for d.next(&f) {
			d.skipValue(f.wire, depth+1)
		}
	default:
		d.fail(errMalformed)
	}
}

func (d *decoder) skipElements(n uint64, depth int, types ...byte) {
	for ; n > 0 && d.err == nil; n-- {
		for _, t := range types {
			if t == tTrue || t == tFalse {
				t = tI8
			}
			d.skipValue(t, depth+1)
		}
	}
}
