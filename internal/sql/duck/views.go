//go:build cgo && ((linux && (amd64 || arm64)) || darwin || (windows && amd64))

package duck

import (
	"slices"
	"strings"
)

// wideColumns is the width from which binding every column of a view costs more than parsing the query twice.
const wideColumns = 100

// createViews returns the statements for views that have the used columns, or all if used is nil.
func createViews(views []View, used map[string]bool) (statements []string) {
	for _, view := range views {
		columns := []string{"*"}
		if used != nil && len(view.Columns) >= wideColumns {
			columns = []string{Identifier(view.Columns[0])} // A view needs one.
			for _, name := range view.Columns[1:] {
				if used[strings.ToLower(name)] {
					columns = append(columns, Identifier(name))
				}
			}
		}
		statements = append(statements, "CREATE OR REPLACE VIEW "+Identifier(view.Name)+" AS SELECT "+strings.Join(columns, ", ")+view.Rest)
	}
	return statements
}

// usedColumns returns the lower-case names that a query may use as columns of wide views,
// or nil if it may use any.
func (s *session) usedColumns(query string, views []View) map[string]bool {
	if !slices.ContainsFunc(views, func(v View) bool { return len(v.Columns) >= wideColumns }) {
		return nil
	}
	tree, err := s.syntaxOf(query)
	if err != nil || tree["error"] != false {
		return nil // Running it will tell if it is wrong.
	}
	used, values, tables := map[string]bool{}, map[string]bool{}, map[string]bool{}
	nodes := nodesOf(tree)
	for _, node := range nodes {
		if usesUnnamedColumns(node) || node["type"] == "BASE_TABLE" && !isOwnTable(node, views, nodes) {
			return nil
		}
		// The schema of a function is its first argument in `name.upper()`.
		for _, key := range []string{"column_names", "using_columns", "catalog", "schema"} {
			names := lowerNames(node[key])
			for i, name := range names {
				used[name], values[name] = true, values[name] || i == len(names)-1
			}
		}
		if node["type"] == "BASE_TABLE" || node["type"] == "JOIN" {
			for _, name := range lowerNames([]any{node["table_name"], node["alias"]}) {
				tables[name] = true
			}
		}
	}
	for name := range tables {
		if values[name] { // A table as a value is a struct of all its columns.
			return nil
		}
	}
	return used
}

// isOwnTable reports whether a table is a view or is defined by WITH. Another may describe the views' columns.
func isOwnTable(table syntaxNode, views []View, nodes []syntaxNode) bool {
	name := text(table["table_name"])
	return text(table["schema_name"]) == "" &&
		(slices.ContainsFunc(views, func(v View) bool { return strings.EqualFold(v.Name, name) }) ||
			slices.ContainsFunc(nodes, func(n syntaxNode) bool { return strings.EqualFold(text(n["key"]), name) }))
}

func usesUnnamedColumns(node syntaxNode) bool {
	return node["ref_type"] == "NATURAL" || node["column_name_alias"] != nil ||
		slices.Contains([]string{"STAR", "POSITIONAL_REFERENCE", "PIVOT", "SHOW_REF", "TABLE_FUNCTION"}, text(node["type"]))
}

func text(value any) string {
	s, _ := value.(string)
	return s
}

// lowerNames takes a name or a list of them.
func lowerNames(value any) (names []string) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, item := range list {
		if name := text(item); name != "" {
			names = append(names, strings.ToLower(name))
		}
	}
	return names
}
