package avro

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// failed is the position that a method returns once it has set the decoder's error.
const failed = -1

// maxWeightless bounds the items of one block that take no bytes, such as those of an array of nulls.
const maxWeightless = 1 << 24

var (
	errShort  = errors.New("a value runs past the end of its block; the file is damaged")
	errBranch = errors.New("a value names a branch or symbol that the schema lacks; the file is damaged")
)

// decoder reads blocks straight into a batch. Its methods take a position in data,
// and return the one after what they read.
type decoder struct {
	data       []byte
	batch      *column.Batch
	weightless int
	err        *errs.Data
	word       [8]byte
}

func (d *decoder) fail(n *node, err error) int {
	d.err = &errs.Data{Column: n.field.Path(), Err: err}
	return failed
}

// rows decodes the count rows that are left of a block, or those that start before stop,
// and returns the position after them. An error has the row, counted from the first.
func (d *decoder) rows(nodes []*node, data []byte, count int64, stop int) (int, *errs.Data) {
	d.data, d.weightless = data, 0
	i, row := 0, int64(0)
	for ; row < count && i < stop; row++ {
		if i = d.item(nodes, i, 0); i == failed {
			d.err.Row = row + 1
			return 0, d.err
		}
	}
	if row == count && i < len(data) {
		return 0, &errs.Data{Row: count, Err: errors.New("a block has bytes after its last row; the file is damaged")}
	}
	d.batch.Rows += int(row)
	return i, nil
}

// item is fields for a row or an entry of an array, whose count the block's size may not bound.
func (d *decoder) item(nodes []*node, i int, rep uint8) int {
	next := d.fields(nodes, i, rep)
	if next == i {
		if d.weightless += 1 + len(nodes); d.weightless > maxWeightless {
			d.err = &errs.Data{Err: errs.Unsupportedf("a block has more than %d values that take no bytes", maxWeightless)}
			return failed
		}
	}
	return next
}

// long reads a zigzag varint.
func long(data []byte, i int) (value int64, next int) {
	if i+8 <= len(data) {
		word := le.Uint64(data[i:])
		if ends := ^word & 0x8080808080808080; ends != 0 {
			word &= (ends ^ (ends - 1)) & 0x7f7f7f7f7f7f7f7f
			word = word&0x007f007f007f007f | word&0x7f007f007f007f00>>1
			word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
			word = word&0xfffffff | word>>32<<28
			return int64(word>>1) ^ -int64(word&1), i + bits.TrailingZeros64(ends)>>3 + 1
		}
	}
	value, size := binary.Varint(data[i:])
	if size <= 0 {
		return 0, failed
	}
	return value, i + size
}

func (d *decoder) fields(nodes []*node, i int, rep uint8) int {
	data, b := d.data, d.batch
	for _, n := range nodes {
		if n.choices > 0 {
			if i == len(data) {
				return d.fail(n, errShort)
			}
			branch := bits.RotateLeft8(data[i], -1) // A sign or a second byte makes it too large.
			if i++; uint64(branch) >= n.choices {
				return d.fail(n, errBranch)
			}
			if int64(branch) == n.nullBranch {
				b.AddNull(n.field, rep)
				continue
			}
		}
		switch {
		case n.op == opLong && n.convert == nil:
			var value int64
			if value, i = long(data, i); i == failed {
				return d.fail(n, errShort)
			}
			v := b.AddEntry(n.field, rep)
			v.Values.Data = le.AppendUint64(v.Values.Data, uint64(value))
		case n.op == opFixed && n.size == 8 && n.convert == nil && i+8 <= len(data):
			v := b.AddEntry(n.field, rep)
			v.Values.Data = le.AppendUint64(v.Values.Data, le.Uint64(data[i:]))
			i += 8
		default:
			if i = d.value(n, i, rep); i == failed {
				return failed
			}
		}
	}
	return i
}

func (d *decoder) value(n *node, i int, rep uint8) int {
	switch n.op {
	case opRecord:
		return d.fields(n.children, i, rep)
	case opArray:
		return d.array(n, i, rep)
	case opFixed, opBoolean:
		return d.bytes(n, i, int64(n.size), rep)
	case opNull:
		if n.constant == "" {
			d.batch.AddNull(n.field, rep)
		} else {
			d.batch.AddValue(n.field, rep, []byte(n.constant))
		}
		return i
	}
	number, i := long(d.data, i)
	switch {
	case i == failed:
		return d.fail(n, errShort)
	case n.op == opBytes:
		return d.bytes(n, i, number, rep)
	case n.op == opUnion:
		return d.union(n, i, number, rep)
	case n.op == opEnum && uint64(number) >= uint64(len(n.symbols)):
		return d.fail(n, errBranch)
	case n.op == opEnum:
		v := &d.batch.AddEntry(n.field, rep).Values
		if v.Data = append(v.Data, n.symbols[number]...); len(v.Data) > maxBatchBytes+maxHeldBytes {
			return d.fail(n, errs.Unsupportedf("the symbols of a few rows have more than %d MiB", maxHeldBytes>>20))
		}
		v.EndValue()
		return i
	case n.op == opInt && !fits(number, n.field.Type):
		return d.fail(n, errRange)
	}
	le.PutUint64(d.word[:], uint64(number))
	return d.add(n, d.word[:n.size], i, rep)
}

// fits reports whether a type of up to 32 bits holds a number.
func fits(number int64, t column.Type) bool {
	if t.Logical != column.Integer {
		return number == int64(int32(number))
	}
	if t.Unsigned {
		return number>>t.Bits == 0
	}
	return (number>>(t.Bits-1)+1)>>1 == 0
}

func (d *decoder) bytes(n *node, i int, size int64, rep uint8) int {
	if uint64(size) > uint64(len(d.data)-i) {
		return d.fail(n, errShort)
	}
	if n.op == opBoolean && d.data[i] > 1 {
		return d.fail(n, errRange)
	}
	return d.add(n, d.data[i:i+int(size)], i+int(size), rep)
}

func (d *decoder) add(n *node, value []byte, next int, rep uint8) int {
	v := &d.batch.AddEntry(n.field, rep).Values
	if n.convert == nil {
		v.Add(value)
		return next
	}
	var err error
	if v.Data, err = n.convert(v.Data, value); err != nil {
		return d.fail(n, err)
	}
	v.EndValue()
	return next
}

func (d *decoder) array(n *node, i int, rep uint8) int {
	for empty := true; ; empty = false {
		var count int64
		if count, i = long(d.data, i); count < 0 {
			count = -count
			_, i = long(d.data, i) // The size in bytes, for readers that skip.
		}
		switch {
		case i == failed || count < 0:
			return d.fail(n, errShort)
		case count == 0 && empty:
			d.batch.AddEmpty(n.field, rep)
			return i
		case count == 0:
			return i
		}
		for range count {
			if i = d.item(n.children, i, rep); i == failed {
				return failed
			}
			rep = n.field.Rep + 1
		}
	}
}

func (d *decoder) union(n *node, i int, branch int64, rep uint8) int {
	if uint64(branch) >= uint64(len(n.branches)) {
		return d.fail(n, errBranch)
	}
	chosen := n.branches[branch]
	if chosen < 0 {
		d.batch.AddNull(n.field, rep)
		return i
	}
	for k, member := range n.children {
		if k != chosen {
			d.batch.AddNull(member.field, rep)
		}
	}
	return d.value(n.children[chosen], i, rep)
}
