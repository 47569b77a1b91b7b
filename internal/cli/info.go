package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func newInfoCommand(a *app) *cobra.Command {
	var opts inlay.InfoOptions
	cmd := &cobra.Command{
		Use:     "info SRC...",
		GroupID: groupLook,
		Short:   "Print size, rows, columns, row groups and writer",
		Long:    "Summarise a source. For a dataset, also list the files that are there, by partition.",
		Example: `  inlay info trips.parquet
  inlay info dataset/ --json`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Resources = a.resources()
			result, err := inlay.Info(cmd.Context(), a.source(args...), opts)
			if err != nil {
				return err
			}
			return a.print(result, func(w io.Writer) { a.printInfo(w, result) })
		},
	}
	a.readFlags(cmd, &opts.Read)
	return cmd
}

func (a *app) printInfo(w io.Writer, info *inlay.InfoResult) {
	facts := [][]string{
		{"path", info.Path}, {"format", info.Format}, {"size", size(info.SizeBytes)},
		{"rows", fmt.Sprint(info.NumRows)}, {"columns", fmt.Sprint(info.NumColumns)},
	}
	if info.Format == "parquet" || info.NumRowGroups > 0 {
		facts = append(facts, []string{"row groups", fmt.Sprint(info.NumRowGroups)}, []string{"created by", info.CreatedBy})
	}
	if len(info.Files) == 1 && info.Files[0].Path == info.Path {
		a.table(w, nil, "", facts)
		return
	}
	a.table(w, nil, "", append(facts, []string{"files", fmt.Sprint(len(info.Files))}))
	fmt.Fprintln(w)
	a.printFiles(w, info.Files)
}

// printFiles lists files, each run of one partition under its keys.
func (a *app) printFiles(w io.Writer, files []inlay.FileInfo) {
	var rows [][]string
	previous := ""
	for _, f := range files {
		if partition := partitionLabel(f.Partition); partition != previous {
			rows, previous = append(rows, []string{"", "", partition}), partition
		}
		count, indent := "", ""
		if f.NumRows != nil {
			count = fmt.Sprint(*f.NumRows)
		}
		if previous != "" {
			indent = "  "
		}
		rows = append(rows, []string{count, size(f.SizeBytes), indent + f.Path})
	}
	a.table(w, []string{"rows", "size", "file"}, "rr", rows)
}

func partitionLabel(keys []inlay.PartitionKey) string {
	labels := make([]string, len(keys))
	for i, key := range keys {
		labels[i] = key.String()
	}
	return strings.Join(labels, ", ")
}
