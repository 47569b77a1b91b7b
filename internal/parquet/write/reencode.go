package write

import (
	"context"

	"github.com/inlay/inlay/internal/adapt"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
)

// stepRows are decoded at a time: few enough to stay in the cache until they are encoded.
const stepRows = 16 << 10

// encode makes the job's chunks from decoded values.
func (j *job) encode(ctx context.Context) (chunks []*chunk, err error) {
	source := vectorSource{job: j, row: j.deal.spans[0].From}
	if j.source.File != nil {
		source.reader = j.source.Reader()
		defer source.close()
		source.reader.Skip(int(source.row))
	}
	// The column has its memory to itself while it is encoded.
	j.share(dictionaryBytes, j.deal.writers[0].options.PageBytes)
	for _, s := range j.deal.spans {
		g := newGroup(ctx, j.deal.writers[0].options.RowGroupBytes/3, []settings{j.settings})
		j.spools = append(j.spools, &g.overflow)
		for g.rows < s.Rows() && err == nil {
			err = source.addTo(g, int(min(s.Rows()-g.rows, stepRows)))
		}
		if err != nil {
			return nil, err
		}
		made, err := g.finish()
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, made...)
	}
	return chunks, nil
}

// vectorSource yields a job's column under the schema of its spans.
type vectorSource struct {
	*job
	reader *parquet.ColumnReader // nil for a constant
	row    int64                 // the next, in the row group
	stored column.Vector
}

// addTo gives a group at least one row, and at most the given number.
func (s *vectorSource) addTo(g *group, rows int) (err error) {
	if s.reader != nil {
		s.stored.Reset(s.source.Leaf)
		s.stored.Index = reserve(s.stored.Index, rows)
		if rows, _, err = s.reader.ReadUpTo(rows, column.BatchBytes, &s.stored); err != nil {
			return err
		}
	}
	v, span := s.stored, s.deal.spans[0]
	if span.Map != nil {
		if v, err = span.Map.Vector(s.index, &s.stored, rows); err != nil {
			before := s.row
			for _, earlier := range span.File.Meta.RowGroups[:span.RowGroup] {
				before += earlier.NumRows
			}
			return adapt.Locate(err, span.File.Name, before)
		}
	}
	s.row += int64(rows)
	if err := g.add([]column.Vector{v}, int64(rows)); err != nil {
		return err
	}
	return g.spill()
}

func (s *vectorSource) close() {
	s.reader.Close()
	recycleVector(&s.stored)
}
