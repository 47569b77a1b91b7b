package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func newMergeCommand(a *app) *cobra.Command {
	var opts inlay.MergeOptions
	cmd := &cobra.Command{
		Use:     "merge SRC... DST",
		GroupID: groupReshape,
		Short:   "Join files that have the same columns",
		Long: `Join the sources into DST, in the order given.

Their column names, order and types must agree, unless --by-name is given. Large row groups
are copied without decoding; small ones are joined.`,
		Example: `  inlay merge jan.parquet feb.parquet q1.parquet
  inlay merge parts/ all.parquet --compression zstd
  inlay merge old.parquet new.csv all.parquet --by-name`,
		Args: arguments(2, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			sources, dest := args[:len(args)-1], args[len(args)-1]
			opts.Resources = a.resources()
			result, err := inlay.Merge(cmd.Context(), a.source(sources...), a.dest(dest), opts)
			if err != nil {
				return err
			}
			return a.summarise(dest, result, func(w io.Writer) {
				fmt.Fprintf(w, "merged %s (%s) -> %s\n", plural(len(result.Sources), "file"), plural(result.NumRows, "row"), a.shown(result.Dest))
			})
		},
	}
	cmd.Flags().BoolVar(&opts.ByName, "by-name", false, "unite columns by name: fill missing ones with NULL, and widen types without loss")
	a.readFlags(cmd, &opts.Read)
	writeFlags(cmd, &opts.Write)
	return cmd
}
