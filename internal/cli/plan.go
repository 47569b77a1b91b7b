package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/inlay/inlay"
)

func newPlanCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "plan",
		GroupID: groupReshape,
		Short:   "Cut a job into tasks for Dask, Spark or any scheduler",
		Long: `Print, as JSON, independent tasks that together convert, partition or compact a dataset.
'inlay task' runs one. A task may be killed or repeated, and gives the same files.`,
		Example: `  inlay plan convert 'logs/*.csv' dataset/ --partition-by day > plan.json
  inlay plan compact dataset/ > plan.json`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newPlanConvertCommand(a), newPlanCompactCommand(a))
	return cmd
}

func (a *app) printPlan(plan *inlay.Plan, err error) error {
	if err != nil {
		return err
	}
	a.progress.stop()
	return json.NewEncoder(a.results).Encode(plan)
}

func newPlanConvertCommand(a *app) *cobra.Command {
	var opts inlay.PlanOptions
	cmd := &cobra.Command{
		Use:     "convert SRC... DIR",
		Short:   "Plan the conversion of files into a new dataset",
		Long:    "Settle one schema for all the sources, which reads text once unless --schema is given, and group them into tasks.",
		Example: "  inlay plan convert 'logs/*.csv' dataset/ --partition-by day --task-size 4GB > plan.json",
		Args:    arguments(2, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Resources = a.resources()
			plan, err := inlay.PlanConvert(cmd.Context(), a.source(args[:len(args)-1]...), args[len(args)-1], opts)
			return a.printPlan(plan, err)
		},
	}
	cmd.Flags().Var(sizeFlag(&opts.TaskSize), "task-size", "give each task `SIZE` of input (default 1GiB)")
	a.readFlags(cmd, &opts.Read)
	storageFlags(cmd, &opts.Write)
	datasetFlags(cmd, &opts.Dataset)
	return cmd
}

func newPlanCompactCommand(a *app) *cobra.Command {
	var opts inlay.PlanOptions
	cmd := &cobra.Command{
		Use:     "compact DIR",
		Short:   "Plan the compaction of a dataset",
		Long:    "Make a task of each directory that has small files to join.",
		Example: "  inlay plan compact dataset/ --sort-by time > plan.json",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Resources = a.resources()
			plan, err := inlay.PlanCompact(cmd.Context(), args[0], opts)
			return a.printPlan(plan, err)
		},
	}
	cmd.Flags().Var(sizeFlag(&opts.Dataset.TargetSize), "target-size", "join files up to `SIZE` (default 512MiB)")
	cmd.Flags().StringSliceVar(&opts.Read.SortBy, "sort-by", nil, "sort each joined file by the columns `a,b:desc`")
	storageFlags(cmd, &opts.Write)
	return cmd
}

func newTaskCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "task PLAN ID|finish",
		GroupID: groupReshape,
		Short:   "Run one task of a plan",
		Long: `Run the task with that ID. PLAN is the output of 'inlay plan', or - for standard input.
'finish' checks that every task has succeeded, and then marks the dataset complete with _SUCCESS.`,
		Example: `  seq 0 19 | xargs -P 4 -n 1 inlay task plan.json
  inlay task plan.json finish`,
		Args: arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := readPlan(cmd, args[0])
			if err != nil {
				return err
			}
			if args[1] == "finish" {
				if err := inlay.FinishPlan(cmd.Context(), plan); err != nil {
					return err
				}
				return a.summarise("", map[string]string{"dest": plan.Job.Dest}, func(w io.Writer) { fmt.Fprintf(w, "%s is complete\n", a.shown(plan.Job.Dest)) })
			}
			id, err := strconv.Atoi(args[1])
			if err != nil {
				return fmt.Errorf("%q is neither a task's number nor finish", args[1])
			}
			result, err := inlay.RunTask(cmd.Context(), plan, id, a.resources())
			if err != nil {
				return err
			}
			return a.summarise("", result, func(w io.Writer) { fmt.Fprintf(w, "task %d wrote %s\n", id, plural(len(result.Files), "file")) })
		},
	}
}

func readPlan(cmd *cobra.Command, path string) (plan *inlay.Plan, _ error) {
	in := cmd.InOrStdin()
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		in = f
	}
	plan = new(inlay.Plan)
	if err := json.NewDecoder(in).Decode(plan); err != nil {
		return nil, fmt.Errorf("%s is not the output of `inlay plan`: %w", path, err)
	}
	return plan, nil
}
