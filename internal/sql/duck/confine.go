//go:build cgo && ((linux && (amd64 || arm64)) || darwin || (windows && amd64))

package duck

import (
	"regexp"
	"slices"
	"strings"

	api "github.com/duckdb/duckdb-go-bindings"

	"github.com/inlay/inlay/internal/errs"
)

// admit refuses a query that could change something. DuckDB's own confinement is not enough:
// a file that it may read it may also overwrite, and some table functions change settings.
func (s *session) admit(query string) error {
	selects := regexp.MustCompile(`(?i)^\s*explain\s+(analy[sz]e\s+)?`).ReplaceAllString(query, "")
	tree, err := s.syntaxOf(selects)
	if err != nil {
		return err
	}
	if tree["error"] == false {
		return admitFunctions(tree)
	}
	if tree["error_type"] == "parser" {
		// Parsing it again gives the message that points at the place.
		var statements api.ExtractedStatements
		defer api.DestroyExtracted(&statements)
		if _, err := s.parse(query, &statements); err != nil {
			return err
		}
	}
	return errs.Usagef("the workbench only reads: it runs SELECT, DESCRIBE, SUMMARIZE, SHOW and EXPLAIN, " +
		"and PIVOT with an IN list; use `inlay sql` for other statements")
}

// admitFunctions checks every call in a syntax tree.
func admitFunctions(tree syntaxNode) error {
	for _, node := range nodesOf(tree) {
		name, refused := functionName(node), false
		if node["type"] == "TABLE_FUNCTION" {
			name = functionName(node["function"])
			refused = !onlyReads(name)
		}
		// json_serialize_plan binds SQL that it is given as text, out of this check's sight.
		if refused || name == "json_serialize_plan" {
			return errs.Usagef("the workbench reads only the open sources, and does not run %s(); "+
				"drop the file on the page, or use `inlay sql`", name)
		}
	}
	return nil
}

func functionName(node any) string {
	call, _ := node.(syntaxNode)
	return strings.ToLower(text(call["function_name"]))
}

func onlyReads(tableFunction string) bool {
	return strings.HasPrefix(tableFunction, "parquet_") || slices.Contains([]string{
		"range", "generate_series", "unnest", "repeat", "repeat_row", "json_each", "json_tree", "read_parquet",
		"duckdb_columns", "duckdb_functions", "duckdb_keywords", "duckdb_settings", "duckdb_types", "duckdb_views",
		"pg_timezone_names", "pragma_table_info", "pragma_version",
	}, tableFunction)
}
