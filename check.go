package inlay

import (
	"context"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/audit"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
)

// CheckOptions are the options of Check.
type CheckOptions struct {
	// FooterOnly reads no pages. It gives all the advice, and finds only faults in footers.
	FooterOnly bool
	// Read says how to read the files that are not Parquet.
	Read ReadOptions
	Resources
}

// The result of Check, and its parts.
type (
	// CheckResult is OK if there are no Problems.
	CheckResult = audit.Report
	// Problem is damage, or something untrue in a file's metadata.
	Problem = audit.Problem
	// Advice is a way in which sound files could serve better, with the command that does it.
	Advice = audit.Advice
)

// Check decodes every value, and verifies CRCs, offsets, counts, statistics and indexes.
// Files in other formats are read to their ends. Damage is in the result; an error
// means that the check could not be made.
func Check(ctx context.Context, src Source, opts CheckOptions) (*CheckResult, error) {
	ctx = opts.context(ctx)
	if opts.Read.Text.BadRows != "" {
		return nil, errs.Usagef("check cannot set bad rows aside, as that would hide them; `inlay count --bad-rows FILE` collects them all")
	}
	inputs, err := src.audited(ctx, opts.Read.From)
	if err != nil {
		return nil, err
	}
	defer inputs.Close()
	options := audit.CheckOptions{FooterOnly: opts.FooterOnly}
	for _, part := range src.parts {
		options.Sources = append(options.Sources, storage.Redact(part.path))
	}
	result, err := audit.Check(ctx, inputs.parquet, options)
	if err != nil || opts.FooterOnly {
		return result, err
	}
	for _, in := range inputs.others {
		rows, cause := readThrough(ctx, in, opts.Read)
		if result.NumFiles, result.NumRows = result.NumFiles+1, result.NumRows+rows; cause != nil {
			problem, err := audit.ProblemOf(cause)
			if err != nil {
				return nil, err
			}
			result.OK, result.Problems = false, append(result.Problems, problem)
		}
	}
	return result, nil
}

func readThrough(ctx context.Context, in scan.Input, read ReadOptions) (int64, error) {
	table, err := openTable(ctx, opened(in), read)
	if err != nil {
		return 0, err
	}
	defer table.Close()
	return decodeAll(ctx, table)
}

// decodeAll reads every row of a table in order, and counts them.
func decodeAll(ctx context.Context, table *scan.Table) (rows int64, err error) {
	err = table.Attempt(ctx, func() error {
		rows = 0
		return column.Each(table.Read(ctx), func(b *column.Batch) error {
			rows += int64(b.Rows)
			b.Release()
			return nil
		})
	})
	return rows, err
}
