package sql

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/workspace"
)

// AllTables is the name of the table that holds the rows of all the others.
const AllTables = "t"

// Table is a source under a name.
type Table struct {
	// Name has only letters, digits and underscores.
	Name string
	// Alias is the file's name without its extension, where that differs and is free.
	Alias string
	workspace.Recipe
}

// Namer gives each source a table name of its own. The zero value is ready.
type Namer struct {
	taken map[string]bool // in lower case, as SQL ignores case
	last  map[string]int
}

// Table names a source after its file or directory, or a glob after the directory that it searches.
func (n *Namer) Table(recipe workspace.Recipe) Table {
	if n.taken == nil {
		n.taken, n.last = map[string]bool{AllTables: true}, map[string]int{}
	}
	stem := stemOf(recipe.Paths[0])
	base := strings.Join(strings.FieldsFunc(stem, func(r rune) bool { return !inWord(r) }), "_")
	if base == "" {
		base = "source"
	}
	table := Table{Name: base, Recipe: recipe}
	for !n.take(table.Name) {
		n.last[base]++
		table.Name = fmt.Sprintf("%s_%d", base, n.last[base]+1)
	}
	if stem != "" && n.take(stem) {
		table.Alias = stem
	}
	return table
}

func (n *Namer) take(name string) (free bool) {
	name = strings.ToLower(name)
	free, n.taken[name] = !n.taken[name], true
	return free
}

func stemOf(path string) string {
	if storage.IsWeb(path) {
		path = storage.Redact(path)
	} else if absolute, err := filepath.Abs(path); err == nil {
		path = filepath.ToSlash(absolute)
	}
	for _, name := range slices.Backward(strings.Split(path, "/")) {
		if format, _ := formats.OfPath(name); format != nil {
			name, _, _ = formats.SplitName(name)
		} else {
			name = strings.TrimSuffix(name, filepath.Ext(name))
		}
		if before, _, isGlob := strings.Cut(name, "*"); isGlob {
			name = strings.TrimRight(before, "-_. ")
		}
		if name != "" {
			return name
		}
	}
	return ""
}

func inWord(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

// mentions returns a test of whether a query may use a table. Tables that it cannot use are not
// even opened. A query that lists the tables, or computes a table's name, may use any.
func mentions(query string) func(name string) bool {
	if regexp.MustCompile(`(?i)\b(show\b|information_schema|duckdb_\w+|sqlite_\w+|pg_\w+|query_table|describe\s*;?\s*$|query\s*\()`).MatchString(query) {
		return func(string) bool { return true }
	}
	words := map[string]bool{}
	split := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !inWord(r) })
	}
	for _, word := range split(query) {
		words[word] = true
	}
	return func(name string) bool {
		return !slices.ContainsFunc(split(name), func(word string) bool { return !words[word] })
	}
}
