package csv

import (
	"bytes"
	"slices"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/guess"
)

// layout is one way to see the start of an input as a table.
type layout struct {
	dialect
	rules   *guess.Rules
	records []record
	first   int // the header, or the first row of a table without one; len(records) if all are blank
}

// mostTitleRows is how far down a header is looked for.
const mostTitleRows = 30

func isDelimiter(c byte) bool {
	alphanumeric := c-'0' < 10 || c|0x20-'a' < 26
	return c < 0x80 && c != 0 && c != '"' && !isBreak(c) && !alphanumeric
}

// parseDelimiter reads the value of --delimiter: one ASCII character, \t or tab. It returns 0 for "".
func parseDelimiter(option string) (byte, error) {
	switch {
	case option == "":
		return 0, nil
	case option == `\t` || option == "tab":
		return '\t', nil
	case len(option) == 1 && isDelimiter(option[0]):
		return option[0], nil
	}
	return 0, errs.Usagef(`the delimiter %q is not one ASCII character other than a letter, a digit, a quote or a line end; write \t for a tab`, option)
}

// bestLayout tries each usual delimiter, unless one is given, and takes the one under which most
// rows are as wide as the header. Commas come late, as they are often part of numbers or text.
func (t *table) bestLayout(h *head, given byte) (best *layout) {
	candidates := []byte{'\t', ';', ',', '|'}
	fallback := byte(',')
	if given != 0 {
		candidates, fallback = nil, given
	} else if t.options.ImpliedDelimiter != "" {
		fallback = t.options.ImpliedDelimiter[0]
		if l := t.tryLayout(h, fallback); l.score() > 0 {
			return l
		}
	} else if comma := t.options.DecimalComma; comma != nil && *comma {
		fallback = ';'
	}
	most := 0
	for _, delimiter := range candidates {
		if bytes.IndexByte(h.text, delimiter) >= 0 {
			l := t.tryLayout(h, delimiter)
			if score := l.score(); score > most {
				best, most = l, score
			}
		}
	}
	if best == nil {
		best = t.tryLayout(h, fallback)
	}
	return best
}

func (t *table) tryLayout(h *head, delimiter byte) *layout {
	l := &layout{dialect: dialect{delimiter, t.options.Delimiter == "" && delimiter != '\t', t.sheet}, rules: &t.rules}
	l.find(h, t)
	if l.spaced && !l.isSpaced() {
		l.spaced = false
		if bytes.Contains(h.text, []byte(` "`)) { // Nothing else is cut differently.
			l.find(h, t)
		}
	}
	return l
}

func (l *layout) find(h *head, t *table) {
	l.records, l.first = h.records(l.dialect), 0
	// Where there are no titles, a row of bare delimiters is a row or a header, and a blank line may be a NULL.
	titled := t.options.SkipRows == nil && t.options.Schema == nil && !t.options.NoHeader
	for ; l.first < len(l.records); l.first++ {
		if r := &l.records[l.first]; l.filled(r) > 0 || !titled && r.width() > 1 {
			break
		}
	}
	if titled && l.first < len(l.records) {
		l.first = l.findHeader()
	}
}

// score counts the rows that are as wide as the first, if that has a delimiter.
func (l *layout) score() (n int) {
	rest := l.records[l.first:]
	for i := range rest {
		if rest[i].width() > 1 && rest[i].width() == rest[0].width() && !rest[i].flawed {
			n++
		}
	}
	return n
}

// isSpaced reports whether every delimiter is followed by a space, a quote or nothing, and
// in the first row some by a space.
func (l *layout) isSpaced() bool {
	rest := l.records[l.first:]
	startsWithSpace := func(field []byte) bool { return len(field) > 0 && field[0] == ' ' }
	return len(rest) > 0 && slices.ContainsFunc(rest[0].fields[1:], startsWithSpace) && !slices.ContainsFunc(rest, func(r record) bool {
		return slices.ContainsFunc(r.fields[1:], func(field []byte) bool { return len(field) > 0 && field[0] != ' ' && field[0] != '"' })
	})
}

// cell returns a field's text, without spaces around it.
func (l *layout) cell(field []byte) []byte {
	var scratch []byte
	text, _ := l.unquote(bytes.TrimLeft(field, " "), &scratch)
	return bytes.TrimSpace(text)
}

func (l *layout) filled(r *record) (n int) {
	for _, field := range r.fields {
		n += bit(len(l.cell(field)) > 0)
	}
	return n
}

func (l *layout) isValue(field []byte) bool { return l.rules.IsValue(l.cell(field)) }

// findHeader returns the first row that is not blank, unless that looks like a title and a later
// row like a header. Taking a header for a title would lose a row, so that needs evidence.
func (l *layout) findHeader() int {
	for h := l.first + 1; h < min(len(l.records), l.first+mostTitleRows); h++ {
		if (l.followsTitles(h) || l.namesOneColumn(h)) && l.isHeader(h) {
			return h
		}
	}
	return l.first
}

// followsTitles reports whether no row above h could belong to a table that row h is part of.
func (l *layout) followsTitles(h int) bool {
	header := &l.records[h]
	names, apart := l.filled(header), l.filled(&l.records[h-1]) == 0
	evident := true // the rows above cannot be a header, whatever is below
	for i := l.first; i < h; i++ {
		r := &l.records[i]
		filled, lead := l.filled(r), l.cell(r.fields[0])
		padded := r.width() == header.width()
		comment := bytes.HasPrefix(lead, []byte("#")) && (!padded || filled == 1)
		switch {
		case filled == 0 || comment || apart && (!padded || bytes.HasSuffix(lead, []byte(":"))):
		case filled >= names:
			return false
		case padded && 2*filled > names && l.filled(&record{fields: r.fields[:filled]}) < filled:
			return false // a header with an unnamed column
		case !padded || filled > 1 || names < 3 || len(lead) == 0:
			evident = false
		}
	}
	return names > 1 && (evident || apart || l.namesValues(h))
}

// namesOneColumn reports whether row h is the one word between a title and a column of values.
// The title needs a # or a blank line after it, or it could be the header and row h a unit.
func (l *layout) namesOneColumn(h int) bool {
	header, above := &l.records[h], &l.records[h-1]
	isText := func(r record) bool { return r.width() != 1 || l.filled(&r) > 0 && !l.isValue(r.fields[0]) }
	return header.width() == 1 && l.filled(header) == 1 && !guess.IsNullWord(l.cell(header.fields[0])) &&
		(l.filled(above) == 0 || bytes.HasPrefix(l.cell(above.fields[0]), []byte("#"))) &&
		!slices.ContainsFunc(l.records[l.first:h], func(r record) bool { return l.isValue(r.fields[0]) }) &&
		l.namesValues(h) && !slices.ContainsFunc(l.records[h+1:], isText)
}

// isHeader reports whether row h has names for nearly all the columns of the rows below it.
func (l *layout) isHeader(h int) bool {
	header := &l.records[h]
	isData := func(field []byte) bool { return l.isValue(field) && !isYear(l.cell(field)) }
	if header.flawed || l.isValue(header.fields[0]) || slices.ContainsFunc(header.fields, isData) {
		return false
	}
	matching, others, widest := 0, 0, 0
	for i := h + 1; i < len(l.records); i++ {
		switch r := &l.records[i]; {
		case r.width() == header.width():
			matching, widest = matching+1, max(widest, l.filled(r))
		case l.filled(r) > 0:
			others++
		}
	}
	return 2*others <= matching && l.filled(header) >= widest-1
}

// isYear allows for tables with a column for each year.
func isYear(text []byte) bool {
	return len(text) == 4 && (bytes.HasPrefix(text, []byte("19")) || bytes.HasPrefix(text, []byte("20")))
}

// namesValues reports whether some column has mostly numbers, dates or booleans below row h.
func (l *layout) namesValues(h int) bool {
	width := l.records[h].width()
	below := l.records[h+1 : min(len(l.records), h+9)]
	for c := range min(width, 100) {
		balance := 0
		for _, r := range below {
			if r.width() == width && len(l.cell(r.fields[c])) > 0 {
				balance += 2*bit(l.isValue(r.fields[c])) - 1
			}
		}
		if balance > 0 {
			return true
		}
	}
	return false
}
