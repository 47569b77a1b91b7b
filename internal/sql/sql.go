// Package sql runs DuckDB's SQL on the sources that inlay reads, with inlay's types.
package sql

import (
	"context"
	"math"
	"strings"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/sql/duck"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
	"github.com/inlay/inlay/internal/workspace"
)

// Available reports why this build has no SQL, or nil.
func Available() error { return duck.Available() }

// Options are the options of Run.
type Options struct {
	Tables []Table
	// Workspace takes copies of the sources that DuckDB cannot read as they are, and its spills.
	Workspace *workspace.Workspace
	// Confined allows only queries that change nothing and read nothing but the tables.
	Confined bool
	// Limit is the memory that DuckDB may use, in bytes; 0 leaves its default.
	Limit int64
	// Final says that the process ends after the query, which saves closing the database.
	Final bool
	inlay.Resources
}

// Run runs a query, and calls use with the rows of its last statement, unless that gives none
// by its nature. The rows can be read once, and only until use returns.
func Run(ctx context.Context, query string, opts Options, use func(inlay.Source) error) error {
	if err := Available(); err != nil {
		return err
	}
	c := &catalog{Options: opts, relations: map[int]*relation{}, checksums: checksums{}}
	ctx = work.With(ctx, work.Env(opts.Resources))
	config := duck.Config{
		Threads: opts.Threads, Memory: opts.Limit, SpillDir: opts.Workspace.NewPath(""), Confined: opts.Confined, Final: opts.Final,
	}
	unreadable := c.define(ctx, query, &config)
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := c.checkUnused(ctx); err != nil {
		return err
	}
	if len(c.checksums) > 0 {
		config.Audit = func(reads map[string][]storage.Range) error { return c.checksums.verify(ctx, reads) }
	}
	config.Progress = progressOver(c.size(), opts.Progress)

	err := duck.Query(ctx, config, query, func(rows column.Source) error { return use(inlay.FromTable("query", rows)) })
	for name, cause := range unreadable {
		if err != nil && strings.Contains(strings.ToLower(err.Error()), "table with name "+strings.ToLower(name)+" does not exist") {
			err = cause
			break
		}
	}
	return err
}

// progressOver spreads DuckDB's progress over the bytes of the tables.
func progressOver(size int64, report func(done, total int64)) func(float64) {
	if report == nil {
		return nil
	}
	reported, unannounced := int64(0), size
	return func(fraction float64) {
		done := max(reported, int64(math.Round(fraction*float64(size))))
		report(done-reported, unannounced)
		reported, unannounced = done, 0
	}
}
