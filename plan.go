package inlay

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/dataset"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/tablemeta"
	"github.com/inlay/inlay/internal/work"
)

// DefaultTaskSize is the bytes of input that a task gets.
const DefaultTaskSize = 1 << 30

// PlanOptions are the options of PlanConvert and PlanCompact.
type PlanOptions struct {
	// TaskSize is DefaultTaskSize by default. A text file is never cut.
	TaskSize int64
	// Read may sort only for PlanCompact, which uses nothing else of it.
	Read    ReadOptions
	Write   WriteOptions
	Dataset DatasetOptions
	Resources
}

func (o PlanOptions) newPlan(ctx context.Context, kind, dest string) (*Plan, error) {
	r := o.Read
	switch {
	case r.RowGroup != nil || r.Offset != 0 || r.Limit != nil || r.FromEnd || len(r.SortBy) > 0 && kind == convertJob:
		return nil, errs.Usagef("tasks are independent, so a plan cannot sort or number rows: leave out --sort-by, --limit, --offset and --row-group")
	case o.Write.Overwrite || o.Dataset.OverwritePartitions || r.Text.BadRows != "":
		return nil, errs.Usagef("a plan writes only new files: leave out --overwrite, --overwrite-partitions and --bad-rows")
	case o.TaskSize < 0:
		return nil, errs.Usagef("--task-size cannot be negative")
	}
	job := Job{Version: planVersion, Kind: kind, ID: dataset.NewStem(), Dest: absolute(dest), Options: JobOptions{
		From: r.From, Where: r.Where, SchemaFile: absolute(r.SchemaFile), Columns: r.Columns, SortBy: r.SortBy, Types: r.Types, Text: r.Text,
		Write: o.Write, Dataset: o.Dataset, Memory: work.Memory(ctx),
	}}
	return &Plan{Job: job, Tasks: []Task{}}, cmp.Or(ToFile(dest).check(), refuseSecret(storage.Named(dest)), refuseSecret(storage.Named(r.SchemaFile)))
}

// absolute lets a worker find a path whatever its working directory.
func absolute(path string) string {
	if path == "" || storage.IsURL(path) {
		return path
	}
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

func refuseSecret(info storage.Info) error {
	if info.Address != "" {
		return errs.Usagef("%s has a password or a query, which a plan would disclose; copy the file to a disk or to S3 first", info.Path)
	}
	return nil
}

func (p *Plan) add(t Task) {
	t.ID = len(p.Tasks)
	p.Tasks, p.Job.NumTasks = append(p.Tasks, t), t.ID+1
}

// PlanConvert cuts the conversion of src into a new dataset into tasks. It settles one schema
// for all of them, which reads all text once unless opts.Read.SchemaFile is given.
func PlanConvert(ctx context.Context, src Source, dest string, opts PlanOptions) (*Plan, error) {
	ctx = opts.context(ctx)
	plan, err := opts.newPlan(ctx, convertJob, dest)
	if err != nil {
		return nil, err
	}
	if !src.repeatable(nil) {
		return nil, errs.Usagef("a plan needs files that its tasks can open, and %s is a stream", src.name())
	}
	if err := dataset.CheckNew(ctx, dest); err != nil {
		return nil, err
	}
	whole := opts.Read
	whole.Columns = nil
	table, err := openSettled(ctx, src, whole)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	footer := parquet.NewFooter(table.Schema())
	footer.KeyValueMetadata = table.Metadata.Result(ctx, tablemeta.Outcome{Schema: table.Schema(), Cut: true, Shuffled: true})
	plan.Job.Schema = parquet.AppendFooter([]byte(parquet.Magic), footer)
	if err := plan.Job.rehearse(ctx); err != nil {
		return nil, err
	}
	return plan, plan.cut(table.Files(), cmp.Or(opts.TaskSize, DefaultTaskSize))
}

// rehearse tries the job's options on no rows, so that a mistake fails the plan and not every task.
func (j *Job) rehearse(ctx context.Context) error {
	table, err := j.open(ctx, Task{})
	if err != nil {
		return err
	}
	defer table.Close()
	for _, f := range table.Schema().Fields {
		j.Columns = append(j.Columns, f.Name+" "+f.TypeName())
	}
	_, err = j.write(ctx, table, Task{})
	return err
}

func (p *Plan) cut(files []scan.File, size int64) error {
	var open Task
	for _, f := range files {
		if f.Info.Stream && !storage.IsURL(f.Info.Path) {
			return errs.Usagef("a plan needs files that its tasks can open, and %s is a stream", f.Info.Path)
		}
		if err := refuseSecret(f.Info); err != nil {
			return err
		}
		if len(open.Inputs) > 0 && open.SizeBytes+f.Info.Size > size {
			p.add(open)
			open = Task{}
		}
		input := taskInput(f.Info, f.Keys, f.Values)
		// Rows are numbered after the condition, so with one a file stays whole.
		pieces := min((f.Info.Size+size-1)/size, int64(f.RowGroups))
		if f.Format != formats.Parquet || pieces < 2 || p.Job.Options.Where != "" {
			open.Inputs, open.SizeBytes = append(open.Inputs, input), open.SizeBytes+f.Info.Size
			continue
		}
		for left, offset := pieces, int64(0); left > 0; left-- {
			rows := (f.Rows - offset) / left
			p.add(Task{Inputs: []TaskInput{input}, SizeBytes: f.Info.Size / pieces, Offset: offset, Limit: &rows})
			offset += rows
		}
	}
	if len(open.Inputs) > 0 {
		p.add(open)
	}
	return nil
}

func taskInput(info storage.Info, keys []*column.Field, values [][]byte) TaskInput {
	input := TaskInput{Path: absolute(info.Path), SizeBytes: info.Size, Modified: info.ModTime.UTC(), Version: info.Version}
	for i, key := range keys {
		input.Keys = append(input.Keys, TaskKey{key.Name, key.TypeName(), values[i]})
	}
	return input
}

// PlanCompact makes a task of each directory of a dataset that has files to join.
func PlanCompact(ctx context.Context, dir string, opts PlanOptions) (*Plan, error) {
	ctx = opts.context(ctx)
	plan, err := opts.newPlan(ctx, compactJob, dir)
	if err != nil {
		return nil, err
	}
	rehearsal := CompactOptions{TargetSize: opts.Dataset.TargetSize, DryRun: true}
	found, err := rehearsal.compactDataset(ctx, plan.Job.Dest, false)
	if err != nil {
		return nil, err
	}
	taskOf := map[string]int{}
	for _, g := range found.Groups {
		dir := storage.Dir(g.Output)
		if _, known := taskOf[dir]; !known {
			taskOf[dir] = len(plan.Tasks)
			plan.add(Task{Dir: dir})
		}
		plan.Tasks[taskOf[dir]].SizeBytes += g.SizeBytes
	}
	return plan, nil
}
