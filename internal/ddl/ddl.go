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

// Table is a schema and where its rows are.
type Table struct {
	Name   string // of the table or the Go type
	Schema *column.Schema
	// Location is the URL of the table's directory, if it has one.
	Location string
	// Partitions are the columns that name its subdirectories, outermost first.
	Partitions []string
}

// Render spells a table as lines of text.
func Render(format string, t Table) (string, error) {
	switch strings.ToLower(format) {
	case "tree", "":
		return tree(t.Schema), nil
	case "parquet":
		return message(t.Schema), nil
	case "sql", "duckdb":
		return duckDBTable(t), nil
	case "spark":
		return sparkTable(t), nil
	case "hive":
		return hiveTable(t), nil
	case "trino":
		return trinoTable(t), nil
	case "go":
		return goStruct(t.Name, t.Schema)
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
