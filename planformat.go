package inlay

import (
	"time"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
)

// planVersion changes when a program could misread the plan of another.
const planVersion = 1

// The kinds of job.
const (
	convertJob = "convert"
	compactJob = "compact"
)

// Plan is a job cut into tasks that need nothing of each other. It survives JSON, and a copy
// with only some of the Tasks runs those alike.
type Plan struct {
	Job   Job    `json:"job"`
	Tasks []Task `json:"tasks"`
}

// Job is what all the tasks of a plan share.
type Job struct {
	Version  int    `json:"version"`
	Kind     string `json:"kind"` // convert or compact
	ID       string `json:"id"`
	Dest     string `json:"dest"`
	NumTasks int    `json:"num_tasks"`
	// Columns shows the output's schema, each column as NAME TYPE.
	Columns []string `json:"columns,omitempty"`
	// Schema is a Parquet file without rows that has the schema and metadata of all the sources.
	Schema  []byte     `json:"schema,omitempty"`
	Options JobOptions `json:"options"`
}

// JobOptions are the options of a job's verb. Memory is among them because it decides where row groups end.
type JobOptions struct {
	From, Where, SchemaFile string            `json:",omitzero"`
	Columns, SortBy         []string          `json:",omitzero"`
	Types                   map[string]string `json:",omitzero"`
	Text                    TextOptions       `json:",omitzero"`
	Write                   WriteOptions      `json:",omitzero"`
	Dataset                 DatasetOptions    `json:",omitzero"`
	Memory                  int64
}

// Task is some inputs to convert, or one directory to compact.
type Task struct {
	ID        int         `json:"id"`
	SizeBytes int64       `json:"size_bytes"`
	Inputs    []TaskInput `json:"inputs,omitempty"`
	// Offset and Limit choose rows of a Parquet file that is too large for one task.
	Offset int64  `json:"offset,omitempty"`
	Limit  *int64 `json:"limit,omitempty"`
	Dir    string `json:"dir,omitempty"`
}

// TaskInput is a file as it was when the plan was made.
type TaskInput struct {
	Path      string    `json:"path"`
	SizeBytes int64     `json:"size_bytes"`
	Modified  time.Time `json:"modified"`
	Version   string    `json:"version,omitempty"`
	Keys      []TaskKey `json:"keys,omitempty"`
}

// TaskKey is a partition key of an input. Value is as Parquet stores it, or nil for NULL.
type TaskKey struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Value []byte `json:"value"`
}

func (j *Job) check() error {
	if j.Version != planVersion || j.Kind != convertJob && j.Kind != compactJob || j.Dest == "" || j.ID == "" || storage.Base(j.ID) != j.ID {
		return errs.Usagef("this is not a plan of this version of inlay; make one with `inlay plan`")
	}
	return nil
}

func (t Task) name() string {
	switch len(t.Inputs) {
	case 0:
		return t.Dir
	case 1:
		return t.Inputs[0].Path
	}
	return t.Inputs[0].Path + " to " + t.Inputs[len(t.Inputs)-1].Path
}
