package csv

import (
	"context"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/guess"
	"github.com/inlay/inlay/internal/work"
)

// place is a guessed column of one input.
type place struct {
	*table
	i int
}

// kin returns the guessed columns of those sources that are CSV, grouped by name. Inputs with
// different separators stay apart, as they are likely to spell numbers differently too.
// No source may be in the middle of a read.
func kin(sources []column.Source) (groups [][]place) {
	type key struct {
		delimiter byte
		name      string
	}
	index := map[key]int{}
	for _, source := range sources {
		t, isCSV := source.(*table)
		for i := 0; isCSV && i < len(t.columns); i++ {
			if col := t.columns[i]; !col.fixed && !t.isHidden(i) {
				k := key{t.delimiter, col.field.Name}
				if _, known := index[k]; !known {
					index[k], groups = len(groups), append(groups, nil)
				}
				groups[index[k]] = append(groups[index[k]], place{t, i})
			}
		}
	}
	return groups
}

// varies reports whether the columns that have values differ in what aspect gives.
func varies[T comparable](group []place, aspect func(guess.Reading) T) bool {
	seen := map[T]bool{}
	for _, p := range group {
		if reading := p.findings[p.i].reading; reading.Type != column.NullType {
			seen[aspect(reading)] = true
		}
	}
	return len(seen) > 1
}

func isContested(group []place) bool {
	return varies(group, func(r guess.Reading) guess.Reading { return r })
}

// Disagree reports whether two of the sources read a column in different ways.
func Disagree(sources []column.Source) bool { return slices.ContainsFunc(kin(sources), isContested) }

// Agree makes settled sources read each column as they would if they were one input. Only if that
// would make text of a column to which each by itself gives the same type do they keep their own ways.
func Agree(ctx context.Context, sources []column.Source) {
	changed := map[*table]bool{}
	for _, group := range kin(sources) {
		if !isContested(group) {
			continue
		}
		var all guess.Tally
		for _, p := range group {
			all.Merge(&p.findings[p.i].tally)
		}
		sameType := !varies(group, func(r guess.Reading) column.Type { return r.Type })
		for _, p := range group {
			changed[p.table] = p.adoptTally(ctx, all, sameType) || changed[p.table]
		}
	}
	for t, is := range changed {
		if is {
			t.schema = t.newSchema()
		}
	}
}

// adoptTally reads the column by the tally of all inputs, and reports whether that is a change.
func (p place) adoptTally(ctx context.Context, all guess.Tally, keepType bool) bool {
	f, name := &p.findings[p.i], p.columns[p.i].field.Name
	was := f.reading
	reading, remarks := p.rules.Decide(&all, name)
	if reading == was || keepType && reading.Type == column.StringType {
		return false
	}
	f.tally, f.reading = all, reading
	if was.Type != column.NullType && (was.Type == column.StringType || was.Style != reading.Style) {
		work.Notef(ctx, "%s: column %q is read as %s, to suit the other inputs", p.input.Name, name, reading.Type)
		for _, remark := range remarks {
			work.Notef(ctx, "%s: column %q: %s", p.input.Name, name, remark)
		}
	}
	return true
}

// HasWords reports whether a source is CSV whose column has a cell that is no number, date or boolean.
func HasWords(source column.Source, name string) bool {
	t, isCSV := source.(*table)
	if !isCSV {
		return false
	}
	i := slices.IndexFunc(t.columns, func(col *tableColumn) bool { return col.field.Name == name })
	return i >= 0 && t.findings[i].tally.Final()
}
