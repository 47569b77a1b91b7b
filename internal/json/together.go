package json

import (
	"context"

	"github.com/inlay/inlay/internal/column"
)

// Agree gives the numbers and timestamps of those settled sources that are JSON the types that they
// would have in one input. Each keeps its own keys. No source may be in the middle of a read.
func Agree(ctx context.Context, sources []column.Source) error {
	all := &shape{role: namedRecord}
	var own []*source
	for _, candidate := range sources {
		if s, isJSON := candidate.(*source); isJSON {
			all.merge(s.seen)
			own = append(own, s)
		}
	}
	for _, s := range own {
		s.seen.learn(all)
		if err := s.makePlan(ctx, true); err != nil {
			return err
		}
	}
	return nil
}

// learn takes in the ranges of the numbers and timestamps that all has seen at the same places.
func (s *shape) learn(all *shape) {
	if s == nil || all == nil {
		return
	}
	s.numbers.Merge(all.numbers)
	s.moments.Merge(all.moments)
	s.element.learn(all.element)
	s.values.learn(all.values)
	for _, m := range s.members {
		if i, known := all.index[m.name]; known {
			m.learn(all.members[i])
		}
	}
}

// HasWords reports whether a source is JSON in which a key of the records has a string that is no date.
func HasWords(from column.Source, name string) bool {
	s, isJSON := from.(*source)
	if !isJSON {
		return false
	}
	i, known := s.seen.index[name]
	return known && s.seen.members[i].kinds&kindText != 0
}
