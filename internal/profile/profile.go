// Package profile summarises every column of a table in one pass and bounded memory. Counts, bounds
// and means are exact, and no result depends on how the rows were encoded or on the number of threads.
package profile

import (
	"context"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

// Options size the parts of a summary.
type Options struct {
	Bins   int // the most in a histogram
	Common int // the most common values that are listed
}

// Value is a value in the form that column.Values holds, with its type.
type Value struct {
	Type  column.Type
	Bytes []byte
}

// Frequency is how often a value occurs.
type Frequency struct {
	Value
	Count int64
}

// Bin counts the values from From up to, and without, To.
type Bin struct {
	From, To Value
	Count    int64
}

// Summary describes a field. Those of structs, lists and maps have only Count and Nulls.
// Inside a list or map, the counts are of its entries.
type Summary struct {
	Field              *column.Field
	Count, Nulls, NaNs int64
	Min, Max, Mean     *Value
	Distinct           int64
	// Estimated is set if the distinct values passed the memory budget. Distinct is then within about
	// 1%, and Common, though its counts are exact, may lack values that first occur late.
	Estimated bool
	Common    []Frequency
	Histogram []Bin
}

// Table reads r to its end, and returns its number of rows and a summary of every field, depth first.
func Table(ctx context.Context, r column.Reader, schema *column.Schema, options Options) (rows int64, _ []Summary, _ error) {
	leaves := make([]*leafProfile, len(schema.Leaves))
	for i, leaf := range schema.Leaves {
		leaves[i] = newLeafProfile(leaf, work.Memory(ctx)/8/int64(len(leaves)))
	}
	scratches := make([]scratch, work.Threads(ctx))
	err := column.Each(r, func(b *column.Batch) error {
		defer b.Release()
		rows += int64(b.Rows)
		return work.Each(ctx, len(leaves), func(worker, i int) error {
			leaves[i].add(&b.Columns[i], &scratches[worker])
			return nil
		})
	})
	if err != nil {
		return 0, nil, err
	}
	var summaries []Summary
	var list func(fields []*column.Field, floor uint8)
	list = func(fields []*column.Field, floor uint8) {
		for _, f := range fields {
			s := Summary{Field: f}
			s.Count, s.Nulls = leaves[f.First].occurrences(f, floor)
			summaries = append(summaries, s)
			if f.Kind == column.Struct {
				list(f.Children, floor)
			} else {
				list(f.Children, f.Def+1)
			}
		}
	}
	list(schema.Fields, 0)
	return rows, summaries, work.Each(ctx, len(summaries), func(_, i int) error {
		if s := &summaries[i]; s.Field.Kind == column.Leaf {
			leaves[s.Field.First].summarise(s, options)
		}
		return nil
	})
}
