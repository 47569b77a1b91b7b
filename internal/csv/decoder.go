package csv

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/guess"
	"github.com/inlay/inlay/internal/parse"
)

// decoder reads one column for one worker. A value that does not fit becomes NULL and is
// reported: a guessed type then changes, and for a fixed one the row is bad.
type decoder struct {
	dialect
	col      *tableColumn
	parser   *guess.Parser
	guessing bool
	tally    guess.Tally
	misfits  []misfit // of the window; only the first if guessing
	nested   *nestedDecoder
	padded   bool // a number has lost zeros in front

	nulls     []string
	nullSizes uint64 // a bit for the length of each, bare and quoted, modulo 64
	scratch   []byte
	def       []uint8

	// A dictionary is used for a whole block or not at all.
	dict        *dictionary
	budget      int
	rows, novel int // in this block
	plainBlocks int // before a dictionary is tried again
	failures    int

	// The fast path keeps what it saw in a form of its own, until tallyFastPaths.
	fast    fastPath
	escapes bool // of the block
	run     guess.Run
	moments parse.Moments
	day     knownDay
	// shapes has a bit for each number of digits in a double: from 0 before the mark, and from 32
	// after it. Bit 31 is a minus, and bit 30 a fraction that cannot be a group of thousands.
	shapes uint64
}

type misfit struct {
	from  int // where its row starts in the block
	text  string
	cause error
}

var (
	errRequired = errors.New("the value is missing, and the column does not allow NULL")
	errPadded   = errors.New("it would lose its zeros in front; the type was guessed from the first rows, so choose one with --type")
)

func (t *table) newDecoder(col *tableColumn, from *finding, budget int) *decoder {
	reading := from.reading
	d := &decoder{
		dialect: t.dialect, col: col, guessing: !col.fixed, nulls: t.options.Nulls, budget: budget,
		tally:  from.tally,
		parser: t.rules.NewParser(reading, col.round), fast: chooseFastPath(reading.Type),
	}
	if col.field.Kind != column.Leaf {
		d.nested = newNestedDecoder(col.field)
	}
	for _, word := range d.nulls {
		d.nullSizes |= 1<<(len(word)&63) | 1<<((len(word)+2+strings.Count(word, `"`))&63)
	}
	hasDigit := func(word string) bool { return strings.ContainsAny(word, "0123456789") }
	// A date format may give a number or an ISO date another meaning.
	if reading.Type != column.StringType && slices.ContainsFunc(d.nulls, hasDigit) ||
		reading.Type.Logical == column.Timestamp && t.rules.DateFormat != nil {
		d.fast = nil
	}
	if col.distinct {
		d.plainBlocks = retryAfter
	}
	return d
}

// retryAfter is the least number of blocks that are read plainly once a dictionary did not pay.
const retryAfter = 256

// startBlock chooses between a dictionary and plain values, by how the last block went.
func (d *decoder) startBlock() {
	if d.dict != nil {
		// A full dictionary starts again, which suits values that drift.
		full := d.dict.memory() > d.budget
		if 3*d.novel > 2*d.rows && d.rows > 32 || full && 8*d.novel > d.rows {
			d.plainBlocks = retryAfter << min(d.failures, 8)
			d.failures++
		}
		if full || d.plainBlocks > 0 {
			d.dict = nil
		}
	}
	if d.rows, d.novel = 0, 0; d.plainBlocks > 0 {
		d.plainBlocks--
	} else if d.dict == nil && d.nested == nil && d.budget > 0 {
		d.dict = newDictionary(d.parser.Type.Width(), d.budget)
	}
}

// decode appends the column of a window to the vectors of its leaves.
func (d *decoder) decode(w *window, out []column.Vector) {
	d.misfits, d.escapes = d.misfits[:0], w.escapes
	switch {
	case w.rows == 0:
	case d.nested != nil:
		d.decodeNested(w, out)
	case d.dict != nil:
		d.decodeCoded(w, &out[0])
	default:
		d.decodePlain(w, &out[0])
	}
}

// text returns the text of a field, unless the field is NULL in a column of any type.
func (d *decoder) text(field []byte) (text []byte, null bool) {
	text, null = d.unquote(field, &d.scratch)
	return text, null || d.isNullWord(text)
}

func (d *decoder) isNullWord(text []byte) bool {
	return slices.ContainsFunc(d.nulls, func(word string) bool { return word == string(text) })
}

// parse is the slow path. It appends the value of any field, and reports whether there is one.
func (d *decoder) parse(w *window, row int, field []byte, v *column.Values) (isValue, fits bool) {
	text, null := d.text(field)
	var err error
	switch {
	case null:
	case d.guessing && !d.tally.Final():
		v.Data, null, err = d.parser.AppendTallied(v.Data, text, &d.tally)
	default:
		size := len(v.Data)
		v.Data, null, err = d.parser.Append(v.Data, text)
		if !d.guessing && err == nil && parse.DropsZeros(bytes.TrimSpace(text), d.parser.Type) {
			if d.padded = !d.col.frozen; d.col.frozen {
				v.Data, err = v.Data[:size], parse.NewError(text, d.parser.Type, errPadded)
			}
		}
	}
	if null && !d.col.field.Nullable {
		err = errRequired
	}
	if err != nil || d.guessing && d.tally.Final() && d.parser.Type != column.StringType {
		d.report(w, row, text, err)
	}
	if isValue = !null && err == nil; isValue {
		v.EndValue()
	}
	return isValue, err == nil
}

func (d *decoder) report(w *window, row int, text []byte, cause error) {
	if !d.guessing || len(d.misfits) == 0 {
		d.misfits = append(d.misfits, misfit{w.rowStart(row), parse.Excerpt(text), cause})
	}
}

// readFast takes the fast path if there is one. Text has none while it may yet prove to be something else.
func (d *decoder) readFast(c cells, v *column.Values, row, end int) int {
	if d.fast == nil || d.parser.Type.Logical == column.String && d.guessing && !d.tally.Final() {
		return row
	}
	return d.fast(d, c, v, row, end)
}

func (d *decoder) decodePlain(w *window, v *column.Vector) {
	c, nulls, nullable := w.cells(d.col.position), false, d.col.field.Nullable
	for row := 0; row < w.rows; row++ {
		if row = d.readFast(c, &v.Values, row, w.rows); row == w.rows {
			break
		}
		from, size := c.span(row)
		if size > 0 || !nullable {
			if isValue, _ := d.parse(w, row, c.bytes(from, size), &v.Values); isValue {
				continue
			}
		}
		if !nulls {
			d.def, nulls = column.AppendLevel(d.def[:0], 1, w.rows), true
		}
		d.def[row] = 0
	}
	if nulls {
		copy(extendLevels(v, w.rows), d.def)
	} else {
		addValueLevels(v, w.rows)
	}
}

// extendLevels adds n entries to a vector, and returns their levels for the caller to set.
func extendLevels(v *column.Vector, n int) (levels []uint8) {
	v.Def, levels = column.Extend(column.AppendLevel(v.Def, 1, v.Len-len(v.Def)), n)
	v.Len += n
	return levels
}

func addValueLevels(v *column.Vector, n int) {
	if v.Len += n; len(v.Def) > 0 {
		v.Def = column.AppendLevel(v.Def, 1, n)
	}
}

func (d *decoder) decodeCoded(w *window, v *column.Vector) {
	c := w.cells(d.col.position)
	index, out := column.Extend(v.Index, w.rows)
	var all int32
	for row := 0; row < len(out); row++ {
		if _, size := c.span(row); size <= 8 {
			var found int32
			row, found = d.dict.lookup(c, out, row)
			if all |= found; row == len(out) {
				break
			}
		}
		out[row] = d.entry(w, c, row)
		all |= out[row]
	}
	d.rows += w.rows
	v.Index, v.Dict = index, d.dict.Dictionary
	if all >= 0 {
		addValueLevels(v, w.rows)
		return
	}
	if !d.col.field.Nullable {
		d.reportEmpty(w, c)
	}
	v.Index = index[:len(index)-w.rows+dropNulls(out, extendLevels(v, w.rows))]
}

// entry finds a field in the dictionary, or parses and adds it.
func (d *decoder) entry(w *window, c cells, row int) int32 {
	from, size := c.span(row)
	key, field := keyOf(c, from, size), c.bytes(from, size)
	entry, found := d.dict.find(key, field)
	if found {
		return entry
	}
	d.novel++
	entry = int32(d.dict.Len())
	isValue, fits := true, true
	if d.readFast(c, &d.dict.Values, row, row+1) == row {
		isValue, fits = d.parse(w, row, field, &d.dict.Values)
	}
	if !isValue {
		entry = nullEntry
	}
	if fits || d.guessing { // Every bad row has to be reported.
		d.dict.add(key, field, entry)
	}
	return entry
}

func (d *decoder) reportEmpty(w *window, c cells) {
	for row := range w.rows {
		if _, size := c.span(row); size == 0 {
			d.report(w, row, nil, errRequired)
		}
	}
}

// dropNulls moves the entries that are not NULL to the front, sets the levels, and counts the values.
func dropNulls(entries []int32, levels []uint8) (n int) {
	levels = levels[:len(entries)]
	for i, entry := range entries {
		level := uint32(^entry) >> 31
		entries[n], levels[i] = entry, uint8(level)
		n += int(level)
	}
	return n
}
