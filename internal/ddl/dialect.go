package ddl

import (
	"fmt"
	"strings"

	"github.com/inlay/inlay/internal/column"
)

// dialect is how one engine declares a table.
type dialect struct {
	quote   string
	notNull bool
	// The patterns of nested types, and of a struct's member.
	list, mapOf, structOf, member string
	// types is keyed by the names of column.Type, without parameters. A leading ! marks
	// the nearest type to one that the engine cannot read from Parquet.
	types map[string]string
	// timed spells times and timestamps.
	timed func(t column.Type) string
	// caution, if set, has a word on a type that only some versions of the engine read.
	caution func(t column.Type) string
}

// mostDigits is the precision of the widest decimal in all these engines.
const mostDigits = 38

func typeTable(pairs ...string) map[string]string {
	types := map[string]string{
		"bool": "BOOLEAN", "int8": "TINYINT", "int16": "SMALLINT", "int32": "INT", "int64": "BIGINT",
		"uint8": "SMALLINT", "uint16": "INT", "uint32": "BIGINT", "uint64": "DECIMAL(20,0)",
		"float": "FLOAT", "double": "DOUBLE", "date": "DATE", "int96": "TIMESTAMP", "null": "INT",
		"string": "STRING", "binary": "BINARY", "float16": "!FLOAT", "uuid": "!STRING", "interval": "!STRING", "decimal": "!STRING",
	}
	for i := 0; i < len(pairs); i += 2 {
		types[pairs[i]] = pairs[i+1]
	}
	return types
}

func duckDB() *dialect {
	return &dialect{
		quote: `"`, notNull: true,
		list: "%s[]", mapOf: "MAP(%s, %s)", structOf: "STRUCT(%s)", member: "%s %s",
		types: typeTable("int32", "INTEGER", "null", "INTEGER", "uint8", "UTINYINT", "uint16", "USMALLINT", "uint32", "UINTEGER",
			"uint64", "UBIGINT", "string", "VARCHAR", "json", "JSON", "binary", "BLOB", "float16", "FLOAT", "uuid", "UUID",
			"interval", "INTERVAL", "decimal", "!VARCHAR", "geometry", "GEOMETRY", "geography", "GEOMETRY", "variant", "VARIANT"),
		timed: func(t column.Type) string {
			name := strings.ToUpper(baseName(t))
			switch {
			case t.UTC:
				return name + " WITH TIME ZONE"
			case t.Unit == column.Nanos:
				return name + "_NS"
			}
			return name
		},
	}
}

func spark() *dialect {
	return &dialect{
		quote: "`",
		list:  "ARRAY<%s>", mapOf: "MAP<%s, %s>", structOf: "STRUCT<%s>", member: "%s: %s",
		types: typeTable("variant", "VARIANT"),
		timed: func(t column.Type) string {
			name := "TIMESTAMP_NTZ"
			if t.UTC {
				name = "TIMESTAMP"
			}
			switch {
			case t.Logical == column.Time:
				return "!STRING"
			case t.Unit == column.Nanos:
				return "!" + name
			}
			return name
		},
	}
}

func hive() *dialect {
	d := spark()
	d.member, d.types = "%s:%s", typeTable()
	d.timed = func(t column.Type) string {
		if t.Logical == column.Time {
			return "!STRING"
		}
		return "TIMESTAMP"
	}
	d.caution = hive2Caution
	return d
}

func hive2Caution(t column.Type) string {
	if readable := ForHive2(t); readable != t {
		return fmt.Sprintf("for Hive 2, cast %s to %s", t, readable)
	}
	return ""
}

func trino() *dialect {
	return &dialect{
		quote: `"`,
		list:  "ARRAY(%s)", mapOf: "MAP(%s, %s)", structOf: "ROW(%s)", member: "%s %s",
		types: typeTable("int32", "INTEGER", "uint16", "INTEGER", "null", "INTEGER", "float", "REAL", "float16", "!REAL",
			"string", "VARCHAR", "binary", "VARBINARY", "uuid", "UUID", "interval", "!VARCHAR", "decimal", "!VARCHAR", "int96", "TIMESTAMP(9)"),
		timed: func(t column.Type) string {
			name := fmt.Sprintf("%s(%d)", strings.ToUpper(baseName(t)), 3*t.Unit)
			if t.UTC && t.Logical == column.Timestamp {
				name += " WITH TIME ZONE"
			}
			return name
		},
	}
}

func baseName(t column.Type) string {
	name, _, _ := strings.Cut(t.String(), "(")
	return name
}

// identifier always quotes, since each engine reserves other words.
func (d *dialect) identifier(name string) string {
	return d.quote + strings.ReplaceAll(name, d.quote, d.quote+d.quote) + d.quote
}

func (d *dialect) typeOf(f *column.Field, remarks *[]string) string {
	if f.Kind == column.Leaf {
		name, marked := strings.CutPrefix(d.leaf(f.Type), "!")
		if marked {
			*remarks = append(*remarks, fmt.Sprintf("stored as %s: cast it first with inlay alter", f.Type))
		} else if d.caution != nil && d.caution(f.Type) != "" {
			*remarks = append(*remarks, d.caution(f.Type))
		}
		return name
	}
	if name := d.types["variant"]; name != "" && f.Type.Logical == column.Variant {
		return name
	}
	parts := make([]string, len(f.Children))
	for i, child := range f.Children {
		if parts[i] = d.typeOf(child, remarks); f.Kind == column.Struct {
			parts[i] = fmt.Sprintf(d.member, d.identifier(child.Name), parts[i])
		}
	}
	switch f.Kind {
	case column.List:
		return fmt.Sprintf(d.list, parts[0])
	case column.Map:
		return fmt.Sprintf(d.mapOf, parts[0], parts[1])
	}
	return fmt.Sprintf(d.structOf, strings.Join(parts, ", "))
}

func (d *dialect) leaf(t column.Type) string {
	switch name, known := d.types[baseName(t)]; {
	case t.Unit != 0:
		return d.timed(t)
	case t.Logical == column.Decimal && t.Precision <= mostDigits:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case known:
		return name
	case t.IsText():
		return d.types["string"]
	}
	return d.types["binary"]
}
