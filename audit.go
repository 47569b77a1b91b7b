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
	// others are in another format.
	others []scan.Input
}

// audited lists a source, whose format from may name. Close the result after the last read.
func (s Source) audited(ctx context.Context, from string) (a audited, err error) {
	if len(s.parts) == 0 {
		return a, errs.Usagef("no source was given")
	}
	var given *formats.Format
	if from != "" {
		if given, _, err = formats.Parse(from); err != nil {
			return a, err
		}
	}
	a.all, a.Listing, err = s.inputs(ctx, dataset.FindOptions{})
	for _, in := range a.all {
		if in.Source == nil && (given == formats.Parquet || given == nil && mayBeParquet(ctx, in)) {
			a.parquet = append(a.parquet, auditInput(in))
		} else {
			a.others = append(a.others, in)
		}
	}
	return a, err
}

// mayBeParquet goes by a file's first bytes, and else by its name. One that neither tells of may be damaged Parquet.
func mayBeParquet(ctx context.Context, in scan.Input) bool {
	format, _ := formats.OfPath(in.Info.Path)
	if format != formats.Parquet && in.File == nil && in.Stream == nil && !in.Info.Stream {
		if file, err := storage.OpenInfo(ctx, in.Info); err == nil { // If not, reading it reports the error.
			defer file.Close()
			start := make([]byte, 512)
			n, _ := file.ReadAt(start, 0)
			format = formats.OfContent(start[:n], format)
		}
	}
	return format == nil || format == formats.Parquet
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
