package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// CheckOptions are the options of Check.
type CheckOptions struct {
	FooterOnly bool
	// Sources are what the user named, for the commands in the advice.
	Sources []string
}

// Check reads all of every input. Damage goes into the report. An error means that the
// check could not be made: a read failed, or a file needs a feature that inlay lacks.
func Check(ctx context.Context, inputs []Input, options CheckOptions) (*Report, error) {
	report := &Report{NumFiles: len(inputs), Problems: []Problem{}}
	adviser := adviser{sources: options.Sources}
	err := eachGroup(ctx, inputs, func(group []opened) error {
		results := make([]chunkResult, len(group))
		outer, inner := work.Serial(ctx), ctx
		if len(group) >= 4*work.Threads(ctx) {
			outer, inner = inner, outer
		}
		for _, o := range group {
			work.Progress(ctx, 0, o.source.Info().Size)
		}
		err := work.Each(outer, len(group), func(_, i int) (err error) {
			if f := group[i].file; f != nil {
				results[i], err = checkFile(inner, f, options.FooterOnly)
			}
			return err
		})
		for i := 0; i < len(group) && err == nil; i++ {
			if err = report.add(group[i], results[i]); group[i].file != nil && len(results[i].faults) == 0 {
				adviser.add(group[i].file)
			}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	report.OK, report.Advice = len(report.Problems) == 0, adviser.finish()
	return report, nil
}

func (r *Report) add(o opened, result chunkResult) error {
	if o.file == nil {
		r.Problems = append(r.Problems, o.fault)
		return nil
	}
	r.NumRows, r.NumPages, r.NumCRCs = r.NumRows+o.file.NumRows, r.NumPages+result.pages, r.NumCRCs+result.crcs
	for _, fault := range result.faults {
		problem, err := ProblemOf(fault)
		if err != nil {
			return err
		}
		r.Problems = append(r.Problems, problem)
	}
	return nil
}

func checkFile(ctx context.Context, f *parquet.File, footerOnly bool) (total chunkResult, err error) {
	if total.faults = checkFooter(f); footerOnly {
		return total, nil
	}
	leaves := len(f.Schema.Leaves)
	results := make([]chunkResult, len(f.Meta.RowGroups)*leaves)
	err = work.Each(ctx, len(results), func(_, i int) error {
		results[i] = checkChunk(ctx, f.Chunk(i/leaves, i%leaves))
		return nil
	})
	for group := range f.Meta.RowGroups {
		before := len(total.faults)
		for _, r := range results[group*leaves:][:leaves] {
			total.pages, total.crcs, total.faults = total.pages+r.pages, total.crcs+r.crcs, append(total.faults, r.faults...)
		}
		if err == nil && len(total.faults) == before {
			if fault := checkRows(ctx, f, group); fault != nil && !slices.ContainsFunc(total.faults, sameError(fault)) {
				total.faults = append(total.faults, fault)
			}
		}
	}
	return total, err
}

func sameError(a error) func(error) bool { return func(b error) bool { return a.Error() == b.Error() } }

func checkFooter(f *parquet.File) (faults []error) {
	faultf := func(message string, args ...any) {
		faults = append(faults, &errs.Data{Path: f.Name, Err: fmt.Errorf(message, args...)})
	}
	head := make([]byte, len(parquet.Magic))
	if err := storage.ReadFull(f.Source, head, 0); err != nil {
		return []error{err}
	}
	if string(head) != parquet.Magic {
		faultf("it starts with %q and not with %s", head, parquet.Magic)
	}
	if f.Meta.NumRows != f.NumRows {
		faultf("the footer declares %d rows, but its row groups hold %d", f.Meta.NumRows, f.NumRows)
	}
	return append(faults, checkPlaces(f)...)
}

// checkPlaces wants each chunk under its own name, inside the file, and apart from the others.
func checkPlaces(f *parquet.File) (faults []error) {
	type place struct {
		storage.Range
		rowGroup, leaf int
	}
	var places []place
	paths := parquet.ElementPaths(f.Meta.Schema)
	for c := range chunksOf(f) {
		if path := c.Meta.MetaData.PathInSchema; !slices.Equal(path, paths[c.Leaf.First]) {
			faults = append(faults, c.Locate(fmt.Errorf("the footer files it under the path %q", strings.Join(path, "."))))
		}
		if extent, err := c.Extent(); err != nil {
			faults = append(faults, err)
		} else if extent.Length > 0 {
			places = append(places, place{extent, c.RowGroup, c.Leaf.First})
		}
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.Offset, b.Offset) })
	for i := 1; i < len(places); i++ {
		if a, b := places[i-1], places[i]; b.Offset < a.Offset+a.Length {
			faults = append(faults, f.Chunk(b.rowGroup, b.leaf).Locate(
				fmt.Errorf("it overlaps column %q of row group %d", f.Schema.Leaves[a.leaf].Path(), a.rowGroup)))
		}
	}
	return faults
}

// checkRows makes the checks that take several columns at once: the declared sort order,
// and, inside the reader, that the leaves of a nested column agree.
func checkRows(ctx context.Context, f *parquet.File, group int) error {
	order, err := newOrderCheck(f, group)
	if err != nil || len(order.keys) == 0 && len(f.Schema.Leaves) == len(f.Schema.Fields) {
		return err
	}
	quiet := work.With(ctx, work.Env{Threads: work.Threads(ctx)}) // These bytes have been counted as progress.
	return column.Each(f.Span(group).Reader(quiet), func(b *column.Batch) error {
		defer b.Release()
		return order.check(b)
	})
}
