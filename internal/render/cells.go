package render

import (
	"iter"

	"github.com/inlay/inlay/internal/column"
)

// TextCells yields each row's number and the plain text of its cell, which is nil only for NULL
// and is valid until the next one. A struct, list or map is its JSON. f is a field of the
// batch's schema, at the top or within structs.
func TextCells(b *column.Batch, f *column.Field) iter.Seq2[int, []byte] { return cells(b, f, false) }

// JSONCells is TextCells in JSON, where NULL is null. A map is an object with its keys as text.
func JSONCells(b *column.Batch, f *column.Field) iter.Seq2[int, []byte] { return cells(b, f, true) }

func cells(b *column.Batch, f *column.Field, asJSON bool) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		var c column.Cursor
		c.Reset(b)
		text := make([]byte, 0, 64)
		for row := range b.Rows {
			var cell []byte
			switch {
			case !asJSON && c.Null(f):
				c.Skip(f)
			case !asJSON && f.Kind == column.Leaf:
				text = Text(f.Type)(text[:0], c.Value(f))
				cell = text
			default:
				text = appendField(text[:0], &c, f)
				cell = text
			}
			if !yield(row, cell) {
				return
			}
		}
	}
}

func appendField(dst []byte, c *column.Cursor, f *column.Field) []byte {
	switch {
	case c.Null(f):
		c.Skip(f)
		return append(dst, "null"...)
	case f.Kind == column.Leaf:
		return JSON(f.Type)(dst, c.Value(f))
	case f.Kind == column.Struct:
		mark := byte('{')
		for _, child := range f.Children {
			dst = appendField(append(AppendQuoted(append(dst, mark), []byte(child.Name)), ':'), c, child)
			mark = ','
		}
		return append(dst, '}')
	}
	brackets := "[]"
	if f.Kind == column.Map {
		brackets = "{}"
	}
	if c.Empty(f) {
		c.Skip(f)
		return append(dst, brackets...)
	}
	for mark := brackets[0]; mark != ',' || c.More(f); mark = ',' {
		dst = append(dst, mark)
		if start := len(dst); f.Kind == column.Map {
			if dst = appendField(dst, c, f.Children[0]); dst[start] != '"' {
				dst = AppendQuoted(dst[:start], []byte(string(dst[start:])))
			}
			dst = append(dst, ':')
		}
		dst = appendField(dst, c, f.Children[len(f.Children)-1])
	}
	return append(dst, brackets[1])
}
