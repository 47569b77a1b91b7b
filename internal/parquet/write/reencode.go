package write

import (
	"context"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
)

// stepRows are decoded at a time: few enough to stay in the cache until they are encoded.
const stepRows = 16 << 10

// encode makes the job's chunks from decoded values. The source's dictionary may have been read already.
func (j *job) encode(ctx context.Context, dictionary column.Dictionary) error {
	source, options := j.deal.all().Column(j.index), &j.deal.writers[0].options
	defer source.Close()
	source.UseDictionary(dictionary)
	j.share(dictionaryBytes, options.PageBytes) // The other columns are not open beside it.
	var chunks []*chunk
	for _, s := range j.deal.spans {
		g := newGroup(ctx, options.RowGroupBytes/3, []settings{j.settings})
		j.spools = append(j.spools, &g.overflow)
		made, err := encodeRows(g, source, s.Rows())
		if err != nil {
			return err
		}
		chunks = append(chunks, made...)
	}
	j.done(chunks...)
	return nil
}

func encodeRows(g *group, source *parquet.SpanColumn, rows int64) ([]*chunk, error) {
	for g.rows < rows {
		v, read, err := source.Next(int(min(rows-g.rows, stepRows)))
		if err == nil {
			err = g.add([]column.Vector{v}, int64(read))
		}
		if err == nil {
			err = g.spill(0)
		}
		if err != nil {
			return nil, err
		}
	}
	return g.finish()
}
