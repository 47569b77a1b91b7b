package inlay

import "context"

// ConvertOptions are the options of Convert.
type ConvertOptions struct {
	Read  ReadOptions
	Write WriteOptions
	Resources
}

// ConvertResult is the result of Convert.
type ConvertResult struct {
	Dest    string `json:"dest"`
	NumRows int64  `json:"num_rows"`
}

// Convert writes the rows of src to dst, in any format. The columns of several files are united by name.
func Convert(ctx context.Context, src Source, dst Dest, opts ConvertOptions) (*ConvertResult, error) {
	ctx = opts.context(ctx)
	table, err := openTable(ctx, src, opts.Read, opts.Write.adjust)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	opts.Write.lendTextOptions(table, opts.Read.Text)
	rows, err := writeTable(ctx, table, dst, opts.Write)
	if err != nil {
		return nil, err
	}
	return &ConvertResult{Dest: dst.name(), NumRows: rows}, nil
}
