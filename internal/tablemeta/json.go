package tablemeta

import (
	"encoding/json"
	"strings"
)

// object is a JSON object whose members, known or not, are carried through unchanged.
type object map[string]any

// parseObject returns nil unless text is a JSON object.
func parseObject(text string) (o object) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&o) != nil {
		return nil
	}
	return o
}

func asObject(value any) object {
	o, _ := value.(map[string]any)
	return o
}

func (o object) text(name string) string {
	s, _ := o[name].(string)
	return s
}

func (o object) list(name string) []any {
	l, _ := o[name].([]any)
	return l
}

func (o object) integer(name string) int64 {
	number, _ := o[name].(json.Number)
	n, _ := number.Int64()
	return n
}

func (o object) String() string {
	text, _ := json.Marshal(o) // What was decoded can be encoded.
	return string(text)
}
