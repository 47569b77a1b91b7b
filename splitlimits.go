package inlay

import (
	"context"
	"math"
	"slices"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/work"
)

// partLimits says where parts end.
type partLimits struct {
	rows   int64
	longer int // the first parts have one row more
	size   int64
	// aim is the estimated size at which a part ends. Rows that are not yet compressed inflate estimates.
	aim         float64
	corrections int
}

func newPartLimits(ctx context.Context, table *scan.Table, opts SplitOptions) (*partLimits, error) {
	switch {
	case opts.Size > 0:
		return &partLimits{rows: math.MaxInt64, size: opts.Size, aim: float64(opts.Size) * 0.98}, nil
	case opts.Rows > 0:
		return &partLimits{rows: opts.Rows}, nil
	}
	rows, err := table.Count(ctx)
	parts := int64(opts.Parts)
	if err == nil && rows < parts {
		parts = max(rows, 1)
		work.Notef(ctx, "there are only %d rows, so there are fewer parts than asked for", rows)
	}
	return &partLimits{rows: max(rows/parts, 1), longer: int(rows % parts)}, err
}

// room returns how many rows of a piece a part should take, and whether it is then full.
func (l *partLimits) room(p *part, piece scan.Piece) (rows int64, full bool, err error) {
	left := l.rows - p.rows
	if p.number < l.longer {
		left++
	}
	if l.size > 0 {
		var fit int64
		if fit, full, err = l.roomBySize(p, piece); fit < left {
			p.filled = full
			return min(fit, piece.Rows()), full, err
		}
	}
	return min(left, piece.Rows()), left <= piece.Rows(), err
}

func (l *partLimits) roomBySize(p *part, piece scan.Piece) (rows int64, full bool, err error) {
	if piece.Batch != nil && p.rows < p.measureAt {
		return p.measureAt - p.rows, false, nil
	}
	size, err := p.size()
	free := l.aim - float64(size)
	if piece.Batch == nil {
		return l.roomForSpan(p, piece, free)
	}
	// What rows will take is learned from those before them, in steps that shrink toward the limit.
	rows = 1
	if p.rows > 0 {
		rows = min(int64(free/(float64(size+1)/float64(p.rows))*0.7), 4*p.rows+100)
	}
	if rows <= p.rows/100 {
		return 0, true, err
	}
	p.measureAt = p.rows + rows
	return rows, false, err
}

func (l *partLimits) roomForSpan(p *part, piece scan.Piece, free float64) (rows int64, full bool, err error) {
	group, mapping := &piece.Span.File.Meta.RowGroups[piece.Span.RowGroup], piece.Span.Map
	var stored, dictionaries float64
	chunks := piece.Span.File.Columns(piece.Span.RowGroup)
	for leaf := range chunks {
		if mapping != nil && !slices.Contains(mapping.Needs(), leaf) {
			continue
		}
		chunk := &chunks[leaf].MetaData
		stored += float64(chunk.TotalCompressedSize)
		if extent, err := piece.Span.File.Chunk(piece.Span.RowGroup, leaf).Extent(); err == nil {
			dictionaries += float64(max(chunk.DataPageOffset-extent.Offset, 0))
		}
		free -= 200 // its entry in the footer
	}
	share := float64(piece.Rows()) / float64(group.NumRows)
	if dictionaries+(stored-dictionaries)*share <= free {
		return piece.Rows(), false, nil
	}
	// Copying a row group whole is worth a part that is a little short.
	if p.rows > 0 && free < l.aim/4 {
		return 0, true, nil
	}
	// A share of the rows tends to use more than that share of a dictionary.
	share = max((free-dictionaries)/(stored-dictionaries+1), free/(stored+dictionaries))
	return max(int64(share*float64(group.NumRows)), 1), true, nil
}

// review looks at a finished part. If the estimates were off, it corrects the limits and returns errStartOver.
func (l *partLimits) review(p *part) error {
	size := p.finishedSize()
	ratio := float64(l.size) / float64(size+1) * 0.93
	switch {
	case l.size == 0:
		return nil
	case size > l.size && p.rows <= 1:
		return errs.Usagef("a part with a single row takes %d bytes, which is more than --size", size)
	case size > l.size:
		l.rows, l.corrections = max(min(l.rows, int64(float64(p.rows)*ratio)), 1), maxCorrections
	case p.number == 0 && p.filled && ratio > 1.15 && l.corrections < maxCorrections:
		l.aim, l.corrections = l.aim*ratio, l.corrections+1
	default:
		return nil
	}
	return errStartOver
}

// maxCorrections bounds how often a first part that came out short is written again.
const maxCorrections = 3
