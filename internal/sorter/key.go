package sorter

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// Key is a column to sort by. NULLs come last in both directions, and NaN is above every number.
type Key struct {
	Leaf       int
	Descending bool
}

// Parse reads keys written as NAME, NAME:asc or NAME:desc, and lists of them such as a,b:desc.
func Parse(schema *column.Schema, specs ...string) ([]Key, error) {
	var keys []Key
	for _, spec := range specs {
		parts := strings.Split(spec, ",")
		if name, _ := cutDirection(schema, spec); schema.Field(name) != nil {
			parts = []string{spec}
		}
		for _, part := range parts {
			name, descending := cutDirection(schema, part)
			f, err := schema.Lookup(name)
			switch {
			case err != nil && strings.ContainsAny(name, ": "):
				return nil, errs.Usagef("%v (a sort key is NAME, NAME:asc or NAME:desc)", err)
			case err != nil:
				return nil, err
			case f.Kind != column.Leaf:
				return nil, errs.Usagef("%q is a %s, which has no order; name a plain column or a field of a struct", f.Path(), f.TypeName())
			}
			keys = append(keys, Key{f.First, descending})
		}
	}
	return keys, nil
}

func cutDirection(schema *column.Schema, spec string) (name string, descending bool) {
	if schema.Field(spec) != nil {
		return spec, false
	}
	spec = strings.TrimSpace(spec)
	if at := strings.LastIndexByte(spec, ':'); at >= 0 {
		if direction := strings.ToLower(spec[at+1:]); direction == "asc" || direction == "desc" {
			return spec[:at], direction == "desc"
		}
	}
	return spec, false
}

// keyColumn turns a key's values into 64-bit words whose unsigned order is the order wanted.
// A number is one word. Any other value is a string of bytes, read seven at a time.
type keyColumn struct {
	leaf    *column.Field
	flip    uint64 // all ones if descending
	vector  *column.Vector
	valueAt []int32 // for each row, or -1 for NULL; empty if there are no NULLs
	words   []uint64
	strings *column.Values // nil for numbers
	mended  column.Values
}

func (k *keyColumn) load(key Key, b *column.Batch) {
	k.leaf, k.vector, k.flip, k.strings = b.Schema.Leaves[key.Leaf], &b.Columns[key.Leaf], 0, nil
	if key.Descending {
		k.flip = math.MaxUint64
	}
	v, t := k.vector, k.leaf.Type
	if k.valueAt = k.valueAt[:0]; v.NumValues() < v.Len {
		next := int32(0)
		for _, def := range v.Def {
			if def == k.leaf.Def {
				k.valueAt, next = append(k.valueAt, next), next+1
			} else {
				k.valueAt = append(k.valueAt, -1)
			}
		}
	}
	values := &v.Values
	if v.Coded() {
		values = &v.Dict.Values
	}
	switch {
	case t.Physical == column.Int96:
		k.strings = mendInt96(&k.mended, values)
	case t.Physical < column.ByteArray || t.IsFloat():
		k.words, _ = column.Extend(k.words[:0], values.Len())
		numberWords(k.words, t, values)
	case t.Logical == column.Decimal:
		k.strings = mendDecimals(&k.mended, values)
	default:
		k.strings = values
	}
}

func (k *keyColumn) null(row int32) bool { return len(k.valueAt) > 0 && k.valueAt[row] < 0 }

// position finds the value of a row that is not NULL in words or strings.
func (k *keyColumn) position(row int32) int32 {
	if len(k.valueAt) > 0 {
		row = k.valueAt[row]
	}
	if k.vector.Coded() {
		return k.vector.Index[row]
	}
	return row
}

// wordBytes is how much of a string one word holds. Its last byte is the length that is
// left, up to continued, which orders a string before those that it starts.
const (
	wordBytes = 7
	continued = wordBytes + 1
)

func (k *keyColumn) word(row int32, offset int) uint64 {
	if k.strings == nil {
		return k.words[k.position(row)] ^ k.flip
	}
	rest := k.strings.At(int(k.position(row)))[offset:]
	if len(rest) >= continued {
		return (binary.BigEndian.Uint64(rest)&^0xff | continued) ^ k.flip
	}
	var padded [8]byte
	padded[7] = byte(copy(padded[:], rest))
	return binary.BigEndian.Uint64(padded[:]) ^ k.flip
}

// continues reports whether the values that have this word go on after it.
func (k *keyColumn) continues(word uint64) bool {
	return k.strings != nil && byte(word^k.flip) == continued
}

// sharedLength returns how far past offset the strings of all the rows agree.
func (k *keyColumn) sharedLength(rows []int32, offset int) int {
	shared := k.strings.At(int(k.position(rows[0])))[offset:]
	for _, row := range rows[1:] {
		other := k.strings.At(int(k.position(row)))[offset:]
		if len(other) >= len(shared) && string(other[:len(shared)]) == string(shared) {
			continue
		}
		n := 0
		for n < len(other) && other[n] == shared[n] {
			n++
		}
		if shared = shared[:n]; n == 0 {
			break
		}
	}
	return len(shared)
}

const signBit = 1 << 63

func numberWords(words []uint64, t column.Type, values *column.Values) {
	switch {
	case t.Physical == column.Double:
		for i, x := range column.As[float64](values.Data) {
			words[i] = floatWord(x)
		}
	case t.IsFloat():
		for i := range words {
			words[i] = floatWord(column.FloatOf(values.At(i)))
		}
	case t.Physical == column.Boolean:
		widen(words, values.Data, 0)
	case t.Physical == column.Int32 && t.Unsigned:
		widen(words, column.As[uint32](values.Data), 0)
	case t.Physical == column.Int32:
		widen(words, column.As[int32](values.Data), signBit)
	case t.Unsigned:
		widen(words, column.As[uint64](values.Data), 0)
	default:
		widen(words, column.As[int64](values.Data), signBit)
	}
}

func widen[T uint8 | int32 | uint32 | int64 | uint64](words []uint64, numbers []T, sign uint64) {
	for i, x := range numbers {
		words[i] = uint64(x) ^ sign
	}
}

func floatWord(x float64) uint64 {
	switch {
	case math.IsNaN(x):
		return math.MaxUint64
	case x == 0:
		return signBit
	}
	bits := math.Float64bits(x)
	return bits ^ (uint64(int64(bits)>>63) | signBit)
}

func mendInt96(dst, values *column.Values) *column.Values {
	dst.Reset(12)
	for i := range values.Len() {
		seconds, nanos := column.Int96Time(values.At(i))
		dst.Data = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(dst.Data, uint64(seconds)^signBit), uint32(nanos))
	}
	return dst
}

// mendDecimals writes each number as its sign, its length without padding, and its digits,
// which orders as bytes whatever lengths were stored.
func mendDecimals(dst, values *column.Values) *column.Values {
	dst.Reset(0)
	for i := range values.Len() {
		value, pad := values.At(i), byte(0)
		if len(value) > 0 && value[0] >= 0x80 {
			pad = 0xff
		}
		for len(value) > 0 && value[0] == pad {
			value = value[1:]
		}
		// A short length takes one byte, which leaves most of the first word to the digits.
		const long = 0x7f
		if dst.Data = append(dst.Data, (0x80|byte(min(len(value), long)))^pad); len(value) >= long {
			dst.Data = binary.BigEndian.AppendUint32(dst.Data, uint32(len(value))^uint32(int8(pad)))
		}
		dst.Data = append(dst.Data, value...)
		dst.EndValue()
	}
	return dst
}

// Order compares single rows of batches by some keys.
type Order struct {
	keys      []Key
	comparers []func(a, b []byte) int
}

// NewOrder returns the order in which a sort by the keys leaves rows.
func NewOrder(schema *column.Schema, keys []Key) Order {
	o := Order{keys: keys}
	for _, key := range keys {
		o.comparers = append(o.comparers, column.Comparer(schema.Leaves[key.Leaf].Type))
	}
	return o
}

// Compare orders row i of a and row j of b. It counts the NULLs before each row,
// so it suits searches rather than loops over every row.
func (o Order) Compare(a *column.Batch, i int, b *column.Batch, j int) int {
	for n, key := range o.keys {
		x, hasX := valueAt(a, key.Leaf, i)
		y, hasY := valueAt(b, key.Leaf, j)
		switch {
		case hasX && hasY:
			if key.Descending {
				x, y = y, x
			}
			if order := o.comparers[n](x, y); order != 0 {
				return order
			}
		case hasX:
			return -1
		case hasY:
			return 1
		}
	}
	return 0
}

func valueAt(b *column.Batch, leaf, row int) (value []byte, present bool) {
	v, f := &b.Columns[leaf], b.Schema.Leaves[leaf]
	if len(v.Def) > 0 && v.Def[row] != f.Def {
		return nil, false
	}
	return v.Value(v.Advance(f, column.Position{}, row).Value), true
}
