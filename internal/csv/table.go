package csv

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/guess"
	"github.com/inlay/inlay/internal/textin"
)

// table is a column.Source. What is above mu does not change once it is open.
type table struct {
	dialect
	input   textin.Input
	options textin.Options
	rules   guess.Rules
	columns []*tableColumn // in the order of the schema
	width   int            // fields in a row
	start   position       // of the first row
	keepAll bool           // rows of bare delimiters at the end are rows
	size    int            // of a block; 0 suits it to the width
	cells   []Cells        // of a sheet
	opened  []finding      // as Open left them

	mu       sync.Mutex
	findings []finding // one for each column
	schema   *column.Schema
	resume   bookmark
	live     *stream // of a live input, until it is read
}

type tableColumn struct {
	field    *column.Field // its type counts only if fixed
	position int           // in a row
	fixed    bool
	frozen   bool // fixed at the guess from the start of a live input
	round    bool // floats take the nearest value
	unnamed  bool
	ignored  bool // in no schema, and must be empty
	distinct bool // its first values do not repeat, in a table too wide to try a dictionary on each
	remarks  []guess.Remark

	// These are guarded by table.mu.
	culprit  culprit
	reported bool
}

// culprit is the cell that made text of a column of numbers or dates.
type culprit struct {
	line int64
	text string
}

// finding is what is known of a column.
type finding struct {
	tally   guess.Tally
	reading guess.Reading
	seen    position // the tally covers all before it
}

var theEnd = position{offset: math.MaxInt64}

// bookmark is where a read can go on: at a row, with some rows of NULLs before it held back.
type bookmark struct {
	position
	held int
}

func (t *table) blockBytes() int {
	// A wide table needs larger blocks to have enough rows in a batch.
	return cmp.Or(t.size, min(max(t.width/64, 1), 4)<<20)
}

func (t *table) isSettled(i int) bool {
	f := &t.findings[i]
	return t.columns[i].fixed || f.tally.Final() || f.seen == theEnd
}

func (t *table) unsettled() (columns []int) {
	for i := range t.columns {
		if !t.isSettled(i) {
			columns = append(columns, i)
		}
	}
	return columns
}

// visible counts the columns of the schema: all but those at the end with no name and no values.
func (t *table) visible() int {
	n := len(t.columns)
	for ; n > 1; n-- {
		if col := t.columns[n-1]; !col.ignored && (col.fixed || !col.unnamed || !t.findings[n-1].tally.Blank()) {
			break
		}
	}
	return n
}

func (t *table) isHidden(i int) bool { return t.columns[i].unnamed && i >= t.visible() }

func (t *table) newSchema() *column.Schema {
	fields := fieldsOf(t.columns[:t.visible()])
	for i, f := range fields {
		if !t.columns[i].fixed {
			fields[i] = column.Optional(f.Name, t.findings[i].reading.Type)
		}
	}
	return column.NewSchema(fields)
}

// merge adds the tallies of a block, and reports whether a column is now read differently.
func (t *table) merge(p *pass, out *outcome) (changed bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	visible := t.visible()
	for slot, i := range p.columns {
		col, f := t.columns[i], &t.findings[i]
		if col.fixed {
			continue
		}
		if before := f.tally; out.tallies != nil {
			if f.tally.Merge(&out.tallies[slot]); f.tally != before {
				was := f.reading
				f.reading, _ = t.rules.Decide(&f.tally, col.field.Name)
				changed = changed || f.reading != was
				if c := out.culprits[slot]; f.tally.Final() && was.Type != column.StringType && was.Type != column.NullType {
					col.culprit = c
				}
			}
		}
		if f.seen.offset >= p.from.offset && f.seen.offset < out.next.offset {
			f.seen = out.next
		}
	}
	if changed = changed || t.visible() != visible; changed {
		t.schema = t.newSchema()
	}
	return changed
}

func (t *table) Schema() *column.Schema {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.schema
}

// Restyled reports whether a field's text is read in another way than it was at first, though
// its type may be the same: 1.234 is a thousand once 1.234,5 has turned up.
func (t *table) Restyled(field int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.findings[field].reading != t.opened[field].reading
}

// Settle tallies the columns that are in doubt, from where the reads so far got to.
func (t *table) Settle(ctx context.Context) error {
	t.mu.Lock()
	columns, from := t.unsettled(), theEnd
	for _, i := range columns {
		if seen := t.findings[i].seen; seen.offset < from.offset {
			from = seen
		}
	}
	t.mu.Unlock()
	if len(columns) == 0 {
		return nil
	}
	p := t.newPass(ctx, nil, columns)
	if err := p.begin(ctx, from); err != nil {
		return err
	}
	defer p.close()
	for {
		out, err := p.outcomes.Next()
		switch {
		case err == io.EOF:
			t.merge(p, &outcome{next: theEnd})
			t.report(ctx)
			return nil
		case err != nil:
			return err
		case len(out.bad) > 0 && !p.tolerant:
			return out.bad[0].err
		}
		if t.merge(p, &out) {
			p.refresh()
		}
		if t.allFinal(columns) {
			t.report(ctx)
			return nil
		}
	}
}

func (t *table) allFinal(columns []int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !slices.ContainsFunc(columns, func(i int) bool { return !t.isSettled(i) })
}

func (t *table) Read(ctx context.Context, fields []int) (column.Reader, error) {
	return t.read(ctx, fields, bookmark{position: t.start})
}

// Resume implements column.Resumer.
func (t *table) Resume(ctx context.Context) (column.Reader, error) {
	t.mu.Lock()
	from := t.resume
	t.mu.Unlock()
	if from.line == 0 {
		return nil, errors.New("no read was stopped by a change of types")
	}
	return t.read(ctx, nil, from)
}

// stream is an open input, whose reads can be cut short.
type stream struct {
	io.Reader
	cancel context.CancelFunc
	closer io.Closer
}

func (t *table) openAt(ctx context.Context, offset int64) (*stream, error) {
	ctx, cancel := context.WithCancel(ctx)
	r, err := t.input.OpenAt(ctx, offset)
	if err != nil {
		cancel()
		return nil, err
	}
	return &stream{r, cancel, r}, nil
}

func (s *stream) close() {
	s.cancel()
	s.closer.Close()
}
