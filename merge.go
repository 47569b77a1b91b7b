package inlay

import (
	"context"

	"github.com/inlay/inlay/internal/scan"
)

// MergeOptions are the options of Merge.
type MergeOptions struct {
	// ByName unites the columns by name, with NULL for those that a file lacks
	// and types widened without loss.
	ByName bool
	Read   ReadOptions
	Write  WriteOptions
	Resources
}

// MergeResult is the result of Merge.
type MergeResult struct {
	Sources []string `json:"sources"`
	Dest    string   `json:"dest"`
	NumRows int64    `json:"num_rows"`
}

// Merge joins the files of src into dst. Unless their column names, order and types agree,
// or opts.ByName is set, it writes nothing and returns a *SchemaError.
func Merge(ctx context.Context, src Source, dst Dest, opts MergeOptions) (*MergeResult, error) {
	ctx = opts.context(ctx)
	table, err := openTable(ctx, src, opts.Read, opts.Write.adjust, func(o *scan.Options) { o.Strict = !opts.ByName })
	if err != nil {
		return nil, err
	}
	defer table.Close()
	result := &MergeResult{Dest: dst.name()}
	for _, f := range table.Files() {
		result.Sources = append(result.Sources, f.Info.Path)
	}
	if result.NumRows, err = writeTable(ctx, table, dst, ConvertOptions{Read: opts.Read, Write: opts.Write}); err != nil {
		return nil, err
	}
	return result, nil
}
