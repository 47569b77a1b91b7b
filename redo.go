package inlay

import (
	"context"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
)

// minRedoBytes is the output below which starting again is as quick, and leaves no small row group.
const minRedoBytes = 4 << 20

// draft ends a Parquet output that a late value has overtaken, and opens it for reading.
// It returns nil if the output is better written again from the start.
func (t *target) draft(s *sink) (*parquet.File, error) {
	if s.parquet == nil || s.parquet.Size() < minRedoBytes || t.parquet.RowGroupRows > 0 || !t.table.CanRedo() {
		return nil, nil
	}
	if err := s.Finish(); err != nil {
		return nil, err
	}
	file, readable := storage.Draft(s.out)
	if !readable {
		return nil, nil
	}
	return parquet.Open(file)
}

// patch writes the draft's rows, with the chunks that are still right copied and the
// stale columns parsed again, and then the rows that the draft lacks.
func patch(ctx context.Context, s *sink, schema *column.Schema, draft *parquet.File, redo *scan.Redo) error {
	origins := map[*column.Field][]string{}
	var p write.Patch
	for _, f := range redo.Stale {
		origins[f] = nil
		for leaf := f.First; leaf < f.End; leaf++ {
			p.Leaves = append(p.Leaves, leaf)
		}
	}
	mapping, err := adapt.NewMapping(draft.Schema, schema, adapt.Options{Origins: origins})
	if err != nil {
		return err
	}
	if p.Rows, err = redo.ReadStale(ctx); err != nil {
		return err
	}
	defer p.Rows.Close()
	for group := range draft.Meta.RowGroups {
		span := draft.Span(group)
		span.Map, s.rows = mapping, s.rows+span.Rows()
		if len(p.Leaves) == 0 {
			err = s.parquet.WriteSpan(span)
		} else {
			err = s.parquet.WritePatched(span, &p)
		}
		if err != nil {
			return err
		}
	}
	p.Rows.Close()
	return redo.Resume(ctx, s.add)
}
