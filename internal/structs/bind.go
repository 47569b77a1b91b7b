package structs

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// node joins a Go value to a field. It holds scratch memory, so a tree is for one goroutine.
type node struct {
	member
	field    *column.Field
	children []*node
	codec    codec
	// entry is the Go type that a list or map has for each entry. The children lie in it.
	entry   reflect.Type
	entries reflect.Type // a slice of entry
	slab    reflect.Type // a slice of what a pointer points to
	// nulls, if masked, says which rows of a Vector are NULL.
	masked bool
	nulls  []bool

	present, items slots
	ends           []int
}

var errOnlyNull = errors.New("the column holds only NULL")

// binder matches Go types with fields, and collects what does not agree.
type binder struct {
	writing bool
	// chosen means that the user picked the columns: each needs a member, and not the reverse.
	chosen      bool
	differences []string
	err         error
}

func (b *binder) differf(format string, args ...any) {
	b.differences = append(b.differences, fmt.Sprintf(format, args...))
}

func (b *binder) result(goName, source string) error {
	if b.err != nil || len(b.differences) == 0 {
		return b.err
	}
	return &errs.Schema{A: goName, B: source, Differences: b.differences, Advice: "inlay schema --format go prints a struct that fits a file"}
}

// bind returns a node whose field is a copy of f with only the members that m has.
func (b *binder) bind(m member, f *column.Field) *node {
	kept := *f
	n, t := &node{member: m, field: &kept}, m.inner()
	if m.typ.Kind() == reflect.Pointer {
		n.slab = reflect.SliceOf(t)
	}
	var ok bool
	switch kind := t.Kind(); {
	case f.Type.Logical == column.Null:
		n.codec = converted(func(dst []byte, _ unsafe.Pointer) ([]byte, error) { return dst, errOnlyNull }, nil)
		return n
	case f.Kind == column.Leaf:
		n.codec, ok = codecOf(t, f.Type)
	case kind == reflect.Struct && isLeaf(t):
	case f.Kind == column.Struct && kind == reflect.Struct:
		n.children, ok = b.members(&m, f.Children, false), true
	case f.Kind == column.List && kind == reflect.Slice, f.Kind == column.Map && (kind == reflect.Map || kind == reflect.Slice):
		ok = b.entries(n, f)
	}
	if !ok {
		b.differf("field %s is %s, and column %q is %s", m.path, m.typ, f.Path(), f.TypeName())
	}
	kept.Children = fieldsOf(n.children)
	return n
}

// entries binds the element of a list, or the key and value of a map, which may be a slice of pairs.
func (b *binder) entries(n *node, f *column.Field) bool {
	parts, _ := n.parts()
	t := n.inner()
	switch n.entry = t.Elem(); {
	case t.Kind() == reflect.Map:
		n.entry = reflect.StructOf([]reflect.StructField{{Name: "Key", Type: t.Key()}, {Name: "Value", Type: t.Elem()}})
		parts[1].offset = n.entry.Field(1).Offset
	case f.Kind == column.Map && n.entry.Kind() == reflect.Struct:
		parts, _ = parts[0].parts()
	}
	if n.entries = reflect.SliceOf(n.entry); len(parts) != len(f.Children) {
		return false
	}
	for i, part := range parts {
		n.children = append(n.children, b.bind(part, f.Children[i]))
	}
	return true
}

// members binds a struct's members, in the order of the fields.
func (b *binder) members(of *member, fields []*column.Field, top bool) []*node {
	members, err := of.parts()
	if err != nil {
		b.err = err
	}
	nodes := make([]*node, len(fields))
	for _, m := range members {
		switch i := match(m.name, fields); {
		case i >= 0 && nodes[i] != nil:
			b.differf("fields %s and %s both match column %q", nodes[i].path, m.path, fields[i].Path())
		case i >= 0:
			nodes[i] = b.bind(m, fields[i])
		case b.writing || !m.optional && (!top || !b.chosen):
			b.differf("field %s has no column %q", m.path, m.name)
		}
	}
	for i, f := range fields {
		if nodes[i] == nil && (b.writing || top && b.chosen) {
			b.differf("column %q has no field in %s", f.Path(), of.path)
		}
	}
	if nodes = slices.DeleteFunc(nodes, func(n *node) bool { return n == nil }); len(nodes) == 0 && len(b.differences) == 0 {
		b.differf("no field of %s has a column", of.path)
	}
	return nodes
}

// match finds the field with a name, or else the only one that differs in letter case and underscores.
func match(name string, fields []*column.Field) int {
	if i := slices.IndexFunc(fields, func(f *column.Field) bool { return f.Name == name }); i >= 0 {
		return i
	}
	similar := func(f *column.Field) bool {
		return strings.EqualFold(strings.ReplaceAll(f.Name, "_", ""), strings.ReplaceAll(name, "_", ""))
	}
	if i := slices.IndexFunc(fields, similar); i >= 0 && !slices.ContainsFunc(fields[i+1:], similar) {
		return i
	}
	return -1
}

func fieldsOf(nodes []*node) []*column.Field {
	var fields []*column.Field
	for _, n := range nodes {
		fields = append(fields, n.field)
	}
	return fields
}

// settle gives nodes the fields of a schema that was made from theirs.
func settle(nodes []*node, fields []*column.Field) {
	for i, n := range nodes {
		n.field = fields[i]
		settle(n.children, n.field.Children)
	}
}

// Rows moves the values of one struct type to or from batches. It is for one goroutine.
type Rows[T any] struct {
	// Schema has the columns that T has fields for.
	Schema *column.Schema
	nodes  []*node
	strip  strip
}

// ForWriting binds T to the schema that SchemaOf gave for it.
func ForWriting[T any](s *column.Schema) (*Rows[T], error) {
	r, err := bindRows[T](&binder{writing: true}, s, "its tags")
	if err == nil {
		r.Schema = s
		settle(r.nodes, s.Fields)
	}
	return r, err
}

// ForReading binds T to the columns of a source. If they were chosen, T may have further fields.
func ForReading[T any](s *column.Schema, source string, chosen bool) (*Rows[T], error) {
	return bindRows[T](&binder{chosen: chosen}, s, source)
}

func bindRows[T any](b *binder, s *column.Schema, source string) (*Rows[T], error) {
	row, err := rowMember(reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	r := &Rows[T]{nodes: b.members(row, s.Fields, true)}
	if err := b.result("the Go type "+row.path, source); err != nil {
		return nil, err
	}
	r.Schema = column.NewSchema(fieldsOf(r.nodes))
	settle(r.nodes, r.Schema.Fields)
	return r, nil
}

// Shred adds rows to a batch of Schema. After an error the batch is of no use.
// The error counts rows from the first of these.
func (r *Rows[T]) Shred(b *column.Batch, rows []T) error {
	b.Rows += len(rows)
	return r.strip.shred(r.nodes, b, arrayOf(rows))
}

// Assemble overwrites rows with those of a batch of Schema from a place in each column, and advances those.
// The error counts rows from the first of these.
func (r *Rows[T]) Assemble(rows []T, b *column.Batch, at []column.Position) error {
	clear(rows)
	return r.strip.assemble(r.nodes, b, at, arrayOf(rows))
}

// array is Go values that lie side by side.
type array struct {
	base unsafe.Pointer
	size uintptr
	len  int
}

func arrayOf[T any](values []T) array {
	var zero T
	return array{unsafe.Pointer(unsafe.SliceData(values)), unsafe.Sizeof(zero), len(values)}
}

func reflectedArray(slice reflect.Value) array {
	return array{slice.UnsafePointer(), slice.Type().Elem().Size(), slice.Len()}
}

func (a array) at(i int) unsafe.Pointer { return unsafe.Add(a.base, uintptr(i)*a.size) }

// appendPointers appends the addresses of the values from up to end.
func (a array) appendPointers(at []unsafe.Pointer, from, end int) []unsafe.Pointer {
	at, added := column.Extend(at, end-from)
	for i := range added {
		added[i] = a.at(from + i)
	}
	return at
}

// sliceHeader is the layout of every slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// stripRows is few enough rows to stay in the cache while each column visits them.
const stripRows = 256

// strip is the scratch memory for the rows at hand.
type strip struct {
	rows    slots
	started []column.Position
	views   []column.Vector
}

// locate gives an error the first row from which do fails alone.
func locate(err error, from, end int, do func(row int) error) error {
	for row := from; row < end; row++ {
		var data *errs.Data
		if alone := do(row); errors.As(alone, &data) {
			data.Row = int64(row) + 1
			return data
		}
	}
	return err
}

func (n *node) fail(err error) error {
	return &errs.Data{Column: n.field.Path(), Err: fmt.Errorf("field %s: %w", n.path, err)}
}
