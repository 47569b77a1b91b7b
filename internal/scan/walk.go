package scan

import (
	"context"
	"io"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// Walk gives visit the table's rows in order. Stored rows for which keep is true come as spans,
// so that their chunks can be copied; with a nil keep, all rows come as batches.
// keep is asked about the spans in their order, one at a time, ahead of visit and on another goroutine.
func (t *Table) Walk(ctx context.Context, keep func(parquet.Span) bool, visit Visitor) error {
	return t.loggingBadRows(ctx, func() error {
		if len(t.query.keys) > 0 {
			return t.walkSorted(ctx, t.window(), visit)
		}
		return t.walkInOrder(ctx, t.output, t.window(), keep, visit)
	})
}

// KeepFirstOfRun extends the keep of one Walk to the first span of each run that it turns down.
// A Parquet writer copies such a span, with its statistics, if it proves to be alone.
func KeepFirstOfRun(keep func(parquet.Span) bool) func(parquet.Span) bool {
	inRun := false
	return func(span parquet.Span) bool {
		wasInRun := inRun
		inRun = !keep(span)
		return !inRun || !wasInRun
	}
}

// walkInOrder walks the rows in the order of the inputs.
func (t *Table) walkInOrder(ctx context.Context, to view, w window, keep func(parquet.Span) bool, visit Visitor) error {
	if t.query.filter != nil {
		return w.through(func(visit Visitor) error { return t.walkMatching(ctx, to, keep, visit) }, visit)
	}
	if t.Stored() {
		// Row counts are known, so what lies outside the window is never read.
		return t.walkUnits(ctx, to, w, keep, visit)
	}
	return w.through(func(visit Visitor) error { return t.walkUnits(ctx, to, everything, keep, visit) }, visit)
}

// smallSpanBytes is the size up to which a span is decoded by one worker, beside other spans.
// A larger one has its columns decoded side by side instead.
const smallSpanBytes = 4 << 20

// lookAhead returns the context and the depth for work on the units that come next.
// Remote inputs get more workers than there are cores, since those mostly wait.
func (t *Table) lookAhead(ctx context.Context) (_ context.Context, ahead int) {
	const waiting = 8
	if ahead = 2*work.Threads(ctx) + 2; storage.IsURL(t.members[0].name()) && work.Threads(ctx) < waiting {
		return work.Waiting(ctx, waiting), max(ahead, waiting)
	}
	return ctx, ahead
}

func (t *Table) walkUnits(ctx context.Context, to view, w window, keep func(parquet.Span) bool, visit Visitor) error {
	units := t.newUnits(ctx, to, w)
	defer units.close()
	serial := work.Serial(ctx)
	wide, ahead := t.lookAhead(ctx)
	prepared := work.NewStream(wide, ahead, func(context.Context) (work.Job[*unit], error) {
		u, err := units.next()
		if err == nil {
			u.offer(keep)
		}
		return func(int) (*unit, error) { return u, u.prepare(serial) }, err
	})
	defer prepared.Close()
	for {
		u, err := prepared.Next()
		if err == io.EOF {
			return nil
		}
		if err == nil {
			t.account.note(u, unfiltered(u))
			err = u.deliver(ctx, to, visit)
		}
		if err != nil {
			return err
		}
		units.finish(u)
	}
}

func (u *unit) offer(keep func(parquet.Span) bool) {
	u.kept = u.span.File != nil && keep != nil && keep(u.span)
}

// prepare does on a worker what need not wait for the unit's turn.
func (u *unit) prepare(ctx context.Context) error {
	if u.span.File == nil || u.kept || decodedSize(u.span) > smallSpanBytes {
		return nil
	}
	u.decoded = true
	return column.Each(u.span.Reader(ctx), func(b *column.Batch) error {
		u.batches = append(u.batches, b)
		return nil
	})
}

// decodedSize estimates the memory that a span's row group takes as batches.
func decodedSize(span parquet.Span) (size int64) {
	chunks := span.File.Columns(span.RowGroup)
	for i := range chunks {
		chunk := &chunks[i].MetaData
		size += max(chunk.TotalUncompressedSize, 4*chunk.NumValues)
	}
	return size
}

func (u *unit) deliver(ctx context.Context, to view, visit Visitor) error {
	var rows column.Reader
	switch {
	case u.kept:
		return visit(Piece{Span: u.span})
	case u.decoded:
		rows = column.ReaderOf(u.batches...)
	case u.span.File != nil:
		if !storage.IsURL(u.member.name()) { // its many small reads would each be a request
			if head := u.span.Head(ctx); head != nil {
				return visit(Piece{Batch: head})
			}
		}
		rows = u.span.Reader(ctx)
	default:
		defer u.member.parked.park()
		var err error
		if rows, err = u.member.read(ctx, to); err != nil {
			return err
		}
	}
	return column.Each(rows, func(b *column.Batch) error { return visit(Piece{Batch: b}) })
}

// read reads a member that is not Parquet, parsing only the fields that a view needs.
func (m *member) read(ctx context.Context, to view) (column.Reader, error) {
	if source, is := m.Source.(interface{ Grows() bool }); is && source.Grows() {
		return m.Source.Read(ctx, nil) // No view is known of the columns that are yet to come.
	}
	needed := map[string]bool{}
	for _, f := range to.schema.Fields {
		if origin := to.origin(f); len(origin) > 0 {
			needed[origin[0]] = true
		}
	}
	fields := make([]int, 0, len(needed))
	for i, f := range m.schema.Fields {
		if needed[f.Name] {
			fields = append(fields, i)
		}
	}
	if len(fields) == len(m.schema.Fields) {
		fields = nil
	}
	mapping, err := m.mapping(m.schema.Select(fields), to)
	if err != nil {
		return nil, err
	}
	rows, err := m.Source.Read(ctx, fields)
	if err != nil || mapping == nil {
		return rows, err
	}
	return mapping.Reader(rows, m.name()), nil
}
