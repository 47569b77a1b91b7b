package inlay

import "context"

// ConvertOptions are the options of Convert.
type ConvertOptions struct {
	Read  ReadOptions
	Write WriteOptions
	// Dataset, if any of it is set, makes the destination a directory of Parquet files.
	Dataset DatasetOptions
	Resources
}

// ConvertResult is the result of Convert.
type ConvertResult struct {
	Dest    string `json:"dest"`
	NumRows int64  `json:"num_rows"`
}

// Convert writes the rows of src to dst, in any format. The columns of several files are united by name.
// A dst that is a directory, or ends in a slash, gets a dataset.
func Convert(ctx context.Context, src Source, dst Dest, opts ConvertOptions) (*ConvertResult, error) {
	ctx = opts.context(ctx)
	table, err := openTable(ctx, src, opts.Read, opts.Write.adjust)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	rows, err := writeTable(ctx, table, dst, opts)
	if err != nil {
		return nil, err
	}
	return &ConvertResult{Dest: dst.name(), NumRows: rows}, nil
}
