package structs

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/inlay/inlay/internal/column"
)

// slots are the entries of a field's columns in a strip, and the Go values behind them.
type slots struct {
	// at has an address for each entry whose def is level. The field lies at its offset from that.
	at    []unsafe.Pointer
	level uint8
	def   []uint8
	rep   []uint8 // empty outside lists and maps
}

func (s *strip) shred(nodes []*node, b *column.Batch, values array) error {
	some := func(b *column.Batch, from, end int) error {
		s.rows.at, s.rows.def = values.appendPointers(s.rows.at[:0], from, end), column.AppendLevel(s.rows.def[:0], 0, end-from)
		for _, n := range nodes {
			if err := n.shred(b, &s.rows, from); err != nil {
				return err
			}
		}
		return nil
	}
	for from := 0; from < values.len; from += stripRows {
		end := min(from+stripRows, values.len)
		if err := some(b, from, end); err != nil {
			b.Reset()
			return locate(err, from, end, func(row int) error { return some(b, row, row+1) })
		}
	}
	return nil
}

var errRequired = errors.New("it is NULL, and the column is required")

// shred adds the field of each slot to a batch. firstRow places the slots in a Vector's Nulls.
func (n *node) shred(b *column.Batch, s *slots, firstRow int) (err error) {
	offset := n.offset
	if n.field.Nullable || n.slab != nil || len(n.nulls) > 0 {
		if s, err = n.dropNulls(s, firstRow); err != nil {
			return n.fail(err)
		}
		offset = 0
	}
	switch n.field.Kind {
	case column.Leaf:
		return n.shredLeaf(&b.Columns[n.field.First], s, offset)
	case column.Struct:
		s = n.shift(s, offset)
	default:
		s = n.spread(s, offset)
	}
	for _, child := range n.children {
		if err := child.shred(b, s, 0); err != nil {
			return err
		}
	}
	return nil
}

// shift returns slots that point at a struct, rather than at the one that holds it.
func (n *node) shift(s *slots, offset uintptr) *slots {
	if offset == 0 {
		return s
	}
	out := &n.items
	out.at, _ = column.Extend(out.at[:0], len(s.at))
	for i, p := range s.at {
		out.at[i] = unsafe.Add(p, offset)
	}
	out.level, out.def, out.rep = s.level, s.def, s.rep
	return out
}

// dropNulls returns the slots of the values themselves.
func (n *node) dropNulls(s *slots, firstRow int) (*slots, error) {
	out := &n.present
	out.at, _ = column.Extend(out.at[:0], len(s.at))
	n.addresses(out.at, s.at)
	for i, null := range n.nulls[min(firstRow, len(n.nulls)):min(firstRow+len(s.at), len(n.nulls))] {
		if null {
			out.at[i] = nil
		}
	}
	out.level, out.def, out.rep = n.field.Def, append(out.def[:0], s.def...), s.rep
	at, seen, kept, step := out.at, 0, 0, n.field.Def-s.level
	for i, def := range out.def {
		if def == s.level {
			p := at[seen]
			present := count(p != nil)
			at[kept], out.def[i] = p, def+step&-present
			seen, kept = seen+1, kept+int(present)
		}
	}
	if out.at = at[:kept]; kept < seen && !n.field.Nullable {
		return nil, errRequired
	}
	return out, nil
}

func count(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

// addresses finds the value in each parent, or nil if it stands for NULL.
func (n *node) addresses(out, parents []unsafe.Pointer) {
	kind, hasNull := n.typ.Kind(), n.hasNull() && n.field.Nullable && !n.masked
	isNull := func(p unsafe.Pointer) bool { return reflect.NewAt(n.typ, p).Elem().IsZero() }
	switch {
	case kind == reflect.Pointer:
		for i, p := range parents {
			out[i] = *(*unsafe.Pointer)(unsafe.Add(p, n.offset))
		}
		return
	case kind == reflect.Slice || kind == reflect.Map:
		isNull = func(p unsafe.Pointer) bool { return *(*unsafe.Pointer)(p) == nil }
	case kind == reflect.String:
		isNull = func(p unsafe.Pointer) bool { return *(*string)(p) == "" }
	case n.codec.isNull != nil:
		isNull = n.codec.isNull
	}
	for i, p := range parents {
		if p = unsafe.Add(p, n.offset); hasNull && isNull(p) {
			p = nil
		}
		out[i] = p
	}
}

func (n *node) shredLeaf(v *column.Vector, s *slots, offset uintptr) error {
	if len(s.at) < len(s.def) || len(v.Def) > 0 {
		v.Def = append(column.AppendLevel(v.Def, n.field.Def, v.Len-len(v.Def)), s.def...)
	}
	v.Rep = append(v.Rep, s.rep...)
	v.Len += len(s.def)
	if err := n.codec.put(&v.Values, s.at, offset); err != nil {
		return n.fail(err)
	}
	return nil
}

// spread returns the slots of the entries of lists or maps.
func (n *node) spread(s *slots, offset uintptr) *slots {
	at, defs, reps := n.items.at[:0], n.items.def[:0], n.items.rep[:0]
	level, later, size, isMap, next := n.field.Def+1, n.field.Rep+1, n.entry.Size(), n.inner().Kind() == reflect.Map, 0
	for i, def := range s.def {
		var rep uint8
		if len(s.rep) > 0 {
			rep = s.rep[i]
		}
		entries := array{size: size}
		if def == s.level {
			p := unsafe.Add(s.at[next], offset)
			if next++; isMap {
				entries = n.pairsOf(p)
			} else {
				entries.base, entries.len = (*sliceHeader)(p).data, (*sliceHeader)(p).len
			}
		}
		if entries.len == 0 {
			defs, reps = append(defs, def), append(reps, rep)
		}
		for k := range entries.len {
			at, defs, reps = append(at, entries.at(k)), append(defs, level), append(reps, rep)
			rep = later
		}
		if isMap {
			n.sortByKey(at[len(at)-entries.len:])
		}
	}
	n.items = slots{at: at, level: level, def: defs, rep: reps}
	return &n.items
}

// pairsOf copies the pairs out of a map.
func (n *node) pairsOf(p unsafe.Pointer) array {
	m := reflect.NewAt(n.inner(), p).Elem()
	pairs := reflect.MakeSlice(n.entries, m.Len(), m.Len())
	var each reflect.MapIter
	each.Reset(m)
	for i := 0; each.Next(); i++ {
		pair := pairs.Index(i)
		pair.Field(0).SetIterKey(&each)
		pair.Field(1).SetIterValue(&each)
	}
	return reflectedArray(pairs)
}

// sortByKey makes equal maps give equal files, whatever order Go ranged them in.
func (n *node) sortByKey(pairs []unsafe.Pointer) {
	key := n.children[0].typ
	slices.SortFunc(pairs, func(p, q unsafe.Pointer) int {
		if key.Kind() == reflect.String {
			return cmp.Compare(*(*string)(p), *(*string)(q))
		}
		switch a, b := reflect.NewAt(key, p).Elem(), reflect.NewAt(key, q).Elem(); {
		case a.CanInt():
			return cmp.Compare(a.Int(), b.Int())
		case a.CanUint():
			return cmp.Compare(a.Uint(), b.Uint())
		default:
			return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
		}
	})
}
