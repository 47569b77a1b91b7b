//go:build cgo && ((linux && (amd64 || arm64)) || darwin || (windows && amd64))

package duck

import (
	"cmp"
	"errors"
	"strings"

	api "github.com/duckdb/duckdb-go-bindings"

	"github.com/inlay/inlay/internal/errs"
)

// parse splits a text into statements, which the caller destroys even after an error.
func (s *session) parse(text string, statements *api.ExtractedStatements) (api.IdxT, error) {
	count := api.ExtractStatements(s.conn, text, statements)
	if count > 0 {
		return count, nil
	}
	if message := api.ExtractStatementsError(*statements); message != "" {
		return 0, failure(message)
	}
	return 0, errs.Usagef("the query is empty")
}

// run executes each statement of a text, and hands the result of the last to use.
func (s *session) run(text string, use func(*api.Result) error) error {
	var statements api.ExtractedStatements
	defer api.DestroyExtracted(&statements)
	count, err := s.parse(text, &statements)
	for i := api.IdxT(0); i < count && err == nil; i++ {
		if i == count-1 {
			return s.execute(statements, i, use)
		}
		err = s.execute(statements, i, discard)
		err = cmp.Or(s.log.check(), err)
	}
	return err
}

func (s *session) runAll(statements []string) error {
	return s.run(strings.Join(statements, ";\n"), discard)
}

func (s *session) execute(statements api.ExtractedStatements, i api.IdxT, use func(*api.Result) error) error {
	var prepared api.PreparedStatement
	defer api.DestroyPrepare(&prepared)
	if api.PrepareExtractedStatement(s.conn, statements, i, &prepared) == api.StateError {
		return failure(api.PrepareError(prepared))
	}
	if api.PreparedStatementType(prepared) == api.StatementTypeLoad {
		return errs.Unsupportedf("inlay installs and loads no DuckDB extension; parquet, json and icu are built in")
	}
	var result api.Result
	defer api.DestroyResult(&result)
	//nolint:staticcheck // Deprecated, but the only call that does not hold the whole result.
	if api.ExecutePreparedStreaming(prepared, &result) == api.StateError {
		return failure(api.ResultError(&result))
	}
	return use(&result)
}

// eachChunk calls do with the next chunks of a result while it returns true, and reports whether any is left.
func eachChunk(r *api.Result, do func(api.DataChunk) bool) (more bool, err error) {
	for {
		chunk := api.FetchChunk(*r)
		if chunk.Ptr == nil {
			if message := api.ResultError(r); message != "" {
				return false, failure(message)
			}
			return false, nil
		}
		more := do(chunk)
		api.DestroyDataChunk(&chunk)
		if !more {
			return true, nil
		}
	}
}

// discard reads a result to its end, which is when a streamed statement has taken effect.
func discard(r *api.Result) error {
	_, err := eachChunk(r, func(api.DataChunk) bool { return true })
	return err
}

// failure replaces the advice in DuckDB's messages that does not hold here.
func failure(message string) error {
	message = strings.TrimSpace(message)
	first, _, _ := strings.Cut(message, "\n")
	switch {
	case strings.HasPrefix(message, "Out of Memory Error"):
		message = first + "\nthe query needs more memory; raise --memory or lower --threads"
	case strings.Contains(message, "\nINSTALL "):
		message = first + "\ninlay loads no DuckDB extension; name a URL or a spreadsheet as a source instead"
	}
	return errors.New(message)
}
