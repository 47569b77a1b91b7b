package compare

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/render"
)

// A speller appends text that is the same for equal values of different types, such as
// 1.50 and 1.5, or a date and its midnight, and differs for all others.
type speller func(dst []byte, c *column.Cursor) []byte

// newSpeller is for a field that is not NULL where the cursor stands. Nested values are written much as in
// JSON. If loose is set, a struct can equal a map, or a struct that has other members only as NULLs.
func newSpeller(f *column.Field, loose bool) speller {
	switch f.Kind {
	case column.Leaf:
		spell := leafSpeller(f.Type)
		return func(dst []byte, c *column.Cursor) []byte { return spell(dst, c.Value(f)) }
	case column.Struct:
		return structSpeller(f, loose)
	}
	return entriesSpeller(f, loose)
}

// memberSpeller is for a value inside another. It writes NULL, and quotes what is not a number, a boolean or JSON.
func memberSpeller(f *column.Field, loose bool) speller {
	spell, t := newSpeller(f, loose), f.Type
	bare := f.Kind != column.Leaf || t.IsInteger() || t.IsFloat() || t.Logical == column.Decimal ||
		t.Physical == column.Boolean || t.Logical == column.JSON
	var text []byte
	return func(dst []byte, c *column.Cursor) []byte {
		switch {
		case c.Null(f):
			c.Skip(f)
			return append(dst, "null"...)
		case bare:
			return spell(dst, c)
		}
		text = spell(text[:0], c)
		return strconv.AppendQuote(dst, string(text))
	}
}

func structSpeller(f *column.Field, loose bool) speller {
	// Members have leaves of their own, so they can be read in any order.
	members := slices.SortedStableFunc(slices.Values(f.Children), func(a, b *column.Field) int {
		return bytes.Compare([]byte(strconv.Quote(a.Name)+":"), []byte(strconv.Quote(b.Name)+":"))
	})
	names, spellers := make([]string, len(members)), make([]speller, len(members))
	for i, member := range members {
		names[i], spellers[i] = strconv.Quote(member.Name)+":", memberSpeller(member, loose)
	}
	return func(dst []byte, c *column.Cursor) []byte {
		dst = append(dst, '{')
		for i, member := range members {
			if loose && c.Null(member) {
				c.Skip(member)
			} else {
				dst = append(spellers[i](append(dst, names[i]...), c), ',')
			}
		}
		return append(bytes.TrimSuffix(dst, []byte{','}), '}')
	}
}

// entriesSpeller writes a list in order, and a map in the order of its keys.
func entriesSpeller(f *column.Field, loose bool) speller {
	value := f.Children[len(f.Children)-1]
	spellValue := memberSpeller(value, loose)
	if f.Kind == column.List || len(f.Children) == 1 {
		return func(dst []byte, c *column.Cursor) []byte {
			if c.Empty(f) {
				c.Skip(f)
				return append(dst, "[]"...)
			}
			for dst = spellValue(append(dst, '['), c); c.More(f); {
				dst = spellValue(append(dst, ','), c)
			}
			return append(dst, ']')
		}
	}
	spellKey := newSpeller(f.Children[0], loose)
	return func(dst []byte, c *column.Cursor) []byte {
		if c.Empty(f) {
			c.Skip(f)
			return append(dst, "{}"...)
		}
		var entries [][]byte
		for more := true; more; more = c.More(f) {
			key := "null"
			if c.Null(f.Children[0]) {
				c.Skip(f.Children[0])
			} else {
				key = strconv.Quote(string(spellKey(nil, c)))
			}
			if loose && c.Null(value) {
				c.Skip(value)
			} else {
				entries = append(entries, spellValue([]byte(key+":"), c))
			}
		}
		slices.SortFunc(entries, bytes.Compare)
		return append(append(append(dst, '{'), bytes.Join(entries, []byte{','})...), '}')
	}
}

func leafSpeller(t column.Type) func(dst, value []byte) []byte {
	text := render.Text(t)
	switch {
	case t.IsFloat():
		return func(dst, value []byte) []byte {
			start := len(dst)
			dst = text(dst, value)
			if x, err := strconv.ParseFloat(string(dst[start:]), 64); err == nil && !math.IsInf(x, 0) && !math.IsNaN(x) {
				return strconv.AppendFloat(dst[:start], x, 'f', -1, 64)
			}
			return dst
		}
	case t.Logical == column.Decimal || t.Unit != 0 || t.Physical == column.Int96:
		return func(dst, value []byte) []byte {
			start := len(dst)
			dst = text(dst, value)
			spelled, zoned := bytes.CutSuffix(dst[start:], []byte{'Z'})
			if bytes.IndexByte(spelled, '.') >= 0 {
				spelled = bytes.TrimSuffix(bytes.TrimRight(spelled, "0"), []byte{'.'})
			}
			if zoned {
				return append(dst[:start+len(spelled)], 'Z')
			}
			return dst[:start+len(bytes.TrimSuffix(spelled, []byte("T00:00:00")))]
		}
	}
	return text
}
