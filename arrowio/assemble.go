package arrowio

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

var (
	errNullKey = errors.New("a map has a NULL key, which Arrow does not allow")
	errInt96   = errors.New("an INT96 timestamp is outside the years 1677 to 2262 of Arrow's nanoseconds; " +
		"read it with --type COL='timestamp(us)'")
)

// assembler turns a batch into a record, which shares memory with the batch and with the assembler.
type assembler struct {
	batch   *column.Batch
	scratch [][]byte
	used    int
	// lease, if set, hears when the last buffer of the record has been released.
	lease  *lease
	pieces []interface{ Release() }
}

// hold returns a piece of the record being made, which releases its own reference at the end.
func hold[T interface{ Release() }](a *assembler, piece T) T {
	a.pieces = append(a.pieces, piece)
	return piece
}

func (a *assembler) buffer(data []byte) *memory.Buffer {
	if a.lease == nil {
		return memory.NewBufferBytes(data)
	}
	a.lease.buffers.Add(1)
	return hold(a, memory.NewBufferWithAllocator(data, a.lease))
}

func (a *assembler) record(schema *arrow.Schema, b *column.Batch) (arrow.RecordBatch, error) {
	a.batch, a.used = b, 0
	defer func() {
		for _, piece := range a.pieces {
			piece.Release()
		}
		a.pieces = a.pieces[:0]
	}()
	columns := make([]arrow.Array, len(b.Schema.Fields))
	for i, f := range b.Schema.Fields {
		data, err := a.field(f, schema.Field(i).Type, 0)
		if err != nil {
			return nil, &errs.Data{Column: f.Name, Err: err}
		}
		columns[i] = hold(a, array.MakeFromData(data))
	}
	return array.NewRecordBatch(schema, columns, int64(b.Rows)), nil
}

// bytes returns memory of undefined content, which the next record reuses.
func (a *assembler) bytes(n int) []byte {
	if a.used == len(a.scratch) {
		a.scratch = append(a.scratch, nil)
	}
	buffer := &a.scratch[a.used]
	a.used++
	const widestValue = 32 // arrow-go points to a first value even in an empty buffer.
	*buffer, _ = column.Extend((*buffer)[:0], max(n, widestValue))
	return (*buffer)[:n]
}

// levels returns the definition level of each slot in a field's array, or nil if all have values.
// A slot is an entry that starts an element of the innermost list around the field, which are those at level inList or above.
func (a *assembler) levels(f *column.Field, inList uint8) (defs []uint8, slots int) {
	v := &a.batch.Columns[f.First]
	if len(v.Rep) == 0 || len(v.Def) == 0 && f.Kind == column.Leaf {
		return nonEmpty(v.Def), v.Len
	}
	if f.Kind == column.Leaf && f.Def == inList {
		return nil, v.NumValues()
	}
	defs = a.bytes(v.Len)
	for i, rep := range v.Rep {
		def := uint8(math.MaxUint8)
		if len(v.Def) > 0 {
			def = v.Def[i]
		}
		defs[slots] = def
		slots += count(rep <= f.Rep) & count(def >= inList)
	}
	return defs[:slots], slots
}

// count compiles to no branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func nonEmpty(levels []uint8) []uint8 {
	if len(levels) == 0 {
		return nil
	}
	return levels
}

// bitmap sets a bit for each level that reaches least, and counts the others.
func (a *assembler) bitmap(levels []uint8, least uint8) (_ *memory.Buffer, unset int) {
	bitmap, set := a.bytes((len(levels)+7)/8), 0
	for i := range bitmap {
		if rest := levels[8*i:]; len(rest) >= 8 && least <= 0x80 {
			const ones, tops = 0x0101010101010101, 0x8080808080808080
			word := binary.LittleEndian.Uint64(rest)
			bitmap[i] = uint8((((word | tops) - uint64(least)*ones | word) & tops) * 0x0002040810204081 >> 56)
			set += bits.OnesCount8(bitmap[i])
			continue
		}
		var packed uint8
		for bit, level := range levels[8*i : min(8*i+8, len(levels))] {
			reaches := uint8((uint(least) - 1 - uint(level)) >> 63)
			packed, set = packed|reaches<<bit, set+int(reaches)
		}
		bitmap[i] = packed
	}
	return a.buffer(bitmap), len(levels) - set
}

func (a *assembler) field(f *column.Field, t arrow.DataType, inList uint8) (arrow.ArrayData, error) {
	defs, slots := a.levels(f, inList)
	if t.ID() == arrow.NULL {
		return hold(a, array.NewData(t, slots, []*memory.Buffer{nil}, nil, slots, 0)), nil
	}
	buffers, nulls := []*memory.Buffer{nil}, 0
	if f.Nullable && defs != nil {
		if buffers[0], nulls = a.bitmap(defs, f.Def); nulls == 0 {
			buffers[0] = nil
		}
	}
	var (
		children []arrow.ArrayData
		err      error
	)
	switch f.Kind {
	case column.Leaf:
		buffers, err = a.leaf(buffers, f, t, defs)
	case column.Struct:
		children, err = a.members(f, t, inList)
	case column.List:
		buffers = append(buffers, a.offsets(f, inList, slots))
		children, err = a.members(f, t, f.Def+1)
	case column.Map:
		buffers = append(buffers, a.offsets(f, inList, slots))
		children, err = a.entries(f, t.(*arrow.MapType).Elem())
	}
	return hold(a, array.NewData(t, slots, buffers, children, nulls, 0)), err
}

func (a *assembler) members(f *column.Field, t arrow.DataType, inList uint8) (children []arrow.ArrayData, err error) {
	for i, member := range t.(arrow.NestedType).Fields() {
		child, err := a.field(f.Children[i], member.Type, inList)
		if err != nil {
			return nil, err
		}
		children = append(children, child)
	}
	return children, nil
}

func (a *assembler) entries(f *column.Field, t arrow.DataType) ([]arrow.ArrayData, error) {
	pair, err := a.members(f, t, f.Def+1)
	if err != nil {
		return nil, err
	}
	if pair[0].NullN() > 0 {
		return nil, errNullKey
	}
	return []arrow.ArrayData{hold(a, array.NewData(t, pair[0].Len(), []*memory.Buffer{nil}, pair, 0, 0))}, nil
}

func (a *assembler) offsets(f *column.Field, inList uint8, slots int) *memory.Buffer {
	v, offsets := &a.batch.Columns[f.First], column.As[int32](a.bytes(4*(slots+1)))
	slot, elements := 0, int32(0)
	for i, rep := range v.Rep {
		def := uint8(math.MaxUint8)
		if len(v.Def) > 0 {
			def = v.Def[i]
		}
		offsets[slot] = elements
		slot += count(rep <= f.Rep) & count(def >= inList)
		elements += int32(count(rep <= f.Rep+1) & count(def > f.Def))
	}
	offsets[slots] = elements
	return a.buffer(column.Bytes(offsets))
}

// leaf appends the buffers of a leaf's values, spread out to leave a slot for each NULL.
func (a *assembler) leaf(buffers []*memory.Buffer, f *column.Field, t arrow.DataType, defs []uint8) ([]*memory.Buffer, error) {
	v := &a.batch.Columns[f.First]
	values, err := a.plain(v, f.Type.Width())
	if err == nil {
		values, err = a.toArrowLayout(f.Type, t, values)
	}
	if err != nil {
		return nil, err
	}
	if len(defs) == 0 || v.NumValues() == len(defs) || v.Len == v.NumValues() {
		defs = nil
	}
	switch {
	case values.Width == 0:
		offsets, data := a.spreadOffsets(&values, defs, f.Def)
		return append(buffers, a.buffer(offsets), a.buffer(data)), nil
	case defs != nil:
		values.Data = a.spread(&values, defs, f.Def)
	}
	if f.Type.Physical == column.Boolean {
		packed, _ := a.bitmap(values.Data, 1)
		return append(buffers, packed), nil
	}
	return append(buffers, a.buffer(values.Data)), nil
}

// plain expands a dictionary, since an IPC file allows a column only one and a Parquet file has many.
func (a *assembler) plain(v *column.Vector, width int) (column.Values, error) {
	if !v.Coded() {
		return column.Values{Width: width, Data: v.Values.Data, Offsets: v.Values.Offsets}, nil
	}
	out, size := column.Values{Width: width}, v.Dict.SizeOf(v.Index)
	if width == 0 {
		out.Offsets = column.As[uint32](a.bytes(4 * (len(v.Index) + 1)))[:0]
	}
	if size > math.MaxInt32 {
		return out, errLongText
	}
	const gatherSlack = 64
	out.Data = a.bytes(size + gatherSlack)[:0]
	out.Gather(&v.Dict.Values, v.Index)
	return out, nil
}

func (a *assembler) spreadOffsets(values *column.Values, defs []uint8, present uint8) (offsets, data []byte) {
	ends := values.Offsets
	if len(ends) == 0 {
		ends = []uint32{0}
	}
	data = values.Data[ends[0]:ends[len(ends)-1]]
	if defs == nil && ends[0] == 0 {
		return column.Bytes(ends), data
	}
	out, value := column.As[uint32](a.bytes(4*max(len(defs)+1, len(ends)))), 0
	out[0] = 0
	for i := range out[1:] {
		value += count(defs == nil || defs[i] == present)
		out[i+1] = ends[value] - ends[0]
	}
	return column.Bytes(out), data
}

// spread copies runs of values, and zeroes the slots between them.
func (a *assembler) spread(values *column.Values, defs []uint8, present uint8) []byte {
	width, rest := values.Width, values.Data
	out := a.bytes(len(defs) * width)
	if (width == 4 || width == 8) && len(rest) > 0 {
		if width == 4 {
			spreadNumbers(column.As[uint32](out), column.As[uint32](rest), defs, present)
		} else {
			spreadNumbers(column.As[uint64](out), column.As[uint64](rest), defs, present)
		}
		return out
	}
	clear(out)
	for i := 0; i < len(defs); i++ {
		start := i
		for i < len(defs) && defs[i] == present {
			i++
		}
		rest = rest[copy(out[start*width:i*width], rest):]
	}
	return out
}

// spreadNumbers takes no branch on where the NULLs are. There is at least one value.
func spreadNumbers[T uint32 | uint64](out, values []T, defs []uint8, present uint8) {
	next := 0
	for i, def := range defs {
		is := count(def == present)
		out[i] = values[min(next, len(values)-1)] & -T(is)
		next += is
	}
}

// toArrowLayout is the reverse of fromArrowLayout.
func (a *assembler) toArrowLayout(t column.Type, to arrow.DataType, in column.Values) (out column.Values, err error) {
	fixed, is := to.(arrow.FixedWidthDataType)
	if !is {
		return in, nil
	}
	narrow := func(n int32) int32 {
		if shift := 32 - t.Bits; t.Unsigned && n>>t.Bits != 0 || !t.Unsigned && n<<shift>>shift != n {
			err = errRange
		}
		return n
	}
	switch out.Width = fixed.BitWidth() / 8; {
	case t.Bits == 8:
		out.Data = mapNumbers(in.Data, func(n int32) uint8 { return uint8(narrow(n)) })
	case t.Bits == 16:
		out.Data = mapNumbers(in.Data, func(n int32) uint16 { return uint16(narrow(n)) })
	case t.Logical == column.Decimal:
		out.Data, err = resizeDecimals(a.bytes(out.Width*in.Len()), &in, out.Width, t.Physical >= column.ByteArray, false)
	case t.Physical == column.Int96:
		out.Data, err = int96ToNanos(&in)
	default:
		return in, nil
	}
	return out, err
}

func int96ToNanos(in *column.Values) ([]byte, error) {
	out := make([]int64, in.Len())
	for i := range out {
		seconds, nanos := column.Int96Time(in.At(i))
		out[i] = seconds*1e9 + nanos
		if (out[i]-nanos)/1e9 != seconds || (out[i] < 0) != (seconds < 0) {
			return nil, errInt96
		}
	}
	return column.Bytes(out), nil
}
