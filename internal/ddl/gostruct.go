package ddl

import (
	"fmt"
	"go/format"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/inlay/inlay/internal/column"
)

// goStruct declares a type with a field for each column. What may be NULL is a pointer, unless it can be nil.
func goStruct(name string, s *column.Schema) (string, error) {
	source, err := format.Source(fmt.Appendf(nil, "type %s %s\n", goName(name), goMembers(s.Fields)))
	return string(source), err
}

func goMembers(fields []*column.Field) string {
	var out strings.Builder
	taken := map[string]bool{}
	for _, f := range fields {
		name := goName(f.Name)
		for n, base := 2, name; taken[name]; n++ {
			name = base + strconv.Itoa(n)
		}
		taken[name] = true
		tag := f.Name
		if tag == "" || tag == "-" || strings.Contains(tag, ",") {
			tag += "," // Otherwise these would read as options.
		}
		tag = "parquet:" + strconv.Quote(tag)
		if strconv.CanBackquote(tag) {
			tag = "`" + tag + "`"
		} else {
			tag = strconv.Quote(tag)
		}
		fmt.Fprintf(&out, "%s %s %s\n", name, goType(f), tag)
	}
	return "struct {\n" + out.String() + "}"
}

func goType(f *column.Field) string {
	var name string
	switch f.Kind {
	case column.List:
		return "[]" + goType(f.Children[0])
	case column.Map:
		if key := f.Children[0]; key.Kind == column.Leaf && goLeaf(key.Type) != "[]byte" {
			return "map[" + goLeaf(key.Type) + "]" + goType(f.Children[1])
		}
		return "[]" + goMembers(f.Children)
	case column.Struct:
		name = goMembers(f.Children)
	default:
		name = goLeaf(f.Type)
	}
	if f.Nullable && name != "[]byte" {
		return "*" + name
	}
	return name
}

func goLeaf(t column.Type) string {
	switch {
	case t.Logical == column.Timestamp, t.Logical == column.Date, t.Physical == column.Int96:
		return "time.Time"
	case t.Logical == column.Time:
		return "time.Duration"
	case t.IsText(), t.Logical == column.Decimal:
		return "string"
	case t.Physical == column.Double:
		return "float64"
	case t.IsFloat():
		return "float32"
	case t.IsInteger(), t.Physical == column.Boolean:
		return t.String()
	case t.Physical == column.FixedLenByteArray:
		return fmt.Sprintf("[%d]byte", t.Length)
	case t.Physical == column.Int32, t.Physical == column.Int64:
		return column.Type{Physical: t.Physical}.String()
	}
	return "[]byte"
}

// goName makes an exported identifier, as user_id becomes UserID.
func goName(name string) string {
	var out strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		switch upper := strings.ToUpper(word); upper {
		case "ID", "URL", "UUID", "IP", "JSON", "HTTP", "API", "UTC":
			out.WriteString(upper)
		default:
			first, size := utf8.DecodeRuneInString(word)
			out.WriteString(string(unicode.ToUpper(first)) + word[size:])
		}
	}
	if first, _ := utf8.DecodeRuneInString(out.String()); !unicode.IsUpper(first) {
		return "X" + out.String()
	}
	return out.String()
}
