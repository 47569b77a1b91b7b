package inlay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/dataset"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
)

// TaskResult is the result of RunTask.
type TaskResult struct {
	ID      int      `json:"id"`
	NumRows int64    `json:"num_rows"` // that were converted
	Files   []string `json:"files"`
}

// RunTask runs one task of a plan. It may be killed, and may run again or twice at once:
// the dataset ends up with the same files. The memory budget is the plan's.
func RunTask(ctx context.Context, plan *Plan, id int, resources Resources) (*TaskResult, error) {
	job := &plan.Job
	if err := job.check(); err != nil {
		return nil, err
	}
	i := slices.IndexFunc(plan.Tasks, func(t Task) bool { return t.ID == id })
	if i < 0 {
		return nil, errs.Usagef("the plan has no task %d; the job has %d, counted from 0", id, job.NumTasks)
	}
	resources.Memory = job.Options.Memory
	ctx = resources.context(ctx)
	task, result, run := plan.Tasks[i], &TaskResult{ID: id, Files: []string{}}, job.convert
	if job.Kind == compactJob {
		run = job.compact
	}
	if err := run(ctx, task, result); err != nil {
		return nil, fmt.Errorf("task %d (%s): %w", id, task.name(), err)
	}
	return result, nil
}

// FinishPlan marks a converted dataset complete with _SUCCESS, unless a task has not succeeded.
// A compaction is complete task by task, and needs no mark.
func FinishPlan(ctx context.Context, plan *Plan) error {
	if err := plan.Job.check(); err != nil || plan.Job.Kind == compactJob {
		return err
	}
	return dataset.MarkComplete(ctx, plan.Job.Dest, plan.Job.ID, plan.Job.NumTasks)
}

func (j *Job) compact(ctx context.Context, t Task, result *TaskResult) error {
	if t.Dir == "" {
		return errs.Usagef("it names no directory")
	}
	o := CompactOptions{TargetSize: j.Options.Dataset.TargetSize, SortBy: j.Options.SortBy, Write: j.Options.Write}
	done, err := o.compactDataset(ctx, t.Dir, true)
	if err != nil {
		return err
	}
	for _, g := range done.Groups {
		result.Files = append(result.Files, g.Output)
	}
	return nil
}

func (j *Job) convert(ctx context.Context, t Task, result *TaskResult) error {
	table, err := j.open(ctx, t)
	if err != nil {
		return err
	}
	defer table.Close()
	written, err := j.write(ctx, table, t)
	if err != nil {
		return err
	}
	result.NumRows, result.Files = written.Rows, append(result.Files, written.Files...)
	return dataset.MarkDone(ctx, j.Dest, j.ID, t.ID)
}

// open puts the job's empty file before a task's inputs, which gives every task the same columns.
func (j *Job) open(ctx context.Context, t Task) (*scan.Table, error) {
	o := j.Options
	read := ReadOptions{From: o.From, Where: o.Where, SchemaFile: o.SchemaFile, Columns: o.Columns, Types: o.Types, Text: o.Text, Offset: t.Offset, Limit: t.Limit}
	options, err := read.scanOptions(ctx)
	if err != nil {
		return nil, err
	}
	empty := storage.FromBytes("the plan", j.Schema)
	settled, err := parquet.Open(empty)
	if err != nil {
		return nil, err
	}
	options.Hints = settled.Schema.Fields
	inputs := []scan.Input{{Info: empty.Info(), File: empty}}
	if o.From != "" && o.From != "parquet" {
		inputs[0] = scan.Input{Info: empty.Info(), Source: noRows{settled.Schema}}
	}
	for _, planned := range t.Inputs {
		input, err := planned.find(ctx)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, input)
	}
	return scan.Open(ctx, inputs, options)
}

// noRows is a column.Source that has only a schema.
type noRows struct{ schema *column.Schema }

func (s noRows) Schema() *column.Schema     { return s.schema }
func (noRows) Settle(context.Context) error { return nil }
func (noRows) Read(context.Context, []int) (column.Reader, error) {
	return column.ReaderOf(), nil
}

func (in TaskInput) find(ctx context.Context) (input scan.Input, err error) {
	if input.Info, err = storage.Stat(ctx, in.Path); err != nil {
		return input, err
	}
	if !input.Info.Same(storage.Info{Size: in.SizeBytes, ModTime: in.Modified, Version: in.Version}) {
		return input, &errs.Data{Path: in.Path, Err: errors.New("it has changed since the plan was made; plan again, into an empty directory")}
	}
	for _, key := range in.Keys {
		f, err := column.ParseField(key.Name, key.Type)
		if err != nil {
			return input, err
		}
		if width := f.Type.Width(); f.Kind != column.Leaf || key.Value != nil && width > 0 && len(key.Value) != width {
			return input, errs.Usagef("the plan's value of the key %q is not a %s", key.Name, key.Type)
		}
		input.Keys, input.Values = append(input.Keys, f), append(input.Values, key.Value)
	}
	return input, nil
}

func (j *Job) write(ctx context.Context, table *scan.Table, t Task) (written dataset.Written, err error) {
	err = table.Attempt(ctx, func() (err error) {
		w := datasetWrite{dir: j.Dest, rows: table, source: table, write: j.Options.Write}
		w.Mode, w.TargetSize, w.Stem = dataset.Append, j.Options.Dataset.TargetSize, fmt.Sprintf("%s-%07d", j.ID, t.ID)
		written, err = w.run(ctx, j.Options.Dataset.PartitionBy)
		return err
	})
	return written, err
}
