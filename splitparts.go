package inlay

import (
	"context"
	"errors"
	"strconv"

	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// dealWidth is the most parts that take their rows of a row group in one reading of it.
const dealWidth = 32

// errStartOver follows a change to the names or the limits, which holds for earlier parts too.
var errStartOver = errors.New("the parts must be written again")

// part is an output of Split that is being written.
type part struct {
	*sink
	number    int
	filled    bool  // it ended because its estimated size reached the limit
	measureAt int64 // the row count at which to look at its size again
}

// splitter deals the pieces of a table to parts.
type splitter struct {
	ctx       context.Context
	target    *target
	stage     storage.Stage
	names     *partNames
	limits    *partLimits
	overwrite bool

	outputs []Part
	rows    int64
	current *part   // nil between parts
	full    []*part // not yet finished
}

// writeParts writes and publishes all the parts. It returns none, and no error,
// if it has changed the names or the limits and must be called again.
func writeParts(ctx context.Context, table *scan.Table, names *partNames, limits *partLimits, o WriteOptions) (_ []Part, err error) {
	s := &splitter{ctx: ctx, names: names, limits: limits, overwrite: o.Overwrite}
	if s.target, err = newTarget(ctx, table, names.name(0), o); err != nil {
		return nil, err
	}
	if s.stage, err = storage.NewStage(ctx, names.dir); err != nil {
		return nil, err
	}
	defer s.abort()
	if err = table.Walk(ctx, s.target.keeps(), s.add); err == nil && len(s.outputs) == 0 {
		err = s.startPart() // a table without rows still has its columns
	}
	if s.endPart(); err == nil {
		err = s.finishFull()
	}
	switch {
	case err == errStartOver:
		return nil, nil
	case err != nil:
		return nil, err
	}
	return s.outputs, s.stage.Publish()
}

func (s *splitter) add(piece scan.Piece) error {
	defer piece.Release()
	var (
		writers []*write.Writer
		spans   []parquet.Span
	)
	for from, total := int64(0), piece.Rows(); from < total; {
		if err := s.startPart(); err != nil {
			return err
		}
		p, rest := s.current, piece.Slice(from, total)
		rows, full, err := s.limits.room(p, rest)
		rest.Release()
		if share := piece.Slice(from, from+rows); err != nil || rows == 0 {
			share.Release()
		} else if share.Batch != nil {
			err = p.add(share)
		} else {
			writers, spans, p.rows = append(writers, p.parquet), append(spans, share.Span), p.rows+rows
		}
		if from, s.rows = from+rows, s.rows+rows; full {
			s.endPart()
		}
		if err == nil && len(spans) > 0 && (len(spans) == dealWidth || from == total) {
			err = write.Deal(writers, spans)
			writers, spans = nil, nil
		}
		if err == nil && len(spans) == 0 {
			err = s.finishFull()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *splitter) startPart() (err error) {
	if s.current != nil {
		return nil
	}
	p := &part{number: len(s.outputs)}
	if digits := len(strconv.Itoa(p.number)); digits > s.names.digits {
		s.names.digits = digits
		return errStartOver
	}
	name := s.names.name(p.number)
	out, err := s.stage.Create(name, s.overwrite)
	if err != nil {
		return err
	}
	if p.sink, err = s.target.openPart(s.ctx, out, s.rows); err != nil {
		out.Abort()
		return err
	}
	s.current, s.outputs = p, append(s.outputs, Part{Path: storage.Redact(s.names.path(name))})
	return nil
}

func (s *splitter) endPart() {
	if s.current != nil {
		s.full, s.current = append(s.full, s.current), nil
	}
}

func (s *splitter) finishFull() error {
	err := work.Each(s.ctx, len(s.full), func(_, i int) error {
		if err := s.full[i].Finish(); err != nil {
			return err
		}
		return s.full[i].out.Commit()
	})
	if err != nil {
		return err
	}
	for _, p := range s.full {
		s.outputs[p.number].NumRows = p.rows
		if err := s.limits.review(p); err != nil {
			return err
		}
	}
	s.full = nil
	return nil
}

func (s *splitter) abort() {
	s.endPart()
	for _, p := range s.full {
		p.Abort()
		p.out.Abort()
	}
	s.stage.Abort()
}
