package scan

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/expr"
	"github.com/inlay/inlay/internal/filter"
	"github.com/inlay/inlay/internal/storage"
)

// GroupPlan is what the metadata of a row group says of the filter.
type GroupPlan struct {
	Path     string
	RowGroup int // within its file
	Rows     int64
	filter.Outcome
}

func groupPlan(u *unit, outcome filter.Outcome) GroupPlan {
	return GroupPlan{u.member.name(), u.span.RowGroup, u.span.Rows(), outcome}
}

func unfiltered(u *unit) filter.Outcome {
	return filter.Outcome{Verdict: expr.All, Candidates: u.span.Rows()}
}

// Plan judges every Parquet row group that has rows, and decodes no data page.
func (t *Table) Plan(ctx context.Context) (groups []GroupPlan, err error) {
	units := t.newUnits(ctx, view{schema: column.NewSchema(nil)}, everything)
	defer units.close()
	next := func() (*planned, error) {
		u, err := units.next()
		if err != nil {
			return nil, err
		}
		return &planned{unit: u, Outcome: unfiltered(u)}, nil
	}
	if t.query.filter != nil {
		plans := t.plans(ctx, units, false)
		defer plans.Close()
		next = plans.Next
	}
	for {
		p, err := next()
		if err == io.EOF {
			return groups, nil
		} else if err != nil {
			return nil, err
		}
		if p.span.File != nil {
			groups = append(groups, groupPlan(p.unit, p.Outcome))
		}
		units.finish(p.unit)
	}
}

// account gathers what Options.Explain is told when the table closes. A nil account gathers nothing.
type account struct {
	bytesRead atomic.Int64
	columns   int // the most that a walk wanted
	groups    []GroupPlan
	noted     map[groupKey]bool // a table may be walked more than once
}

type groupKey struct {
	*member
	rowGroup int
}

func newAccount(options Options) *account {
	if options.Explain == nil {
		return nil
	}
	return &account{noted: map[groupKey]bool{}}
}

// meter counts the bytes that are read from a file.
func (a *account) meter(f storage.File) storage.File {
	if a == nil {
		return f
	}
	return meteredFile{f, &a.bytesRead}
}

type meteredFile struct {
	storage.File
	count *atomic.Int64
}

func (f meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	f.count.Add(int64(n))
	return n, err
}

func (a *account) note(u *unit, outcome filter.Outcome) {
	if key := (groupKey{u.member, u.span.RowGroup}); a != nil && u.span.File != nil && !a.noted[key] {
		a.noted[key] = true
		a.groups = append(a.groups, groupPlan(u, outcome))
	}
}

func (a *account) want(to view) {
	if a != nil {
		a.columns = max(a.columns, len(to.schema.Leaves))
	}
}

// explain reports once on all the walks.
func (t *Table) explain() {
	a, say := t.account, t.options.Explain
	if t.account = nil; a == nil || t.output.schema == nil || t.options.Where != "" && t.query.filter == nil {
		return
	}
	var size int64
	groups := 0
	for _, m := range t.members {
		size, groups = size+m.Info.Size, groups+m.RowGroups
	}
	columns := fmt.Sprintf("columns: %d of %d chosen", a.columns, len(t.united.Leaves))
	if t.query.filter != nil {
		columns += fmt.Sprintf(", %d tested", len(t.query.filter.Predicate.Leaves()))
	}
	say(columns)
	var verdicts [3]int
	for rest := a.groups; len(rest) > 0; {
		run := alikeGroups(rest)
		say(describeGroups(run))
		verdicts[run[0].Verdict] += len(run)
		rest = rest[len(run):]
	}
	if groups > 0 {
		say(fmt.Sprintf("row groups: %d skipped, %d searched, %d taken without a test, %d not needed",
			verdicts[expr.None], verdicts[expr.Some], verdicts[expr.All], groups-len(a.groups)))
	}
	if read := a.bytesRead.Load(); size > 0 {
		say(fmt.Sprintf("bytes read: %d of %d (%s, %.2f%%)", read, size, humanize.Bytes(uint64(read)), 100*float64(read)/float64(size)))
	}
}

// alikeGroups returns the first groups that follow each other in one file with one outcome.
func alikeGroups(groups []GroupPlan) []GroupPlan {
	first, n := groups[0], 1
	for ; n < len(groups); n++ {
		if g := groups[n]; g.Path != first.Path || g.RowGroup != first.RowGroup+n || g.Verdict != first.Verdict || g.Reason != first.Reason {
			break
		}
	}
	return groups[:n]
}

func describeGroups(run []GroupPlan) string {
	first := run[0]
	var rows, candidates int64
	for _, g := range run {
		rows, candidates = rows+g.Rows, candidates+g.Candidates
	}
	place := fmt.Sprintf("%s, row group %d", first.Path, first.RowGroup)
	if len(run) > 1 {
		place = fmt.Sprintf("%s, row groups %d-%d", first.Path, first.RowGroup, first.RowGroup+len(run)-1)
	}
	switch {
	case first.Verdict == expr.None:
		return fmt.Sprintf("%s: %d rows skipped by %s", place, rows, first.Reason)
	case first.Verdict == expr.All && first.Reason == "":
		return fmt.Sprintf("%s: %d rows taken", place, rows)
	case first.Verdict == expr.All:
		return fmt.Sprintf("%s: all %d rows match by %s", place, rows, first.Reason)
	case first.Reason == "":
		return fmt.Sprintf("%s: %d rows searched", place, rows)
	}
	return fmt.Sprintf("%s: %d rows searched, %d skipped by %s", place, candidates, rows-candidates, first.Reason)
}
