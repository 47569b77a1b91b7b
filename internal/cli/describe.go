package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func newDescribeCommand(a *app) *cobra.Command {
	var (
		opts   inlay.DescribeOptions
		detail bool
	)
	cmd := &cobra.Command{
		Use:     "describe SRC...",
		Aliases: []string{"stats"},
		GroupID: groupLook,
		Short:   "Summarise the values of each column",
		Long: `Summarise the values of each column: counts, NULLs, minimum, maximum, mean, distinct and common
values, and a histogram. Every row is read. All is exact but a distinct count marked with ~.`,
		Example: `  inlay describe trips.parquet
  inlay describe trips.parquet --columns fare --where "fare < 100" --detail`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Resources = a.resources()
			result, err := inlay.Describe(cmd.Context(), a.source(args...), opts)
			if err != nil {
				return err
			}
			return a.print(result, func(w io.Writer) {
				fmt.Fprintln(w, plural(result.NumRows, "row"))
				if detail {
					a.printProfileDetails(w, result.Columns)
				} else {
					a.printProfiles(w, result.Columns)
				}
			})
		},
	}
	a.readFlags(cmd, &opts.Read)
	cmd.Flags().BoolVar(&detail, "detail", false, "print values in full, with every common value and bin")
	cmd.Flags().Var(countFlag(2, func(n int64) { opts.Bins = int(n) }), "bins", "use at most `N` bins in a histogram (default 16)")
	cmd.Flags().Var(countFlag(1, func(n int64) { opts.Common = int(n) }), "common", "list at most `N` common values (default 5)")
	return cmd
}

func (a *app) printProfiles(w io.Writer, columns []inlay.ColumnProfile) {
	var rows [][]string
	for _, c := range columns {
		kind, _, _ := strings.Cut(c.Type, "<") // the members have rows of their own
		rows = append(rows, []string{
			c.Name, kind, strconv.FormatInt(c.NullCount, 10), distinctCount(c),
			brief(c.Min), brief(c.Max), briefMean(c.Mean), sketchOf(c),
		})
	}
	a.table(w, []string{"column", "type", "nulls", "distinct", "min", "max", "mean", "values"}, "llrr", rows)
}

func distinctCount(c inlay.ColumnProfile) string {
	switch {
	case c.DistinctCount == nil:
		return ""
	case c.DistinctEstimated:
		return fmt.Sprint("~", *c.DistinctCount)
	}
	return fmt.Sprint(*c.DistinctCount)
}

// spelled quotes the empty string, which would otherwise look like no value.
func spelled(v *inlay.Value) string {
	switch {
	case v == nil:
		return ""
	case v.Text == "":
		return `""`
	}
	return v.Text
}

// brief shortens text, but no number or timestamp.
func brief(v *inlay.Value) string {
	const longest = 30
	if v != nil && v.JSON[0] == '"' {
		return runewidth.Truncate(spelled(v), longest, "…")
	}
	return spelled(v)
}

// briefMean keeps six digits of a number, and whole seconds of a time.
func briefMean(v *inlay.Value) string {
	x, err := strconv.ParseFloat(spelled(v), 64)
	switch {
	case err != nil:
		whole, fraction, _ := strings.Cut(spelled(v), ".")
		return whole + strings.TrimLeft(fraction, "0123456789")
	case x >= 1e5 && x < 1e15 || x <= -1e5 && x > -1e15:
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 6, 64)
}

// sketchOf shows the commonest values of a column that has few or is not a quantity, and otherwise its histogram.
func sketchOf(c inlay.ColumnProfile) string {
	const shown = 3
	var parts []string
	if len(c.Histogram) == 0 || *c.DistinctCount <= shown && int(*c.DistinctCount) == len(c.Common) {
		for _, common := range c.Common[:min(len(c.Common), shown)] {
			parts = append(parts, fmt.Sprintf("%s (%d)", runewidth.Truncate(spelled(&common.Value), 16, "…"), common.Count))
		}
		return strings.Join(parts, ", ")
	}
	for _, height := range binHeights(c.Histogram, 8) {
		parts = append(parts, string([]rune(" ▁▂▃▄▅▆▇█")[height]))
	}
	return strings.Join(parts, "")
}

// binHeights scales the counts, so that only an empty bin has no height.
func binHeights(bins []inlay.Bin, tallest int64) (heights []int) {
	most := int64(1)
	for _, bin := range bins {
		most = max(most, bin.Count)
	}
	for _, bin := range bins {
		heights = append(heights, int((bin.Count*tallest+most-1)/most))
	}
	return heights
}

func (a *app) printProfileDetails(w io.Writer, columns []inlay.ColumnProfile) {
	for _, c := range columns {
		fmt.Fprintf(w, "\n%s  %s\n", a.styled(styleBold, escape(c.Name)), escape(c.Type))
		var rows [][]string
		add := func(label, text string) {
			if text != "" {
				rows = append(rows, []string{"  " + label, text})
			}
		}
		add("values", fmt.Sprint(c.Count))
		add("nulls", fmt.Sprint(c.NullCount))
		if c.NaNCount > 0 {
			add("NaN", fmt.Sprint(c.NaNCount))
		}
		add("distinct", distinctCount(c))
		add("min", spelled(c.Min))
		add("max", spelled(c.Max))
		add("mean", spelled(c.Mean))
		for _, common := range c.Common {
			add("common", fmt.Sprintf("%s (%d)", spelled(&common.Value), common.Count))
		}
		a.table(w, nil, "", rows)
		rows = nil
		for i, height := range binHeights(c.Histogram, 30) {
			bin := c.Histogram[i]
			rows = append(rows, []string{"", bin.From.Text, "to", bin.To.Text, fmt.Sprint(bin.Count), strings.Repeat("█", height)})
		}
		a.table(w, nil, "lrlrr", rows)
	}
}
