package avro

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	hamba "github.com/hamba/avro/v2"
)

// Attributes of our own, which other readers ignore.
const (
	nameAttribute = "inlay.name" // a field's name, where Avro forbids it
	typeAttribute = "inlay.type" // the type that a wider Avro type stands for
	// written holds a type's attributes as the file has them. It is never stored.
	written = "inlay.written"
)

// legalName escapes what Avro forbids in a name, as Iceberg does: "a b" becomes a_x20b.
func legalName(name string) string {
	var legal strings.Builder
	if name == "" || name[0]-'0' < 10 {
		legal.WriteByte('_')
	}
	for _, c := range name {
		if c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' {
			legal.WriteRune(c)
		} else {
			fmt.Fprintf(&legal, "_x%X", c)
		}
	}
	return legal.String()
}

func legalFullName(name string) string {
	parts := strings.Split(name, ".")
	for i := range parts {
		parts[i] = legalName(parts[i])
	}
	return strings.Join(parts, ".")
}

// parseSchema parses a file's schema. Common writers do not check names or defaults, and the
// parser does, so it gets a copy that has legal names and no defaults.
func parseSchema(text []byte) (hamba.Schema, error) {
	var tree any
	if err := json.Unmarshal(text, &tree); err != nil {
		return nil, err
	}
	text, err := json.Marshal(definitions{}.legalType(tree, ""))
	if err != nil {
		return nil, err
	}
	return hamba.ParseBytesWithCache(text, "", &hamba.SchemaCache{})
}

var primitives = [...]string{"null", "boolean", "int", "long", "float", "double", "bytes", "string"}

// definitions holds the full names of the types so far. That of the null namespace starts with a dot,
// since the parser would take an empty namespace for the enclosing one.
type definitions map[string]bool

func fullName(name, namespace string) string {
	if strings.Contains(name, ".") {
		return name
	}
	return namespace + "." + name
}

func (d definitions) legalType(tree any, namespace string) any {
	switch t := tree.(type) {
	case string:
		// Java's writer names a type of the null namespace in the same way from inside another.
		for _, name := range [...]string{fullName(t, namespace), fullName(t, "")} {
			if d[name] && !slices.Contains(primitives[:], t) {
				return legalFullName(name)
			}
		}
	case []any:
		for i := range t {
			t[i] = d.legalType(t[i], namespace)
		}
	case map[string]any:
		attributes := maps.Clone(t)
		switch t["type"] {
		case "record", "error", "enum", "fixed":
			if own, given := t["namespace"].(string); given {
				namespace = own
			}
			name, _ := t["name"].(string)
			name = fullName(name, namespace)
			d[name], t["name"], namespace = true, legalFullName(name), name[:strings.LastIndexByte(name, '.')]
		case "array":
			t["items"] = d.legalType(t["items"], namespace)
		case "map":
			t["values"] = d.legalType(t["values"], namespace)
		default:
			t["type"] = d.legalType(t["type"], namespace)
		}
		fields, _ := t["fields"].([]any)
		for i, field := range fields {
			if f, ok := field.(map[string]any); ok {
				fields[i] = legalField(f, i, d.legalType(f["type"], namespace))
			}
		}
		if t["type"] == "enum" {
			t["symbols"] = []string{"_"}
		}
		for _, key := range [...]string{"default", "aliases", "doc", "namespace"} {
			delete(t, key)
		}
		maps.DeleteFunc(attributes, func(key string, _ any) bool {
			return key == "type" || key == "items" || key == "values" || key == "fields"
		})
		t[written] = attributes
	}
	return tree
}

func legalField(f map[string]any, i int, legalType any) map[string]any {
	name, renamed := f[nameAttribute].(string)
	if !renamed {
		name, _ = f["name"].(string)
	}
	return map[string]any{"name": fmt.Sprint("f", i), "type": legalType, nameAttribute: name}
}

// attributesOf returns what the file says of a type.
func attributesOf(s hamba.Schema) map[string]any {
	if p, ok := s.(hamba.PropertySchema); ok {
		attributes, _ := p.Prop(written).(map[string]any)
		return attributes
	}
	return nil
}
