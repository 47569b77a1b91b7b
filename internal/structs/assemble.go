package structs

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/inlay/inlay/internal/column"
)

// assemble sets values, which are zero, from the rows of a batch that start at a place in each column.
// The nodes' leaves are adjacent.
func (s *strip) assemble(nodes []*node, b *column.Batch, at []column.Position, values array) error {
	first, end := nodes[0].field.First, nodes[len(nodes)-1].field.End
	s.views, _ = column.Extend(s.views[:0], len(b.Columns))
	some := func(from, to int) error {
		for i := first; i < end; i++ {
			s.views[i] = b.Columns[i].Next(b.Schema.Leaves[i], &at[i], to-from)
		}
		s.rows.at = values.appendPointers(s.rows.at[:0], from, to)
		for _, n := range nodes {
			if err := n.assemble(s.views, s.rows.at, 0, from); err != nil {
				return err
			}
		}
		return nil
	}
	for from := 0; from < values.len; from += stripRows {
		to := min(from+stripRows, values.len)
		s.started = append(s.started[:0], at[first:end]...)
		if err := some(from, to); err != nil {
			copy(at[first:], s.started)
			return locate(err, from, to, func(row int) error { return some(row, row+1) })
		}
	}
	return nil
}

var (
	errNoNull      = errors.New(`the value is NULL; make the field a pointer, or tag it "optional" to get its zero value`)
	errRepeatedKey = errors.New("a map has a key twice; read it as a slice of structs with a key and a value")
)

// assemble sets the field in each parent. There is one for each place of the field in the strip
// that has at least the definition level of the parent.
func (n *node) assemble(strip []column.Vector, at []unsafe.Pointer, level uint8, firstRow int) error {
	f, offset := n.field, n.offset
	v := &strip[f.First]
	if f.Nullable && len(v.Def) > 0 && column.CountLevel(v.Def, level) > 0 {
		if kind := n.typ.Kind(); !n.hasNull() && kind != reflect.Slice && kind != reflect.Map && !n.masked {
			return n.fail(errNoNull)
		}
		at = n.skipNulls(v, at, level, firstRow)
	}
	if len(at) == 0 {
		return nil
	}
	if n.slab != nil {
		at, offset = n.allocate(at), 0
	}
	switch f.Kind {
	case column.Leaf:
		if err := n.codec.get(v, at, offset); err != nil {
			return n.fail(err)
		}
		return nil
	case column.Struct:
		return n.assembleChildren(strip, n.shift(&slots{at: at}, offset).at, f.Def)
	}
	return n.assembleEntries(strip, at, offset)
}

func (n *node) assembleChildren(strip []column.Vector, at []unsafe.Pointer, level uint8) error {
	for _, child := range n.children {
		if err := child.assemble(strip, at, level, 0); err != nil {
			return err
		}
	}
	return nil
}

// skipNulls returns the parents in which the field is not NULL.
func (n *node) skipNulls(v *column.Vector, parents []unsafe.Pointer, level uint8, firstRow int) []unsafe.Pointer {
	n.present.at, _ = column.Extend(n.present.at[:0], len(parents))
	at, seen, kept, f := n.present.at, 0, 0, n.field
	for i, def := range v.Def {
		if def < level || len(v.Rep) > 0 && v.Rep[i] > f.Rep {
			continue
		}
		if n.masked {
			n.nulls[firstRow+seen] = def == level
		}
		at[kept] = parents[seen]
		seen, kept = seen+1, kept+int(count(def > level))
	}
	return at[:kept]
}

// allocate points each parent's pointer at a new value, and returns those.
func (n *node) allocate(parents []unsafe.Pointer) []unsafe.Pointer {
	values := reflectedArray(reflect.MakeSlice(n.slab, len(parents), len(parents)))
	n.present.at, _ = column.Extend(n.present.at[:0], len(parents)) // may be parents itself
	for i, p := range parents {
		value := values.at(i)
		*(*unsafe.Pointer)(unsafe.Add(p, n.offset)), n.present.at[i] = value, value
	}
	return n.present.at
}

// countEntries sets ends to where each list or map ends among the entries of all.
func (n *node) countEntries(v *column.Vector, lists int) []int {
	n.ends, _ = column.Extend(n.ends[:0], lists+1)
	ends, level, own, list, total := n.ends, n.field.Def, n.field.Rep, 0, 0
	for i, rep := range v.Rep {
		def := level + 1
		if len(v.Def) > 0 {
			def = v.Def[i]
		}
		list += int(count(rep <= own) & count(def >= level))
		total += int(count(rep <= own+1) & count(def > level))
		ends[list] = total
	}
	return ends[1:]
}

func (n *node) assembleEntries(strip []column.Vector, at []unsafe.Pointer, offset uintptr) error {
	ends := n.countEntries(&strip[n.field.First], len(at))
	total := ends[len(ends)-1]
	all := reflect.MakeSlice(n.entries, total, total)
	entries := reflectedArray(all)
	n.items.at = entries.appendPointers(n.items.at[:0], 0, total)
	if err := n.assembleChildren(strip, n.items.at, n.field.Def+1); err != nil {
		return err
	}
	start, isMap := 0, n.inner().Kind() == reflect.Map
	for i, end := range ends {
		p := unsafe.Add(at[i], offset)
		if !isMap {
			// An empty slice is not nil, and must not point past the entries.
			*(*sliceHeader)(p) = sliceHeader{entries.at(start & -int(count(end > start))), end - start, end - start}
		} else if !n.setMap(p, all, start, end) {
			return n.fail(errRepeatedKey)
		}
		start = end
	}
	return nil
}

func (n *node) setMap(p unsafe.Pointer, pairs reflect.Value, start, end int) (distinct bool) {
	m := reflect.MakeMapWithSize(n.inner(), end-start)
	for i := start; i < end; i++ {
		pair := pairs.Index(i)
		m.SetMapIndex(pair.Field(0), pair.Field(1))
	}
	reflect.NewAt(n.inner(), p).Elem().Set(m)
	return m.Len() == end-start
}
