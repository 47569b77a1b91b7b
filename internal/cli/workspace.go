package cli

import (
	"cmp"
	"context"
	"os/signal"
	"syscall"

	"github.com/inlay/inlay/internal/workspace"
)

// inWorkspace calls run with a temporary folder, and with paths in which saved copies stand for
// standard input and pipes. The folder goes even if the terminal or the output is closed.
func (a *app) inWorkspace(ctx context.Context, args []string, run func(context.Context, *workspace.Workspace, []string) error) (err error) {
	signal.Ignore(syscall.SIGPIPE)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		var stop func()
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}
	space, err := workspace.New()
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(space.PlainError(err), space.Close()) }()
	paths := make([]string, len(args))
	for i, arg := range args {
		if paths[i], err = space.Rereadable(ctx, arg, a.stdin); err != nil {
			return err
		}
	}
	return run(ctx, space, paths)
}
