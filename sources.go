package inlay

import (
	"context"

	"github.com/inlay/inlay/internal/dataset"
	"github.com/inlay/inlay/internal/scan"
	_ "github.com/inlay/inlay/internal/storage/remote" // https:// URLs
)

// open finds the source's files and opens them as one table.
func (s Source) open(ctx context.Context, options scan.Options) (*scan.Table, error) {
	var paths []string
	for _, part := range s.parts {
		if part.open == nil {
			paths = append(paths, part.path)
		}
	}
	var files []dataset.File
	if len(paths) > 0 {
		listing, err := dataset.Find(ctx, paths, dataset.FindOptions{Types: options.Text.Types})
		if err != nil {
			return nil, err
		}
		files, options.OnClose = listing.Files, listing.Close
	}
	var inputs []scan.Input
	path := 0
	for _, part := range s.parts {
		if part.open != nil {
			inputs = append(inputs, *part.open)
			continue
		}
		for ; len(files) > 0 && files[0].Source == path; files = files[1:] {
			inputs = append(inputs, scan.Input{Info: files[0].Info, Keys: files[0].Keys, Values: files[0].Values})
		}
		path++
	}
	return scan.Open(ctx, inputs, options)
}
