package formats

import (
	"context"
	"io"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/xlsx"
)

func init() {
	Register(&Format{
		Name: "xlsx", Extensions: []string{"xlsx"}, Untyped: true, Headed: true, OpenFile: xlsx.Open,
		NewWriter: func(ctx context.Context, out io.Writer, schema *column.Schema, o WriterOptions) (column.Writer, error) {
			if o.Compression != "" || o.Wrapper != "" {
				return nil, errs.Usagef("xlsx has one compression of its own; leave out --compression, .gz and .zst")
			}
			return xlsx.NewWriter(ctx, out, schema, xlsx.WriterOptions{Sheet: o.Sheet, NoHeader: o.NoHeader})
		},
	})
}
