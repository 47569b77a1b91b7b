package inlay

import (
	"context"

	"github.com/inlay/inlay/internal/dataset"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/parquet/audit"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
)

// audited is a source's inputs as Check and Inspect take them: unopened, since they may be damaged.
type audited struct {
	*dataset.Listing
	all     []scan.Input
	parquet []audit.Input
	// others have names that give another format.
	others []scan.Input
}

// audited lists a source. Close the result after the last read.
func (s Source) audited(ctx context.Context) (a audited, err error) {
	if len(s.parts) == 0 {
		return a, errs.Usagef("no source was given")
	}
	a.all, a.Listing, err = s.inputs(ctx, dataset.FindOptions{})
	for _, in := range a.all {
		if f, _ := formats.OfPath(in.Info.Path); in.Source != nil || f != nil && f != formats.Parquet {
			a.others = append(a.others, in)
		} else {
			a.parquet = append(a.parquet, auditInput(in))
		}
	}
	return a, err
}

func auditInput(in scan.Input) audit.Input {
	file := audit.Input{Open: func(ctx context.Context) (storage.File, error) {
		switch {
		case in.File != nil:
			return in.File, nil
		case in.Stream != nil:
			return storage.Spool(ctx, in.Info.Path, in.Stream)
		}
		return storage.OpenInfo(ctx, in.Info)
	}}
	if len(in.Keys) > 0 {
		file.Partition = map[string]*string{}
	}
	for _, key := range partitionOf(in) {
		file.Partition[key.Name] = key.Value
	}
	return file
}
