package inlay

import (
	"context"
	"maps"

	"github.com/inlay/inlay/internal/dataset"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
)

// datasetCompact says how the small files of a dataset are joined.
type datasetCompact struct {
	TargetSize int64
	DryRun     bool
	SortBy     []string
	Write      WriteOptions
	// shallow leaves subdirectories alone.
	shallow bool
}

// CompactGroup is files that became one file, or would.
type CompactGroup struct {
	Output    string   `json:"output"`
	Inputs    []string `json:"inputs"`
	SizeBytes int64    `json:"size_bytes"` // of the inputs
}

type datasetCompaction struct {
	FilesBefore, FilesAfter int
	Groups                  []CompactGroup
}

func compactDataset(ctx context.Context, dir string, o datasetCompact) (datasetCompaction, error) {
	if _, err := storage.Stat(ctx, dir); err != nil {
		return datasetCompaction{}, err
	}
	done, err := dataset.Compact(ctx, dir, dataset.CompactOptions{TargetSize: o.TargetSize, DryRun: o.DryRun, Shallow: o.shallow, Join: o.join})
	result := datasetCompaction{FilesBefore: done.FilesBefore, FilesAfter: done.FilesAfter, Groups: []CompactGroup{}}
	for _, g := range done.Groups {
		group := CompactGroup{Output: g.Output, SizeBytes: g.Size}
		for _, f := range g.Inputs {
			group.Inputs = append(group.Inputs, f.Path)
		}
		result.Groups = append(result.Groups, group)
	}
	return result, err
}

func (o datasetCompact) join(ctx context.Context, files []storage.Info, out storage.Output, records map[string]string) error {
	inputs := make([]scan.Input, len(files))
	for i, f := range files {
		inputs[i].Info = f
	}
	table, err := scan.Open(ctx, inputs, scan.Options{From: "parquet", Strict: true, SortBy: o.SortBy})
	if err != nil {
		return err
	}
	defer table.Close()
	maps.Copy(records, o.Write.Meta)
	o.Write.Format, o.Write.Meta = "parquet", records
	t, err := newTarget(ctx, table, "", o.Write)
	if err != nil {
		return err
	}
	_, err = t.fill(ctx, out, func(s *sink) error { return table.Walk(ctx, t.keeps(), s.add) })
	return err
}
