// Package ddl spells a schema in other notations: a tree, Parquet's message form, CREATE TABLE
// for several engines, and a Go struct.
package ddl

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// Formats lists the notations. The first is the default.
func Formats() []string { return []string{"tree", "parquet", "sql", "spark", "hive", "trino", "go"} }

// Render spells a schema as lines of text. name is that of the table or the type.
func Render(format, name string, s *column.Schema) (string, error) {
	switch strings.ToLower(format) {
	case "tree", "":
		return tree(s), nil
	case "parquet":
		return message(s), nil
	case "sql", "duckdb":
		return duckDB().createTable(name, s), nil
	case "spark":
		return spark().createTable(name, s), nil
	case "hive":
		return hive().createTable(name, s), nil
	case "trino":
		return trino().createTable(name, s), nil
	case "go":
		return goStruct(name, s)
	}
	return "", errs.Usagef("unknown schema format %q; use %s", format, strings.Join(Formats(), ", "))
}

func tree(s *column.Schema) string {
	type line struct{ name, kind string }
	var (
		lines []line
		width int
		walk  func(f *column.Field, branch, indent string)
	)
	walk = func(f *column.Field, branch, indent string) {
		kind := [...]string{column.Struct: "struct", column.List: "list", column.Map: "map"}[f.Kind]
		if f.Kind == column.Leaf || f.Type.Logical == column.Variant {
			kind = f.Type.String()
		}
		if !f.Nullable {
			kind += " not null"
		}
		lines, width = append(lines, line{branch + f.Name, kind}), max(width, runewidth.StringWidth(branch+f.Name))
		for i, child := range f.Children {
			if i < len(f.Children)-1 {
				walk(child, indent+"├─ ", indent+"│  ")
			} else {
				walk(child, indent+"└─ ", indent+"   ")
			}
		}
	}
	for _, f := range s.Fields {
		walk(f, "", "")
	}
	var out strings.Builder
	for _, l := range lines {
		fmt.Fprintf(&out, "%s  %s\n", runewidth.FillRight(l.name, width), l.kind)
	}
	return out.String()
}
