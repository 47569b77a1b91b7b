package inlay

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// writeTable writes all of a table to a file, a stream or a dataset, and returns the number of rows.
func writeTable(ctx context.Context, table *scan.Table, dst Dest, o ConvertOptions) (rows int64, err error) {
	if err := dst.check(); err != nil {
		return 0, err
	}
	if o.Dataset.isSet() || dst.stream == nil && isDataset(ctx, dst.path) {
		rows, err = writeDataset(ctx, table, dst, o.Dataset, o.Write)
	} else {
		o.Write.lendTextOptions(table, o.Read.Text)
		rows, err = writeFile(ctx, table, dst, o.Write)
	}
	// Stored columns are cast side by side, so the misfit that was met need not be the first.
	if misfit := (*DataError)(nil); errors.As(err, &misfit) && misfit.Row > 0 && table.Stored() {
		if _, first := decodeAll(ctx, table); errors.As(first, &misfit) {
			return 0, first
		}
	}
	return rows, err
}

// noteRewrite warns of a glob or a directory that has picked up the output of an earlier run.
func noteRewrite(ctx context.Context, table *scan.Table, dst Dest) {
	files, name := table.Files(), storage.Base(dst.path)
	if len(files) > 1 && slices.ContainsFunc(files, func(f scan.File) bool {
		return storage.Base(f.Info.Path) == name && storage.SamePlace(f.Info.Path, dst.path)
	}) {
		work.Notef(ctx, "%s is also one of the sources, so its old rows are among the new ones", dst.name())
	}
}

// writeFile writes all of a table to one output.
func writeFile(ctx context.Context, table *scan.Table, dst Dest, o WriteOptions) (rows int64, err error) {
	if err := table.CheckNotBadRows(dst.path); err != nil {
		return 0, err
	}
	if o.Overwrite {
		noteRewrite(ctx, table, dst)
	}
	if dst.stream != nil {
		// Nothing can be taken back from a stream, so the types must be final first.
		if err := table.Settle(ctx); err != nil {
			return 0, err
		}
	}
	// write fills a new output under the schema that the table has now.
	write := func(pour func(*target, *sink) error) error {
		t, err := newTarget(ctx, table, dst.path, o)
		if err != nil {
			return err
		}
		out, err := dst.create(ctx, o.Overwrite)
		if err != nil {
			return err
		}
		s, err := t.fill(ctx, out, func(s *sink) error { return pour(t, s) })
		if err == nil {
			rows = s.rows
		}
		return err
	}
	err = table.Attempt(ctx, func() error {
		return write(func(t *target, s *sink) error {
			walkErr := table.Walk(ctx, t.keeps(), s.add)
			if !errors.Is(walkErr, column.ErrRetyped) {
				return walkErr
			}
			draft, err := t.draft(s)
			if draft == nil {
				return cmp.Or(err, walkErr)
			}
			redo, err := table.Redo(ctx)
			if err == nil {
				err = write(func(_ *target, s *sink) error { return patch(ctx, s, table.Schema(), draft, redo) })
			}
			if err == nil {
				return errSuperseded
			}
			return err
		})
	})
	if err == errSuperseded {
		err = nil
	}
	return rows, err
}

// errSuperseded discards a draft whose successor has been published.
var errSuperseded = errors.New("the draft is superseded")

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
