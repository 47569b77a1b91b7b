package csv

import (
	"fmt"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/json"
	"github.com/inlay/inlay/internal/parse"
)

// nestedDecoder reads cells of JSON into a batch of its own, since a bad cell spoils the batch.
type nestedDecoder struct {
	parser *json.CellParser
	batch  *column.Batch
}

func newNestedDecoder(f *column.Field) *nestedDecoder {
	schema := column.NewSchema([]*column.Field{f})
	return &nestedDecoder{json.NewCellParser(schema.Fields[0]), column.NewBatch(schema)}
}

// decodeNested leaves out unusable after a misfit: the type is fixed, so the rows are not delivered.
func (d *decoder) decodeNested(w *window, out []column.Vector) {
	c, b := w.cells(d.col.position), d.nested.batch
	f := b.Schema.Fields[0]
	b.Reset()
	for row := range w.rows {
		switch text, _ := d.text(c.bytes(c.span(row))); {
		case len(text) > 0 && !d.isNullWord(text):
			if err := d.nested.parser.Append(b, text); err != nil {
				d.report(w, row, text, fmt.Errorf("cannot read %q as %s: %w", parse.Excerpt(text), f.TypeName(), err))
				b.Reset()
			}
		case f.Nullable:
			b.AddNull(f, 0)
		default:
			d.report(w, row, nil, errRequired)
		}
	}
	for i, leaf := range b.Schema.Leaves {
		out[i].Append(leaf, &b.Columns[i])
	}
}
