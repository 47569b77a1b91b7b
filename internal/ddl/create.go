package ddl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
)

func duckDBTable(t Table) string {
	d := duckDB()
	return fmt.Sprintf("CREATE TABLE %s %s;\n", d.identifier(t.Name), d.columns(t.Schema.Fields))
}

func sparkTable(t Table) string {
	d := spark()
	text := fmt.Sprintf("CREATE TABLE %s %s\nUSING PARQUET", d.identifier(t.Name), d.columns(t.Schema.Fields))
	if _, keys := t.split(); len(keys) > 0 {
		text += "\nPARTITIONED BY (" + joinNames(keys, d.identifier) + ")"
	}
	return text + d.locate(t)
}

func hiveTable(t Table) string {
	d, external := hive(), ""
	if t.Location != "" {
		external = "EXTERNAL "
	}
	stored, keys := t.split()
	text := fmt.Sprintf("CREATE %sTABLE %s %s", external, d.identifier(t.Name), d.columns(stored))
	if len(keys) > 0 {
		text += "\nPARTITIONED BY " + d.columns(keys)
	}
	return text + "\nSTORED AS PARQUET" + d.locate(t)
}

// locate ends a statement of Spark or Hive, and has the partitions that exist registered.
func (d *dialect) locate(t Table) string {
	if t.Location == "" {
		return ";\n"
	}
	text := "\nLOCATION '" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(t.Location) + "';\n"
	if _, keys := t.split(); len(keys) > 0 {
		text += "MSCK REPAIR TABLE " + d.identifier(t.Name) + ";\n"
	}
	return text
}

// trinoTable is for Trino's Hive connector, which wants the partition columns last.
func trinoTable(t Table) string {
	literal := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	d, properties, after := trino(), "format = 'PARQUET'", ""
	stored, keys := t.split()
	if t.Location != "" {
		properties += ", external_location = " + literal(t.Location)
	}
	if len(keys) > 0 {
		properties += ", partitioned_by = ARRAY[" + joinNames(keys, func(name string) string { return literal(strings.ToLower(name)) }) + "]"
		after = "-- Then register the partitions that exist with system.sync_partition_metadata.\n"
	}
	return fmt.Sprintf("CREATE TABLE %s %s\nWITH (%s);\n%s", d.identifier(t.Name), d.columns(append(stored, keys...)), properties, after)
}

// split sets the partition columns apart.
func (t Table) split() (stored, keys []*column.Field) {
	for _, name := range t.Partitions {
		if f := t.Schema.Field(name); f != nil {
			keys = append(keys, f)
		}
	}
	return slices.DeleteFunc(slices.Clone(t.Schema.Fields), func(f *column.Field) bool { return slices.Contains(keys, f) }), keys
}

func joinNames(fields []*column.Field, spell func(string) string) string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = spell(f.Name)
	}
	return strings.Join(names, ", ")
}

func (d *dialect) columns(fields []*column.Field) string {
	var out strings.Builder
	for i, f := range fields {
		var remarks []string
		fmt.Fprintf(&out, "  %s %s", d.identifier(f.Name), d.typeOf(f, &remarks))
		if d.notNull && !f.Nullable {
			out.WriteString(" NOT NULL")
		}
		if i < len(fields)-1 {
			out.WriteString(",")
		}
		if remarks != nil {
			out.WriteString(" -- " + strings.Join(slices.Compact(remarks), ", and "))
		}
		out.WriteString("\n")
	}
	return "(\n" + out.String() + ")"
}
