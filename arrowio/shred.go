package arrowio

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/encoded"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

var (
	errDamaged = errors.New("its Arrow arrays are damaged")
	errNull    = errors.New("NULL in a column that does not allow it")
)

// maxEntries is the most list entries that one column of a batch may have.
const maxEntries = 1 << 27

// shredder turns Arrow arrays into leaf vectors, a column at a time. It is safe for concurrent use.
type shredder struct {
	schema *column.Schema
	fields []int // the record's column for each of schema.Fields
	// borrow lets vectors share the arrays' memory, which then must belong to the garbage collector.
	borrow bool
	pool   *column.Pool // of batches that do not borrow

	mu           sync.Mutex
	dictionaries map[*column.Field]knownDictionary
}

type knownDictionary struct {
	arrow arrow.ArrayData
	column.Dictionary
}

// slots are the entries that a field's parents have made. Those that are present have a position in
// the field's array; the others keep the definition level at which they ended.
type slots struct {
	n        int
	def, rep []uint8 // def is nil if all are present
	at       []int32 // -1 if absent; nil if entry i is at from+i
	from     int
}

func (s *slots) position(i int) int {
	if s.at == nil {
		return s.from + i
	}
	return int(s.at[i])
}

// moved returns the slots at new positions. An entry that to sends to -1 ends at level absent.
func (s slots) moved(absent uint8, to func(position int) int) slots {
	out := slots{n: s.n, def: slices.Clone(s.def), rep: s.rep, at: make([]int32, s.n)}
	for i := range out.at {
		p := s.position(i)
		if p >= 0 {
			if p = to(p); p < 0 {
				if out.def == nil {
					out.def = make([]uint8, s.n)
				}
				out.def[i] = absent
			}
		}
		out.at[i] = int32(p)
	}
	return out
}

// batch converts some rows of a record. arrow-go does not validate what it reads, so a
// position out of range here is damage and not a bug.
func (s *shredder) batch(record arrow.RecordBatch, from, rows int) (b *column.Batch, err error) {
	if s.borrow {
		b = column.NewBatch(s.schema)
	} else {
		b = s.pool.Get()
	}
	b.Rows = rows
	var current *column.Field
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%w: %v", errDamaged, r)
		}
		if err != nil {
			b, err = nil, &errs.Data{Column: current.Name, Err: err}
		}
	}()
	for i := 0; i < len(s.fields) && err == nil; i++ {
		current = s.schema.Fields[i]
		err = s.field(b, current, record.Column(s.fields[i]), slots{n: rows, from: from})
	}
	return b, err
}

func (s *shredder) field(b *column.Batch, f *column.Field, a arrow.Array, in slots) (err error) {
	if extension, is := a.(array.ExtensionArray); is {
		return s.field(b, f, extension.Storage(), in)
	}
	if f.Kind == column.Leaf && a.DataType() == valueType(a.DataType()) {
		return s.leaf(&b.Columns[f.First], f, a, in)
	}
	if in, err = withoutNulls(f, a, in); err != nil {
		return err
	}
	switch a := a.(type) {
	case *array.Dictionary:
		values := array.MakeFromData(a.Data().Dictionary()) // a.Dictionary would write to a, which other jobs read.
		defer values.Release()
		if f.Kind == column.Leaf && !mayHaveNulls(values) && values.DataType() == valueType(values.DataType()) {
			return s.coded(&b.Columns[f.First], f, a, values, in)
		}
		return s.field(b, f, values, in.moved(0, func(p int) int { return within(a.GetValueIndex(p), values.Len()) }))
	case *array.RunEndEncoded:
		return s.field(b, f, a.Values(), in.moved(0, func(p int) int {
			return within(encoded.FindPhysicalIndex(a.Data(), a.Offset()+p), a.Values().Len())
		}))
	case array.ListLike:
		return s.list(b, f, a, in)
	}
	for i := 0; i < len(f.Children) && err == nil; i++ {
		member, at := memberOf(f, a, i, in)
		err = s.field(b, f.Children[i], member, at)
	}
	return err
}

func (s *shredder) leaf(v *column.Vector, f *column.Field, a arrow.Array, in slots) (err error) {
	var positions []int32
	spare := v.Values
	if bitmap := a.NullBitmapBytes(); in.at == nil && f.Nullable && len(bitmap) > 0 && mayHaveNulls(a) {
		*v = column.Vector{Len: in.n, Rep: in.rep}
		v.Def, positions = levelsOfBitmap(f, bitmap, a.Data().Offset(), in)
	} else if in, err = withoutNulls(f, a, in); err != nil {
		return err
	} else {
		*v, positions = levelsOf(f, in)
	}
	v.Values, err = valuesOf(spare, f.Type, a, positions, in.from, v.Len, s.borrow)
	return err
}

// levelsOfBitmap is withoutNulls and levelsOf for slots that follow on, in one pass with no branch.
func levelsOfBitmap(leaf *column.Field, bitmap []byte, offset int, in slots) (defs []uint8, positions []int32) {
	defs, positions = make([]uint8, in.n), make([]int32, in.n)
	values, null := 0, leaf.Def-1
	for i := range defs {
		bit := uint(offset + in.from + i)
		valid := bitmap[bit/8] >> (bit % 8) & 1
		defs[i], positions[values] = null+valid, int32(in.from+i)
		values += int(valid)
	}
	return defs, positions[:values]
}

// mayHaveNulls does not count them where the array has not, since NullN would store the count.
func mayHaveNulls(a arrow.Array) bool { return a.Data().NullN() != 0 }

func within(position, length int) int {
	if position < 0 || position >= length {
		panic("an index is out of range")
	}
	return position
}

func withoutNulls(f *column.Field, a arrow.Array, in slots) (_ slots, err error) {
	allNull := a.DataType().ID() == arrow.NULL
	if !allNull && (len(a.NullBitmapBytes()) == 0 || !mayHaveNulls(a)) {
		return in, nil
	}
	out := in.moved(f.Def-1, func(p int) int {
		if !allNull && a.IsValid(p) {
			return p
		}
		if !f.Nullable {
			err = errNull
		}
		return -1
	})
	return out, err
}

func memberOf(f *column.Field, a arrow.Array, i int, in slots) (arrow.Array, slots) {
	switch a := a.(type) {
	case *array.Struct:
		return a.Field(i), in
	case array.Union:
		dense, isDense := a.(*array.DenseUnion)
		return a.Field(i), in.moved(f.Def, func(p int) int {
			switch {
			case a.ChildID(p) != i:
				return -1
			case isDense:
				return within(int(dense.ValueOffset(p)), a.Field(i).Len())
			}
			return p
		})
	}
	return intervalPart(f, a, i, in)
}

func (s *shredder) list(b *column.Batch, f *column.Field, a array.ListLike, in slots) error {
	var out slots
	values, dense := a.ListValues(), true
	add := func(position int64, def, rep uint8) {
		out.at, out.def, out.rep = append(out.at, int32(position)), append(out.def, def), append(out.rep, rep)
	}
	for i := range in.n {
		var rep uint8
		if in.rep != nil {
			rep = in.rep[i]
		}
		p := in.position(i)
		if p < 0 {
			add(-1, in.def[i], rep)
			dense = false
			continue
		}
		start, end := a.ValueOffsets(p)
		switch {
		case start == end:
			add(-1, f.Def, rep)
			dense = false
		case start < 0 || end < start || end > int64(values.Len()):
			return errDamaged
		case end-start > int64(maxEntries-len(out.at)) || end != int64(int32(end)):
			return errs.Unsupportedf("a few rows pass the limit of %d list entries", maxEntries)
		}
		for ; start < end; start, rep = start+1, f.Rep+1 {
			add(start, 0, rep)
		}
	}
	if out.n = len(out.at); dense {
		out.def = nil
	}
	if f.Kind == column.List {
		return s.field(b, f.Children[0], values, out)
	}
	entries := values.(*array.Struct)
	if err := s.field(b, f.Children[0], entries.Field(0), out); err != nil {
		return err
	}
	return s.field(b, f.Children[1], entries.Field(1), out)
}

// levelsOf returns a vector without values, and the positions of those; nil if they follow on from in.from.
func levelsOf(leaf *column.Field, in slots) (v column.Vector, positions []int32) {
	v = column.Vector{Len: in.n, Rep: in.rep, Values: column.Values{Width: leaf.Type.Width()}}
	if in.def == nil {
		return v, in.at
	}
	v.Def, positions = slices.Clone(in.def), make([]int32, 0, in.n)
	for i, p := range in.at {
		if p >= 0 {
			v.Def[i], positions = leaf.Def, append(positions, p)
		}
	}
	return v, positions
}

// coded keeps a dictionary's indices, and converts its entries once for all the records that share it.
func (s *shredder) coded(v *column.Vector, leaf *column.Field, a *array.Dictionary, values arrow.Array, in slots) error {
	dictionary, err := s.dictionary(leaf, values)
	if err != nil {
		return err
	}
	*v, _ = levelsOf(leaf, in)
	v.Dict, v.Index = dictionary, make([]int32, 0, in.n)
	for i := range in.n {
		if p := in.position(i); p >= 0 {
			v.Index = append(v.Index, int32(within(a.GetValueIndex(p), dictionary.Len())))
		}
	}
	return nil
}

func (s *shredder) dictionary(leaf *column.Field, entries arrow.Array) (column.Dictionary, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, known := entries.Data(), s.dictionaries[leaf]
	if known.arrow != data {
		values, err := valuesOf(column.Values{}, leaf.Type, entries, nil, 0, data.Len(), s.borrow)
		if err != nil {
			return column.Dictionary{}, err
		}
		known = knownDictionary{data, column.Dictionary{ID: column.NewDictionaryID(), Values: values}}
		s.dictionaries[leaf] = known
	}
	return known.Dictionary, nil
}
