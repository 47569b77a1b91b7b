package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet/format"
)

// Magic starts and ends a Parquet file.
const Magic = "PAR1"

// TrailerSize is the length of what follows the footer: its length and Magic.
const TrailerSize = 8

// NewFooter returns the footer of a file with this schema and no row groups.
func NewFooter(s *column.Schema) *format.FileMetaData {
	return &format.FileMetaData{
		Version:      1,
		Schema:       EncodeSchema(s),
		ColumnOrders: slices.Repeat([]format.ColumnOrder{format.TypeOrder}, len(s.Leaves)),
	}
}

// AppendFooter appends a footer and its trailer.
func AppendFooter(dst []byte, meta *format.FileMetaData) []byte {
	start := len(dst)
	dst = meta.Append(dst)
	return AppendTrailer(dst, len(dst)-start)
}

// AppendTrailer appends the bytes that end a file whose footer has this length.
func AppendTrailer(dst []byte, footerLength int) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(footerLength)), Magic...)
}

// EncodeSchema is the reverse of DecodeSchema. It gives lists and maps their standard three levels.
func EncodeSchema(s *column.Schema) []format.SchemaElement {
	elements := make([]format.SchemaElement, 1, 1+len(s.Leaves))
	elements[0] = format.SchemaElement{Name: "schema", NumChildren: format.Some(int32(len(s.Fields)))}
	for _, f := range s.Fields {
		elements = appendElements(elements, f)
	}
	return elements
}

func appendElements(elements []format.SchemaElement, f *column.Field) []format.SchemaElement {
	e := format.SchemaElement{Name: storedName(f), Repetition: format.Some(format.Required)}
	if f.Nullable {
		e.Repetition.Value = format.Optional
	}
	if f.ID != nil {
		e.FieldID = format.Some(*f.ID)
	}
	setAnnotations(&e, f.Type)
	children := format.Some(int32(len(f.Children)))
	switch f.Kind {
	case column.Leaf:
		e.Type = format.Some(format.Type(f.Type.Physical))
		e.TypeLength = format.Opt[int32]{Value: int32(f.Type.Length), Set: f.Type.Length > 0}
		return append(elements, e)
	case column.Struct:
		e.NumChildren = children
		elements = append(elements, e)
	default:
		converted := format.ConvertedList
		if f.Kind == column.Map {
			converted = format.ConvertedMap
		}
		e.NumChildren, e.ConvertedType, e.LogicalType = format.Some[int32](1), format.Some(converted), annotations[converted]
		elements = append(elements, e,
			format.SchemaElement{Name: middleName(f), Repetition: format.Some(format.Repeated), NumChildren: children})
	}
	for _, child := range f.Children {
		elements = appendElements(elements, child)
	}
	return elements
}

func storedName(f *column.Field) string {
	switch {
	case f.Parent == nil || f.Parent.Kind == column.Struct:
		return f.Name
	case f.Parent.Kind == column.List:
		return elementName
	case f == f.Parent.Children[0]:
		return keyName
	}
	return valueName
}

// middleName names the repeated group of a list or map.
func middleName(f *column.Field) string {
	if f.Kind == column.Map {
		return "key_value"
	}
	return "list"
}

// Paths returns each leaf's path_in_schema under EncodeSchema.
func Paths(s *column.Schema) [][]string { return ElementPaths(EncodeSchema(s)) }

// ElementPaths returns each leaf's path_in_schema under elements that DecodeSchema accepts.
func ElementPaths(elements []format.SchemaElement) (paths [][]string) {
	rest := elements[1:]
	var walk func(path []string, children int32)
	walk = func(path []string, children int32) {
		for range children {
			e := &rest[0]
			rest = rest[1:]
			own := append(slices.Clip(path), e.Name)
			if isLeaf(e) {
				paths = append(paths, own)
			}
			walk(own, e.NumChildren.Value)
		}
	}
	walk(nil, elements[0].NumChildren.Value)
	return paths
}

func isLeaf(e *format.SchemaElement) bool { return e.Type.Set && e.NumChildren.Value <= 0 }
