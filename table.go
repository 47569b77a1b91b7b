package inlay

import (
	"context"
	"maps"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/textin"
)

// openTable opens a source as one table. Its schema may be a guess until it is settled.
func openTable(ctx context.Context, src Source, read ReadOptions, adjust ...func(*scan.Options)) (*scan.Table, error) {
	options, err := read.scanOptions(ctx)
	if err != nil {
		return nil, err
	}
	for _, change := range adjust {
		change(&options)
	}
	return src.open(ctx, options)
}

// openSettled is openTable for a verb that needs the final schema before the first row.
func openSettled(ctx context.Context, src Source, read ReadOptions, adjust ...func(*scan.Options)) (*scan.Table, error) {
	table, err := openTable(ctx, src, read, adjust...)
	if err != nil {
		return nil, err
	}
	if err := table.Settle(ctx); err != nil {
		table.Close()
		return nil, err
	}
	return table, nil
}

// adjust lets Overwrite cover the file of bad rows too.
func (o WriteOptions) adjust(options *scan.Options) { options.BadRows.Overwrite = o.Overwrite }

func (o ReadOptions) scanOptions(ctx context.Context) (options scan.Options, err error) {
	text := o.Text
	options = scan.Options{
		From: o.From, Charset: text.Charset, BadRows: scan.BadRows{Path: text.BadRows},
		RowGroup: o.RowGroup, Where: o.Where, SortBy: o.SortBy, Offset: o.Offset, Limit: o.Limit, FromEnd: o.FromEnd,
		Columns: o.Columns, Explain: o.Explain,
		Text: textin.Options{
			Delimiter: text.Delimiter, NoHeader: text.NoHeader, SkipRows: text.SkipRows, Nulls: text.Nulls,
			DateFormat: text.DateFormat, DecimalComma: text.DecimalComma, Sheet: text.Sheet,
		},
	}
	for _, name := range slices.Sorted(maps.Keys(o.Types)) {
		f, err := column.ParseField(name, o.Types[name])
		if err != nil {
			return options, err
		}
		options.Text.Types = append(options.Text.Types, f)
	}
	if o.SchemaFile != "" {
		options.Text.Schema, err = loadSchema(ctx, o.SchemaFile, options.Text.Types)
		options.Text.Types = nil
	}
	return options, err
}
