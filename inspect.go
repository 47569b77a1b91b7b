package inlay

import (
	"context"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/expr"
	"github.com/inlay/inlay/internal/parquet/audit"
	"github.com/inlay/inlay/internal/scan"
)

// InspectOptions are the options of Inspect.
type InspectOptions struct {
	// RowGroup keeps one row group, counted from 0 through all the files.
	RowGroup *int
	// Column keeps one column, or the leaves of a nested one.
	Column string
	// Pages lists the pages of each chunk, which takes reading them.
	Pages bool
	// Summary leaves out RowGroups, which are many in a large dataset.
	Summary bool
	// Where marks the row groups that this condition would skip.
	Where string
	Resources
}

// The result of Inspect, and its parts.
type (
	// InspectResult describes the files of a source. With several, its figures are sums.
	InspectResult = audit.Layout
	// FileLayout says what a file's bytes are spent on.
	FileLayout = audit.FileLayout
	// ColumnLayout sums the chunks of a leaf column.
	ColumnLayout = audit.ColumnLayout
	// RowGroupLayout describes a row group.
	RowGroupLayout = audit.RowGroup
	// ChunkLayout describes one column of one row group.
	ChunkLayout = audit.Chunk
	// PageLayout describes a page.
	PageLayout = audit.Page
	// StoredStatistics are those of a column, chunk or page that can be trusted, with bounds as text.
	StoredStatistics = audit.Statistics
)

// Inspect shows how Parquet files are stored. Of damaged files it shows what it can,
// and lists the rest under Problems.
func Inspect(ctx context.Context, src Source, opts InspectOptions) (*InspectResult, error) {
	ctx = opts.context(ctx)
	inputs, err := src.audited(ctx, "")
	if err != nil {
		return nil, err
	}
	defer inputs.Close()
	if len(inputs.others) > 0 {
		return nil, errs.Usagef("%s is not Parquet, so it has no row groups or pages; try info, schema or describe", inputs.others[0].Info.Path)
	}
	options := audit.Options{RowGroup: opts.RowGroup, Column: opts.Column, Pages: opts.Pages, Summary: opts.Summary}
	if opts.Where != "" {
		if options.Skipped, err = skippedBy(ctx, inputs.all, opts.Where); err != nil {
			return nil, err
		}
	}
	result, err := audit.Inspect(ctx, inputs.parquet, options)
	if err == nil {
		result.Path = src.name()
	}
	return result, err
}

// skippedBy plans a filtered read, and tells for each row group whether it is ruled out.
func skippedBy(ctx context.Context, inputs []scan.Input, where string) (func(path string, rowGroup int) bool, error) {
	for _, in := range inputs {
		if in.Stream != nil || in.Info.Stream {
			return nil, errs.Usagef("%s can be read only once, and inspecting it with a condition takes two passes", in.Info.Path)
		}
	}
	table, err := scan.Open(ctx, inputs, scan.Options{Where: where})
	if err != nil {
		return nil, err
	}
	defer table.Close()
	plans, err := table.Plan(ctx)
	type place struct {
		path     string
		rowGroup int
	}
	skipped := map[place]bool{}
	for _, plan := range plans {
		skipped[place{plan.Path, plan.RowGroup}] = plan.Verdict == expr.None
	}
	return func(path string, rowGroup int) bool { return skipped[place{path, rowGroup}] }, err
}
