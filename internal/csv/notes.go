package csv

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/guess"
	"github.com/inlay/inlay/internal/parse"
	"github.com/inlay/inlay/internal/work"
)

// mostNamed is how many columns one note names, and how many get a note of their own.
const mostNamed = 5

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func listColumns(names []string) string {
	quoted := make([]string, min(len(names), mostNamed))
	for i := range quoted {
		quoted[i] = strconv.Quote(names[i])
	}
	list := strings.Join(quoted, ", ")
	switch {
	case len(names) == 1:
		return "column " + list
	case len(names) > mostNamed:
		list += fmt.Sprintf(" and %d more", len(names)-mostNamed)
	}
	return "columns " + list
}

// causeOf is a bad row's error without its file and line.
func causeOf(err *errs.Data) error { return &errs.Data{Column: err.Column, Err: err.Err} }

func (t *table) noteLayout(ctx context.Context, h *head, l *layout, renamed []string) {
	name := t.input.Name
	if l.first > 0 && l.first < len(l.records) && !t.options.NoHeader {
		title := slices.IndexFunc(l.records, func(r record) bool { return l.filled(&r) > 0 })
		what := ""
		if title >= 0 && title < l.first {
			line := bytes.Trim(bytes.Join(l.records[title].fields, []byte{l.delimiter}), string(l.delimiter))
			what = fmt.Sprintf(", starting with %q", parse.Excerpt(line))
		}
		lines := l.records[l.first-1].lines
		work.Notef(ctx, "%s: skipped %s above the header on line %d%s; --skip-rows sets how many",
			name, count(int(lines), "line"), h.at.line+lines, what)
	}
	if t.options.Delimiter == "" && l.delimiter != cmp.Or(t.options.ImpliedDelimiter, ",")[0] && t.width > 1 {
		work.Notef(ctx, "%s: fields are separated by %q; --delimiter sets another", name, l.delimiter)
	}
	if l.spaced {
		work.Notef(ctx, "%s: the spaces after each separator are dropped; --delimiter keeps them", name)
	}
	if t.options.NoHeader || t.options.Schema != nil {
		return
	}
	if len(renamed) > 0 {
		work.Notef(ctx, "%s: the header repeats a name, so it has %s", name, listColumns(renamed))
	}
	header := &l.records[l.first]
	values := 0
	for _, field := range header.fields {
		values += bit(l.isValue(field) && !isYear(l.cell(field)))
	}
	if 2*values >= header.width() {
		work.Notef(ctx, "%s: the header looks like data; --no-header reads it as a row", name)
	}
}

// report names the guesses about the columns that are settled.
func (t *table) report(ctx context.Context) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var order []guess.Remark
	columns, blamed, visible := map[guess.Remark][]string{}, 0, t.visible()
	for i, col := range t.columns[:visible] {
		if !t.isSettled(i) || col.reported {
			continue
		}
		col.reported = true
		remarks, tally := col.remarks, &t.findings[i].tally
		if !col.fixed && remarks == nil {
			_, remarks = t.rules.Decide(tally, col.field.Name)
		}
		for _, remark := range remarks {
			if columns[remark] == nil {
				order = append(order, remark)
			}
			columns[remark] = append(columns[remark], col.field.Name)
		}
		if col.culprit.line > 0 && tally.Final() {
			if blamed++; blamed <= mostNamed {
				work.Notef(ctx, "%s: column %q is kept as text because of %q on line %d; to give it a type, use --type with --null or --bad-rows",
					t.input.Name, col.field.Name, col.culprit.text, col.culprit.line)
			}
		}
	}
	if blamed > mostNamed {
		work.Notef(ctx, "%s: such values also keep %s as text", t.input.Name, count(blamed-mostNamed, "other column"))
	}
	for _, remark := range order {
		work.Notef(ctx, "%s: %s: %s", t.input.Name, listColumns(columns[remark]), remark)
	}
	if visible < len(t.columns) && t.isSettled(len(t.columns)-1) {
		work.Notef(ctx, "%s: skipped %s with no name and no values at the end of each row", t.input.Name, count(len(t.columns)-visible, "column"))
	}
}
