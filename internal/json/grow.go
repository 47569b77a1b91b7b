package json

import (
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/textin"
)

// Grows reports whether later batches may have a wider schema than the source.
func (s *source) Grows() bool {
	return s.options.Live && s.options.Widen != nil && s.options.Schema == nil && s.plan.root.Kind == column.Struct
}

// grow parses a block again if the plan has grown since a worker did, and for as long as its bad rows make it grow.
func (r *reader) grow(out outcome) outcome {
	defer r.pass.release(out.block)
	for b := out.block; ; {
		if out.batch.Schema == r.plan.schema && (len(out.bad) == 0 || !r.widen(b, out.bad)) {
			return out
		}
		out.batch.Release()
		s := newShredder(r.plan, r.source.words)
		s.final = true
		out = r.source.shred(s, r.plan, b)
	}
}

// widen gives the plan a block's new keys, and wider types where rows were bad. It reports whether that changed it.
func (r *reader) widen(b block, bad []badRow) bool {
	guess, err := guessPlan(r.source.observe(b).seen, &textin.Options{})
	if err != nil || guess.root.Kind != column.Struct {
		return false
	}
	old := r.plan.schema
	fields := slices.Clone(old.Fields)
	for _, f := range guess.schema.Fields {
		misfits := func(row badRow) bool { return strings.HasPrefix(row.err.Column+".", f.Name+".") }
		if known := old.Field(f.Name); known == nil {
			fields = append(fields, f)
		} else if slices.ContainsFunc(bad, misfits) {
			fields[slices.Index(old.Fields, known)] = r.source.options.Widen(known, f)
		}
	}
	schema := column.NewSchema(fields)
	if schema.Equal(old) || len(schema.Leaves) > column.MaxColumns {
		return false
	}
	grown := newPlan(schema, false) // Its types are all fixed, and it does not round.
	r.plan, r.schema = grown, schema
	r.shared.Store(grown)
	return true
}
