package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func newRepairCommand(a *app) *cobra.Command {
	var opts inlay.RepairOptions
	cmd := &cobra.Command{
		Use:     "repair SRC DST",
		GroupID: groupReshape,
		Short:   "Recover a damaged file into a new one",
		Long: `Write to DST the rows that can be read from a damaged Parquet file: every row of files joined
by cat, or the last whole state of a file with a torn tail. Damaged row groups are left out.
It says what was recovered and what was not. SRC is not changed.`,
		Example: `  inlay repair joined.parquet fixed.parquet`,
		Args:    arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Resources = a.resources()
			result, err := inlay.Repair(cmd.Context(), args[0], a.dest(args[1]), opts)
			if err != nil {
				return err
			}
			if !a.json && (a.quiet || args[1] == "-") {
				// A loss is reported even where the summary is not.
				for _, lost := range result.Lost {
					a.report("inlay: " + describeLoss(lost))
				}
			}
			return a.summarise(args[1], result, func(w io.Writer) {
				fmt.Fprintf(w, "recovered %s from %s -> %s\n", plural(result.NumRows, "row"), plural(len(result.Recovered), "part"), a.shown(result.Dest))
				for _, lost := range result.Lost {
					fmt.Fprintln(w, a.shown(describeLoss(lost)))
				}
				if len(result.Lost) == 0 {
					fmt.Fprintln(w, "every byte is accounted for")
				}
			})
		},
	}
	cmd.Flags().Var(pairsFlag(&opts.Types, "COL=TYPE"), "type", "settle a column that joined files disagree on, as `COL=TYPE`")
	writeFlags(cmd, &opts.Write)
	return cmd
}

func describeLoss(lost inlay.FileRange) string {
	what := plural(lost.Length, "byte")
	if lost.NumRows != nil {
		what = plural(*lost.NumRows, "row")
	}
	return fmt.Sprintf("could not recover %s at offset %d: %s", what, lost.Offset, lost.Reason)
}
