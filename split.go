package inlay

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/inlay/inlay/internal/dataset"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// SplitOptions are the options of Split. Set exactly one of Rows, Size and Parts.
type SplitOptions struct {
	Rows int64
	// Size is the most bytes in a part.
	Size  int64
	Parts int
	// OutDir holds the parts, which otherwise lie beside the source.
	OutDir string
	Read   ReadOptions
	// Write.Format is that of the source unless it is set.
	Write WriteOptions
	Resources
}

// SplitResult is the result of Split.
type SplitResult struct {
	Source  string `json:"source"`
	Outputs []Part `json:"outputs"`
}

// Part is one output of Split.
type Part struct {
	Path    string `json:"path"`
	NumRows int64  `json:"num_rows"`
}

// Split cuts a source into files named like NAME.part0000.parquet, which appear together or not at all.
// With Overwrite, they replace all the parts of an earlier split.
func Split(ctx context.Context, src Source, opts SplitOptions) (*SplitResult, error) {
	ctx = opts.context(ctx)
	if chosen := min(opts.Rows, 1) + min(opts.Size, 1) + int64(min(opts.Parts, 1)); chosen != 1 || min(opts.Rows, opts.Size, int64(opts.Parts)) < 0 {
		return nil, errs.Usagef("give exactly one of --rows, --size and --parts")
	}
	table, err := openTable(ctx, src, opts.Read, opts.Write.adjust)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	opts.Write.lendTextOptions(table, opts.Read.Text)
	names, err := newPartNames(src, table, opts)
	if err != nil {
		return nil, err
	}
	limits, err := newPartLimits(ctx, table, opts)
	if err != nil {
		return nil, err
	}
	result := &SplitResult{Source: src.name()}
	for result.Outputs == nil && err == nil {
		err = table.Attempt(ctx, func() (err error) {
			result.Outputs, err = writeParts(ctx, table, names, limits, opts.Write)
			return err
		})
	}
	if err == nil && opts.Write.Overwrite {
		err = names.removeOthers(ctx, len(result.Outputs))
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// partNames numbers the parts so that they sort in order.
type partNames struct {
	dir, stem, extension string
	digits               int
}

func newPartNames(src Source, table *scan.Table, opts SplitOptions) (*partNames, error) {
	path, first := strings.TrimRight(src.name(), "/"), table.Files()[0]
	if path != first.Info.Path && dataset.IsGlob(path) || strings.HasSuffix(path, ".") {
		return nil, errs.Usagef("%s gives the parts no name; name a file or a directory", src.name())
	}
	names := &partNames{digits: 4}
	if names.dir, path = storage.Split(path); storage.IsWeb(src.name()) || first.Info.Stream {
		names.dir = ""
	}
	names.dir = cmp.Or(opts.OutDir, names.dir, ".")
	stem, extension, wrapper := formats.SplitName(path)
	if f, _ := formats.OfPath(path); f == nil {
		stem, wrapper = path, ""
	} else if f == first.Format {
		names.extension = extension
	}
	names.stem = stem
	names.extension = cmp.Or(names.extension, cmp.Or(first.Format, formats.Parquet).Extensions[0])
	if opts.Write.Format != "" {
		_, _, err := formats.Parse(opts.Write.Format)
		names.extension = strings.ToLower(opts.Write.Format)
		return names, err
	}
	if wrapper != "" && first.Format.OpenText != nil {
		names.extension += "." + wrapper
	}
	return names, nil
}

func (n *partNames) name(part int) string {
	return fmt.Sprintf("%s.part%0*d.%s", n.stem, n.digits, part, n.extension)
}

func (n *partNames) path(name string) string {
	if n.dir == "." {
		return name
	}
	return storage.Join(n.dir, name)
}

// removeOthers deletes what is left of an earlier split, whose rows a glob would read a second time.
func (n *partNames) removeOthers(ctx context.Context, parts int) error {
	entries, err := storage.List(ctx, n.dir)
	var stale []string
	for _, entry := range entries {
		name := storage.Base(entry.Path)
		number, hasStem := strings.CutPrefix(name, n.stem+".part")
		number, hasExtension := strings.CutSuffix(number, "."+n.extension)
		part, notNumber := strconv.ParseUint(number, 10, 31)
		if hasStem && hasExtension && notNumber == nil && len(number) >= 4 && !entry.Dir && (int(part) >= parts || len(number) != n.digits) {
			stale = append(stale, entry.Path)
		}
	}
	if err != nil || len(stale) == 0 {
		return err
	}
	work.Notef(ctx, "removed %d more parts of an earlier split, from %s on", len(stale), stale[0])
	return storage.Remove(ctx, stale...)
}
