package tablemeta

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

// This file reads and writes the schema message of Arrow's IPC format (Message.fbs and Schema.fbs).
// The Arrow library would do it, but at a cost in size and start-up to every user of the root package.

// arrowKind is the tag of the Type union.
type arrowKind byte

const (
	arrowNull arrowKind = iota + 1
	arrowInt
	arrowFloat
	arrowBinary
	arrowUTF8
	arrowBool
	arrowDecimal
	arrowDate
	arrowTime
	arrowTimestamp
	arrowInterval
	arrowList
	arrowStruct
	arrowUnion
	arrowFixedBinary
	arrowFixedList
	arrowMap
	arrowDuration
	arrowLargeBinary
	arrowLargeUTF8
	arrowLargeList
	arrowRunEnd
	arrowBinaryView
	arrowUTF8View
	arrowListView
	arrowLargeListView
)

// scalar is a numeric member of a type's table.
type scalar struct {
	width  int
	absent int32
}

// scalars gives the leading members of each type's table. A timestamp's zone follows its unit.
var scalars = [arrowLargeListView + 1][]scalar{
	arrowInt:         {{4, 0}, {1, 0}},           // bits, signed
	arrowFloat:       {{2, 0}},                   // half, single or double
	arrowDecimal:     {{4, 0}, {4, 0}, {4, 128}}, // precision, scale, bits
	arrowDate:        {{2, 1}},                   // days or milliseconds
	arrowTime:        {{2, 1}, {4, 32}},          // unit, bits
	arrowTimestamp:   {{2, 0}},                   // unit
	arrowInterval:    {{2, 0}},                   // unit
	arrowFixedBinary: {{4, 0}},                   // bytes
	arrowFixedList:   {{4, 0}},                   // entries
	arrowMap:         {{1, 0}},                   // keys are sorted
	arrowDuration:    {{2, 1}},                   // unit
}

type arrowType struct {
	kind    arrowKind
	scalars [3]int32
	zone    string
}

type arrowField struct {
	name     string
	nullable bool
	arrowType
	index    arrowType // of a dictionary, if its kind is set
	ordered  bool
	children []*arrowField
	metadata [][2]string
}

// The slots of the tables.
const (
	messageVersion, messageKind, messageHeader                                                = 0, 1, 2
	schemaFields, schemaMetadata                                                              = 1, 2
	fieldName, fieldNullable, fieldKind, fieldType, fieldDictionary, fieldChildren, fieldKeys = 0, 1, 2, 3, 4, 5, 6
	dictionaryID, dictionaryIndex, dictionaryOrdered                                          = 0, 1, 2

	continuation, version5, schemaMessage = 0xffffffff, 4, 1
)

var errArrowSchema = errors.New("it is not an Arrow schema that inlay can read")

type table struct {
	flatbuffers.Table
	// budget is what may still be decoded. Offsets can be shared, so a small buffer could spell a huge schema.
	budget *int
}

func (t table) at(slot int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(flatbuffers.VOffsetT(4 + 2*slot)))
}

func (t table) follow(position flatbuffers.UOffsetT) table {
	t.spend(4)
	t.Pos = t.Indirect(position)
	return t
}

func (t table) spend(n int) {
	if *t.budget -= n; *t.budget < 0 {
		panic(errArrowSchema)
	}
}

func (t table) child(slot int) (table, bool) {
	if t.at(slot) == 0 {
		return t, false
	}
	return t.follow(t.Pos + t.at(slot)), true
}

func (t table) list(slot int) (items []table) {
	if at := t.at(slot); at != 0 {
		for i := range t.VectorLen(at) {
			items = append(items, t.follow(t.Vector(at)+flatbuffers.UOffsetT(4*i)))
		}
	}
	return items
}

func (t table) text(slot int) string {
	if t.at(slot) == 0 {
		return ""
	}
	text := t.ByteVector(t.Pos + t.at(slot))
	t.spend(len(text))
	return string(text)
}

func (t table) number(slot int, s scalar) int32 {
	switch at := t.at(slot); {
	case at == 0:
		return s.absent
	case s.width == 1:
		return int32(t.GetByte(t.Pos + at))
	case s.width == 2:
		return int32(t.GetInt16(t.Pos + at))
	default:
		return t.GetInt32(t.Pos + at)
	}
}

func (t table) flag(slot int) bool { return t.number(slot, scalar{width: 1}) != 0 }

func decodeArrowSchema(text string) (fields []*arrowField, err error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil || len(data) < 12 {
		return nil, errArrowSchema
	}
	if binary.LittleEndian.Uint32(data) == continuation {
		data = data[4:]
	}
	budget := 16 * len(data)
	// The library panics at an offset that is out of range.
	if work.Guard(func() error {
		schema, _ := table{flatbuffers.Table{Bytes: data[4:]}, &budget}.follow(0).child(messageHeader)
		fields = decodeFields(schema.list(schemaFields), 0)
		return nil
	}) != nil {
		return nil, errArrowSchema
	}
	return fields, nil
}

func decodeFields(tables []table, depth int) (fields []*arrowField) {
	for _, t := range tables {
		if depth > 2*column.MaxDepth {
			panic(errArrowSchema)
		}
		f := &arrowField{name: t.text(fieldName), children: decodeFields(t.list(fieldChildren), depth+1)}
		details, _ := t.child(fieldType)
		f.arrowType = decodeType(arrowKind(t.number(fieldKind, scalar{width: 1})), details)
		if dictionary, ok := t.child(fieldDictionary); ok {
			f.index, f.ordered = intType(32, true), dictionary.flag(dictionaryOrdered)
			if index, ok := dictionary.child(dictionaryIndex); ok {
				f.index = decodeType(arrowInt, index)
			}
		}
		for _, pair := range t.list(fieldKeys) {
			f.metadata = append(f.metadata, [2]string{pair.text(0), pair.text(1)})
		}
		fields = append(fields, f)
	}
	return fields
}

func decodeType(kind arrowKind, details table) arrowType {
	t := arrowType{kind: kind}
	for slot, s := range scalars[kind] {
		t.scalars[slot] = details.number(slot, s)
	}
	if kind == arrowTimestamp {
		t.zone = details.text(1)
	}
	return t
}

type encoder struct {
	*flatbuffers.Builder
	dictionaries int64
}

func encodeArrowSchema(fields []*arrowField, metadata [][2]string) string {
	e := &encoder{Builder: flatbuffers.NewBuilder(1024)}
	list, pairs := e.fields(fields), e.pairs(metadata)
	e.StartObject(schemaMetadata + 1)
	e.PrependUOffsetTSlot(schemaFields, list, 0)
	e.PrependUOffsetTSlot(schemaMetadata, pairs, 0)
	schema := e.EndObject()
	e.StartObject(messageHeader + 1)
	e.PrependUOffsetTSlot(messageHeader, schema, 0)
	e.PrependInt16Slot(messageVersion, version5, 0)
	e.PrependByteSlot(messageKind, schemaMessage, 0)
	e.Finish(e.EndObject())

	message := e.FinishedBytes()
	padding := make([]byte, -len(message)&7)
	prefix := binary.LittleEndian.AppendUint32(nil, continuation)
	prefix = binary.LittleEndian.AppendUint32(prefix, uint32(len(message)+len(padding)))
	return base64.StdEncoding.EncodeToString(slices.Concat(prefix, message, padding))
}

func (e *encoder) pairs(metadata [][2]string) flatbuffers.UOffsetT {
	if len(metadata) == 0 {
		return 0
	}
	items := make([]flatbuffers.UOffsetT, len(metadata))
	for i, pair := range metadata {
		key, value := e.CreateString(pair[0]), e.CreateString(pair[1])
		e.StartObject(2)
		e.PrependUOffsetTSlot(0, key, 0)
		e.PrependUOffsetTSlot(1, value, 0)
		items[i] = e.EndObject()
	}
	return e.CreateVectorOfTables(items)
}

func (e *encoder) fields(fields []*arrowField) flatbuffers.UOffsetT {
	items := make([]flatbuffers.UOffsetT, len(fields))
	for i, f := range fields {
		name, details, dictionary := e.CreateString(f.name), e.details(f.arrowType), e.dictionary(f)
		children, pairs := e.fields(f.children), e.pairs(f.metadata)
		e.StartObject(fieldKeys + 1)
		e.PrependUOffsetTSlot(fieldName, name, 0)
		e.PrependUOffsetTSlot(fieldType, details, 0)
		e.PrependUOffsetTSlot(fieldDictionary, dictionary, 0)
		e.PrependUOffsetTSlot(fieldChildren, children, 0)
		e.PrependUOffsetTSlot(fieldKeys, pairs, 0)
		e.PrependBoolSlot(fieldNullable, f.nullable, false)
		e.PrependByteSlot(fieldKind, byte(f.kind), 0)
		items[i] = e.EndObject()
	}
	return e.CreateVectorOfTables(items)
}

func (e *encoder) dictionary(f *arrowField) flatbuffers.UOffsetT {
	if f.index.kind == 0 {
		return 0
	}
	index := e.details(f.index)
	e.StartObject(dictionaryOrdered + 1)
	e.PrependInt64Slot(dictionaryID, e.dictionaries, 0)
	e.PrependUOffsetTSlot(dictionaryIndex, index, 0)
	e.PrependBoolSlot(dictionaryOrdered, f.ordered, false)
	e.dictionaries++
	return e.EndObject()
}

func (e *encoder) details(t arrowType) flatbuffers.UOffsetT {
	var zone flatbuffers.UOffsetT
	if t.zone != "" {
		zone = e.CreateString(t.zone)
	}
	e.StartObject(len(t.scalars))
	e.PrependUOffsetTSlot(1, zone, 0)
	for slot, s := range scalars[t.kind] {
		switch value := t.scalars[slot]; s.width {
		case 1:
			e.PrependByteSlot(slot, byte(value), byte(s.absent))
		case 2:
			e.PrependInt16Slot(slot, int16(value), int16(s.absent))
		default:
			e.PrependInt32Slot(slot, value, s.absent)
		}
	}
	return e.EndObject()
}
