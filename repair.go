package inlay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/salvage"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
)

// RepairOptions are the options of Repair.
type RepairOptions struct {
	// Types settles columns whose types differ between joined files, as ReadOptions.Types does.
	Types map[string]string
	Write WriteOptions
	Resources
}

// RepairResult is the result of Repair.
type RepairResult struct {
	Dest    string `json:"dest"`
	NumRows int64  `json:"num_rows"`
	// Recovered lists the whole files found in the source, and Lost what is not in Dest.
	Recovered []FileRange `json:"recovered"`
	Lost      []FileRange `json:"lost"`
}

// FileRange is a run of bytes in a damaged file.
type FileRange struct {
	Offset int64 `json:"offset"`
	Length int64 `json:"length"`
	// NumRows is nil if no footer says how many rows the bytes hold.
	NumRows *int64 `json:"num_rows"`
	// Reason says why the bytes are lost.
	Reason string `json:"reason,omitempty"`
}

// Repair writes to dst the rows that can be read from a damaged Parquet file: every row of files
// joined end to end, with their columns united by name, or the last whole state before a torn tail.
// It decodes every row group, and leaves out those that are damaged. The source is not changed.
func Repair(ctx context.Context, path string, dst Dest, opts RepairOptions) (*RepairResult, error) {
	ctx = opts.context(ctx)
	file, err := storage.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r := &repair{file: file, damaged: map[rowGroupOf]bool{}, RepairResult: RepairResult{Dest: dst.name(), Lost: []FileRange{}}}
	if err := r.survey(ctx); err != nil {
		return nil, err
	}
	if err := r.write(ctx, dst, opts); err != nil {
		return nil, err
	}
	return &r.RepairResult, nil
}

type repair struct {
	RepairResult
	file    storage.File
	parts   []Source
	damaged map[rowGroupOf]bool
}

type rowGroupOf struct {
	part  string
	group int
}

func (r *repair) survey(ctx context.Context) error {
	info := r.file.Info()
	parts, err := salvage.Find(ctx, r.file)
	if err != nil {
		return err
	}
	if len(parts) == 0 {
		if _, err := parquet.Open(r.file); errors.As(err, new(*errs.Unsupported)) {
			return err // It may be sound, as an encrypted file is.
		}
		return &errs.Data{Path: info.Path, Err: errors.New("nothing can be recovered: it holds no whole Parquet footer, and only a footer gives the columns and their types")}
	}
	var end int64
	for i, part := range parts {
		r.lose(end, part.Range.Offset, "no footer describes these bytes")
		end = part.Range.End()
		r.lose(end-part.Padding, end, "an append was not finished")
		name := info.Path
		if len(parts) > 1 {
			name = fmt.Sprintf("%s (part %d)", name, i+1)
		}
		r.parts = append(r.parts, FromReaderAt(name, io.NewSectionReader(r.file, part.Range.Offset, part.Range.Length), part.Range.Length))
		if err := r.verify(ctx, name, part); err != nil {
			return err
		}
	}
	r.lose(end, info.Size, "no footer describes these bytes")
	slices.SortStableFunc(r.Lost, func(a, b FileRange) int { return cmp.Compare(a.Offset, b.Offset) })
	return nil
}

func (r *repair) lose(from, end int64, reason string) {
	if from < end {
		r.Lost = append(r.Lost, FileRange{Offset: from, Length: end - from, Reason: reason})
	}
}

func (r *repair) verify(ctx context.Context, name string, part salvage.Part) error {
	rows := part.NumRows
	for group := range part.Meta.RowGroups {
		span := part.Span(group)
		err := column.Each(span.Reader(ctx), func(b *column.Batch) error { b.Release(); return nil })
		if salvage.IsDamage(err) {
			rows, r.damaged[rowGroupOf{name, group}] = rows-span.Rows(), true
			first, _ := part.Chunk(group, 0).Extent() // It may be the very thing that is damaged.
			r.Lost = append(r.Lost, FileRange{part.Range.Offset + first.Offset, span.StoredSize(), new(span.Rows()), err.Error()})
		} else if err != nil {
			return err
		}
	}
	r.NumRows += rows
	r.Recovered = append(r.Recovered, FileRange{Offset: part.Range.Offset, Length: part.Range.Length - part.Padding, NumRows: &rows})
	return nil
}

func (r *repair) write(ctx context.Context, dst Dest, opts RepairOptions) error {
	table, err := openSettled(ctx, Concat(r.parts...), ReadOptions{From: "parquet", Types: opts.Types})
	if err != nil {
		return err
	}
	defer table.Close()
	t, err := newTarget(ctx, table, dst.path, opts.Write)
	if err != nil {
		return err
	}
	t.outcome.Shuffled = len(r.damaged) > 0
	out, err := dst.create(ctx, opts.Write.Overwrite)
	if err != nil {
		return err
	}
	_, err = t.fill(ctx, out, func(s *sink) error {
		return table.Walk(ctx, func(parquet.Span) bool { return true }, func(p scan.Piece) error {
			switch {
			case r.damaged[rowGroupOf{p.Span.File.Name, p.Span.RowGroup}]:
				return nil
			case s.parquet == nil:
				return column.Each(p.Span.Reader(ctx), s.Write)
			}
			return s.add(p)
		})
	})
	return err
}
