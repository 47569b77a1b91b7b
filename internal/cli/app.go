// Package cli is the command line: it turns flags into calls of package inlay, and prints their results.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/version"
	"github.com/inlay/inlay/internal/work"
)

// app is one run of the program.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	results        io.Writer // stdout, for writing

	json, quiet bool
	threads     int
	memory      int64 // 0 unless --memory was given
	container   int64 // the memory limit of our cgroup, or 0
	progress    *progress
	notes       notes
}

// The groups under which help lists the commands.
const (
	groupLook    = "look"
	groupReshape = "reshape"
	groupQuery   = "query"
)

// commands make the subcommands, by name.
var commands = map[string]func(*app) *cobra.Command{
	"info": newInfoCommand, "schema": newSchemaCommand, "columns": newColumnsCommand, "count": newCountCommand,
	"head": newHeadCommand, "tail": newTailCommand, "cat": newCatCommand, "describe": newDescribeCommand,
	"inspect": newInspectCommand, "diff": newDiffCommand, "check": newCheckCommand,
	"convert": newConvertCommand, "merge": newMergeCommand, "split": newSplitCommand, "append": newAppendCommand,
	"alter": newAlterCommand, "compact": newCompactCommand, "repair": newRepairCommand,
	"plan": newPlanCommand, "task": newTaskCommand, "sql": newSQLCommand, "view": newViewCommand,
}

// errFound ends a command that has reported a difference or damage, with exit code 1.
var errFound = errors.New("found a difference or damage")

// Main runs the program and returns its exit code.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, results: newInterruptible(ctx, stdout)}
	root := a.rootCommand(args)
	root.SetArgs(withRowsFlag(args))
	err := work.Guard(func() error {
		cmd, err := root.ExecuteContextC(withDiskThread(ctx))
		return reword(cmd, err)
	})
	a.progress.stop()
	a.noteRepeats()
	var bug *work.Bug
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE):
		return 0
	case errors.Is(err, errFound):
		return 1
	case errors.As(err, &bug) && os.Getenv("INLAY_DEBUG") != "":
		err = fmt.Errorf("%w\n%s", err, bug.Stack)
	case ctx.Err() != nil && (err == context.Canceled || err == context.Cause(ctx)):
		err = errors.New("interrupted")
	}
	fmt.Fprintln(stderr, "inlay: error:", escapeLines(err.Error()))
	return 2
}

// reword mends the errors whose text does not suit the command that gave them.
func reword(cmd *cobra.Command, err error) error {
	var exists *storage.ExistsError
	switch {
	case errors.As(err, &exists) && cmd.Flags().Lookup("overwrite") == nil:
		return errors.New(strings.Replace(err.Error(), exists.Error(), exists.Path+" already exists; remove it, or choose another name", 1))
	case err != nil && !cmd.HasParent(): // Suggestions come after tabs, which would be spelled out.
		return errors.New(strings.TrimSpace(strings.ReplaceAll(err.Error(), "\t", "  ")))
	}
	return err
}

// Command returns the tree of commands, from which the manual pages are made.
func Command() *cobra.Command { return (&app{}).rootCommand(nil) }

// rootCommand has only the subcommand that args start with, if any: making all of them is a share of a short run.
func (a *app) rootCommand(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "inlay",
		Short: "Convert, inspect, reshape and query Parquet files",
		Long: `Convert, inspect, reshape and query Parquet files.

A source is a file, a directory, a quoted glob, - for standard input, or an s3:// or https:// URL,
in any of these formats: parquet, csv, tsv, json, jsonl, avro, arrow, xlsx.`,
		Example: `  inlay convert trips.csv trips.parquet
  inlay head trips.parquet --where "fare > 100"
  inlay merge 'parts/*.parquet' all.parquet`,
		Version:           version.String(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return a.applyLimits() },
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print the result as one JSON document")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print no notes, progress or summary")
	flags.IntVar(&a.threads, "threads", 0, "use `N` threads (default: all cores)")
	flags.Var(sizeFlag(&a.memory), "memory", "budget for buffers, sorts and spills, as a `SIZE` such as 512MB")
	root.AddGroup(
		&cobra.Group{ID: groupLook, Title: "Look:"},
		&cobra.Group{ID: groupReshape, Title: "Reshape:"},
		&cobra.Group{ID: groupQuery, Title: "Query and browse:"},
	)
	all := len(args) == 0 || commands[args[0]] == nil
	for name, constructor := range commands {
		if all || name == args[0] {
			root.AddCommand(constructor(a))
		}
	}
	return root
}

// arguments checks that a command has from low to high arguments; a negative high means any number.
func arguments(low, high int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < low:
			return fmt.Errorf("too few arguments; usage: %s", cmd.UseLine())
		case high >= 0 && len(args) > high:
			return fmt.Errorf("too many arguments; usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// source turns arguments into one table, with - as standard input.
func (a *app) source(args ...string) inlay.Source {
	sources := make([]inlay.Source, len(args))
	for i, arg := range args {
		if sources[i] = inlay.Files(arg); arg == "-" {
			sources[i] = inlay.FromReader("stdin", a.stdin)
		}
	}
	return inlay.Concat(sources...)
}

// dest turns an argument into an output, with - as standard output.
func (a *app) dest(arg string) inlay.Dest {
	if arg == "-" {
		return inlay.ToWriter(a.rowStream())
	}
	return inlay.ToFile(arg)
}

// resources are those that the flags give, with notes and progress sent to standard error.
func (a *app) resources() inlay.Resources {
	r := inlay.Resources{Threads: a.threads, Memory: a.budget()}
	if a.quiet {
		return r
	}
	if a.progress == nil && isTerminal(a.stderr) {
		a.progress = startProgress(a.stderr)
	}
	if a.progress != nil {
		r.Progress = a.progress.add
	}
	r.Note = a.note
	return r
}

// report writes a line to standard error, above the progress bar.
func (a *app) report(line string) {
	line = escapeLines(line) + "\n"
	if !a.progress.print(line) {
		fmt.Fprint(a.stderr, line)
	}
}

// print writes a command's result: as JSON under --json, else through text.
func (a *app) print(result any, text func(w io.Writer)) error {
	a.progress.stop()
	out := newOutput(a.results)
	if a.json {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(result); err != nil {
			return err
		}
	} else {
		text(out)
	}
	return out.Flush()
}

// summarise is print for a command whose result is a file. --quiet drops the text,
// and an output on standard output is not followed by anything.
func (a *app) summarise(dest string, result any, text func(w io.Writer)) error {
	if dest == "-" || dest == "/dev/stdout" || a.quiet && !a.json {
		return nil
	}
	return a.print(result, text)
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
