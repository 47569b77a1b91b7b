package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func newAppendCommand(a *app) *cobra.Command {
	var (
		opts inlay.AppendOptions
		to   string
	)
	cmd := &cobra.Command{
		Use:     "append SRC... --to FILE|DIR",
		GroupID: groupReshape,
		Short:   "Add rows to a file in place, or to a dataset",
		Long: `Add the rows of the sources to a Parquet file in place, or to a dataset as new files.

Columns match by name, and text is parsed as the destination's types. Readers see the old
rows or all the new ones too, even if the command is killed. Appenders queue on a lock.

Text on standard input is stored as it arrives, and at its end or on SIGTERM.`,
		Example: `  inlay append new.csv --to all.parquet
  inlay append wider.parquet --to all.parquet --by-name
  tail -F app.jsonl | inlay append - --to events.parquet --create`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if to == "" || to == "-" {
				return fmt.Errorf("name the file or directory to change with --to; usage: %s", cmd.UseLine())
			}
			opts.Resources = a.resources()
			result, err := inlay.Append(cmd.Context(), a.source(args...), to, opts)
			if err != nil {
				return err
			}
			return a.summarise(to, result, func(w io.Writer) {
				fmt.Fprintf(w, "appended %s -> %s (%s)\n", plural(result.AppendedRows, "row"), a.shown(result.Dest), plural(result.NumRows, "row"))
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&to, "to", "", "the `FILE` or directory that gets the rows")
	flags.BoolVar(&opts.ByName, "by-name", false, "fill missing columns with NULL, add new ones, and widen types without loss")
	flags.BoolVar(&opts.Create, "create", false, "start the destination if it does not exist")
	flags.Var(countFlag(1, func(n int64) { opts.FlushRows = n }), "flush-rows", "store standard input once `N` rows wait (default 100000)")
	flags.Var(durationFlag(&opts.FlushEvery), "flush-every", "store standard input once a row has waited for `TIME` (default 10s)")
	datasetFlags(cmd, &opts.Dataset)
	a.readFlags(cmd, &opts.Read)
	storageFlags(cmd, &opts.Write)
	return cmd
}
