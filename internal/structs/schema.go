// Package structs moves rows between Go values and batches. It uses reflection once, to make
// a tree of offsets, and then goes column by column through strips of rows.
package structs

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// member is a field of a struct, or of a struct embedded in it.
type member struct {
	name   string // of the column
	path   string // in Go, for errors
	typ    reflect.Type
	offset uintptr
	// optional makes the zero value stand for NULL, and required makes nil stand for empty.
	optional, required bool
	declared           string // the column's type, if the tag gives it
}

func membersOf(t reflect.Type, path string) (members []member, err error) {
	for f := range t.Fields() {
		tag, tagged := f.Tag.Lookup("parquet")
		if !tagged {
			tag, _, _ = strings.Cut(f.Tag.Get("json"), ",")
		}
		switch {
		case tag == "-":
		case f.Anonymous && tag == "" && f.Type.Kind() == reflect.Struct && !isLeaf(f.Type):
			inner, err := membersOf(f.Type, path)
			if err != nil {
				return nil, err
			}
			for _, m := range inner {
				m.offset += f.Offset
				members = append(members, m)
			}
		case f.IsExported():
			m := member{name: f.Name, path: path + "." + f.Name, typ: f.Type, offset: f.Offset, declared: f.Tag.Get("inlay")}
			if err := m.applyTag(tag); err != nil {
				return nil, err
			}
			members = append(members, m)
		}
	}
	if len(members) == 0 {
		return nil, errs.Usagef("%s has no exported fields to store", path)
	}
	return members, nil
}

// applyTag reads NAME[,OPTION…]. A comma at the end makes all that precedes it the name.
func (m *member) applyTag(tag string) error {
	if name, whole := strings.CutSuffix(tag, ","); whole {
		m.name = name
		return nil
	}
	parts := strings.Split(tag, ",")
	m.name = cmp.Or(parts[0], m.name)
	for _, option := range parts[1:] {
		switch option {
		case "optional":
			m.optional = true
		case "required":
			m.required = true
		case "list": // parquet-go needs it for what every slice is here.
		default:
			return errs.Usagef(`field %s: the tag option %q is not optional or required; give a type as inlay:"TYPE", and storage in WriteOptions`, m.path, option)
		}
	}
	return nil
}

func isTime(t reflect.Type) bool {
	return t.ConvertibleTo(reflect.TypeFor[time.Time]()) && t.Kind() == reflect.Struct
}

func isBytes(t reflect.Type) bool {
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array && t.Len() > 0) && t.Elem().Kind() == reflect.Uint8
}

// isTextual reports whether a struct hides its fields, and has a text form instead.
func isTextual(t reflect.Type) bool {
	p := reflect.PointerTo(t)
	return t.Kind() == reflect.Struct && !isTime(t) && !slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported) &&
		p.Implements(reflect.TypeFor[encoding.TextMarshaler]()) && p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func isLeaf(t reflect.Type) bool {
	_, ok := leafType(t)
	return ok
}

// leafType is the type that holds every value of a Go type that is not made of columns.
func leafType(t reflect.Type) (_ column.Type, ok bool) {
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		return column.BoolType, true
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return column.IntType(t.Bits(), kind >= reflect.Uint), true
	case kind == reflect.Float32:
		return column.FloatType, true
	case kind == reflect.Float64:
		return column.DoubleType, true
	case kind == reflect.String || isTextual(t):
		return column.StringType, true
	case isTime(t):
		return column.TimestampType(column.Nanos, true), true
	case t == reflect.TypeFor[json.RawMessage]():
		return column.JSONType, true
	case isBytes(t) && kind == reflect.Slice:
		return column.BinaryType, true
	case isBytes(t):
		return column.Type{Physical: column.FixedLenByteArray, Length: t.Len()}, true
	}
	return column.Type{}, false
}

// hasNull reports whether some value of the member stands for NULL. The zero time
// does, since no count of nanoseconds reaches it.
func (m *member) hasNull() bool {
	kind := m.typ.Kind()
	return kind == reflect.Pointer || m.optional || !m.required && (kind == reflect.Slice || kind == reflect.Map || isTime(m.typ))
}

// inner is the member's type, without a pointer to it.
func (m *member) inner() reflect.Type {
	if m.typ.Kind() == reflect.Pointer {
		return m.typ.Elem()
	}
	return m.typ
}

// parts returns the members of a struct, the element of a slice, or the key and value of a map.
func (m *member) parts() ([]member, error) {
	switch t := m.inner(); t.Kind() {
	case reflect.Struct:
		return membersOf(t, m.path)
	case reflect.Slice:
		return []member{{name: "element", path: m.path + "[]", typ: t.Elem()}}, nil
	case reflect.Map:
		return []member{{name: "key", path: m.path + "[key]", typ: t.Key(), required: true}, {name: "value", path: m.path + "[]", typ: t.Elem()}}, nil
	}
	return nil, errs.Usagef(`field %s: no column can hold the type %s; leave it out with parquet:"-"`, m.path, m.typ)
}

func (m *member) field(open []reflect.Type) (f *column.Field, err error) {
	t := m.inner()
	f = &column.Field{Name: m.name, Nullable: m.hasNull()}
	if m.declared != "" {
		if f, err = column.ParseField(m.name, m.declared); err != nil {
			return nil, fmt.Errorf("field %s: %w", m.path, err)
		}
		f.Nullable = f.Nullable && m.hasNull()
		return f, nil
	}
	var leaf bool
	if f.Type, leaf = leafType(t); leaf {
		return f, nil
	}
	if slices.Contains(open, t) || len(open) > column.MaxDepth {
		return nil, errs.Usagef("field %s: the type %s contains itself, and a table has a fixed depth", m.path, t)
	}
	parts, err := m.parts()
	if err != nil {
		return nil, err
	}
	f.Kind = map[reflect.Kind]column.Kind{reflect.Struct: column.Struct, reflect.Slice: column.List, reflect.Map: column.Map}[t.Kind()]
	for _, part := range parts {
		if slices.ContainsFunc(f.Children, func(other *column.Field) bool { return other.Name == part.name }) {
			return nil, errs.Usagef("field %s: another field is also stored as %q", part.path, part.name)
		}
		child, err := part.field(append(open, t))
		if err != nil {
			return nil, err
		}
		f.Children = append(f.Children, child)
	}
	return f, nil
}

func rowMember(t reflect.Type) (*member, error) {
	if t.Kind() != reflect.Struct || isLeaf(t) {
		return nil, errs.Usagef("a row must be a struct with exported fields, and %s is not", t)
	}
	return &member{typ: t, path: cmp.Or(t.Name(), "row")}, nil
}

// SchemaOf returns the columns that a struct type is written as.
func SchemaOf(t reflect.Type) (*column.Schema, error) {
	row, err := rowMember(t)
	if err != nil {
		return nil, err
	}
	f, err := row.field(nil)
	if err != nil {
		return nil, err
	}
	return column.NewSchema(f.Children), nil
}
