package columntest

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/inlay/inlay/internal/column"
)

// Rows spells each row, so that equal rows give equal text however they are batched or coded.
// A row is like `1 "a" null [2.5 3] {true 0x0a}`.
func Rows(batches ...*column.Batch) []string {
	var rows []string
	var cursor column.Cursor
	for _, b := range batches {
		cursor.Reset(b)
		for range b.Rows {
			rows = append(rows, spellAll(&cursor, b.Schema.Fields))
		}
	}
	return rows
}

func spellAll(c *column.Cursor, fields []*column.Field) string {
	parts := make([]string, len(fields))
	for i, f := range fields {
		parts[i] = spell(c, f)
	}
	return strings.Join(parts, " ")
}

func spell(c *column.Cursor, f *column.Field) string {
	switch {
	case c.Null(f):
		c.Skip(f)
		return "null"
	case f.Kind == column.Leaf:
		return spellValue(f.Type, c.Value(f))
	case f.Kind == column.Struct:
		return "{" + spellAll(c, f.Children) + "}"
	case c.Empty(f):
		c.Skip(f)
		return "[]"
	}
	entries := []string{spellAll(c, f.Children)}
	for c.More(f) {
		entries = append(entries, spellAll(c, f.Children))
	}
	return "[" + strings.Join(entries, " ") + "]"
}

func spellValue(t column.Type, value []byte) string {
	switch {
	case t.Physical == column.Boolean:
		return fmt.Sprint(value[0] != 0)
	case t.IsFloat():
		return fmt.Sprint(column.FloatOf(value))
	case t.Unsigned:
		return fmt.Sprint(uint64(column.IntOf(value)) & (math.MaxUint64 >> (64 - 8*len(value))))
	case t.Physical == column.Int32 || t.Physical == column.Int64:
		return fmt.Sprint(column.IntOf(value))
	case t.IsText():
		return fmt.Sprintf("%q", value)
	}
	return fmt.Sprintf("0x%x", value)
}

// Collect reads r to its end and returns its Rows.
func Collect(t testing.TB, r column.Reader) []string {
	t.Helper()
	var rows []string
	err := column.Each(r, func(b *column.Batch) error {
		rows = append(rows, Rows(b)...)
		b.Release()
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// Equal fails the test at the first row that differs.
func Equal(t testing.TB, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("row %d:\n got %s\nwant %s", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}
