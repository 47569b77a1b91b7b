package render

import (
	"iter"

	"github.com/inlay/inlay/internal/column"
)

// Rows formats whole rows of one schema, and keeps buffers and formatted dictionaries from one
// batch to the next. It is for one goroutine.
type Rows struct {
	root   node
	blank  string // the row of a table without columns
	strips strips
	runs   []run
	ends   []int
}

// NewCSV returns Rows that are CSV lines, in which NULL is nothing and the empty string is "".
// It keeps about cacheBytes of formatted dictionaries at most.
func NewCSV(s *column.Schema, delimiter string, cacheBytes int) *Rows {
	p, fields := &planner{budget: cacheBytes}, make(nodes, len(s.Fields))
	for i, field := range s.Fields {
		f := frame{after: delimiter}
		if i == len(fields)-1 {
			f.after = "\n"
		}
		fields[i] = p.plan(field, style{delimiter: delimiter}, f, 0)
	}
	return &Rows{root: p.bundled(fields), blank: "\n"}
}

// CSVHeader is the line of names that goes above the rows of NewCSV.
func CSVHeader(s *column.Schema, delimiter string) (line []byte) {
	for i, field := range s.Fields {
		if i > 0 {
			line = append(line, delimiter...)
		}
		line = csvSpecial(delimiter).appendCSV(line, []byte(field.Name))
	}
	return append(line, '\n')
}

// NewJSON returns Rows that are JSON objects, each between before and after.
func NewJSON(s *column.Schema, before, after string, cacheBytes int) *Rows {
	p, f := &planner{budget: cacheBytes}, frame{before, after}
	return &Rows{root: p.planObject(s.Fields, f, 0), blank: f.around("{}")}
}

// Append appends every row of a batch.
func (r *Rows) Append(dst []byte, b *column.Batch) []byte {
	if len(b.Columns) == 0 {
		for range b.Rows {
			dst = append(dst, r.blank...)
		}
		return dst
	}
	for strip := range r.strips.of(b, 0, len(b.Columns)) {
		r.runs = r.root.format(r.runs[:0], strip)
		out := table{dst, r.ends[:0]}
		out.join(r.runs)
		dst, r.ends = out.data, out.ends
	}
	return dst
}

// strips cuts a batch into runs of rows whose text stays in the CPU's cache.
type strips struct {
	at    []column.Position
	views []column.Vector
}

// of yields views of a batch's columns from first up to end.
func (s *strips) of(b *column.Batch, first, end int) iter.Seq[[]column.Vector] {
	return func(yield func([]column.Vector) bool) {
		s.at, _ = column.Extend(s.at[:0], end-first)
		s.views, _ = column.Extend(s.views[:0], end-first)
		clear(s.at)
		step := stripRows(b.Columns[first:end], b.Rows)
		for left := b.Rows; left > 0; left -= step {
			for i := range s.at {
				s.views[i] = b.Columns[first+i].Next(b.Schema.Leaves[first+i], &s.at[i], min(step, left))
			}
			if !yield(s.views) {
				return
			}
		}
	}
}

// stripRows is enough rows to repay a visit to each column, unless the values are long.
func stripRows(columns []column.Vector, rows int) int {
	text := 1
	for i := range columns {
		if values := &columns[i].Values; values.Width == 0 {
			text += values.Size()
		}
	}
	textBytes := max(128<<10, 2048*len(columns))
	return max(min(max(8192/len(columns), 128), 512, rows*textBytes/text), 1)
}

// TextCells yields each row's number and the plain text of its cell, which is nil only for NULL
// and is valid until the next one. A struct, list or map is its JSON. f is a field of the
// batch's schema, at the top or within structs.
func TextCells(b *column.Batch, f *column.Field) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		var (
			cut   strips
			whole joined
			row   int
		)
		n := (&planner{budget: column.BatchBytes, firstLeaf: f.First}).plan(f, style{}, frame{}, 0)
		for strip := range cut.of(b, f.First, f.End) {
			whole.load(n, strip, "")
			for i := range int32(whole.count()) {
				cell := whole.piece(i)
				if cell = cell[:len(cell):len(cell)]; whole.runs[0].index[i] < 0 {
					cell = nil
				}
				if !yield(row, cell) {
					return
				}
				row++
			}
		}
	}
}
