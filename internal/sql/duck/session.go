//go:build cgo && ((linux && (amd64 || arm64)) || darwin || (windows && amd64))

package duck

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	api "github.com/duckdb/duckdb-go-bindings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
)

// Available reports why this build has no SQL, and here it has.
func Available() error { return nil }

// Query runs the statements of a query, and calls use with the rows of the last one unless it
// gives none by its nature. The rows can be read once, and only until use returns.
func Query(ctx context.Context, config Config, query string, use func(column.Source) error) error {
	if strings.Contains(query, "\x00") {
		return errs.Usagef("the query holds a NUL character; write it as chr(0)")
	}
	s, err := open(config)
	if err != nil {
		return err
	}
	defer s.release(config)
	defer s.watch(ctx)()

	err = s.run(strings.Join(setup(config), ";\n"), discard)
	if err == nil && config.Confined {
		err = s.admit(query)
	}
	if err == nil {
		err = s.run(query, func(r *api.Result) error {
			if api.ResultReturnType(*r) == api.ResultTypeNothing {
				return discard(r)
			}
			if api.ResultStatementType(*r) == api.StatementTypeExplain {
				return usePlan(r, use)
			}
			rows, err := newResult(r, config.Instants)
			if err != nil {
				return err
			}
			defer rows.end()
			return use(rows)
		})
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

type session struct {
	db       api.Database
	conn     api.Connection
	progress func(float64)
}

func open(config Config) (*session, error) {
	settings := map[string]string{
		"autoinstall_known_extensions": "false",
		"autoload_known_extensions":    "false",
		"temp_directory":               config.SpillDir,
	}
	if config.Threads > 0 {
		settings["threads"] = strconv.Itoa(config.Threads)
	}
	if config.Memory > 0 {
		settings["memory_limit"] = fmt.Sprintf("%dB", config.Memory)
	}
	var options api.Config
	api.CreateConfig(&options)
	defer api.DestroyConfig(&options)
	for name, value := range settings {
		if api.SetConfig(options, name, value) == api.StateError {
			return nil, errs.Usagef("DuckDB does not accept %s as its %s", value, name)
		}
	}
	s := &session{progress: config.Progress}
	var message string
	if api.OpenExt(":memory:", &s.db, options, &message) == api.StateError || api.Connect(s.db, &s.conn) == api.StateError {
		s.close()
		return nil, fmt.Errorf("starting DuckDB: %s", message)
	}
	return s, nil
}

// release closes the database, unless the process will and no spill file is open, which Windows could not delete.
func (s *session) release(config Config) {
	if _, err := os.Stat(config.SpillDir); !config.Final || err == nil {
		s.close()
	}
}

func (s *session) close() {
	api.Disconnect(&s.conn)
	api.Close(&s.db)
}

func setup(config Config) []string {
	// DuckDB's default is so small that all threads but one wait for the reader.
	buffer := int64(32 << 20)
	if config.Memory > 0 {
		buffer = min(buffer, config.Memory/8)
	}
	statements := []string{
		"SET TimeZone = 'UTC'",
		"SET parquet_metadata_cache = true",
		fmt.Sprintf("SET streaming_buffer_size = '%dB'", buffer),
	}
	if config.Progress != nil {
		statements = append(statements, "SET enable_progress_bar_print = false", "SET enable_progress_bar = true")
	}
	statements = append(statements, config.Setup...)
	if config.Confined {
		statements = append(statements, "SET allowed_paths = "+List(config.Readable),
			"SET enable_external_access = false", "SET lock_configuration = true")
	}
	return statements
}

// watch reports progress, and interrupts DuckDB once ctx ends. It keeps interrupting,
// because the start of each statement clears the request.
func (s *session) watch(ctx context.Context) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(50 * time.Millisecond)
		defer ticker.Stop()
		for {
			select {
			case <-stopping:
				return
			case <-ticker.C:
			}
			if ctx.Err() != nil {
				api.Interrupt(s.conn)
			} else if s.progress != nil {
				state := api.QueryProgress(s.conn)
				if percent, _, _ := api.QueryProgressTypeMembers(&state); percent > 0 {
					s.progress(percent / 100)
				}
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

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
	}
	return err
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
