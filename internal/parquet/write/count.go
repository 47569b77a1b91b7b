package write

import "github.com/inlay/inlay/internal/parquet"

// NumRowGroups counts the row groups that are finished.
func (w *Writer) NumRowGroups() int { return len(w.layout.groupRanges) }

// Small reports whether a Writer with default options joins the span to a small neighbour.
func Small(s parquet.Span) bool { return new(Options).small(s) }
