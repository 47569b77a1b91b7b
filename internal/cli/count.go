package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func newCountCommand(a *app) *cobra.Command {
	var opts inlay.CountOptions
	cmd := &cobra.Command{
		Use:     "count SRC...",
		GroupID: groupLook,
		Short:   "Print the number of rows",
		Long:    "Print the number of rows. For Parquet without --where, only footers are read.",
		Example: `  inlay count trips.parquet
  inlay count dataset/ --where "year = 2026 AND fare > 100"`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Resources = a.resources()
			result, err := inlay.Count(cmd.Context(), a.source(args...), opts)
			if err != nil {
				return err
			}
			return a.print(result, func(w io.Writer) { fmt.Fprintln(w, result.NumRows) })
		},
	}
	a.readFlags(cmd, &opts.Read)
	return cmd
}
