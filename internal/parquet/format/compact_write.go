package format

import (
	"encoding/binary"
	"math"
)

// encoder appends structs. Their fields are written in rising order of id.
type encoder struct {
	out  []byte
	last int // the id of the previous field of the open struct
}

func (e *encoder) header(id int, wire byte) {
	if delta := id - e.last; delta > 0 && delta < 16 {
		e.out = append(e.out, byte(delta)<<4|wire)
	} else {
		e.out = binary.AppendVarint(append(e.out, wire), int64(id))
	}
	e.last = id
}

// open starts a struct as a field. Its close takes the same id.
func (e *encoder) open(id int) {
	e.header(id, tStruct)
	e.last = 0
}

func (e *encoder) close(id int) {
	e.out = append(e.out, tStop)
	e.last = id
}

func (e *encoder) finish() []byte { return append(e.out, tStop) }

// empty writes a struct without fields, as the members of most unions are.
func (e *encoder) empty(id int) {
	e.open(id)
	e.close(id)
}

func (e *encoder) union(id, member int) {
	e.open(id)
	e.empty(member)
	e.close(id)
}

func (e *encoder) int(id int, wire byte, value int64) {
	e.header(id, wire)
	e.out = binary.AppendVarint(e.out, value)
}

func (e *encoder) i32(id int, value int32) { e.int(id, tI32, int64(value)) }
func (e *encoder) i64(id int, value int64) { e.int(id, tI64, value) }

func optI32[T ~int32](e *encoder, id int, o Opt[T]) {
	if o.Set {
		e.i32(id, int32(o.Value))
	}
}

func (e *encoder) optI64(id int, o Opt[int64]) {
	if o.Set {
		e.i64(id, o.Value)
	}
}

func boolWire(value bool) byte {
	if value {
		return tTrue
	}
	return tFalse
}

func (e *encoder) bool(id int, value bool) { e.header(id, boolWire(value)) }

func (e *encoder) optBool(id int, o Opt[bool]) {
	if o.Set {
		e.bool(id, o.Value)
	}
}

func (e *encoder) double(id int, value float64) {
	e.header(id, tDouble)
	e.out = binary.LittleEndian.AppendUint64(e.out, math.Float64bits(value))
}

func appendBinary[T string | []byte](out []byte, value T) []byte {
	return append(binary.AppendUvarint(out, uint64(len(value))), value...)
}

func (e *encoder) string(id int, value string) {
	e.header(id, tBinary)
	e.out = appendBinary(e.out, value)
}

func (e *encoder) optBinary(id int, value []byte) {
	if value != nil {
		e.header(id, tBinary)
		e.out = appendBinary(e.out, value)
	}
}

func (e *encoder) list(id int, element byte, n int) {
	e.header(id, tList)
	if n < 15 {
		e.out = append(e.out, byte(n)<<4|element)
	} else {
		e.out = binary.AppendUvarint(append(e.out, 0xf0|element), uint64(n))
	}
}

func putInts[T ~int32 | ~int64](e *encoder, id int, wire byte, values []T) {
	e.list(id, wire, len(values))
	for _, value := range values {
		e.out = binary.AppendVarint(e.out, int64(value))
	}
}

func (e *encoder) optI64List(id int, values []int64) {
	if values != nil {
		putInts(e, id, tI64, values)
	}
}

func putBinaries[T string | []byte](e *encoder, id int, values []T) {
	e.list(id, tBinary, len(values))
	for _, value := range values {
		e.out = appendBinary(e.out, value)
	}
}

func putStructs[T any](e *encoder, id int, values []T, encode func(*T, *encoder)) {
	e.list(id, tStruct, len(values))
	for i := range values {
		e.last = 0
		encode(&values[i], e)
		e.close(id)
	}
}

func putOptStructs[T any](e *encoder, id int, values []T, encode func(*T, *encoder)) {
	if values != nil {
		putStructs(e, id, values, encode)
	}
}
