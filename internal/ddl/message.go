package ddl

import (
	"fmt"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/format"
)

// message is the form that parquet-java prints and parses, for the schema as inlay would write it.
func message(s *column.Schema) string {
	var out strings.Builder
	elements := parquet.EncodeSchema(s)
	var members func(n int32, indent string)
	members = func(n int32, indent string) {
		for range n {
			elements = elements[1:]
			e := &elements[0]
			fmt.Fprintf(&out, "%s%s %s %s", indent, strings.ToLower(e.Repetition.Value.String()), storedAs(e), e.Name)
			if text := annotation(e); text != "" {
				fmt.Fprintf(&out, " (%s)", text)
			}
			if e.FieldID.Set {
				fmt.Fprintf(&out, " = %d", e.FieldID.Value)
			}
			if e.Type.Set {
				out.WriteString(";\n")
				continue
			}
			out.WriteString(" {\n")
			members(e.NumChildren.Value, indent+"  ")
			out.WriteString(indent + "}\n")
		}
	}
	members(elements[0].NumChildren.Value, "  ")
	return "message schema {\n" + out.String() + "}\n"
}

func storedAs(e *format.SchemaElement) string {
	switch {
	case !e.Type.Set:
		return "group"
	case e.Type.Value == format.ByteArray:
		return "binary"
	case e.Type.Value == format.FixedLenByteArray:
		return fmt.Sprintf("fixed_len_byte_array(%d)", e.TypeLength.Value)
	}
	return strings.ToLower(e.Type.Value.String())
}

func annotation(e *format.SchemaElement) string {
	switch t := e.LogicalType; t.Kind {
	case 0:
		if e.ConvertedType.Set {
			return e.ConvertedType.Value.String()
		}
		return ""
	case format.LogicalDecimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case format.LogicalTime, format.LogicalTimestamp:
		return fmt.Sprintf("%s(%s,%t)", t.Kind, t.Unit, t.UTC)
	case format.LogicalInteger:
		return fmt.Sprintf("INTEGER(%d,%t)", t.BitWidth, t.Signed)
	default:
		return t.Kind.String()
	}
}
