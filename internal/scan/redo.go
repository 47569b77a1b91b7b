package scan

import (
	"context"

	"github.com/inlay/inlay/internal/column"
)

// Redo is the way on from a walk that ended with column.ErrRetyped, for a sink that can
// keep the columns that it has and replace the others.
type Redo struct {
	// Stale are the fields of the settled Schema whose delivered rows are no longer right.
	Stale []*column.Field
	table *Table
	stale []int // their numbers in the source
}

// restyler is a source in which a late value can change how a column is read, but not its type.
type restyler interface{ Restyled(field int) bool }

// CanRedo reports whether the table is all of one input that can resume.
func (t *Table) CanRedo() bool {
	o, m := &t.options, t.members[0]
	_, resumes := m.Source.(column.Resumer)
	return resumes && len(t.members) == 1 && len(m.Keys) == 0 && t.output.schema == t.united &&
		o.Where == "" && len(o.SortBy) == 0 && t.window() == everything && o.BadRows.Path == ""
}

// Redo settles a table for which CanRedo holds.
func (t *Table) Redo(ctx context.Context) (*Redo, error) {
	m := t.members[0]
	guessed := m.schema
	if err := t.Settle(ctx); err != nil {
		return nil, err
	}
	r := &Redo{table: t}
	styles, _ := m.Source.(restyler)
	for i, f := range m.schema.Fields {
		if before := guessed.Field(f.Name); before == nil || !before.Equal(f) || styles != nil && styles.Restyled(i) {
			r.Stale, r.stale = append(r.Stale, t.Schema().Field(f.Name)), append(r.stale, i)
		}
	}
	return r, nil
}

// ReadStale reads the Stale fields alone, from the first row.
func (r *Redo) ReadStale(ctx context.Context) (column.Reader, error) {
	if len(r.Stale) == 0 {
		return column.ReaderOf(), nil
	}
	return r.table.members[0].read(ctx, view{schema: column.NewSchema(r.Stale)})
}

// Resume gives visit the rows that the walk did not deliver.
func (r *Redo) Resume(ctx context.Context, visit Visitor) error {
	m := r.table.members[0]
	mapping, err := m.mapping(m.schema, r.table.output)
	if err != nil {
		return err
	}
	rows, err := m.Source.(column.Resumer).Resume(ctx)
	if err != nil {
		return err
	}
	if mapping != nil {
		rows = mapping.Reader(rows, m.name())
	}
	return column.Each(rows, func(b *column.Batch) error { return visit(Piece{Batch: b}) })
}
