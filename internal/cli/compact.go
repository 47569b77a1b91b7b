package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func newCompactCommand(a *app) *cobra.Command {
	var opts inlay.CompactOptions
	cmd := &cobra.Command{
		Use:     "compact FILE|DIR",
		GroupID: groupReshape,
		Short:   "Join small files and row groups into large ones, in place",
		Long: `Join the small row groups of a file and drop its dead bytes, or join the small files in each
partition of a directory. Rows keep their order, and appends may go on meanwhile.`,
		Example: `  inlay compact events.parquet
  inlay compact lake/events --target-size 256MB --dry-run`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Resources = a.resources()
			result, err := inlay.Compact(cmd.Context(), args[0], opts)
			if err != nil {
				return err
			}
			return a.summarise(args[0], result, func(w io.Writer) {
				if result.File != nil {
					printCompactedFile(w, a.shown(result.Path), result.File, opts.DryRun)
				} else {
					a.printCompactedDataset(w, result, opts.DryRun)
				}
			})
		},
	}
	flags := cmd.Flags()
	flags.Var(sizeFlag(&opts.TargetSize), "target-size", "join the files of a directory up to `SIZE` (default 512MiB)")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "say what would be done, and change nothing")
	flags.StringSliceVar(&opts.SortBy, "sort-by", nil, "sort each output by the columns `a,b:desc`")
	completeColumns(cmd, "sort-by")
	storageFlags(cmd, &opts.Write)
	return cmd
}

func (a *app) printCompactedDataset(w io.Writer, result *inlay.CompactResult, dryRun bool) {
	verb := "compacted"
	if dryRun {
		verb = "would compact"
		for _, g := range result.Groups {
			fmt.Fprintf(w, "%s <- %s (%s)\n", a.shown(g.Output), plural(len(g.Inputs), "file"), size(g.SizeBytes))
		}
	}
	fmt.Fprintf(w, "%s %s: %s -> %s\n", verb, a.shown(result.Path), plural(result.FilesBefore, "file"), plural(result.FilesAfter, "file"))
}

func printCompactedFile(w io.Writer, path string, f *inlay.CompactedFile, dryRun bool) {
	before := fmt.Sprintf("%s, %s", plural(f.RowGroupsBefore, "row group"), size(f.SizeBytesBefore))
	switch {
	case !f.Rewritten:
		fmt.Fprintf(w, "%s is compact already (%s)\n", path, before)
	case dryRun:
		fmt.Fprintf(w, "would rewrite %s (%s)\n", path, before)
	default:
		fmt.Fprintf(w, "compacted %s: %s -> %s, %s\n", path, before, plural(f.RowGroupsAfter, "row group"), size(f.SizeBytesAfter))
	}
}
