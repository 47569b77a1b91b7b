package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/inlay/inlay/internal/dataset"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
)

// Survey is what can be told of some sources without reading their rows.
type Survey struct {
	// Format is "mixed" where the files differ, and empty where their names do not tell.
	Format    string
	SizeBytes int64
	// Version changes when a file does.
	Version string
}

// Parquet reports whether the files can be read at random where they are.
func (s Survey) Parquet() bool { return s.Format == formats.Parquet.Name }

// Survey lists the files of a recipe, none of which may be its file for bad rows.
func (r Recipe) Survey(ctx context.Context) (survey Survey, err error) {
	listing, err := dataset.Find(ctx, r.Paths, dataset.FindOptions{})
	if err != nil {
		return survey, err
	}
	defer listing.Close()
	var stamps []byte
	for i, file := range listing.Files {
		if err := r.CheckNotBadRows(file.Path); err != nil {
			return survey, err
		}
		format := r.formatOf(ctx, file.Info)
		if i > 0 && format != survey.Format {
			format = "mixed"
		}
		survey.Format, survey.SizeBytes = format, survey.SizeBytes+file.Size
		stamps = fmt.Appendln(stamps, file.Path, file.Size, file.ModTime.UnixNano(), file.Version)
	}
	survey.Version = fmt.Sprintf("%x", sha256.Sum256(stamps))
	return survey, nil
}

// CheckNotBadRows refuses an input or an output that is also the recipe's file for bad rows.
func (r Recipe) CheckNotBadRows(path string) error {
	if bad := r.Text.BadRows; bad != "" && storage.SamePlace(bad, path) {
		return errs.Usagef("--bad-rows names %s, which this command also reads or writes; give the bad rows a file of their own", storage.Redact(bad))
	}
	return nil
}

func (r Recipe) formatOf(ctx context.Context, info storage.Info) string {
	if r.From != "" {
		return r.From
	}
	if format, _ := formats.OfPath(info.Path); format != nil {
		return format.Name
	}
	file, err := storage.OpenInfo(ctx, info)
	if err != nil {
		return ""
	}
	defer file.Close()
	if _, err := parquet.Open(file); err != nil {
		return ""
	}
	return formats.Parquet.Name
}
