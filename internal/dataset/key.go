// Package dataset treats a directory of files as one table: it finds the files and their Hive
// partition keys, writes partitions, and replaces files safely beside readers and other writers.
package dataset

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parse"
	"github.com/inlay/inlay/internal/render"
)

// nullKey is Hive's spelling of NULL in a directory name.
const nullKey = "__HIVE_DEFAULT_PARTITION__"

// Key is what a directory named NAME=VALUE says, with both parts unescaped.
type Key struct {
	Name, Text string
	Null       bool
}

// parseKey reads a directory name.
func parseKey(segment string) (Key, bool) {
	name, text, found := strings.Cut(segment, "=")
	if !found || name == "" {
		return Key{}, false
	}
	if text == nullKey {
		return Key{Name: unescape(name), Null: true}, true
	}
	return Key{Name: unescape(name), Text: unescape(text)}, true
}

// unescape decodes %XX. A plus sign is itself, and so is a % before anything else.
func unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	var out []byte
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '%' && i+2 < len(s) {
			if code, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// segment is the key's directory name, spelled as Spark spells it. Words that an engine would
// take for NULL, and a name that would hide the directory, get their first letter escaped.
func (k Key) segment() string {
	name := escape(k.Name, strings.HasPrefix(k.Name, "."))
	if k.Null {
		return name + "=" + nullKey
	}
	return name + "=" + escape(k.Text, k.Text == nullKey || strings.EqualFold(k.Text, "null"))
}

func escape(s string, first bool) string {
	special := "\"#%'*/:=?\\\x7f{[]^"
	if runtime.GOOS == "windows" {
		special += " <>|"
	}
	var out []byte
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		dropped := runtime.GOOS == "windows" && r == '.' && i == len(s)-1
		if i == 0 && first || r < ' ' || strings.ContainsRune(special, r) || r == utf8.RuneError && size == 1 || dropped {
			out, size = fmt.Appendf(out, "%%%02X", s[i]), 1
		} else {
			out = append(out, s[i:i+size]...)
		}
		i += size
	}
	return string(out)
}

// keyOf spells a column's value, which is nil for NULL.
func keyOf(f *column.Field, value []byte) Key {
	if value == nil {
		return Key{Name: f.Name, Null: true}
	}
	text := render.String(f.Type, value)
	if f.Type.Logical == column.Timestamp || f.Type.Physical == column.Int96 {
		text = strings.Replace(text, "T", " ", 1)
	}
	return Key{Name: f.Name, Text: text}
}

// value is the reverse of keyOf.
func (k Key) value(t column.Type) ([]byte, error) {
	switch {
	case k.Null:
		return nil, nil
	case t.IsText():
		return append([]byte{}, k.Text...), nil
	case k.Text == "NULL" && t.Width() > 0: // Older DuckDB spells NULL so.
		return nil, nil
	}
	return parse.For(t)([]byte{}, []byte(k.Text))
}

// holdsAll reports whether every text is a value of a type.
func holdsAll(t column.Type, texts map[string]bool) bool {
	for text := range texts {
		if _, err := (Key{Text: text}).value(t); err != nil {
			return false
		}
	}
	return true
}

// guessType gives a key the first type that would spell all of its values as they are, so that
// 01 and 1.10 stay text. Timestamps have several usual spellings, and any will do.
func guessType(texts map[string]bool) column.Type {
	all := func(test func(text string) bool) bool {
		some := false
		for text := range texts {
			if text != "NULL" && !test(text) {
				return false
			}
			some = some || text != "NULL"
		}
		return some
	}
	for _, t := range []column.Type{column.Int64Type, column.DateType, column.BoolType, column.DoubleType} {
		if all(func(text string) bool { return spellsBack(t, text) }) {
			return t
		}
	}
	var moments parse.Moments
	if all(func(text string) bool {
		m, ok := parse.Timestamp([]byte(text))
		moments.Add(m)
		return ok && m.Timed
	}) {
		return moments.Type()
	}
	if len(texts) == 0 {
		return column.NullType
	}
	return column.StringType
}

func spellsBack(t column.Type, text string) bool {
	value, err := Key{Text: text}.value(t)
	if err != nil {
		return false
	}
	spelled := render.String(t, value)
	// PyArrow writes the double 1.0 as 1. A word such as inf is more likely text.
	return spelled == text && (t != column.DoubleType || strings.Contains(text, ".")) || spelled == text+".0"
}

// keysRecord is the footer key under which a file records the types of its directory's keys.
const keysRecord = "inlay.partition_keys"

type recordedKey struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

func encodeKeys(keys []*column.Field) string {
	record := make([]recordedKey, len(keys))
	for i, f := range keys {
		record[i] = recordedKey{f.Name, f.TypeName()}
	}
	text, _ := json.Marshal(record) // Strings always encode.
	return string(text)
}

// decodeKeys leaves out what it cannot read, whose type is then guessed.
func decodeKeys(text string) (keys []*column.Field) {
	var record []recordedKey
	_ = json.Unmarshal([]byte(text), &record)
	for _, k := range record {
		if f, err := column.ParseField(k.Name, k.Type); err == nil {
			keys = append(keys, f)
		}
	}
	return keys
}
