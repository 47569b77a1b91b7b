package inlay

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
)

// loadSchema reads the value of --schema, and changes the types that --type names.
func loadSchema(ctx context.Context, path string, types []*column.Field) (*column.Schema, error) {
	schema, err := loadSchemaJSON(ctx, path)
	if schema == nil && err == nil {
		var table *scan.Table
		if table, err = openSettled(ctx, Files(path), ReadOptions{}); err == nil {
			defer table.Close()
			schema = table.Schema()
		}
	}
	if err != nil {
		return nil, err
	}
	return withTypes(schema, types)
}

// withTypes returns a copy of a schema in which some columns have other types.
func withTypes(schema *column.Schema, types []*column.Field) (*column.Schema, error) {
	schema = column.NewSchema(schema.Fields)
	for _, fixed := range types {
		f, err := schema.Lookup(fixed.Name)
		if err != nil {
			return nil, err
		}
		f.Kind, f.Type, f.Children = fixed.Kind, fixed.Type, fixed.Children
	}
	return column.NewSchema(schema.Fields), nil
}

// maxSchemaBytes is ample for column.MaxColumns.
const maxSchemaBytes = 64 << 20

// loadSchemaJSON reads a SchemaResult. It returns nil, nil for a file that is a table instead.
func loadSchemaJSON(ctx context.Context, path string) (*column.Schema, error) {
	if info, err := storage.Stat(ctx, path); err != nil || info.Dir {
		return nil, nil // It may be a glob; if not, opening it reports the error.
	}
	file, err := storage.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info := file.Info()
	text := make([]byte, min(info.Size, 64))
	if err := storage.ReadFull(file, text, 0); err != nil || !strings.HasPrefix(strings.TrimLeft(string(text), "\ufeff \t\r\n"), "{") {
		return nil, err
	}
	text = make([]byte, min(info.Size, maxSchemaBytes))
	if err := storage.ReadFull(file, text, 0); err != nil {
		return nil, err
	}
	var described struct {
		Columns []struct {
			Name, Type string
			Nullable   *bool
		}
	}
	err = json.Unmarshal([]byte(strings.TrimPrefix(string(text), "\ufeff")), &described)
	if err != nil || len(described.Columns) == 0 {
		return nil, &errs.Data{Path: info.Path, Err: errors.Join(errors.New("not a schema as 'inlay schema --json' prints it"), err)}
	}
	columns := make([]Column, len(described.Columns))
	for i, c := range described.Columns {
		columns[i] = Column{c.Name, c.Type, c.Nullable == nil || *c.Nullable}
	}
	schema, err := schemaOf(columns)
	if err != nil {
		return nil, &errs.Data{Path: info.Path, Err: err}
	}
	return schema, nil
}
