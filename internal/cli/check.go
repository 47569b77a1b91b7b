package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func newCheckCommand(a *app) *cobra.Command {
	var opts inlay.CheckOptions
	cmd := &cobra.Command{
		Use:     "check SRC...",
		GroupID: groupLook,
		Short:   "Find damage, and advise on layout",
		Long: `Decode every value, and verify CRCs, offsets, counts, statistics, page indexes, bloom filters and
sort orders. Exits with 1 if there is a problem. Advice, which does not change the exit code, names
layouts that are slow and types that other engines refuse, each with the command that helps.`,
		Example: `  inlay check trips.parquet
  inlay check dataset/ --footer-only`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Resources = a.resources()
			result, err := inlay.Check(cmd.Context(), a.source(args...), opts)
			if err == nil {
				err = a.print(result, func(w io.Writer) { a.printCheck(w, result, opts.FooterOnly) })
			}
			if err == nil && !result.OK {
				err = errFound
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&opts.FooterOnly, "footer-only", false, "read no pages: quick, with all the advice, but finds little damage")
	sourceFlags(cmd, &opts.Read)
	return cmd
}

func (a *app) printCheck(w io.Writer, r *inlay.CheckResult, footerOnly bool) {
	for _, problem := range r.Problems {
		fmt.Fprintln(w, a.styled(styleBold, "problem:"), escape(problem.String()))
	}
	if a.quiet {
		return
	}
	for _, advice := range r.Advice {
		fmt.Fprintf(w, "%s %s: %s\n  %s\n", a.styled(styleBold, "advice:"), escape(advice.Path), escape(advice.Message), escape(advice.Command))
	}
	scope := plural(r.NumFiles, "file") + ", " + plural(r.NumRows, "row")
	if footerOnly {
		scope += ", footers only"
	} else if r.NumPages > 0 {
		scope += fmt.Sprintf(", %s, %d with a CRC", plural(r.NumPages, "page"), r.NumCRCs)
	}
	verdict := "ok"
	if !r.OK {
		verdict = plural(len(r.Problems), "problem")
	}
	fmt.Fprintf(w, "%s (%s)\n", a.styled(styleBold, verdict), scope)
}
