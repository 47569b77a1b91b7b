package inlay

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/ddl"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
)

// SchemaOptions are the options of Schema.
type SchemaOptions struct {
	// Guess answers from the start of a text input, which is quick, but may miss a late column or type.
	Guess bool
	Read  ReadOptions
	Resources
}

// Column describes a top-level column.
type Column struct {
	Name string `json:"name"`
	// Type is a name such as int64, timestamp(us,utc) or list<string>, which ReadOptions.Types accepts.
	Type     string `json:"type"`
	Nullable bool   `json:"nullable"`
}

// SchemaResult is the result of Schema.
type SchemaResult struct {
	Columns []Column `json:"columns"`
	// Tree has the members of nested columns too.
	Tree  *column.Schema `json:"-"`
	table ddl.Table
}

// Format spells the schema as a tree, as Parquet's message (parquet), as CREATE TABLE for DuckDB (sql),
// spark, hive or trino, or as a go struct. An empty name is taken from the first source.
// For a directory of Parquet files, the last three give its location and its partition columns.
func (r *SchemaResult) Format(format, name string) (_ string, err error) {
	table := r.table
	if table.Name, table.Schema = cmp.Or(name, table.Name, "t"), r.Tree; r.Tree == nil { // as after JSON
		if table.Schema, err = schemaOf(r.Columns); err != nil {
			return "", err
		}
	}
	return ddl.Render(format, table)
}

func describeTable(src Source, table *scan.Table) (t ddl.Table, err error) {
	path, first := src.name(), table.Files()[0]
	isGlob := strings.ContainsAny(path, "*?[{")
	if !storage.IsURL(path) {
		if path, err = filepath.Abs(path); err != nil {
			return t, err
		}
		path = filepath.ToSlash(path)
	}
	if path = strings.TrimRight(path, "/"); !isGlob {
		t.Name, _, _ = formats.SplitName(storage.Base(path))
	}
	if isGlob || len(src.parts) > 1 || first.Info.Path == src.name() || !table.Stored() {
		return t, nil
	}
	if t.Location = path; !storage.IsURL(path) {
		t.Location = "file:///" + strings.TrimPrefix(path, "/")
	}
	for _, key := range first.Keys {
		t.Partitions = append(t.Partitions, key.Name)
	}
	return t, nil
}

// Schema returns the columns of a source. For text, these are the types that reading all of it gives.
func Schema(ctx context.Context, src Source, opts SchemaOptions) (*SchemaResult, error) {
	open := openSettled
	if opts.Guess {
		open = openTable
	}
	table, err := open(opts.context(ctx), src, opts.Read)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	described, err := describeTable(src, table)
	if err != nil {
		return nil, err
	}
	return &SchemaResult{Columns: describeColumns(table.Schema()), Tree: table.Schema(), table: described}, nil
}

func describeColumns(schema *column.Schema) []Column {
	columns := make([]Column, len(schema.Fields))
	for i, f := range schema.Fields {
		columns[i] = Column{Name: f.Name, Type: f.TypeName(), Nullable: f.Nullable}
	}
	return columns
}

// schemaOf is the reverse of describeColumns.
func schemaOf(columns []Column) (*column.Schema, error) {
	fields := make([]*column.Field, len(columns))
	for i, c := range columns {
		f, err := column.ParseField(c.Name, c.Type)
		if err != nil {
			return nil, err
		}
		f.Nullable, fields[i] = f.Nullable && c.Nullable, f
	}
	return column.NewSchema(fields), nil
}
