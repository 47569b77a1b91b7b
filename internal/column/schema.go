package column

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// MaxDepth is the deepest nesting of structs, lists and maps. It keeps levels within a byte.
const MaxDepth = 100

// MaxColumns is the most leaf columns that a table may have.
const MaxColumns = 100_000

// Kind is the shape of a field.
type Kind uint8

// The kinds of field.
const (
	Leaf   Kind = iota
	Struct      // Children are its members; there is at least one
	List        // Children[0] is the element
	Map         // Children are the key and the value
)

// Field is a node of a schema. Parquet's legacy list forms have no node of their own:
// their levels equal those of a List with a required element.
type Field struct {
	Name     string
	Kind     Kind
	Nullable bool
	Type     Type // of a leaf; on a struct, only a Variant or Unknown annotation
	Children []*Field
	ID       *int32 // Parquet's field_id

	// NewSchema sets the rest.
	Parent *Field
	// Def is the definition level at which the field is not NULL. A list or map is
	// empty at Def and has entries above it.
	Def uint8
	// Rep is the number of lists and maps that hold the field. The later entries
	// of a list or map start at repetition level Rep+1.
	Rep uint8
	// First and End bound the field's leaves in Schema.Leaves and Batch.Columns.
	First, End int
}

// Schema is the immutable tree of a table's fields.
type Schema struct {
	Fields []*Field
	Leaves []*Field // depth first

	indexOnce sync.Once
	byName    map[string]*Field
}

// NewSchema copies the fields, which may belong to another schema, and gives them their levels.
// Readers check MaxDepth and MaxColumns before they call it.
func NewSchema(fields []*Field) *Schema {
	s := &Schema{}
	s.Fields = s.adopt(fields, nil, 0, 0)
	return s
}

func (s *Schema) adopt(fields []*Field, parent *Field, def, rep uint8) []*Field {
	copies, nodes := make([]*Field, len(fields)), make([]Field, len(fields))
	for i, original := range fields {
		f := &nodes[i]
		*f = *original
		f.Parent, f.Def, f.Rep, f.First = parent, def, rep, len(s.Leaves)
		if f.Nullable {
			f.Def++
		}
		switch f.Kind {
		case Leaf:
			s.Leaves = append(s.Leaves, f)
		case Struct:
			f.Children = s.adopt(f.Children, f, f.Def, rep)
		case List, Map:
			f.Children = s.adopt(f.Children, f, f.Def+1, rep+1)
		}
		f.End = len(s.Leaves)
		copies[i] = f
	}
	return copies
}

// Field returns the first top-level field with exactly this name, or nil.
func (s *Schema) Field(name string) *Field {
	s.indexOnce.Do(func() {
		s.byName = make(map[string]*Field, len(s.Fields))
		for _, f := range slices.Backward(s.Fields) {
			s.byName[f.Name] = f
		}
	})
	return s.byName[name]
}

// Names lists the top-level fields.
func (s *Schema) Names() []string {
	names := make([]string, len(s.Fields))
	for i, f := range s.Fields {
		names[i] = f.Name
	}
	return names
}

// Equal reports whether two schemas have the same fields, so that their batches are interchangeable.
func (s *Schema) Equal(other *Schema) bool {
	return s == other || slices.EqualFunc(s.Fields, other.Fields, (*Field).Equal)
}

// Equal compares names, nullability and types at every depth. The names of list elements
// and of map keys and values differ between libraries and are ignored.
func (f *Field) Equal(other *Field) bool { return f.Name == other.Name && f.sameShape(other) }

func (f *Field) sameShape(other *Field) bool {
	if f.Kind != other.Kind || f.Nullable != other.Nullable || f.Type != other.Type {
		return false
	}
	if f.Kind == Struct {
		return slices.EqualFunc(f.Children, other.Children, (*Field).Equal)
	}
	return slices.EqualFunc(f.Children, other.Children, (*Field).sameShape)
}

// Path is the field's dotted name from the top, such as items.element.sku.
func (f *Field) Path() string {
	if f.Parent == nil {
		return f.Name
	}
	return f.Parent.Path() + "." + f.Name
}

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_][\pL\pN_]*$`) })

// TypeName is the field's type as users see it and as ParseField reads it.
func (f *Field) TypeName() string {
	if f.Kind == Leaf {
		return f.Type.String()
	}
	parts := make([]string, len(f.Children))
	for i, child := range f.Children {
		parts[i] = child.TypeName()
		if !child.Nullable && (f.Kind != Map || i > 0) {
			parts[i] += " not null"
		}
		if f.Kind == Struct {
			name := child.Name
			if !plainName().MatchString(name) {
				name = strconv.Quote(name)
			}
			parts[i] = name + ": " + parts[i]
		}
	}
	return [...]string{Struct: "struct", List: "list", Map: "map"}[f.Kind] + "<" + strings.Join(parts, ", ") + ">"
}

// Optional returns a nullable leaf field.
func Optional(name string, t Type) *Field { return &Field{Name: name, Type: t, Nullable: true} }
