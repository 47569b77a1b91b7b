package structs

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// Vector is one column of some rows.
type Vector struct {
	// Values is a slice with an element for each row, such as a []int64, a []string or a [][]float64.
	Values any
	// Nulls says which rows are NULL; their Values are ignored or zero. It is nil if none is.
	Nulls []bool
}

// Vectors moves the columns of one schema to or from slices. It is for one goroutine.
type Vectors struct {
	schema *column.Schema
	nodes  []*node // for the types of the slices last seen
	strip  strip
}

// NewVectors returns Vectors for a schema.
func NewVectors(s *column.Schema) *Vectors {
	return &Vectors{schema: s, nodes: make([]*node, len(s.Fields))}
}

// node returns the node of a column, alone in a slice.
func (c *Vectors) node(i int, element reflect.Type, writing bool) ([]*node, error) {
	if f := c.schema.Fields[i]; c.nodes[i] == nil || c.nodes[i].typ != element {
		b := &binder{writing: writing}
		n := b.bind(member{path: fmt.Sprintf("Vectors[%d]", i), typ: element}, f)
		if err := b.result("a batch", "its columns"); err != nil {
			return nil, err
		}
		n.masked, c.nodes[i] = true, n
		settle(c.nodes[i:i+1], c.schema.Fields[i:])
	}
	return c.nodes[i : i+1], nil
}

// Shred adds vectors, one for each field, to a batch. After an error the batch is of no use.
func (c *Vectors) Shred(b *column.Batch, vectors []Vector) error {
	if len(vectors) != len(c.nodes) {
		return errs.Usagef("a batch has %d vectors for %d columns", len(vectors), len(c.nodes))
	}
	rows := 0
	for i, v := range vectors {
		slice, name := reflect.ValueOf(v.Values), c.schema.Fields[i].Name
		if slice.Kind() != reflect.Slice {
			return errs.Usagef("the values of column %q are %T, and must be a slice", name, v.Values)
		}
		if i == 0 {
			rows = slice.Len()
		}
		if slice.Len() != rows || v.Nulls != nil && len(v.Nulls) != rows {
			return errs.Usagef("column %q has %d values and %d nulls, in a batch of %d rows", name, slice.Len(), len(v.Nulls), rows)
		}
		n, err := c.node(i, slice.Type().Elem(), true)
		if err != nil {
			return err
		}
		n[0].nulls = v.Nulls
		if err := c.strip.shred(n, b, reflectedArray(slice)); err != nil {
			return err
		}
	}
	b.Rows += rows
	return nil
}

// Assemble returns new vectors with the rows of a batch.
func (c *Vectors) Assemble(b *column.Batch) ([]Vector, error) {
	vectors, at := make([]Vector, len(c.nodes)), make([]column.Position, len(b.Columns))
	for i, f := range c.schema.Fields {
		var element reflect.Type
		if c.nodes[i] != nil {
			element = c.nodes[i].typ
		} else {
			element = goType(f)
		}
		n, err := c.node(i, element, false)
		if err != nil {
			return nil, err
		}
		slice := reflect.MakeSlice(reflect.SliceOf(element), b.Rows, b.Rows)
		if n[0].nulls = nil; f.Nullable && slices.Contains(b.Columns[f.First].Def, 0) {
			n[0].nulls = make([]bool, b.Rows)
		}
		if err := c.strip.assemble(n, b, at, reflectedArray(slice)); err != nil {
			return nil, err
		}
		vectors[i] = Vector{slice.Interface(), n[0].nulls}
	}
	return vectors, nil
}

// goType is the Go type that holds every value of a field, NULL aside.
func goType(f *column.Field) reflect.Type {
	if f.Kind == column.Leaf {
		return goLeaf(f.Type)
	}
	members := make([]reflect.StructField, len(f.Children))
	for i, child := range f.Children {
		t := goType(child)
		if child.Nullable && t.Kind() != reflect.Slice {
			t = reflect.PointerTo(t)
		}
		tag := "parquet:" + strconv.Quote(child.Name+",")
		members[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: t, Tag: reflect.StructTag(tag)}
	}
	switch f.Kind {
	case column.List:
		return reflect.SliceOf(members[0].Type)
	case column.Map:
		members[0].Name, members[1].Name = "Key", "Value"
		return reflect.SliceOf(reflect.StructOf(members))
	}
	return reflect.StructOf(members)
}

func goLeaf(t column.Type) reflect.Type {
	var value any
	switch integer := spanOf(t); {
	case t.Logical == column.Timestamp, t.Logical == column.Date, t.Physical == column.Int96:
		value = time.Time{}
	case t.Logical == column.Time:
		value = time.Duration(0)
	case t.IsText(), t.Logical == column.Decimal, t.Logical == column.Null:
		value = ""
	case t.Physical == column.Double:
		value = float64(0)
	case t.IsFloat():
		value = float32(0)
	case t.Physical == column.Boolean:
		value = false
	case t.Physical == column.FixedLenByteArray:
		return reflect.ArrayOf(t.Length, reflect.TypeFor[byte]())
	case t.Physical == column.ByteArray:
		value = []byte(nil)
	case integer.unsigned:
		value = map[int]any{8: uint8(0), 16: uint16(0), 32: uint32(0), 64: uint64(0)}[integer.bits]
	default:
		value = map[int]any{8: int8(0), 16: int16(0), 32: int32(0), 64: int64(0)}[integer.bits]
	}
	return reflect.TypeOf(value)
}
