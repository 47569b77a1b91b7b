package inlay

import (
	"context"

	"github.com/inlay/inlay/internal/expr"
)

// PlanOptions are the options of PlanFilter.
type PlanOptions struct {
	Read ReadOptions
	Resources
}

// PlanResult is the result of PlanFilter.
type PlanResult struct {
	RowGroups []RowGroupPlan `json:"row_groups"`
}

// RowGroupPlan is what a row group's metadata says of a condition.
type RowGroupPlan struct {
	Path     string `json:"path"`
	RowGroup int    `json:"row_group"` // within its file
	NumRows  int64  `json:"num_rows"`
	// Match is "none" if the row group is skipped, "all" if it is taken whole, and else "some".
	Match string `json:"match"`
	// Reason names the evidence, such as "bloom filter". It is empty if there was none.
	Reason string `json:"reason,omitempty"`
	// CandidateRows is the number of rows that are not ruled out.
	CandidateRows int64 `json:"candidate_rows"`
}

// PlanFilter tells which Parquet row groups Read.Where skips, without decoding a data page.
// Empty row groups, and files that their partition keys rule out, are not listed.
func PlanFilter(ctx context.Context, src Source, opts PlanOptions) (*PlanResult, error) {
	ctx = opts.context(ctx)
	table, err := openTable(ctx, src, opts.Read)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	groups, err := table.Plan(ctx)
	if err != nil {
		return nil, err
	}
	result := &PlanResult{RowGroups: make([]RowGroupPlan, len(groups))}
	for i, g := range groups {
		match := [...]string{expr.None: "none", expr.Some: "some", expr.All: "all"}[g.Verdict]
		result.RowGroups[i] = RowGroupPlan{g.Path, g.RowGroup, g.Rows, match, string(g.Reason), g.Candidates}
	}
	return result, nil
}
