package inlay

import (
	"context"

	"github.com/inlay/inlay/internal/column"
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
	Tree *column.Schema `json:"-"`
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
	return &SchemaResult{Columns: describeColumns(table.Schema()), Tree: table.Schema()}, nil
}

func describeColumns(schema *column.Schema) []Column {
	columns := make([]Column, len(schema.Fields))
	for i, f := range schema.Fields {
		columns[i] = Column{Name: f.Name, Type: f.TypeName(), Nullable: f.Nullable}
	}
	return columns
}
