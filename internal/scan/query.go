package scan

import (
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet/format"
)

// query is the filter and the sort order, bound to the united schema.
type query struct{}

func (t *Table) bindQuery() error {
	t.query = query{}
	if t.options.Where != "" || len(t.options.SortBy) > 0 {
		return errs.Unsupportedf("--where and --sort-by are not available yet")
	}
	return nil
}

// SortedBy is the order that the table's rows are known to be in, by the leaves of Schema.
func (t *Table) SortedBy() []format.SortingColumn { return nil }
