package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/web"
	"github.com/inlay/inlay/internal/workspace"
)

func newViewCommand(a *app) *cobra.Command {
	var (
		opts   web.Options
		noOpen bool
	)
	serve := func(ctx context.Context, space *workspace.Workspace, paths []string) error {
		opts.Workspace, opts.Paths, opts.Limit = space, paths, a.memory
		opts.Resources = inlay.Resources{Threads: a.threads, Memory: a.budget()}
		server, err := web.Listen(ctx, opts)
		if err != nil {
			return err
		}
		return a.serve(ctx, server, !noOpen)
	}
	cmd := &cobra.Command{
		Use:     "view [SRC...]",
		GroupID: groupQuery,
		Short:   "Browse, query and convert in the browser",
		Long: `Serve a page that shows the rows, columns and layout of the sources, with a SQL workbench and a converter.

It prints its address, which holds a secret token, and serves this machine alone until it is interrupted.
Files can be dropped on the page. No source is changed.`,
		Example: `  inlay view trips.parquet
  inlay view dataset/ zones.csv --port 8080 --no-open`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.inWorkspace(cmd.Context(), args, serve) },
	}
	cmd.Flags().Uint16Var(&opts.Port, "port", 0, "listen on port `N` (default: any free one)")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "do not open a browser")
	sourceFlags(cmd, &opts.Read)
	return cmd
}

func (a *app) serve(ctx context.Context, server *web.Server, open bool) error {
	err := a.print(map[string]string{"url": server.URL()}, func(w io.Writer) { fmt.Fprintln(w, server.URL()) })
	if err != nil {
		return err
	}
	if !a.quiet {
		a.report("inlay: serving this machine only; press Ctrl-C to stop")
	}
	if open {
		browser.Stdout, browser.Stderr = nil, nil
		go func() { // Some launchers wait for the browser to close.
			if browser.OpenURL(server.LaunchURL()) != nil && !a.quiet {
				a.report("inlay: note: no browser could be started; open the address above")
			}
		}()
	}
	return server.Serve(ctx)
}
