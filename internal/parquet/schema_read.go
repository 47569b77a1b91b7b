package parquet

import (
	"errors"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/format"
)

// The standard names of what lists and maps hold. Schemas that are read get them too.
const (
	elementName = "element"
	keyName     = "key"
	valueName   = "value"
)

var errSchemaTree = errors.New("the schema in the footer is not a tree")

// DecodeSchema turns a footer's elements into fields with the very same levels and leaves.
// Every legacy form of list and map becomes the standard one. Groups without leaves hold
// no data and are left out.
func DecodeSchema(elements []format.SchemaElement) (*column.Schema, error) {
	if len(elements) == 0 {
		return nil, errSchemaTree
	}
	d := schemaDecoder{rest: elements[1:]}
	fields, err := d.members(&elements[0], 0)
	switch {
	case err != nil:
		return nil, err
	case len(d.rest) > 0:
		return nil, errSchemaTree
	case d.leaves > column.MaxColumns:
		return nil, errs.Unsupportedf("its %d columns pass the limit of %d", d.leaves, column.MaxColumns)
	}
	return column.NewSchema(fields), nil
}

type schemaDecoder struct {
	rest   []format.SchemaElement
	leaves int
}

func (d *schemaDecoder) take() (*format.SchemaElement, error) {
	if len(d.rest) == 0 {
		return nil, errSchemaTree
	}
	e := &d.rest[0]
	d.rest = d.rest[1:]
	return e, nil
}

func (d *schemaDecoder) members(group *format.SchemaElement, depth int) ([]*column.Field, error) {
	var fields []*column.Field
	for range group.NumChildren.Value {
		f, err := d.field(depth)
		if err != nil {
			return nil, err
		}
		if f != nil {
			fields = append(fields, f)
		}
	}
	return fields, nil
}

// field reads the next element and all below it. depth counts the fields that hold it.
func (d *schemaDecoder) field(depth int) (*column.Field, error) {
	e, err := d.take()
	if err != nil {
		return nil, err
	}
	var f *column.Field
	switch e.Repetition.Value {
	case format.Required, format.Optional:
		f, err = d.shape(e, depth)
	case format.Repeated:
		f, err = listOf(d.shape(e, depth+1))
	default:
		err = errSchemaTree
	}
	if f != nil {
		// The clone keeps a schema from holding on to a whole footer.
		f.Name, f.Nullable, f.ID = strings.Clone(e.Name), e.Repetition.Value == format.Optional, e.FieldID.Ptr()
	}
	return f, err
}

// shape reads what lies below an element into a required field without a name.
func (d *schemaDecoder) shape(e *format.SchemaElement, depth int) (*column.Field, error) {
	if depth > column.MaxDepth {
		return nil, errs.Unsupportedf("its columns are nested deeper than the limit of %d", column.MaxDepth)
	}
	if isLeaf(e) {
		d.leaves++
		t, err := leafType(e)
		if err != nil {
			return nil, &errs.Data{Column: e.Name, Err: err}
		}
		return &column.Field{Type: t}, nil
	}
	annotation := logicalType(e)
	wrapsRepeated := e.NumChildren.Value == 1 && len(d.rest) > 0 && d.rest[0].Repetition.Value == format.Repeated
	if wrapsRepeated && (annotation.Kind == format.LogicalList || annotation.Kind == format.LogicalMap) {
		return d.collection(e, annotation.Kind == format.LogicalMap, depth+1)
	}
	f, err := d.group(e, depth+1)
	if f != nil && annotation.Raw != "" {
		if f.Type = (column.Type{Logical: column.Unknown, Annotation: annotation.Raw}); annotation.Kind == format.LogicalVariant {
			f.Type.Logical = column.Variant
		}
	}
	return f, err
}

func (d *schemaDecoder) group(e *format.SchemaElement, depth int) (*column.Field, error) {
	members, err := d.members(e, depth)
	if len(members) == 0 {
		return nil, err
	}
	return &column.Field{Kind: column.Struct, Children: members}, nil
}

// collection follows the backward-compatibility rules of the specification's LogicalTypes.md.
// A map without values becomes a list of its keys.
func (d *schemaDecoder) collection(outer *format.SchemaElement, isMap bool, depth int) (*column.Field, error) {
	repeated, err := d.take()
	if err != nil {
		return nil, err
	}
	children := repeated.NumChildren.Value
	switch {
	case isMap && children > 1:
		f, err := d.group(repeated, depth)
		if f == nil || len(f.Children) != 2 {
			return listOf(f, err)
		}
		f.Kind, f.Children[0].Name, f.Children[1].Name = column.Map, keyName, valueName
		return f, nil
	case children != 1 || len(d.rest) == 0 || d.rest[0].Repetition.Value == format.Repeated,
		repeated.Name == "array", repeated.Name == outer.Name+"_tuple":
		element, err := d.shape(repeated, depth)
		if element != nil {
			element.ID = repeated.FieldID.Ptr()
		}
		return listOf(element, err)
	}
	return listOf(d.field(depth))
}

func listOf(element *column.Field, err error) (*column.Field, error) {
	if element == nil {
		return nil, err
	}
	element.Name = elementName
	return &column.Field{Kind: column.List, Children: []*column.Field{element}}, nil
}
