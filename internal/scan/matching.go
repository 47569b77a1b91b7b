package scan

import (
	"context"
	"io"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/expr"
	"github.com/inlay/inlay/internal/filter"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/work"
)

// planned is a unit with what its metadata says of the filter.
type planned struct {
	*unit
	filter.Outcome
	parts []*filter.Part
}

// plans judges the units of a walk on all cores, a few ahead of the one that is being read.
func (t *Table) plans(ctx context.Context, units *units, withParts bool) *work.Stream[*planned] {
	var (
		latest *member
		tested *adapt.Mapping
	)
	ctx, ahead := t.lookAhead(ctx)
	return work.NewStream(ctx, ahead, func(context.Context) (work.Job[*planned], error) {
		u, err := units.next()
		if err == nil && u.span.File != nil && u.member != latest {
			latest = u.member
			tested, err = u.member.mapping(u.span.File.Schema, view{schema: t.query.filter.Predicate.Schema})
		}
		mapping := tested
		return func(int) (*planned, error) {
			p := &planned{unit: u, Outcome: filter.Outcome{Verdict: expr.Some}}
			if u.span.File == nil {
				return p, nil
			}
			plan, err := t.query.filter.Plan(u.span, mapping)
			if err != nil {
				return nil, err
			}
			if p.Outcome = plan.Outcome; withParts && p.Verdict == expr.Some {
				p.parts, err = plan.Parts()
			}
			return p, err
		}, err
	})
}

// step is a unit that is skipped, whole or not Parquet, or else one part of a unit.
type step struct {
	*planned
	part *filter.Part
	last bool
}

// walkMatching is walkUnits for the rows that pass the filter.
func (t *Table) walkMatching(ctx context.Context, to view, keep func(parquet.Span) bool, visit Visitor) error {
	units := t.newUnits(ctx, to, everything)
	defer units.close()
	plans := t.plans(ctx, units, true)
	defer plans.Close()
	var current *planned
	serial := work.Serial(ctx)
	wide, ahead := t.lookAhead(ctx)
	steps := work.NewStream(wide, ahead, func(context.Context) (_ work.Job[step], err error) {
		if current == nil || len(current.parts) == 0 {
			if current, err = plans.Next(); err != nil {
				return nil, err
			}
		}
		s := step{planned: current, last: len(current.parts) <= 1}
		if len(current.parts) > 0 {
			s.part, current.parts = current.parts[0], current.parts[1:]
		} else if s.Verdict == expr.All {
			s.offer(keep)
		}
		return func(int) (step, error) { return s, s.prepare(serial) }, nil
	})
	defer steps.Close()
	for {
		s, err := steps.Next()
		if err == io.EOF {
			return nil
		}
		if err == nil {
			t.account.note(s.unit, s.Outcome)
			err = t.deliver(ctx, s, to, visit)
		}
		if err != nil {
			return err
		}
		if s.last {
			if s.span.File != nil && s.Verdict != expr.All {
				work.Progress(ctx, s.span.StoredSize(), 0)
			}
			units.finish(s.unit)
		}
	}
}

func (s step) prepare(ctx context.Context) error {
	switch {
	case s.part != nil:
		return s.part.Prepare(ctx)
	case s.Verdict == expr.All:
		return s.unit.prepare(ctx)
	}
	return nil
}

func (t *Table) deliver(ctx context.Context, s step, to view, visit Visitor) error {
	switch {
	case s.span.File == nil:
		return t.deliverTested(ctx, s.unit, to, visit)
	case s.Verdict == expr.All:
		return s.deliver(ctx, to, visit)
	case s.part == nil:
		return nil
	}
	defer s.part.Close()
	for {
		b, err := s.part.Next(ctx)
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = visit(Piece{Batch: b})
		}
		if err != nil {
			return err
		}
	}
}

// deliverTested reads a member that is not Parquet with the tested columns added, and tests every row.
func (t *Table) deliverTested(ctx context.Context, u *unit, to view, visit Visitor) error {
	predicate := t.query.filter.Predicate
	evaluator, pool := predicate.NewEvaluator(), column.NewPool(to.schema)
	var taker column.Taker
	return u.deliver(ctx, to.with(predicate.Schema.Fields), func(p Piece) error {
		rows := evaluator.Select(p.Batch.Columns[len(to.schema.Leaves):], p.Batch.Rows)
		b := to.narrow(p.Batch)
		if len(rows) == b.Rows {
			return visit(Piece{Batch: b})
		}
		defer b.Release()
		if len(rows) == 0 {
			return nil
		}
		kept := pool.Get()
		kept.Take(b, rows, &taker)
		kept.NextLine = b.NextLine
		return visit(Piece{Batch: kept})
	})
}
