package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func newInspectCommand(a *app) *cobra.Command {
	var (
		opts inlay.InspectOptions
		all  bool
	)
	cmd := &cobra.Command{
		Use:     "inspect SRC...",
		GroupID: groupLook,
		Short:   "Show how Parquet files are stored",
		Long: `Show how Parquet files are stored, from the file down to its pages. The first view fits a screen
and shows which columns take the space. --row-group, --column and --pages go deeper.`,
		Example: `  inlay inspect trips.parquet
  inlay inspect trips.parquet --column fare --where "fare > 100"
  inlay inspect trips.parquet --row-group 0 --column fare --pages`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			deep := opts.RowGroup != nil || opts.Column != "" || opts.Pages
			opts.Resources, opts.Summary = a.resources(), !deep && !all && !a.json && opts.Where == ""
			result, err := inlay.Inspect(cmd.Context(), a.source(args...), opts)
			if err != nil {
				return err
			}
			err = a.print(result, func(w io.Writer) {
				if deep {
					a.printChunks(w, result, opts)
				} else {
					a.printLayout(w, result, all)
				}
			})
			return cmp.Or(err, problemsError(result.Problems))
		},
	}
	flags := cmd.Flags()
	flags.Var(countFlag(0, func(n int64) { opts.RowGroup = new(int(n)) }), "row-group", "show the chunks of row group `N`, counted from 0")
	flags.StringVar(&opts.Column, "column", "", "show the chunks of column `C`")
	flags.BoolVar(&opts.Pages, "pages", false, "show pages, and check their CRCs")
	flags.BoolVar(&all, "all", false, "show every column, file, row group and metadata entry")
	flags.VarP(whereFlag(&opts.Where), "where", "w", "mark the row groups that `EXPR` would skip")
	completeColumns(cmd, "column")
	return cmd
}

func problemsError(problems []inlay.Problem) error {
	switch len(problems) {
	case 0:
		return nil
	case 1:
		return errors.New(problems[0].String())
	}
	return fmt.Errorf("%s\n`inlay check` lists the other %s", problems[0], plural(len(problems)-1, "problem"))
}

func (a *app) printLayout(w io.Writer, r *inlay.InspectResult, all bool) {
	title := size(r.SizeBytes)
	if len(r.Files) > 1 {
		title += " in " + plural(len(r.Files), "file")
	}
	fmt.Fprintf(w, "%s  %s\n", a.styled(styleBold, escape(r.Path)), title)
	if r.FooterBytes == 0 {
		return
	}
	a.table(w, nil, "", layoutFacts(r))
	fmt.Fprintln(w)
	a.printColumnSizes(w, r, all)
	if len(r.Files) > 1 || r.Files[0].Path != r.Path {
		fmt.Fprintln(w)
		a.printFileLayouts(w, r.Files, all)
	}
	if len(r.RowGroups) > 0 {
		fmt.Fprintln(w)
		a.printRowGroups(w, r)
	}
	if all && len(r.Metadata) > 0 {
		var rows [][]string
		for _, kv := range r.Metadata {
			rows = append(rows, []string{kv.Key, size(int64(len(kv.Value))), cut(kv.Value, 70)})
		}
		fmt.Fprintln(w)
		a.table(w, []string{"metadata", "size", "value"}, " r", rows)
	}
}

func layoutFacts(r *inlay.InspectResult) [][]string {
	rows := humanize.Comma(r.NumRows) + " in " + plural(r.NumRowGroups, "row group")
	if r.NumRowGroups > 1 {
		rows += " of about " + humanize.Comma(r.NumRows/int64(r.NumRowGroups))
	}
	bytes := "data " + size(r.DataBytes) + ", footer " + size(r.FooterBytes)
	if r.IndexBytes > 0 {
		bytes += ", indexes " + size(r.IndexBytes)
	}
	if r.UnusedBytes > 0 {
		bytes += ", unused " + size(r.UnusedBytes)
	}
	var codecs, keys []string
	var uncompressed int64
	for _, c := range r.Columns {
		codecs, uncompressed = append(codecs, c.Codecs...), uncompressed+c.UncompressedBytes
	}
	for _, kv := range r.Metadata {
		keys = append(keys, kv.Key)
	}
	slices.Sort(codecs)
	facts := [][]string{{"rows", rows}, {"bytes", bytes}}
	if codecs != nil {
		facts = append(facts, []string{"codec", strings.Join(slices.Compact(codecs), ", ") + "; " + size(uncompressed) + " before compression"})
	}
	facts = append(facts, []string{"writer", cmp.Or(r.CreatedBy, "not recorded")})
	if keys != nil {
		facts = append(facts, []string{"metadata", cut(strings.Join(keys, ", "), 70)})
	}
	return facts
}

// printColumnSizes keeps the schema's order, unless only the largest columns fit.
func (a *app) printColumnSizes(w io.Writer, r *inlay.InspectResult, all bool) {
	const screenColumns, barWidth = 18, 14
	columns := slices.Clone(r.Columns)
	var largest, hiddenBytes int64
	for _, c := range columns {
		largest = max(largest, c.CompressedBytes)
	}
	if !all && len(columns) > screenColumns {
		slices.SortStableFunc(columns, func(a, b inlay.ColumnLayout) int { return cmp.Compare(b.CompressedBytes, a.CompressedBytes) })
		for _, c := range columns[screenColumns-3:] {
			hiddenBytes += c.CompressedBytes
		}
		columns = columns[:screenColumns-3]
	}
	var rows [][]string
	for _, c := range columns {
		name := c.Name
		if !all {
			name = cut(name, 32)
		}
		rows = append(rows, []string{
			name, c.Type, encodingsLabel(c.Encodings), size(c.CompressedBytes),
			percent(c.CompressedBytes, r.DataBytes), bar(c.CompressedBytes, largest, barWidth),
		})
	}
	a.table(w, []string{"column", "type", "encoding", "size", "share"}, "   rr", rows)
	if hidden := len(r.Columns) - len(columns); hidden > 0 {
		fmt.Fprintln(w, a.styled(styleDim, fmt.Sprintf("… and %s with %s (%s); --all shows them",
			plural(hidden, "smaller column"), size(hiddenBytes), percent(hiddenBytes, r.DataBytes))))
	}
}

func (a *app) printFileLayouts(w io.Writer, files []inlay.FileLayout, all bool) {
	const screenFiles = 6
	var shown []inlay.FileInfo
	for _, f := range files {
		if len(shown) == screenFiles && !all {
			break
		}
		info := inlay.FileInfo{Path: f.Path, SizeBytes: f.SizeBytes, NumRows: &f.NumRows}
		outermostFirst := func(a, b string) int {
			return cmp.Or(cmp.Compare(strings.LastIndex("/"+f.Path, "/"+a+"="), strings.LastIndex("/"+f.Path, "/"+b+"=")), cmp.Compare(a, b))
		}
		for _, name := range slices.SortedFunc(maps.Keys(f.Partition), outermostFirst) {
			info.Partition = append(info.Partition, inlay.PartitionKey{Name: name, Value: f.Partition[name]})
		}
		shown = append(shown, info)
	}
	if a.printFiles(w, shown); len(shown) < len(files) {
		fmt.Fprintln(w, a.styled(styleDim, "… and "+plural(len(files)-len(shown), "more file")+"; --all shows them"))
	}
}

func (a *app) printRowGroups(w io.Writer, r *inlay.InspectResult) {
	var rows [][]string
	for _, g := range r.RowGroups {
		var notes []string
		if len(r.Files) > 1 {
			notes = append(notes, g.Path)
		}
		if g.SortedBy != nil {
			notes = append(notes, "sorted by "+strings.Join(g.SortedBy, ","))
		}
		if g.Skipped {
			notes = append(notes, "skipped")
		}
		rows = append(rows, []string{
			fmt.Sprint(g.Index), humanize.Comma(g.NumRows), size(g.CompressedBytes), size(g.UncompressedBytes), strings.Join(notes, ", "),
		})
	}
	a.table(w, []string{"row group", "rows", "size", "uncompressed"}, "rrrr", rows)
}

// encodingsLabel gives Parquet's encodings the short names of --encoding.
func encodingsLabel(encodings []string) string {
	var names []string
	for _, e := range encodings {
		switch {
		case strings.HasSuffix(e, "_DICTIONARY"):
			e = "dict"
		case strings.HasPrefix(e, "DELTA_"):
			e = "delta"
		}
		names = append(names, strings.ToLower(strings.ReplaceAll(e, "_", "-")))
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), "+")
}
