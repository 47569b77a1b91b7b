package inlay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/dataset"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/expr"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
	_ "github.com/inlay/inlay/internal/storage/remote" // https:// URLs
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
	if options.Text.Types, err = parseTypes(o.Types); err != nil {
		return options, err
	}
	if o.SchemaFile != "" {
		options.Text.Schema, err = loadSchema(ctx, o.SchemaFile, options.Text.Types)
		options.Text.Types = nil
	}
	return options, err
}

// parseTypes turns the names of types, by column, into fields.
func parseTypes(types map[string]string) (fields []*column.Field, _ error) {
	for _, name := range slices.Sorted(maps.Keys(types)) {
		f, err := column.ParseField(name, types[name])
		if err != nil {
			return nil, err
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// openTries is how often a source is listed when compactions keep deleting its files.
const openTries = 10

// open finds the source's files and opens them as one table.
func (s Source) open(ctx context.Context, options scan.Options) (*scan.Table, error) {
	find := dataset.FindOptions{Types: options.Text.Types}
	if fixed := options.Text.Schema; fixed != nil {
		find.Types = fixed.Fields
	}
	if options.RowGroup == nil { // Row groups are numbered through all the files.
		find.Keep = keyFilter(options.Where)
	}
	for try := 1; ; try++ {
		inputs, listing, err := s.inputs(ctx, find)
		var table *scan.Table
		if err == nil {
			options.OnClose = listing.Close
			table, err = scan.Open(ctx, inputs, options)
		}
		switch {
		case err == nil:
			if listing.Pruned > 0 && options.Explain != nil {
				options.Explain(fmt.Sprintf("partitions skipped by their keys: %d", listing.Pruned))
			}
			return table, nil
		case try == openTries || !s.repeatable(inputs):
			return nil, err
		case listing != nil && listing.Pruned > 0 && errors.As(err, new(*errs.Usage)):
			find.Keep = nil // The column that was not found may be in another partition.
		case !errors.Is(err, storage.ErrChanged) || options.OnInput != nil:
			return nil, err
		}
	}
}

// repeatable reports whether the source can be opened a second time.
func (s Source) repeatable(inputs []scan.Input) bool {
	return !slices.ContainsFunc(s.parts, func(p sourcePart) bool { return p.open != nil }) &&
		!slices.ContainsFunc(inputs, func(in scan.Input) bool { return in.Info.Stream })
}

// inputs expands the source's paths. Close the listing after the last read.
func (s Source) inputs(ctx context.Context, find dataset.FindOptions) (inputs []scan.Input, _ *dataset.Listing, _ error) {
	var paths []string
	for _, part := range s.parts {
		if part.open == nil {
			paths = append(paths, part.path)
		}
	}
	listing, err := dataset.Find(ctx, paths, find)
	if err != nil {
		return nil, nil, err
	}
	files, path := listing.Files, 0
	inputs = make([]scan.Input, 0, len(files))
	for _, part := range s.parts {
		if part.open != nil {
			inputs = append(inputs, *part.open)
			continue
		}
		for ; len(files) > 0 && files[0].Source == path; files = files[1:] {
			inputs = append(inputs, scan.Input{Info: files[0].Info, Keys: files[0].Keys, Values: files[0].Values})
		}
		path++
	}
	return inputs, listing, nil
}

// keyFilter returns the test of a directory's keys against a condition, or nil.
// A condition that does not parse is left for the scan to report.
func keyFilter(where string) func([]*column.Field, [][]byte) bool {
	if where == "" {
		return nil
	}
	condition, err := expr.Parse(where)
	if err != nil {
		return nil
	}
	var (
		bound     []*column.Field
		predicate *expr.Predicate
	)
	return func(keys []*column.Field, values [][]byte) bool {
		if !slices.Equal(keys, bound) {
			bound, predicate = keys, condition.BindPartly(column.NewSchema(keys))
		}
		return predicate.Decide(func(leaf int) expr.Facts { return expr.Constant(keys[leaf].Type, values[leaf]) }) != expr.None
	}
}
