package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/ddl"
)

func newSchemaCommand(a *app) *cobra.Command {
	var (
		opts            inlay.SchemaOptions
		notation, table string
	)
	cmd := &cobra.Command{
		Use:     "schema SRC...",
		GroupID: groupLook,
		Short:   "Print the columns' types, or DDL",
		Long: `Print the names and types of the columns. For text, these are the types that convert would
give it. The --json form is accepted by --schema, to hold types steady from file to file.`,
		Example: `  inlay schema trips.parquet
  inlay schema trips.parquet --format hive
  inlay schema january.csv --json > trips.schema.json`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Resources = a.resources()
			result, err := inlay.Schema(cmd.Context(), a.source(args...), opts)
			if err != nil {
				return err
			}
			text, err := result.Format(notation, table)
			if err != nil {
				return err
			}
			if isTerminal(a.stdout) {
				text = escapeLines(text)
			}
			return a.print(result, func(w io.Writer) { fmt.Fprint(w, text) })
		},
	}
	a.readFlags(cmd, &opts.Read)
	cmd.Flags().StringVar(&notation, "format", "tree", "print as `FORMAT`: "+strings.Join(ddl.Formats(), ", "))
	cmd.Flags().StringVar(&table, "table", "", "the `NAME` of the table or Go type (default: that of the first source)")
	completeWith(cmd, "format", ddl.Formats()...)
	return cmd
}

func newColumnsCommand(a *app) *cobra.Command {
	var opts inlay.SchemaOptions
	cmd := &cobra.Command{
		Use:     "columns SRC...",
		GroupID: groupLook,
		Short:   "Print the columns' names, one on each line",
		Example: "  inlay columns trips.parquet | grep fare",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Resources = a.resources()
			result, err := inlay.Schema(cmd.Context(), a.source(args...), opts)
			if err != nil {
				return err
			}
			names := result.Tree.Names()
			return a.print(map[string][]string{"columns": names}, func(w io.Writer) {
				for _, name := range names {
					fmt.Fprintln(w, a.shown(name))
				}
			})
		},
	}
	a.readFlags(cmd, &opts.Read)
	return cmd
}
