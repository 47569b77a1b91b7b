package inlay

import (
	"context"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/ddl"
	"github.com/inlay/inlay/internal/formats"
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
	Tree   *column.Schema `json:"-"`
	source string
}

// Format spells the schema as a tree, as Parquet's message (parquet), as CREATE TABLE for DuckDB (sql),
// spark, hive or trino, or as a go struct. An empty name is taken from the first source.
func (r *SchemaResult) Format(format, name string) (string, error) {
	if name == "" {
		name, _, _ = formats.SplitName(storage.Base(strings.TrimRight(storage.Redact(r.source), "/")))
		if name == "" || strings.ContainsAny(name, "*?[{") {
			name = "t"
		}
	}
	return ddl.Render(format, name, r.Tree)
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
	return &SchemaResult{Columns: describeColumns(table.Schema()), Tree: table.Schema(), source: src.name()}, nil
}

func describeColumns(schema *column.Schema) []Column {
	columns := make([]Column, len(schema.Fields))
	for i, f := range schema.Fields {
		columns[i] = Column{Name: f.Name, Type: f.TypeName(), Nullable: f.Nullable}
	}
	return columns
}
