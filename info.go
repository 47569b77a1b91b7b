package inlay

import (
	"context"

	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/render"
	"github.com/inlay/inlay/internal/scan"
)

// InfoOptions are the options of Info.
type InfoOptions struct {
	Read ReadOptions
	Resources
}

// InfoResult is the result of Info. Format and CreatedBy are "mixed" where the files differ.
type InfoResult struct {
	Path         string     `json:"path"`
	Format       string     `json:"format"`
	SizeBytes    int64      `json:"size_bytes"`
	NumRows      int64      `json:"num_rows"`
	NumColumns   int        `json:"num_columns"`
	NumRowGroups int        `json:"num_row_groups"`
	CreatedBy    string     `json:"created_by"`
	Files        []FileInfo `json:"files"`
	// Columns are as Schema gives them.
	Columns []Column `json:"-"`
}

// FileInfo describes one file of a source.
type FileInfo struct {
	Path      string `json:"path"`
	Format    string `json:"format"`
	SizeBytes int64  `json:"size_bytes"`
	// NumRows is nil for a format that does not record it.
	NumRows      *int64         `json:"num_rows"`
	NumRowGroups int            `json:"num_row_groups"`
	Partition    []PartitionKey `json:"partition,omitempty"`
}

// PartitionKey is a column whose value comes from a directory's name. A nil Value is NULL.
type PartitionKey struct {
	Name  string  `json:"name"`
	Value *string `json:"value"`
}

// String is like "year=2026", or "year is NULL".
func (k PartitionKey) String() string {
	if k.Value == nil {
		return k.Name + " is NULL"
	}
	return k.Name + "=" + *k.Value
}

// Info summarises a source. For Parquet, it reads only footers.
func Info(ctx context.Context, src Source, opts InfoOptions) (*InfoResult, error) {
	ctx = opts.context(ctx)
	table, err := openSettled(ctx, src, opts.Read)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	result := &InfoResult{Path: src.name(), NumColumns: len(table.Schema().Fields), Columns: describeColumns(table.Schema())}
	if result.NumRows, err = table.CountAll(ctx); err != nil {
		return nil, err
	}
	for i, f := range table.Files() {
		info := describeFile(f)
		result.Files = append(result.Files, info)
		result.SizeBytes += info.SizeBytes
		result.NumRowGroups += info.NumRowGroups
		if i == 0 {
			result.Format, result.CreatedBy = info.Format, f.CreatedBy
		}
		if result.Format != info.Format {
			result.Format = "mixed"
		}
		if result.CreatedBy != f.CreatedBy {
			result.CreatedBy = "mixed"
		}
	}
	return result, nil
}

func describeFile(f scan.File) FileInfo {
	info := FileInfo{Path: f.Info.Path, SizeBytes: f.Info.Size, NumRowGroups: f.RowGroups, Partition: partitionOf(f.Input)}
	if f.Format != nil {
		info.Format = f.Format.Name
	}
	if f.Format == formats.Parquet {
		info.NumRows = &f.Rows
	}
	return info
}

func partitionOf(in scan.Input) (keys []PartitionKey) {
	for i, key := range in.Keys {
		described := PartitionKey{Name: key.Name}
		if in.Values[i] != nil {
			described.Value = new(render.String(key.Type, in.Values[i]))
		}
		keys = append(keys, described)
	}
	return keys
}
