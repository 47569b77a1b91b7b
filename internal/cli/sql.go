package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/sql"
	"github.com/inlay/inlay/internal/workspace"
)

// sqlCommand holds the flags of sql. Of read, the part that chooses rows applies to the result.
type sqlCommand struct {
	*app
	read   inlay.ReadOptions
	write  inlay.WriteOptions
	output string
}

func newSQLCommand(a *app) *cobra.Command {
	c := &sqlCommand{app: a}
	cmd := &cobra.Command{
		Use:     "sql QUERY [SRC...]",
		GroupID: groupQuery,
		Short:   "Query sources in DuckDB's SQL",
		Long: `Run a query in DuckDB's SQL. Each source is a table named after its file, and t is all of them.

The result is a table on a terminal and CSV in a pipe, or goes to --output in any format.
--columns, --where, --sort-by, --limit and --offset apply to the result.`,
		Example: `  inlay sql "SELECT day, avg(fare) FROM t GROUP BY ALL" trips.parquet
  inlay sql "SELECT * FROM events UNION ALL BY NAME SELECT * FROM new_rows" events.parquet new_rows.csv -o all.parquet`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args[0], args[1:]) },
	}
	cmd.Flags().StringVarP(&c.output, "output", "o", "", "write the result to `DST`")
	a.readFlags(cmd, &c.read)
	writeFlags(cmd, &c.write)
	return cmd
}

func (c *sqlCommand) run(ctx context.Context, query string, paths []string) error {
	if err := sql.Available(); err != nil {
		return err
	}
	return c.inWorkspace(ctx, paths, func(ctx context.Context, space *workspace.Workspace, paths []string) error {
		return c.query(ctx, space, query, paths)
	})
}

func (c *sqlCommand) query(ctx context.Context, space *workspace.Workspace, query string, paths []string) error {
	if space.OverwriteBadRows = c.write.Overwrite; c.read.Text.BadRows != "" {
		all := workspace.RecipeOf(c.read, paths...)
		if _, err := all.Survey(ctx); err != nil {
			return err
		}
		if err := all.CheckNotBadRows(c.output); err != nil {
			return err
		}
	}
	opts := sql.Options{Workspace: space, Limit: c.memory, Final: true, Resources: c.resources()}
	var namer sql.Namer
	for _, path := range paths {
		opts.Tables = append(opts.Tables, namer.Table(workspace.RecipeOf(c.read, path)))
	}
	hasRows := false
	err := sql.Run(ctx, query, opts, func(rows inlay.Source) error {
		hasRows = true
		return c.deliver(ctx, rows)
	})
	if err == nil && !hasRows && c.output != "" {
		return errors.New("the last statement gives no rows to write to --output")
	}
	return err
}

func (c *sqlCommand) deliver(ctx context.Context, rows inlay.Source) error {
	read := c.read
	read.From, read.SchemaFile, read.Types, read.Text = "", "", nil, inlay.TextOptions{}
	if c.output == "" {
		return c.printRows(ctx, rows, read, c.write)
	}
	result, err := inlay.Convert(ctx, rows, c.dest(c.output), inlay.ConvertOptions{Read: read, Write: c.write, Resources: c.resources()})
	if err != nil {
		return err
	}
	return c.summarise(c.output, result, func(w io.Writer) {
		fmt.Fprintf(w, "wrote %s -> %s\n", plural(result.NumRows, "row"), c.shown(result.Dest))
	})
}
