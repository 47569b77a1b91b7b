//go:build cgo && ((linux && (amd64 || arm64)) || darwin || (windows && amd64))

package duck

import (
	"fmt"
	"unsafe"

	api "github.com/duckdb/duckdb-go-bindings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// node turns the vectors of one DuckDB type into the leaves of a field.
type node struct {
	field    *column.Field // without levels; the batch's schema has those
	id       api.Type
	children []*node
	length   int // of an ARRAY
	copy     copier

	// Scratch, reused from chunk to chunk.
	rows, valid, inner entries
	positions          []int32
}

// entries are the Parquet entries of a field so far: their levels, and for those at which
// every ancestor is present, their position in its vector. The others have absent.
type entries struct {
	at       []int32
	def, rep []uint8
}

const absent = -1

func (e *entries) reset() { e.at, e.def, e.rep = e.at[:0], e.def[:0], e.rep[:0] }

func (e *entries) add(at int32, def, rep uint8) {
	e.at, e.def, e.rep = append(e.at, at), append(e.def, def), append(e.rep, rep)
}

// newNode takes over t.
func newNode(name string, t api.LogicalType, depth int) (n *node, err error) {
	defer api.DestroyLogicalType(&t)
	if depth > column.MaxDepth {
		return nil, errs.Unsupportedf("it is nested more than %d deep", column.MaxDepth)
	}
	n = &node{field: &column.Field{Name: name, Nullable: true}, id: api.GetTypeId(t)}
	add := func(kind column.Kind, name string, t api.LogicalType) {
		child, childErr := newNode(name, t, depth+1)
		if childErr != nil {
			err = childErr
			return
		}
		child.field.Nullable = kind != column.Map || len(n.children) > 0
		n.field.Kind, n.field.Children, n.children = kind, append(n.field.Children, child.field), append(n.children, child)
	}
	switch n.id {
	case api.TypeList:
		add(column.List, "element", api.ListTypeChildType(t))
	case api.TypeArray:
		n.length = int(api.ArrayTypeArraySize(t))
		add(column.List, "element", api.ArrayTypeChildType(t))
	case api.TypeMap:
		add(column.Map, "key", api.MapTypeKeyType(t))
		add(column.Map, "value", api.MapTypeValueType(t))
	case api.TypeUnion:
		for i := range api.UnionTypeMemberCount(t) {
			add(column.Struct, api.UnionTypeMemberName(t, i), api.UnionTypeMemberType(t, i))
		}
	case api.TypeStruct:
		for i := range api.StructTypeChildCount(t) {
			member := api.StructTypeChildName(t, i)
			if member == "" {
				member = fmt.Sprintf("v%d", i+1)
			}
			add(column.Struct, member, api.StructTypeChildType(t, i))
		}
	default:
		n.field.Type, n.copy, err = leafOf(t)
	}
	return n, err
}

// validity is DuckDB's bit for each value that is not NULL; nil means that none is.
type validity struct{ words unsafe.Pointer }

func (v validity) has(at int32) bool {
	return v.words == nil || *(*uint64)(unsafe.Add(v.words, at>>6<<3))>>(at&63)&1 != 0
}

func (v validity) hasAll(n int) bool {
	if v.words == nil {
		return true
	}
	for i, word := range unsafe.Slice((*uint64)(v.words), (n+63)/64) {
		if missing := ^word << max(0, (i+1)*64-n); missing != 0 {
			return false
		}
	}
	return true
}

// addRows appends a top-level vector to the leaves of f.
func (n *node) addRows(b *column.Batch, f *column.Field, vector api.Vector, rows int) error {
	for i := len(n.rows.at); i < rows; i++ {
		n.rows.add(int32(i), 0, 0)
	}
	all := entries{n.rows.at[:rows], n.rows.def[:rows], n.rows.rep[:rows]}
	if f.Kind != column.Leaf || !(validity{api.VectorGetValidity(vector)}).hasAll(rows) {
		return n.add(b, f, vector, all)
	}
	v := &b.Columns[f.First]
	if len(v.Def) > 0 {
		v.Def = column.AppendLevel(v.Def, f.Def, rows)
	}
	v.Len += rows
	return n.copy(&v.Values, api.VectorGetData(vector), all.at)
}

func (n *node) add(b *column.Batch, f *column.Field, vector api.Vector, outer entries) error {
	valid := validity{api.VectorGetValidity(vector)}
	e := entries{append(n.valid.at[:0], outer.at...), append(n.valid.def[:0], outer.def...), outer.rep}
	for i, at := range e.at {
		if at != absent && valid.has(at) {
			e.def[i] = f.Def
		} else {
			e.at[i] = absent
		}
	}
	n.valid = e
	if f.Kind == column.Leaf {
		return n.addLeaf(&b.Columns[f.First], f, vector)
	}
	if f.Kind != column.Struct {
		e = n.expand(f, vector)
	}
	for i, child := range n.children {
		if err := child.add(b, f.Children[i], n.childVector(vector, api.IdxT(i)), e); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) addLeaf(v *column.Vector, f *column.Field, vector api.Vector) error {
	v.Def = append(column.AppendLevel(v.Def, f.Def, v.Len-len(v.Def)), n.valid.def...)
	if f.Rep > 0 {
		v.Rep = append(v.Rep, n.valid.rep...)
	}
	v.Len += len(n.valid.at)
	n.positions = n.positions[:0]
	for _, at := range n.valid.at {
		if at != absent {
			n.positions = append(n.positions, at)
		}
	}
	return n.copy(&v.Values, api.VectorGetData(vector), n.positions)
}

// expand replaces each list or map that has elements with an entry for each of them.
func (n *node) expand(f *column.Field, vector api.Vector) entries {
	type extent struct{ offset, length uint64 }
	extents := api.VectorGetData(vector)
	n.inner.reset()
	for i, at := range n.valid.at {
		var list extent
		switch {
		case at == absent:
		case n.id == api.TypeArray:
			list = extent{uint64(at) * uint64(n.length), uint64(n.length)}
		default:
			list = valueAt[extent](extents, at)
		}
		rep := n.valid.rep[i]
		if list.length == 0 {
			n.inner.add(absent, n.valid.def[i], rep)
		}
		for element := range list.length {
			n.inner.add(int32(list.offset+element), f.Def+1, rep)
			rep = f.Rep + 1
		}
	}
	return n.inner
}

func (n *node) childVector(vector api.Vector, i api.IdxT) api.Vector {
	switch n.id {
	case api.TypeList:
		return api.ListVectorGetChild(vector)
	case api.TypeArray:
		return api.ArrayVectorGetChild(vector)
	case api.TypeMap:
		return api.StructVectorGetChild(api.ListVectorGetChild(vector), i)
	case api.TypeUnion:
		return api.StructVectorGetChild(vector, i+1) // The first is the tag.
	}
	return api.StructVectorGetChild(vector, i)
}
