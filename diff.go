package inlay

import (
	"context"
	"fmt"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/compare"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/work"
)

// DiffOptions are the options of Diff.
type DiffOptions struct {
	Read ReadOptions // applies to both sources
	// Data compares the rows too, in the columns that both sources have.
	Data bool
	// Keys name the columns that pair the rows, and imply Data. Without any, rows are paired in order.
	Keys []string
	// Samples is how many differing rows are listed: 10 if nil.
	Samples *int
	Resources
}

// DiffResult is the result of Diff. What only the second source has is added.
type DiffResult struct {
	Identical        bool           `json:"identical"`
	ColumnsAdded     []DiffColumn   `json:"columns_added"`
	ColumnsRemoved   []DiffColumn   `json:"columns_removed"`
	ColumnsChanged   []ColumnChange `json:"columns_changed"`
	ColumnsReordered bool           `json:"columns_reordered"`
	Rows             *RowsDiff      `json:"rows,omitempty"`
}

// DiffColumn is a column that only one source has.
type DiffColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// ColumnChange is a column whose type or nullability differs.
type ColumnChange struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

// RowsDiff counts rows by how they differ.
type RowsDiff struct {
	Same    int64 `json:"same"`
	Changed int64 `json:"changed"`
	Added   int64 `json:"added"`
	Removed int64 `json:"removed"`
	// Columns has the columns with changed cells.
	Columns []ChangedCells `json:"columns"`
	Samples []RowDiff      `json:"samples"`
}

// ChangedCells counts the changed cells of a column.
type ChangedCells struct {
	Name    string `json:"name"`
	Changed int64  `json:"changed"`
}

// RowDiff is one row that differs.
type RowDiff struct {
	Kind string    `json:"kind"`          // "changed", "added" or "removed"
	Row  int64     `json:"row,omitempty"` // from 1, when rows are paired in order
	Key  []*string `json:"key,omitempty"` // as text, in the order of DiffOptions.Keys; nil is NULL
	// Cells are those that changed, or all those of an added or removed row.
	Cells []CellDiff `json:"cells"`
}

// CellDiff is a cell's text in both sources. nil is NULL, or a source without the row.
type CellDiff struct {
	Column string  `json:"column"`
	From   *string `json:"from"`
	To     *string `json:"to"`
}

// Diff compares the columns of two sources, and with Data their rows. A source in text has no
// nullability, and under Data no types either: only its values count.
func Diff(ctx context.Context, a, b Source, opts DiffOptions) (*DiffResult, error) {
	ctx = opts.context(ctx)
	if opts.Read.Text.BadRows != "" {
		return nil, errs.Usagef("diff cannot set bad rows aside, as that would hide differences")
	}
	tableA, err := openSettled(ctx, a, opts.Read)
	if err != nil {
		return nil, err
	}
	defer tableA.Close()
	tableB, err := openSettled(ctx, b, opts.Read)
	if err != nil {
		return nil, err
	}
	defer tableB.Close()
	data, typed := opts.Data || len(opts.Keys) > 0, !tableA.Guessed() && !tableB.Guessed()
	result := diffColumns(compare.MatchColumns(tableA.Schema(), tableB.Schema()), typed || !data, typed)
	if data {
		if result.Rows, err = diffRows(ctx, [2]*scan.Table{tableA, tableB}, [2]Source{a, b}, opts); err != nil {
			return nil, err
		}
		result.Identical = result.Identical && result.Rows.Changed+result.Rows.Added+result.Rows.Removed == 0
	}
	return result, nil
}

func diffColumns(columns compare.Columns, types, nullability bool) *DiffResult {
	list := func(fields []*column.Field) []DiffColumn {
		listed := make([]DiffColumn, len(fields))
		for i, f := range fields {
			listed[i] = DiffColumn{f.Name, compare.Declaration(f, nullability)}
		}
		return listed
	}
	r := &DiffResult{
		ColumnsAdded: list(columns.Added), ColumnsRemoved: list(columns.Removed),
		ColumnsChanged: []ColumnChange{}, ColumnsReordered: columns.Reordered,
	}
	for _, p := range columns.Shared {
		if from, to := compare.Declaration(p.A, nullability), compare.Declaration(p.B, nullability); types && from != to {
			r.ColumnsChanged = append(r.ColumnsChanged, ColumnChange{p.A.Name, from, to})
		}
	}
	r.Identical = len(r.ColumnsAdded)+len(r.ColumnsRemoved)+len(r.ColumnsChanged) == 0 && !r.ColumnsReordered
	return r
}

func diffRows(ctx context.Context, tables [2]*scan.Table, sources [2]Source, opts DiffOptions) (*RowsDiff, error) {
	// A guess must not turn into a number the 1.50 that the other side holds as text.
	for i, table := range tables {
		var names []string
		for _, p := range compare.MatchColumns(table.Schema(), tables[1-i].Schema()).Shared {
			if isText(p.B) && p.A.Kind == column.Leaf && !isText(p.A) {
				names = append(names, p.A.Name)
			}
		}
		if err := table.ReadAsText(ctx, names); err != nil {
			return nil, err
		}
	}
	options := compare.Options{Columns: compare.MatchColumns(tables[0].Schema(), tables[1].Schema()).Shared, Samples: 10}
	if opts.Samples != nil {
		options.Samples = *opts.Samples
	}
	for _, name := range opts.Keys {
		var fields [2]*column.Field
		for i, table := range tables {
			var err error
			if fields[i], err = table.Schema().Lookup(name); err != nil {
				return nil, fmt.Errorf("%s: %w", sources[i].name(), err)
			}
		}
		options.Keys = append(options.Keys, compare.Pair{A: fields[0], B: fields[1]})
	}
	found, err := compare.Rows(ctx, tables[0].Read(ctx), tables[1].Read(ctx), options)
	if err != nil {
		return nil, err
	}
	if found.RepeatedKeys {
		work.Notef(ctx, "the key is not unique; rows that share one are paired in their order")
	}
	return rowsDiff(found, options.Columns), nil
}

// isText reports whether a column's values are written as text that could be taken for something else.
func isText(f *column.Field) bool {
	return f.Kind == column.Leaf && f.Type.Physical >= column.ByteArray && f.Type.Logical != column.JSON &&
		f.Type.Logical != column.Decimal && !f.Type.IsFloat()
}

func rowsDiff(found *compare.Result, columns []compare.Pair) *RowsDiff {
	r := &RowsDiff{found.Same, found.Changed, found.Added, found.Removed, []ChangedCells{}, []RowDiff{}}
	for i, n := range found.ByColumn {
		if n > 0 {
			r.Columns = append(r.Columns, ChangedCells{columns[i].A.Name, n})
		}
	}
	for _, s := range found.Samples {
		row := RowDiff{Kind: "changed", Row: s.Row, Key: s.Key, Cells: []CellDiff{}}
		if !s.InA {
			row.Kind = "added"
		} else if !s.InB {
			row.Kind = "removed"
		}
		for _, cell := range s.Cells {
			row.Cells = append(row.Cells, CellDiff{columns[cell.Column].A.Name, cell.A, cell.B})
		}
		r.Samples = append(r.Samples, row)
	}
	return r
}
