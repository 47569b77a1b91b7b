package scan

import (
	"context"
	"io"
	"sync"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/work"
)

// unit is a step of a walk: rows of one row group, or a whole member that is not Parquet.
type unit struct {
	member *member
	span   parquet.Span
	file   *openMember
	closes bool // it is the last unit of its file

	kept, decoded bool
	batches       []*column.Batch
}

// openMember is a member made ready for a walk.
type openMember struct {
	*member
	file    *parquet.File
	mapping *adapt.Mapping
	done    func()
	lent    bool // something other than decoded batches may still refer to its footer
}

// units cuts a table into units. It opens files ahead of their turn and closes them after it.
type units struct {
	ctx      context.Context
	window   window
	rowGroup *int // counted from the first member that is left
	opened   *work.Stream[*openMember]
	pending  []*unit

	mu   sync.Mutex
	open map[*openMember]bool
}

func (t *Table) newUnits(ctx context.Context, to view, w window) *units {
	t.account.want(to)
	s := &units{ctx: ctx, window: w, open: map[*openMember]bool{}}
	s.opened = eachMember(ctx, s.skipMembers(t), func(m *member) (_ *openMember, err error) {
		o := &openMember{member: m}
		if m.Format != formats.Parquet {
			return o, nil
		}
		if o.file, o.done, err = m.reopenParquet(t.ctx, t.account); err != nil {
			return nil, err
		}
		s.mu.Lock()
		s.open[o] = true
		s.mu.Unlock()
		o.mapping, err = m.mapping(o.file.Schema, to)
		return o, err
	})
	return s
}

// skipMembers leaves out the members that hold no wanted row.
func (s *units) skipMembers(t *Table) []*member {
	members := t.members
	if t.options.RowGroup != nil {
		s.rowGroup = new(*t.options.RowGroup)
		for *s.rowGroup >= members[0].RowGroups {
			*s.rowGroup, members = *s.rowGroup-members[0].RowGroups, members[1:]
		}
		return members[:1]
	}
	for s.window.skip > 0 && len(members) > 0 && s.window.skip >= members[0].Rows {
		s.window.skip, members = s.window.skip-members[0].Rows, members[1:]
	}
	return members
}

// next returns the next unit, or io.EOF.
func (s *units) next() (*unit, error) {
	for len(s.pending) == 0 {
		if s.window.left == 0 {
			return nil, io.EOF
		}
		o, err := s.opened.Next()
		if err != nil {
			return nil, err
		}
		if o.file == nil {
			return &unit{member: o.member}, nil
		}
		s.cut(o)
	}
	u := s.pending[0]
	s.pending[0], s.pending = nil, s.pending[1:]
	return u, nil
}

func (s *units) cut(o *openMember) {
	for i := range o.file.Meta.RowGroups {
		if s.rowGroup != nil && i != *s.rowGroup {
			continue
		}
		if from, end := s.window.take(o.file.Meta.RowGroups[i].NumRows); from < end {
			span := parquet.Span{File: o.file, RowGroup: i, From: from, To: end, Map: o.mapping}
			work.Progress(s.ctx, 0, span.StoredSize())
			s.pending = append(s.pending, &unit{member: o.member, span: span, file: o})
		}
	}
	if len(s.pending) == 0 {
		s.closeFile(o)
		return
	}
	s.pending[len(s.pending)-1].closes = true
}

// finish is told of each unit that has been delivered.
func (s *units) finish(u *unit) {
	if u.file != nil && !u.decoded {
		u.file.lent = true
	}
	if u.closes {
		s.closeFile(u.file)
	}
}

func (s *units) closeFile(o *openMember) {
	s.mu.Lock()
	delete(s.open, o)
	s.mu.Unlock()
	o.done()
	if o.file != o.parquet && !o.lent {
		o.file.Release()
	}
}

func (s *units) close() {
	s.opened.Close()
	for o := range s.open {
		o.done()
	}
}
