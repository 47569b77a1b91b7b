package avro

import (
	"encoding/binary"
	"math/bits"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// encoder writes the rows of batches. It is for one goroutine.
type encoder struct {
	fields    []*step
	leaves    []*step
	converted []byte
	err       error
}

// step writes one field.
type step struct {
	op       op
	branch   bool // the field is a union of null and its type
	field    *column.Field
	children []*step
	leaves   []*step
	first    *step // of those leaves
	convert  converter

	// A leaf's column, and how far it has been written.
	column.Position
	defs, reps []uint8
	values     *column.Values
	gathered   column.Values
}

func newEncoder(s *column.Schema) *encoder {
	e := &encoder{leaves: make([]*step, len(s.Leaves))}
	e.fields = e.steps(s.Fields)
	return e
}

func (e *encoder) steps(fields []*column.Field) []*step {
	steps := make([]*step, len(fields))
	for i, f := range fields {
		s := &step{op: opArray, branch: hasBranch(f), field: f, children: e.steps(f.Children), leaves: e.leaves[f.First:f.End]}
		switch f.Kind {
		case column.Struct:
			s.op = opRecord
		case column.Leaf:
			written := formOf(f.Type)
			s.op, _ = written.op()
			s.convert, _ = converters(f.Type, written)
			s.leaves[0] = s
		}
		s.first, steps[i] = s.leaves[0], s
	}
	return steps
}

// rows appends every row of a batch.
func (e *encoder) rows(dst []byte, b *column.Batch) ([]byte, error) {
	for i, leaf := range e.leaves {
		v := &b.Columns[i]
		leaf.Position, leaf.defs, leaf.reps, leaf.values = column.Position{}, v.Def, v.Rep, v.Plain(&leaf.gathered)
	}
	for range b.Rows {
		dst = e.write(dst, e.fields)
	}
	return dst, e.err
}

// appendLong appends a zigzag varint.
func appendLong(dst []byte, value int64) []byte {
	word := uint64(value<<1 ^ value>>63)
	if word >= 1<<56 {
		return binary.AppendUvarint(dst, word)
	}
	size := (bits.Len64(word|1) + 6) * 37 >> 8 // divided by 7
	word = word&0xfffffff | word>>28<<32
	word = word&0x00003fff00003fff | word&0x0fffc0000fffc000<<2
	word = word&0x007f007f007f007f | word&0x3f803f803f803f80<<1
	return le.AppendUint64(dst, word|0x0080808080808080>>((64-8*size)&63))[:len(dst)+size]
}

// below reports whether the field's next entry has a definition level under def, and passes it if so.
func (s *step) below(def uint8) bool {
	if first := s.first; len(first.defs) == 0 || first.defs[first.Entry] >= def {
		return false
	}
	for _, leaf := range s.leaves {
		leaf.Entry++
	}
	return true
}

func (e *encoder) write(dst []byte, steps []*step) []byte {
	for _, s := range steps {
		if s.branch {
			if s.below(s.field.Def) {
				dst = append(dst, 0)
				continue
			}
			dst = append(dst, 2)
		}
		switch s.op {
		case opRecord:
			dst = e.write(dst, s.children)
			continue
		case opArray:
			dst = e.array(dst, s)
			continue
		case opNull:
			s.Entry++
			continue
		}
		value := s.values.At(s.Value)
		s.Entry++
		s.Value++
		if s.convert != nil {
			value = e.convert(s, value)
		}
		switch {
		case s.op == opLong || s.op == opInt:
			dst = appendLong(dst, column.IntOf(value))
		case s.op == opBytes:
			dst = append(appendLong(dst, int64(len(value))), value...)
		case len(value) == 8:
			dst = le.AppendUint64(dst, le.Uint64(value))
		default:
			dst = append(dst, value...)
		}
	}
	return dst
}

func (e *encoder) convert(s *step, value []byte) []byte {
	var err error
	if e.converted, err = s.convert(e.converted[:0], value); err != nil {
		if e.err == nil {
			e.err = &errs.Data{Column: s.field.Path(), Err: err}
		}
		return make([]byte, 8)
	}
	return e.converted
}

func (e *encoder) array(dst []byte, s *step) []byte {
	if s.below(s.field.Def + 1) {
		return append(dst, 0)
	}
	count, own := int64(1), s.field.Rep+1
	for _, rep := range s.first.reps[s.first.Entry+1:] {
		if rep < own {
			break
		}
		if rep == own {
			count++
		}
	}
	dst = appendLong(dst, count)
	for range count {
		dst = e.write(dst, s.children)
	}
	return append(dst, 0)
}
