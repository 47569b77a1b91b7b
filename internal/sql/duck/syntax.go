//go:build cgo && ((linux && (amd64 || arm64)) || darwin || (windows && amd64))

package duck

import (
	"cmp"
	"encoding/json"

	api "github.com/duckdb/duckdb-go-bindings"
)

// syntaxNode is an object in the tree that DuckDB's parser makes of a query.
type syntaxNode = map[string]any

// syntaxOf returns a tree whose "error" is false if the query has only SELECT statements.
func (s *session) syntaxOf(query string) (tree syntaxNode, err error) {
	err = s.run("SELECT json_serialize_sql("+Literal(query)+", skip_null := true, skip_empty := true)", func(r *api.Result) (err error) {
		_, fetchErr := eachChunk(r, func(chunk api.DataChunk) bool {
			err = json.Unmarshal(stringAt(api.VectorGetData(api.DataChunkGetVector(chunk, 0)), 0), &tree)
			return true
		})
		return cmp.Or(fetchErr, err)
	})
	return tree, err
}

// nodesOf lists every node of a tree.
func nodesOf(tree any) (nodes []syntaxNode) {
	for rest := []any{tree}; len(rest) > 0; rest = rest[1:] {
		switch value := rest[0].(type) {
		case []any:
			rest = append(rest, value...)
		case syntaxNode:
			nodes = append(nodes, value)
			for _, child := range value {
				rest = append(rest, child)
			}
		}
	}
	return nodes
}
