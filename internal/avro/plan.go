package avro

import (
	"errors"
	"fmt"
	"slices"

	hamba "github.com/hamba/avro/v2"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// node says how to decode one field. It never changes, so workers share it.
type node struct {
	op   op
	size int // of opFixed
	// choices is 1 or 2 if the number of a branch comes first; nullBranch then stands for NULL.
	choices    uint64
	nullBranch int64
	field      *column.Field
	children   []*node
	convert    converter
	symbols    []string // opEnum
	branches   []int    // opUnion: the child for each branch, or -1 for null
	constant   string   // opNull: what stands for a record without fields
}

// planner turns a file's schema into nodes and their fields.
type planner struct {
	open   []string // the records that enclose the type at hand
	leaves int
}

// planRows returns a node for each column. A schema that is not a record gives one column.
func planRows(s hamba.Schema) (*column.Schema, []*node, error) {
	root, err := (&planner{}).plan("value", s, 0)
	if err != nil {
		return nil, nil, err
	}
	nodes := []*node{root}
	if root.choices == 0 && (root.op == opRecord || root.constant != "") {
		nodes = root.children
	}
	schema := column.NewSchema(fieldsOf(nodes))
	bind(nodes, schema.Fields)
	return schema, nodes, nil
}

func fieldsOf(nodes []*node) []*column.Field {
	fields := make([]*column.Field, len(nodes))
	for i, n := range nodes {
		fields[i] = n.field
	}
	return fields
}

// bind gives nodes the fields that have their levels.
func bind(nodes []*node, fields []*column.Field) {
	for i, n := range nodes {
		n.field = fields[i]
		bind(n.children, n.field.Children)
	}
}

func (p *planner) plan(name string, s hamba.Schema, depth int) (n *node, err error) {
	if depth > column.MaxDepth {
		return nil, errs.Unsupportedf("the schema is nested more than %d deep", column.MaxDepth)
	}
	switch s := s.(type) {
	case *hamba.RefSchema:
		return p.plan(name, s.Schema(), depth)
	case *hamba.UnionSchema:
		return p.union(name, s.Types(), depth)
	case *hamba.RecordSchema:
		return p.record(name, s, depth)
	case *hamba.ArraySchema:
		if n, err = p.plan("element", s.Items(), depth+1); err != nil {
			return nil, err
		}
		if attributesOf(s)["logicalType"] == "map" && n.op == opRecord && n.choices == 0 && len(n.children) == 2 {
			return group(opArray, name, column.Map, n.children...), nil
		}
		return group(opArray, name, column.List, n), nil
	case *hamba.MapSchema:
		if n, err = p.plan("value", s.Values(), depth+1); err != nil {
			return nil, err
		}
		key, err := p.leaf("key", &node{op: opBytes}, column.StringType)
		return group(opArray, name, column.Map, key, n), err
	}
	return p.primitive(name, s)
}

func group(o op, name string, kind column.Kind, children ...*node) *node {
	return &node{op: o, children: children, field: &column.Field{Name: name, Kind: kind, Children: fieldsOf(children)}}
}

func (p *planner) leaf(name string, n *node, t column.Type) (*node, error) {
	n.field = &column.Field{Name: name, Type: t, Nullable: t == column.NullType}
	if p.leaves++; p.leaves > column.MaxColumns {
		return n, errs.Unsupportedf("the schema has more than %d columns", column.MaxColumns)
	}
	return n, nil
}

func (p *planner) primitive(name string, s hamba.Schema) (*node, error) {
	attributes, n := attributesOf(s), &node{}
	if s.Type() == hamba.Enum {
		symbols, _ := attributes["symbols"].([]any)
		for _, symbol := range symbols {
			n.symbols = append(n.symbols, fmt.Sprint(symbol))
		}
		n.op = opEnum
		return p.leaf(name, n, column.StringType)
	}
	text := func(key string) string { value, _ := attributes[key].(string); return value }
	number := func(key string) int { value, _ := attributes[key].(float64); return int(value) }
	f := form{
		Type: string(s.Type()), LogicalType: text("logicalType"), Exact: text(typeAttribute),
		Precision: number("precision"), Scale: number("scale"),
	}
	if fixed, ok := s.(*hamba.FixedSchema); ok {
		if f.Size = fixed.Size(); f.Size < 0 || f.Size > maxHeldBytes {
			return nil, fmt.Errorf("a fixed type has %d bytes", f.Size)
		}
	}
	t := f.columnType()
	if t.Physical == column.FixedLenByteArray && t.Length == 0 {
		t = column.BinaryType
	}
	n.op, n.size = f.op()
	_, n.convert = converters(t, f)
	return p.leaf(name, n, t)
}

func (p *planner) record(name string, s *hamba.RecordSchema, depth int) (*node, error) {
	if slices.Contains(p.open, s.FullName()) {
		return nil, errs.Unsupportedf("the record %s contains itself, which a table cannot hold", s.Name())
	}
	if len(s.Fields()) == 0 {
		return p.leaf(name, &node{op: opNull, constant: "{}"}, column.JSONType)
	}
	p.open = append(p.open, s.FullName())
	members := make([]*node, len(s.Fields()))
	for i, f := range s.Fields() {
		var err error
		if members[i], err = p.plan(fmt.Sprint(f.Prop(nameAttribute)), f.Type(), depth+1); err != nil {
			return nil, err
		}
	}
	p.open = p.open[:len(p.open)-1]
	return group(opRecord, name, column.Struct, members...), nil
}

// union plans a nullable field, or for several types a struct with a member for each, named as
// Spark names them. The member of the value's type is the one that is not NULL.
func (p *planner) union(name string, types hamba.Schemas, depth int) (*node, error) {
	null := slices.IndexFunc(types, func(s hamba.Schema) bool { return s.Type() == hamba.Null })
	switch {
	case len(types) == 0:
		return nil, errors.New("a union has no types")
	case len(types) == 1 || len(types) == 2 && null >= 0:
		n, err := p.plan(name, types[(null+1)%len(types)], depth)
		if err == nil {
			n.choices, n.nullBranch, n.field.Nullable = uint64(len(types)), int64(null), null >= 0
		}
		return n, err
	}
	var members []*node
	branches := make([]int, len(types))
	for i, s := range types {
		if branches[i] = -1; i != null {
			member, err := p.plan(fmt.Sprint("member", len(members)), s, depth+1)
			if err != nil {
				return nil, err
			}
			member.field.Nullable, branches[i], members = true, len(members), append(members, member)
		}
	}
	n := group(opUnion, name, column.Struct, members...)
	n.branches, n.field.Nullable = branches, null >= 0
	return n, nil
}
