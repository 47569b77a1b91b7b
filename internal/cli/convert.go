package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func newConvertCommand(a *app) *cobra.Command {
	var opts inlay.ConvertOptions
	cmd := &cobra.Command{
		Use:     "convert SRC... DST",
		GroupID: groupReshape,
		Short:   "Convert between formats",
		Long: `Convert one or more sources, read as one table, into DST.

Formats come from the extensions. Types are those of the whole input, and no value is altered:
007 stays text. The output appears whole or not at all; - is standard output.`,
		Example: `  inlay convert trips.csv trips.parquet
  inlay convert trips.parquet big.jsonl.gz --columns day,fare --where "fare > 100"
  inlay convert old.parquet new.parquet --compression zstd --sort-by day
  inlay convert 'logs/*.csv' dataset/ --partition-by year,month`,
		Args: arguments(2, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			sources, dest := args[:len(args)-1], args[len(args)-1]
			opts.Resources = a.resources()
			result, err := inlay.Convert(cmd.Context(), a.source(sources...), a.dest(dest), opts)
			if err != nil {
				return err
			}
			return a.summarise(dest, result, func(w io.Writer) {
				fmt.Fprintf(w, "converted %s -> %s\n", plural(result.NumRows, "row"), a.shown(result.Dest))
			})
		},
	}
	a.readFlags(cmd, &opts.Read)
	writeFlags(cmd, &opts.Write)
	datasetFlags(cmd, &opts.Dataset)
	return cmd
}
