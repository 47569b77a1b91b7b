package inlay

import "context"

// CountOptions are the options of Count.
type CountOptions struct {
	Read ReadOptions
	Resources
}

// CountResult is the result of Count.
type CountResult struct {
	NumRows int64 `json:"num_rows"`
}

// Count counts rows. For Parquet without a condition, it reads only footers.
func Count(ctx context.Context, src Source, opts CountOptions) (*CountResult, error) {
	ctx = opts.context(ctx)
	table, err := openTable(ctx, src, opts.Read)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	rows, err := table.CountAll(ctx)
	if err != nil {
		return nil, err
	}
	return &CountResult{NumRows: rows}, nil
}
