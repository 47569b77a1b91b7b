package cli

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

const rowsHelp = " They are a table on a terminal, and CSV in a pipe."

func newHeadCommand(a *app) *cobra.Command {
	return a.rowsCommand(&cobra.Command{
		Use:     "head SRC...",
		Aliases: []string{"preview"},
		Short:   "Print the first rows",
		Long:    "Print the first 10 rows, or -n of them." + rowsHelp,
		Example: `  inlay head trips.parquet
  inlay head trips.parquet -n 5 --sort-by fare:desc --columns day,fare`,
	}, inlay.ReadOptions{Limit: new(int64(10))})
}

func newTailCommand(a *app) *cobra.Command {
	return a.rowsCommand(&cobra.Command{
		Use:     "tail SRC...",
		Short:   "Print the last rows",
		Long:    "Print the last 10 rows, or -n of them; --offset leaves out rows at the end." + rowsHelp,
		Example: "  inlay tail events.parquet -n 20",
	}, inlay.ReadOptions{Limit: new(int64(10)), FromEnd: true})
}

func newCatCommand(a *app) *cobra.Command {
	return a.rowsCommand(&cobra.Command{
		Use:   "cat SRC...",
		Short: "Print all rows",
		Long:  "Print all rows." + rowsHelp,
		Example: `  inlay cat trips.parquet --where "fare > 100" | wc -l
  inlay cat events.parquet --format jsonl | jq .user`,
	}, inlay.ReadOptions{})
}

// withRowsFlag lets "inlay head -5" mean what "head -5" does. A number after another flag may be its value.
func withRowsFlag(args []string) []string {
	if len(args) == 0 || !slices.Contains([]string{"head", "preview", "tail"}, args[0]) {
		return args
	}
	args = slices.Clone(args)
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		digits, isFlag := strings.CutPrefix(args[i], "-")
		afterFlag := len(args[i-1]) > 1 && args[i-1][0] == '-'
		if isFlag && !afterFlag && digits != "" && strings.Trim(digits, "0123456789") == "" {
			args[i] = "-n" + digits
		}
	}
	return args
}

// rowsCommand completes a command that prints rows. read has the defaults of its flags.
func (a *app) rowsCommand(cmd *cobra.Command, read inlay.ReadOptions) *cobra.Command {
	var write inlay.WriteOptions
	cmd.GroupID, cmd.Args = groupLook, arguments(1, -1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.printRows(cmd.Context(), a.source(args...), read, write)
	}
	cmd.Flags().VarP(countFlag(0, func(n int64) { read.Limit = &n }), "rows", "n", "print `N` rows")
	cmd.Flags().StringVar(&write.Format, "format", "", "print as `FORMAT`: table, csv, tsv, json or jsonl")
	completeWith(cmd, "format", "table", "csv", "tsv", "json", "jsonl")
	a.readFlags(cmd, &read)
	csvFlags(cmd, &write)
	return cmd
}

// printRows prints in a format; without one, as --json says, or a table on a terminal and CSV in a pipe.
func (a *app) printRows(ctx context.Context, src inlay.Source, read inlay.ReadOptions, write inlay.WriteOptions) error {
	resources := a.resources()
	if isTerminal(a.stdout) {
		a.progress.stop() // the bar would cut through the rows
	}
	convert := func(w io.Writer, write inlay.WriteOptions) error {
		_, err := inlay.Convert(ctx, src, inlay.ToWriter(w), inlay.ConvertOptions{Read: read, Write: write, Resources: resources})
		return err
	}
	asksForCSV := write.Delimiter != "" || write.NoHeader
	switch {
	case a.json:
		if err := convert(&prefixed{a.results, `{"rows": `}, inlay.WriteOptions{Format: "json"}); err != nil {
			return err
		}
		_, err := io.WriteString(a.results, "}\n")
		return err
	case write.Format == "table" || write.Format == "" && !asksForCSV && isTerminal(a.stdout):
		return a.printGrid(inlay.Rows(ctx, src, inlay.RowsOptions{Read: read, Resources: resources}))
	}
	return convert(a.rowStream(), write)
}

// prefixed writes its prefix with the first bytes, so that an early error leaves the stream empty.
type prefixed struct {
	io.Writer
	prefix string
}

func (p *prefixed) Write(data []byte) (int, error) {
	if p.prefix != "" {
		if _, err := io.WriteString(p.Writer, p.prefix); err != nil {
			return 0, err
		}
		p.prefix = ""
	}
	return p.Writer.Write(data)
}
