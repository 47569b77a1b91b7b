package inlay

import (
	"context"
	"errors"
	"iter"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/render"
)

// RowsOptions are the options of Rows.
type RowsOptions struct {
	Read ReadOptions
	Resources
}

// Page is some rows as exact text. A nil cell is NULL, and a nested value is its JSON.
type Page struct {
	Columns []Column    `json:"columns"`
	Rows    [][]*string `json:"rows"`
}

// pageRows is the number of rows in every page but the last.
const pageRows = 1000

var errStopped = errors.New("the caller wants no more")

// Rows yields the rows of a source for display. Unless it fails, there is at least one page.
func Rows(ctx context.Context, src Source, opts RowsOptions) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		ctx := opts.context(ctx)
		table, err := openSettled(ctx, src, opts.Read)
		if err != nil {
			yield(nil, err)
			return
		}
		defer table.Close()
		page := &Page{Columns: describeColumns(table.Schema()), Rows: [][]*string{}}
		err = column.Each(table.Read(ctx), func(b *column.Batch) error {
			defer b.Release()
			for from := 0; from < b.Rows; {
				if len(page.Rows) == pageRows {
					if !yield(page, nil) {
						return errStopped
					}
					page = &Page{Columns: page.Columns}
				}
				part := b.Slice(from, min(b.Rows, from+pageRows-len(page.Rows)))
				page.add(part)
				from += part.Rows
				part.Release()
			}
			return nil
		})
		switch {
		case err == nil:
			yield(page, nil)
		case err != errStopped:
			yield(nil, err)
		}
	}
}

func (p *Page) add(b *column.Batch) {
	first := len(p.Rows)
	for range b.Rows {
		p.Rows = append(p.Rows, make([]*string, len(p.Columns)))
	}
	for i, f := range b.Schema.Fields {
		for row, cell := range render.TextCells(b, f) {
			if cell != nil {
				p.Rows[first+row][i] = new(string(cell))
			}
		}
	}
}
