package inlay

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/profile"
	"github.com/inlay/inlay/internal/render"
)

// DescribeOptions are the options of Describe.
type DescribeOptions struct {
	Read ReadOptions
	// Bins is the most bins in a histogram, at least 2; 16 by default.
	Bins int
	// Common is the most common values listed for a column; 5 by default.
	Common int
	Resources
}

// DescribeResult is the result of Describe.
type DescribeResult struct {
	NumRows int64 `json:"num_rows"`
	// Columns has every field, each followed by those inside it.
	Columns []ColumnProfile `json:"columns"`
}

// ColumnProfile describes a field. Structs, lists and maps have only the first four members.
// Inside a list or map, the counts are of its entries rather than of rows.
type ColumnProfile struct {
	Name      string `json:"name"` // the dotted path
	Type      string `json:"type"`
	Count     int64  `json:"count"` // of values that are not NULL
	NullCount int64  `json:"null_count"`
	NaNCount  int64  `json:"nan_count,omitempty"`
	// Min, Max and Mean are nil without values. NaN is above every number.
	Min           *Value `json:"min"`
	Max           *Value `json:"max"`
	Mean          *Value `json:"mean,omitempty"`
	DistinctCount *int64 `json:"distinct_count"`
	// DistinctEstimated is set if the distinct values passed the memory budget. DistinctCount is then
	// within about 1%, and Common, though its counts are exact, may lack values that first occur late.
	DistinctEstimated bool `json:"distinct_estimated"`
	// Common lists values that occur more than once, the commonest first.
	Common []ValueCount `json:"common,omitempty"`
	// Histogram is for numbers, dates and times. It leaves out infinities and NaN.
	Histogram []Bin `json:"histogram,omitempty"`
}

// Value is one value, spelled exactly. It marshals as its JSON.
type Value struct {
	Text string          // as in CSV output
	JSON json.RawMessage // as in JSON output
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return v.JSON, nil }

// ValueCount is how often a value occurs.
type ValueCount struct {
	Value Value `json:"value"`
	Count int64 `json:"count"`
}

// Bin counts the values from From up to, and without, To.
type Bin struct {
	From  Value `json:"from"`
	To    Value `json:"to"`
	Count int64 `json:"count"`
}

// Describe reads every row once and summarises each column. It trusts no stored statistics.
func Describe(ctx context.Context, src Source, opts DescribeOptions) (*DescribeResult, error) {
	if opts.Bins < 0 || opts.Bins == 1 || opts.Common < 0 {
		return nil, errs.Usagef("a histogram needs at least 2 bins, and the number of common values cannot be negative")
	}
	ctx = opts.context(ctx)
	table, err := openSettled(ctx, src, opts.Read)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	sizes := profile.Options{Bins: cmp.Or(opts.Bins, 16), Common: cmp.Or(opts.Common, 5)}
	rows, summaries, err := profile.Table(ctx, table.Read(ctx), table.Schema(), sizes)
	if err != nil {
		return nil, err
	}
	result := &DescribeResult{NumRows: rows, Columns: make([]ColumnProfile, len(summaries))}
	for i, s := range summaries {
		result.Columns[i] = columnProfile(s)
	}
	return result, nil
}

func columnProfile(s profile.Summary) ColumnProfile {
	spell := func(v *profile.Value) *Value {
		if v == nil {
			return nil
		}
		return newValue(v.Type, v.Bytes)
	}
	p := ColumnProfile{
		Name: s.Field.Path(), Type: s.Field.TypeName(), Count: s.Count, NullCount: s.Nulls, NaNCount: s.NaNs,
		Min: spell(s.Min), Max: spell(s.Max), Mean: spell(s.Mean), DistinctEstimated: s.Estimated,
	}
	if s.Field.Kind == column.Leaf {
		p.DistinctCount = new(s.Distinct)
	}
	for _, common := range s.Common {
		p.Common = append(p.Common, ValueCount{*spell(&common.Value), common.Count})
	}
	for _, bin := range s.Histogram {
		p.Histogram = append(p.Histogram, Bin{*spell(&bin.From), *spell(&bin.To), bin.Count})
	}
	return p
}

func newValue(t column.Type, value []byte) *Value {
	return &Value{render.String(t, value), render.JSON(t)(nil, value)}
}
