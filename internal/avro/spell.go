package avro

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/inlay/inlay/internal/column"
)

// object is a part of a schema, in JSON.
type object = map[string]any

// schemaWriter spells a schema. Records and fixed types need names, which it counts out.
type schemaWriter struct {
	named   int
	renamed []string // the paths of fields whose names had to change
}

func (w *schemaWriter) name(stem string) string {
	w.named++
	return fmt.Sprint(stem, w.named)
}

func (w *schemaWriter) text(s *column.Schema) ([]byte, error) {
	return json.Marshal(w.record("row", s.Fields))
}

func (w *schemaWriter) record(name string, fields []*column.Field) object {
	taken := map[string]*column.Field{}
	for _, f := range slices.Backward(fields) {
		taken[f.Name] = f
	}
	spelled := make([]object, len(fields))
	for i, f := range fields {
		legal := legalName(f.Name)
		for taken[legal] != nil && taken[legal] != f {
			legal += "_"
		}
		taken[legal], spelled[i] = f, object{"name": legal, "type": w.field(f)}
		if f.Nullable {
			spelled[i]["default"] = nil
		}
		if legal != f.Name {
			spelled[i][nameAttribute], w.renamed = f.Name, append(w.renamed, f.Path())
		}
	}
	return object{"type": "record", "name": name, "fields": spelled}
}

func (w *schemaWriter) field(f *column.Field) any {
	if hasBranch(f) {
		return []any{"null", w.required(f)}
	}
	return w.required(f)
}

// hasBranch reports whether a field is written as a union of null and its type.
func hasBranch(f *column.Field) bool { return f.Nullable && f.Type.Logical != column.Null }

func (w *schemaWriter) required(f *column.Field) any {
	switch {
	case f.Kind == column.Struct:
		return w.record(w.name("record"), f.Children)
	case f.Kind == column.List:
		return object{"type": "array", "items": w.field(f.Children[0])}
	case f.Kind == column.Map && f.Children[0].Type == column.StringType && !f.Children[0].Nullable:
		return object{"type": "map", "values": w.field(f.Children[1])}
	case f.Kind == column.Map:
		// Iceberg's spelling of a map whose keys are not strings.
		key, value := object{"name": "key", "type": w.field(f.Children[0])}, object{"name": "value", "type": w.field(f.Children[1])}
		entry := object{"type": "record", "name": w.name("entry"), "fields": []object{key, value}}
		return object{"type": "array", "logicalType": "map", "items": entry}
	}
	spelled := formOf(f.Type)
	if spelled.Type == "fixed" {
		spelled.Name = w.name("fixed")
	}
	if spelled == (form{Type: spelled.Type}) {
		return spelled.Type
	}
	return spelled
}
