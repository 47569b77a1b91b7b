package scan

import (
	"context"
	"slices"

	"github.com/inlay/inlay/internal/column"
)

// Guessed reports whether some input has no types of its own.
func (t *Table) Guessed() bool { return slices.ContainsFunc(t.members, (*member).guessed) }

// ReadAsText has the inputs without types keep some columns as they are written, and settles the table.
func (t *Table) ReadAsText(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	for _, name := range names {
		t.options.Hints = append(slices.Clip(t.options.Hints), column.Optional(name, column.StringType))
	}
	for _, m := range t.members {
		if m.guessed() {
			if err := t.openSource(m, nil); err != nil {
				return err
			}
		}
	}
	t.united = nil
	return t.Settle(ctx)
}
