//go:build cgo && ((linux && (amd64 || arm64)) || darwin || (windows && amd64))

package duck

import (
	"cmp"
	"context"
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

	// Damage is the cause of whatever else DuckDB made of it.
	err = s.query(config, query, use)
	if err = cmp.Or(s.log.check(), err); err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (s *session) query(config Config, query string, use func(column.Source) error) error {
	used := s.usedColumns(query, config.Views)
	if err := s.runAll(setup(config, createViews(config.Views, used))); err != nil {
		return err
	}
	if config.Confined {
		if err := s.admit(query); err != nil {
			return err
		}
	}
	deliver := func(r *api.Result) error { return s.deliver(r, config.Instants, use) }
	err := s.run(query, deliver)
	if used != nil && err != nil && strings.HasPrefix(err.Error(), "Binder Error") {
		// For a misspelt name, DuckDB should suggest others from all the columns.
		if err = s.runAll(createViews(config.Views, nil)); err == nil {
			err = s.run(query, deliver)
		}
	}
	return err
}

func (s *session) deliver(r *api.Result, instants []string, use func(column.Source) error) error {
	if api.ResultReturnType(*r) == api.ResultTypeNothing {
		return discard(r)
	}
	if api.ResultStatementType(*r) == api.StatementTypeExplain {
		return usePlan(r, use)
	}
	rows, err := newResult(r, instants, s.log.check)
	if err != nil {
		return err
	}
	defer rows.end()
	return use(rows)
}

type session struct {
	db       api.Database
	conn     api.Connection
	progress func(float64)
	log      readLog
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
	s := &session{progress: config.Progress, log: readLog{audit: config.Audit}}
	var message string
	if api.OpenExt(":memory:", &s.db, options, &message) == api.StateError || api.Connect(s.db, &s.conn) == api.StateError {
		s.close()
		return nil, fmt.Errorf("starting DuckDB: %s", message)
	}
	if config.Audit == nil {
		return s, nil
	}
	if err := s.log.attach(s.db); err != nil {
		s.close()
		return nil, fmt.Errorf("starting DuckDB: %w", err)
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
	s.log.release()
}

func setup(config Config, views []string) []string {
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
	if statements = append(statements, views...); config.Audit != nil {
		statements = append(statements, startLogging)
	}
	if config.Confined {
		statements = append(statements, "SET allowed_paths = "+List(config.Readable),
			"SET enable_external_access = false", "SET lock_configuration = true")
	}
	return statements
}

// watch reports progress, and interrupts DuckDB once ctx ends or an audit fails. It keeps interrupting,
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
			if ctx.Err() != nil || s.log.check() != nil {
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
