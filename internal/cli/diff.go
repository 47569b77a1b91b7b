package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"syscall"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func newDiffCommand(a *app) *cobra.Command {
	var opts inlay.DiffOptions
	cmd := &cobra.Command{
		Use:     "diff A B",
		GroupID: groupLook,
		Short:   "Compare the columns, or the rows, of two tables",
		Long: `Compare the columns of two tables, and with --data their rows. The tables may be in different
formats and larger than memory. The exit code is 0 if they are the same, and 1 if they differ.`,
		Example: `  inlay diff old.parquet new.parquet
  inlay diff trips.csv trips.parquet --data
  inlay diff old.parquet new.parquet --data --key id`,
		Args: arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "-" && args[1] == "-" {
				return errors.New("only one of the tables can be standard input")
			}
			opts.Resources = a.resources()
			result, err := inlay.Diff(cmd.Context(), a.source(args[0]), a.source(args[1]), opts)
			if err != nil {
				return err
			}
			// A closed pipe must not turn a difference into exit code 0.
			err = a.print(result, func(w io.Writer) { printDiff(w, result, opts.Keys) })
			if !result.Identical && (err == nil || errors.Is(err, syscall.EPIPE)) {
				return errFound
			}
			return err
		},
	}
	a.readFlags(cmd, &opts.Read)
	cmd.Flags().BoolVar(&opts.Data, "data", false, "compare the rows too, in order unless there is a --key")
	cmd.Flags().StringSliceVar(&opts.Keys, "key", nil, "pair rows by these `COLUMNS`, in whatever order they come")
	cmd.Flags().Var(countFlag(0, func(n int64) { opts.Samples = new(int(n)) }), "show", "list the first `N` rows that differ (default 10)")
	return cmd
}

func printDiff(w io.Writer, r *inlay.DiffResult, keys []string) {
	line := func(format string, args ...any) { fmt.Fprintln(w, escape(fmt.Sprintf(format, args...))) }
	for _, c := range r.ColumnsRemoved {
		line("- column %s: %s", c.Name, c.Type)
	}
	for _, c := range r.ColumnsAdded {
		line("+ column %s: %s", c.Name, c.Type)
	}
	for _, c := range r.ColumnsChanged {
		line("~ column %s: %s -> %s", c.Name, c.From, c.To)
	}
	if r.ColumnsReordered {
		line("~ the columns are in another order")
	}
	switch rows := r.Rows; {
	case rows == nil && r.Identical:
		line("the schemas are identical")
	case rows == nil:
	case r.Identical:
		line("identical (%s)", plural(rows.Same, "row"))
	default:
		for _, row := range rows.Samples {
			line("%s", describeRowDiff(row, keys))
		}
		if more := rows.Changed + rows.Added + rows.Removed - int64(len(rows.Samples)); more > 0 && len(rows.Samples) > 0 {
			line("... and %d more", more)
		}
		line("rows: %d changed, %d added, %d removed, %d the same", rows.Changed, rows.Added, rows.Removed, rows.Same)
		for _, c := range rows.Columns {
			line("  %s: %d changed", c.Name, c.Changed)
		}
	}
}

func describeRowDiff(row inlay.RowDiff, keys []string) string {
	place := fmt.Sprint("row ", row.Row)
	if len(keys) > 0 {
		parts := make([]string, len(keys))
		for i, name := range keys {
			parts[i] = name + "=" + quotedCell(row.Key[i])
		}
		place = strings.Join(parts, " ")
	}
	var cells []string
	for _, c := range row.Cells {
		if row.Kind == "changed" {
			cells = append(cells, fmt.Sprintf("%s: %s -> %s", c.Column, quotedCell(c.From), quotedCell(c.To)))
		} else {
			cells = append(cells, quotedCell(cmp.Or(c.From, c.To)))
		}
	}
	if row.Kind == "changed" {
		return fmt.Sprintf("~ %s  %s", place, strings.Join(cells, ", "))
	}
	sign := "+"
	if row.Kind == "removed" {
		sign = "-"
	}
	return fmt.Sprintf("%s %s  %s", sign, place, runewidth.Truncate(strings.Join(cells, ", "), 100, "…"))
}

// quotedCell quotes text that could be misread, and shortens what is very long.
func quotedCell(cell *string) string {
	if cell == nil {
		return "NULL"
	}
	text := runewidth.Truncate(*cell, 500, "…")
	nested := strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
	if text == "" || text == "NULL" || strings.TrimSpace(text) != text || !nested && strings.ContainsAny(text, ` ,"\`) {
		return strconv.Quote(text)
	}
	return text
}
