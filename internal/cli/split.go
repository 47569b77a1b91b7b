package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func newSplitCommand(a *app) *cobra.Command {
	var opts inlay.SplitOptions
	cmd := &cobra.Command{
		Use:     "split SRC (--rows N | --size SIZE | --parts K)",
		GroupID: groupReshape,
		Short:   "Cut a table into several files",
		Long: `Cut SRC into parts named NAME.part0000.EXT, beside it or in --out-dir.

Whole row groups are copied. A part holds no value of another part's rows, not even in a
dictionary or in statistics. Either all the parts appear or none does.`,
		Example: `  inlay split trips.parquet --rows 1000000
  inlay split trips.parquet --size 500MB --out-dir parts
  inlay split trips.parquet --parts 4 --format csv`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Resources = a.resources()
			result, err := inlay.Split(cmd.Context(), a.source(args...), opts)
			if err != nil {
				return err
			}
			return a.summarise("", result, func(w io.Writer) {
				for _, part := range result.Outputs {
					fmt.Fprintf(w, "%s  (%s)\n", a.shown(part.Path), plural(part.NumRows, "row"))
				}
			})
		},
	}
	flags := cmd.Flags()
	flags.Var(countFlag(1, func(n int64) { opts.Rows = n }), "rows", "put `N` rows in each part")
	flags.Var(sizeFlag(&opts.Size), "size", "keep each part within `SIZE`, such as 500MB")
	flags.Var(countFlag(1, func(n int64) { opts.Parts = int(n) }), "parts", "make `K` parts of equal rows")
	flags.StringVar(&opts.OutDir, "out-dir", "", "write the parts into `DIR`, which is created")
	a.readFlags(cmd, &opts.Read)
	writeFlags(cmd, &opts.Write)
	return cmd
}
