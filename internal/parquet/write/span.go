package write

import (
	"errors"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
)

// Joins reports whether a Writer would decode the span to join it to its neighbours.
func (o *Options) Joins(s parquet.Span) bool {
	return !o.KeepRowGroups && s.Rows() < 50_000 && s.StoredSize() < 4<<20
}

// WriteSpan adds stored rows. Their file must stay open until it returns.
func (w *Writer) WriteSpan(s parquet.Span) error {
	err := column.Each(s.Reader(w.ctx), w.Write)
	if w.options.KeepRowGroups {
		return errors.Join(err, w.FlushRowGroup())
	}
	return err
}

// Deal gives each writer its span. The spans are of one row group.
func Deal(writers []*Writer, spans []parquet.Span) error {
	for i, w := range writers {
		if err := w.WriteSpan(spans[i]); err != nil {
			return err
		}
	}
	return nil
}

// SameDictionary reports whether every chunk of a leaf has kept the dictionary of its source.
func (w *Writer) SameDictionary(int) bool { return w.rows == 0 }
