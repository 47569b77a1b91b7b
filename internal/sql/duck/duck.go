// Package duck runs a query in embedded DuckDB and streams its result as batches. It uses the
// C interface, because the database/sql driver holds a whole result in memory and boxes each value.
package duck

import (
	"strings"

	"github.com/inlay/inlay/internal/storage"
)

// Config describes a database that lives for one query.
type Config struct {
	Threads int
	// Memory is DuckDB's limit in bytes; 0 leaves its default.
	Memory int64
	// SpillDir takes what does not fit in memory. DuckDB creates it if needed, and removes it.
	SpillDir string
	Views    []View
	// Audit, if set, is given the ranges that DuckDB has read from files, before any row that
	// rests on them is handed on. Its calls do not overlap, and its error ends the query.
	Audit func(reads map[string][]storage.Range) error
	// Confined allows only queries that change nothing, and that read no file but Readable.
	Confined bool
	Readable []string
	// Instants names the TIMESTAMP_NS columns that are in UTC, which DuckDB has no type for.
	Instants []string
	// Final says that the process ends after the query, and so frees the database faster than closing it would.
	Final bool
	// Progress receives the share of the query that is done, when DuckDB can tell.
	Progress func(fraction float64)
}

// View is a table that the query may use.
type View struct {
	Name string
	// Columns names what * stands for, if the view may leave out those that the query does not use.
	Columns []string
	// Rest is what follows "SELECT *".
	Rest string
}

// Literal quotes text as a string.
func Literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Identifier quotes the name of a table or a column.
func Identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// List quotes texts as a list of strings.
func List(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Literal(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
