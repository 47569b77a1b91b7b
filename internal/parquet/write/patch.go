package write

import (
	"errors"
	"io"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
)

// Patch supplies some columns for one span after another.
type Patch struct {
	Leaves []int         // of the writer's schema
	Rows   column.Reader // its batches have a column for each of Leaves; the caller closes it
	rest   cursor
}

// WritePatched gives a span a row group of its own, in which the patch's leaves have its next
// rows. The span's mapping is not used for those.
func (w *Writer) WritePatched(s parquet.Span, p *Patch) error {
	if s.Rows() == 0 {
		return nil
	}
	return w.do(func() error {
		columns := make([]settings, len(p.Leaves))
		for i, leaf := range p.Leaves {
			columns[i] = w.settings[leaf]
		}
		g := newGroup(w.ctx, w.options.RowGroupBytes, columns)
		defer g.overflow.close()
		err := p.rest.feed(p.Rows, s.Rows(), func(b *column.Batch) error {
			return errors.Join(g.add(b.Columns, int64(b.Rows)), g.spill(0))
		})
		if err == io.EOF {
			return errors.New("the input has fewer rows than when it was first read")
		} else if err != nil {
			return err
		}
		chunks, err := g.finish()
		if err != nil {
			return err
		}
		d := &deal{writers: []*Writer{w}, spans: []parquet.Span{s}, supplied: map[int]*chunk{}}
		for i, leaf := range p.Leaves {
			d.supplied[leaf] = chunks[i]
		}
		return d.run(false)
	})
}
