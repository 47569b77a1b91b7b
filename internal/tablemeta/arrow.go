package tablemeta

import (
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

// ArrowKey holds an Arrow schema, as a message of the IPC format in base64.
const ArrowKey = "ARROW:schema"

// arrowSet gathers what Arrow's schema adds to Parquet's: time zones, durations, dictionaries,
// offset widths and the metadata of fields. Polars goes by it alone, so it must fit the file exactly.
type arrowSet struct {
	root       hint
	unreadable bool

	lastText   string
	lastSchema *column.Schema
	lastHints  []*hint
}

// hint is what the sources say of one field.
type hint struct {
	arrow  *arrowField   // from the first source that describes it
	field  *column.Field // in that source
	agreed int           // sources that describe it alike
	source string
	// otherZone and otherUnit name a source that shows instants in another zone, or counts in another unit.
	otherZone, otherUnit string
	members              map[string]*hint
}

// childKey names a child in hint.members. Libraries differ in what they call elements, keys and values.
func childKey(parent *column.Field, i int) string {
	if parent.Kind == column.Struct {
		return parent.Children[i].Name
	}
	return [...]string{"\x00", "\x01"}[i]
}

func (a *arrowSet) add(src source) {
	text, found := src.keys[ArrowKey]
	switch {
	case !found, src.guest && a.root.members == nil:
		return
	case text != a.lastText || !a.lastSchema.Equal(src.schema):
		fields, err := decodeArrowSchema(text)
		a.unreadable = a.unreadable || err != nil
		a.lastText, a.lastSchema = text, src.schema
		a.lastHints = a.root.addChildren(src, &column.Field{Kind: column.Struct, Children: src.schema.Fields}, fields, nil)
	}
	for _, h := range a.lastHints {
		h.agreed++
	}
}

// addChildren appends to agreed the hints that a source agrees with.
func (h *hint) addChildren(src source, parent *column.Field, described []*arrowField, agreed []*hint) []*hint {
	if parent.Kind == column.Map && len(described) == 1 {
		described = described[0].children
	}
	if len(described) != len(parent.Children) {
		return agreed
	}
	if h.members == nil {
		h.members = map[string]*hint{}
	}
	for i, f := range parent.Children {
		key, arrow := childKey(parent, i), described[i]
		child := h.members[key]
		if child == nil || child.field.Type.Logical == column.Null {
			child = &hint{arrow: arrow, field: f, source: src.name}
			h.members[key] = child
		}
		switch known := child.arrow; {
		case known.arrowType == arrow.arrowType && slices.Equal(known.metadata, arrow.metadata):
			agreed = append(agreed, child)
		case known.zone != arrow.zone && arrow.zone != "" && !src.guest:
			child.otherZone = src.name
		case known.arrowType != arrow.arrowType && known.kind == arrowDuration && arrow.kind == arrowDuration:
			child.otherUnit = src.name
		}
		if f.Kind != column.Leaf {
			agreed = child.addChildren(src, f, arrow.children, agreed)
		}
	}
	return agreed
}

func (a *arrowSet) write(r *result) {
	if a.root.members == nil {
		if a.unreadable {
			r.dropf(ArrowKey, "%v", errArrowSchema)
		}
		return
	}
	// PyArrow shows this copy of the other keys in place of the file's.
	var metadata [][2]string
	for _, kv := range r.entries {
		if !strings.HasPrefix(kv.Key, OwnPrefix) {
			metadata = append(metadata, [2]string{kv.Key, kv.Value.Value})
		}
	}
	fields := a.root.describeChildren(r, &column.Field{Kind: column.Struct, Children: r.Schema.Fields})
	r.set(ArrowKey, encodeArrowSchema(fields, metadata))
}

// describeChildren and describe take a nil hint for a field that no source describes.
func (h *hint) describeChildren(r *result, parent *column.Field) []*arrowField {
	fields := make([]*arrowField, len(parent.Children))
	for i, f := range parent.Children {
		path, explicit := r.Origins[f]
		if !explicit {
			path = []string{childKey(parent, i)}
		}
		var child *hint
		for step, at := 0, h; step < len(path) && at != nil; step, at = step+1, child {
			child = at.members[path[step]]
		}
		fields[i] = child.describe(r, f)
	}
	if parent.Kind == column.Map {
		return []*arrowField{{name: "entries", arrowType: arrowType{kind: arrowStruct}, children: fields}}
	}
	return fields
}

func (h *hint) describe(r *result, f *column.Field) *arrowField {
	out := &arrowField{name: f.Name, nullable: f.Nullable, arrowType: arrowTypeOf(f)}
	if f.Kind != column.Leaf {
		out.children = h.describeChildren(r, f)
	}
	switch {
	case h == nil || h.field.Kind != f.Kind:
	case h.otherUnit != "":
		r.conflict(h.source, h.otherUnit, f, "Arrow durations in different units")
	case h.otherZone != "":
		work.Notef(r.ctx, "%s and %s show %q in different time zones, so Arrow will show it in UTC", h.source, h.otherZone, f.Path())
	case h.field.Type.String() == f.Type.String():
		h.refine(r, f, out)
	case out.zone != "" && h.arrow.zone != "":
		out.zone = h.arrow.zone
	}
	return out
}

// refine applies a hint to a field whose type is as it was.
func (h *hint) refine(r *result, f *column.Field, out *arrowField) {
	unanimous := h.agreed == r.sources
	switch kind := h.arrow.kind; {
	case kind == arrowUnion, kind == arrowRunEnd, kind == 0:
		return
	case !unanimous && (kind == arrowFixedList || kind == arrowMap):
		return // Other rows may have lists of other lengths, or keys out of order.
	case kind == arrowTimestamp && f.Type.Logical == column.Timestamp && !unanimous:
		out.zone = h.arrow.zone // Other rows may be finer than a second.
	default:
		out.arrowType = h.arrow.arrowType
	}
	out.index, out.ordered = h.arrow.index, h.arrow.ordered
	for _, pair := range h.arrow.metadata {
		// Polars lists an enum's values here, and an extension type may depend on a struct's members.
		switch isEnum := strings.HasPrefix(pair[0], "_PL_"); {
		case isEnum && (!unanimous || r.Cut || r.Shuffled), !isEnum && !sameType(h.field, f):
		default:
			out.metadata = append(out.metadata, pair)
		}
	}
	if out.index.kind != 0 && !r.keptDictionary(f) {
		if out.ordered {
			work.Notef(r.ctx, "the categories of %q are no longer marked as ordered, as their order lay in dictionaries that were rebuilt or joined", f.Path())
		}
		// Row groups that are joined, even those of one file, may have more entries than a narrow index counts.
		if out.ordered = false; out.index.scalars[0] < 32 {
			out.index = intType(32, true)
		}
	}
}

func intType(bits int, signed bool) arrowType {
	t := arrowType{kind: arrowInt, scalars: [3]int32{int32(bits)}}
	if signed {
		t.scalars[1] = 1
	}
	return t
}

// arrowTypeOf is the type that Arrow's readers give a field when there is no Arrow schema.
func arrowTypeOf(f *column.Field) arrowType {
	with := func(kind arrowKind, values ...int) arrowType {
		t := arrowType{kind: kind}
		for i, value := range values {
			t.scalars[i] = int32(value)
		}
		return t
	}
	switch t := f.Type; { // Arrow's units are numbered as column.Unit's are.
	case f.Kind != column.Leaf:
		return with([...]arrowKind{column.Struct: arrowStruct, column.List: arrowList, column.Map: arrowMap}[f.Kind])
	case t.Logical == column.Null:
		return with(arrowNull)
	case t.Logical == column.Integer:
		return intType(int(t.Bits), !t.Unsigned)
	case t.Logical == column.Decimal && t.Precision > 38:
		return with(arrowDecimal, t.Precision, t.Scale, 256)
	case t.Logical == column.Decimal:
		return with(arrowDecimal, t.Precision, t.Scale, 128)
	case t.Logical == column.Date:
		return with(arrowDate)
	case t.Logical == column.Time:
		return with(arrowTime, int(t.Unit), 8*t.Width())
	case t.Logical == column.Timestamp && t.UTC:
		return arrowType{arrowTimestamp, [3]int32{int32(t.Unit)}, "UTC"}
	case t.Logical == column.Timestamp:
		return with(arrowTimestamp, int(t.Unit))
	case t.Physical == column.Int96:
		return with(arrowTimestamp, int(column.Nanos))
	case t.IsFloat():
		return with(arrowFloat, t.Width()/4)
	case t.IsText():
		return with(arrowUTF8)
	case t.Physical == column.Boolean:
		return with(arrowBool)
	case t.Physical == column.ByteArray:
		return with(arrowBinary)
	case t.Physical == column.FixedLenByteArray:
		return with(arrowFixedBinary, t.Length)
	default:
		return intType(8*t.Width(), true)
	}
}
