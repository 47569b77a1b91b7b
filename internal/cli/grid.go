package cli

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/inlay/inlay"
)

const (
	gridGap = 2
	// Text is not cut below this width; columns are left out instead.
	gridMinWidth = 16
)

// grid lays rows out for a person. Its widths come from the first page, so that the rest can stream.
type grid struct {
	*app
	widths []int  // of the columns that are shown
	number []bool // set to the right, and never cut
	cut    bool
}

func (a *app) printGrid(pages iter.Seq2[*inlay.Page, error]) error {
	out := newOutput(a.results)
	var g *grid
	var hidden []inlay.Column
	for page, err := range pages {
		if err != nil {
			return err
		}
		if g == nil {
			g = a.newGrid(page)
			hidden = page.Columns[len(g.widths):]
			g.line(out, func(i int) (string, string) { return page.Columns[i].Name, styleBold })
			g.line(out, func(i int) (string, string) { return page.Columns[i].Type, styleDim })
		}
		for _, row := range page.Rows {
			g.line(out, func(i int) (string, string) {
				if row[i] == nil {
					return "NULL", styleDim
				}
				return *row[i], ""
			})
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
	if len(hidden) > 0 && !a.quiet {
		a.report(fmt.Sprintf("… and %s, from %q on; choose with --columns, or use --format jsonl",
			plural(len(hidden), "more column"), hidden[0].Name))
	}
	return nil
}

func (a *app) newGrid(page *inlay.Page) *grid {
	g := &grid{app: a, cut: a.width() > 0}
	for i, c := range page.Columns {
		width := max(runewidth.StringWidth(escape(c.Name)), min(len(c.Type), gridMinWidth+2))
		for _, row := range page.Rows {
			if row[i] != nil {
				width = max(width, runewidth.StringWidth(escape(*row[i])))
			}
		}
		g.widths = append(g.widths, max(width, len("NULL")))
		g.number = append(g.number, slices.ContainsFunc([]string{"int8", "int16", "int32", "int64", "uint", "float", "double", "decimal"},
			func(prefix string) bool { return strings.HasPrefix(c.Type, prefix) }))
	}
	if g.cut {
		g.fit(page.Columns, a.width())
	}
	return g
}

// fit keeps as many columns as the screen holds, and shares the room that is left among those that were cut.
func (g *grid) fit(columns []inlay.Column, screen int) {
	natural := slices.Clone(g.widths)
	room := screen + gridGap
	for i, width := range natural {
		if !g.number[i] && !strings.HasPrefix(columns[i].Type, "time") && columns[i].Type != "int96" {
			width = min(width, gridMinWidth)
		}
		if i > 0 && width+gridGap > room {
			g.widths = g.widths[:i]
			break
		}
		g.widths[i], room = width, room-width-gridGap
	}
	for grown := true; grown; {
		grown = false
		for i := range g.widths {
			if room > 0 && g.widths[i] < natural[i] {
				g.widths[i], room, grown = g.widths[i]+1, room-1, true
			}
		}
	}
}

func (g *grid) line(w io.Writer, cell func(i int) (text, style string)) {
	cells := make([]string, len(g.widths))
	for i, width := range g.widths {
		text, style := cell(i)
		if text = escape(text); g.cut && !g.number[i] || style == styleDim {
			text = runewidth.Truncate(text, width, "…")
		}
		if g.number[i] || i < len(cells)-1 {
			text = pad(text, width, g.number[i])
		}
		cells[i] = g.styled(style, text)
	}
	fmt.Fprintln(w, strings.Join(cells, strings.Repeat(" ", gridGap)))
}
