package csv

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/guess"
	"github.com/inlay/inlay/internal/parse"
)

// sample looks at the first rows cell by cell, for what takes more than a column's tally:
// the decimal mark of the input, the style of fixed columns, and what kept a column as text.
func (t *table) sample(l *layout) {
	tallies := make([]guess.Tally, len(t.columns))
	t.findings = make([]finding, len(t.columns))
	for i, col := range t.columns {
		if t.sheet && t.cells[col.position] == Fractions && t.options.DecimalComma == nil {
			tallies[i].RuleOutDecimalComma()
			t.findings[i].tally = tallies[i]
		}
		t.sampleColumn(col, l.records, &tallies[i])
	}
	t.rules.Survey(tallies)
	for i, col := range t.columns {
		f := &t.findings[i]
		if f.seen = t.start; col.fixed {
			f.reading, col.remarks = t.rules.Fit(&tallies[i], col.field.Type)
			continue
		}
		if t.sheet && t.cells[col.position] == OnlyText && t.options.DecimalComma == nil {
			if r, _ := t.rules.Decide(&tallies[i], ""); r.Style == guess.DecimalPoint || r.Style == guess.DecimalComma {
				col.remarks = []guess.Remark{guess.TextCells}
			}
			f.tally.RuleOutNumbers()
			tallies[i].RuleOutNumbers()
		}
		f.reading, _ = t.rules.Decide(&tallies[i], col.field.Name)
	}
}

func (t *table) sampleColumn(col *tableColumn, records []record, tally *guess.Tally) {
	var scratch []byte
	var first culprit
	cells, values, amounts, line := 0, 0, 0, t.start.line
	distinct := map[string]bool{}
	for _, r := range records {
		at := line
		if line = t.start.line + r.lines; r.width() != t.width {
			continue
		}
		text, null := t.unquote(r.fields[col.position], &scratch)
		if null || len(text) == 0 || slices.Contains(t.options.Nulls, string(text)) {
			continue
		}
		if cells++; len(text) < 1<<10 {
			distinct[string(text)] = true
		}
		if t.rules.Add(tally, text); !tally.Final() || t.rules.IsValue(text) {
			values++
		} else if guess.IsAmount(text) {
			amounts++
		}
		if tally.Final() && first.line == 0 {
			first = culprit{at, parse.Excerpt(text)}
		}
	}
	col.distinct = len(t.columns) > 32 && cells >= 32 && 20*len(distinct) > 19*cells
	if 2*(values+amounts) > cells {
		col.culprit = first
	}
}

// lookAhead tallies the first block, so that a small input is settled at once and
// the guess for a large one is good. Of a live input it takes only what has arrived.
func (t *table) lookAhead(ctx context.Context, h *head, stream *stream) error {
	rest := io.MultiReader(bytes.NewReader(h.text), stream.Reader)
	if h.ended {
		rest = bytes.NewReader(h.text)
	}
	c := t.newChopper(rest, t.start)
	if t.options.Live {
		stream.Reader, t.live = rest, stream
		arrived := h.text
		if !h.ended {
			arrived = arrived[:bytes.LastIndexAny(arrived, "\r\n")+1]
		}
		c.r, c.live = bytes.NewReader(arrived), false
	}
	if len(t.unsettled()) > 0 {
		if err := t.tallyFirstBlock(ctx, c); err != nil {
			return err
		}
	}
	if t.options.Live {
		t.fixGuesses()
	}
	t.schema = t.newSchema()
	return nil
}

// tallyFirstBlock leaves bad rows, and errors after the rows, to the read that meets them.
func (t *table) tallyFirstBlock(ctx context.Context, c *chopper) error {
	p := t.newPass(ctx, nil, t.unsettled())
	p.tolerant = true
	out := outcome{next: t.start}
	b, err := c.next()
	if err == nil {
		out = p.newWorker().run(b)
		blocks.Put(b)
	} else if err != io.EOF && !errors.As(err, new(*errs.Unsupported)) {
		return err
	}
	if err != nil && err != io.EOF || len(out.bad) > 0 && t.options.BadRow == nil {
		out.next = t.start
	} else if c.ended && len(c.tail) == 0 {
		out.next = theEnd
	}
	for i := range t.findings {
		if !t.columns[i].fixed {
			t.findings[i].reading = guess.Reading{Type: column.NullType}
		}
	}
	t.merge(p, &out)
	return nil
}

// fixGuesses ends the guessing, as a live input cannot be read again.
func (t *table) fixGuesses() {
	for i, col := range t.columns {
		if f := &t.findings[i]; !col.fixed {
			_, col.remarks = t.rules.Decide(&f.tally, col.field.Name)
			col.ignored = t.isHidden(i)
			if f.reading.Type == column.NullType && !col.ignored {
				f.reading.Type = column.StringType
			}
			f.reading, _ = t.rules.Fit(&f.tally, f.reading.Type)
		}
	}
	for i, col := range t.columns {
		if !col.fixed {
			col.field, col.fixed, col.frozen = column.Optional(col.field.Name, t.findings[i].reading.Type), true, true
		}
	}
}
