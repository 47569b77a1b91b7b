package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// Group is files of one directory and one schema that become one file.
type Group struct {
	Output string
	Inputs []storage.Info
	Size   int64 // of the inputs

	schema *column.Schema
	keys   string // the record of the keys' types
}

// CompactOptions say what to join, and how.
type CompactOptions struct {
	TargetSize int64
	DryRun     bool
	// Shallow leaves subdirectories alone.
	Shallow bool
	// Join writes the rows of the inputs to out as Parquet, with the records among its metadata, and commits it.
	Join func(ctx context.Context, inputs []storage.Info, out storage.Output, records map[string]string) error
}

// Compaction is the outcome of Compact, or its plan.
type Compaction struct {
	FilesBefore, FilesAfter int
	Groups                  []Group
}

// sideBySideBytes is the size up to which directories are compacted at the same time.
// Larger ones take turns, and use all threads on each file.
const sideBySideBytes = 4 << 20

// Compact joins the small Parquet files of each directory, keeping the order of their rows.
func Compact(ctx context.Context, dir string, options CompactOptions) (result Compaction, err error) {
	if options.TargetSize < 0 {
		return result, errs.Usagef("--target-size cannot be negative")
	}
	options.TargetSize = cmp.Or(options.TargetSize, DefaultTargetSize)
	c := compactor{CompactOptions: options}
	var l lister
	if c.root, err = l.openRoot(ctx, dir); err == nil && !options.Shallow {
		err = l.listTree(ctx, c.root)
	}
	if err != nil {
		return result, err
	}
	if err := refuseUnfinished(c.root); err != nil {
		return result, err
	}
	var small, large []*compactedDir
	c.root.visit(true, func(n *node) {
		d := &compactedDir{node: n, count: len(n.files())}
		if size := totalSize(n.files()); n.listed && size <= sideBySideBytes {
			small = append(small, d)
		} else if n.listed {
			large = append(large, d)
		}
	})
	if len(small) == 1 {
		small, large = nil, append(large, small...)
	}
	err = work.Each(ctx, len(small), func(_, i int) error { return c.compactDir(work.Serial(ctx), small[i]) })
	for i := 0; i < len(large) && err == nil; i++ {
		err = c.compactDir(ctx, large[i])
	}
	for _, d := range slices.Concat(small, large) {
		result.Groups = append(result.Groups, d.joined...)
		result.FilesBefore, result.FilesAfter = result.FilesBefore+len(d.files()), result.FilesAfter+d.count
	}
	slices.SortFunc(result.Groups, func(a, b Group) int { return cmp.Compare(a.Output, b.Output) })
	return result, err
}

func totalSize(files []storage.Info) (size int64) {
	for _, f := range files {
		size += f.Size
	}
	return size
}

type compactor struct {
	CompactOptions
	root *node
}

type compactedDir struct {
	*node
	joined []Group
	count  int // of data files, as last seen
}

// compactDir plans anew whenever another writer has changed or taken one of the inputs.
func (c *compactor) compactDir(ctx context.Context, d *compactedDir) (err error) {
	marked := slices.ContainsFunc(d.entries, func(e storage.Info) bool { return isMarker(storage.Base(e.Path)) })
	if d.count < 2 && !marked {
		return nil
	}
	for try := range maxTries {
		files := d.files()
		// Under the lock no local file is in the middle of an append, so any later one changes its size.
		if !c.DryRun && (try > 0 || marked || !storage.IsURL(d.Path)) {
			if files, err = settledFiles(ctx, d.Path); err != nil {
				return err
			}
		}
		if err = c.compactFiles(ctx, d, files); !errors.Is(err, storage.ErrChanged) {
			break
		}
	}
	return err
}

func settledFiles(ctx context.Context, dir string) (files []storage.Info, _ error) {
	d, err := hold(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer d.Release()
	for _, name := range slices.Sorted(maps.Keys(d.entries)) {
		if e := d.entries[name]; !e.Dir && !isHidden(name, false) {
			files = append(files, e)
		}
	}
	return files, nil
}

func (c *compactor) compactFiles(ctx context.Context, d *compactedDir, files []storage.Info) error {
	d.count = len(files)
	groups, err := c.plan(ctx, d.Path, files)
	if err != nil {
		return err
	}
	for _, g := range groups {
		if !c.DryRun {
			if err := c.join(ctx, d.Path, g); err != nil {
				return err
			}
		}
		d.joined, d.count = append(d.joined, g), d.count-len(g.Inputs)+1
	}
	return nil
}

// isLarge is true from half the target on, so that no file is rewritten for a small gain.
func (c *compactor) isLarge(f storage.Info) bool { return f.Size >= c.TargetSize/2 }

// plan fills a group for each schema in turn. A large file ends them all, to keep the rows' order.
func (c *compactor) plan(ctx context.Context, dir string, files []storage.Info) ([]Group, error) {
	singles := make([]Group, len(files))
	err := each(ctx, dir, len(files), func(i int) (err error) {
		if !c.isLarge(files[i]) {
			singles[i], err = single(ctx, files[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var groups []Group
	open := 0 // the first group that can still grow
	for i, f := range singles {
		if f.schema == nil {
			if format, _ := formats.OfPath(files[i].Path); c.isLarge(files[i]) && (format == nil || format == formats.Parquet) {
				open = len(groups)
			}
			continue
		}
		at := len(groups) - 1
		for at >= open && !groups[at].schema.Equal(f.schema) {
			at--
		}
		if at < open || groups[at].Size+f.Size > c.TargetSize {
			f.Output = storage.Join(dir, joinedName(storage.Base(files[i].Path)))
			groups = append(groups, f)
			continue
		}
		g := &groups[at]
		g.Inputs, g.Size, g.keys = append(g.Inputs, files[i]), g.Size+f.Size, cmp.Or(g.keys, f.keys)
	}
	return slices.DeleteFunc(groups, func(g Group) bool { return len(g.Inputs) < 2 }), nil
}

// single returns the group of one file, or none if it is not Parquet and does not claim to be.
func single(ctx context.Context, info storage.Info) (Group, error) {
	format, _ := formats.OfPath(info.Path)
	if info.Stream || format != nil && format != formats.Parquet {
		return Group{}, nil
	}
	f, err := readFooter(ctx, info)
	if format == nil && (errors.Is(err, parquet.ErrNotParquet) || errors.Is(err, parquet.ErrEmpty)) {
		return Group{}, nil
	}
	if err != nil {
		return Group{}, err
	}
	return Group{Inputs: []storage.Info{info}, Size: info.Size, schema: f.Schema, keys: recorded(f, keysRecord)}, nil
}

// join does the slow part without the lock, and gives it up if an input has changed by the end.
func (c *compactor) join(ctx context.Context, dir string, g Group) error {
	stage, err := storage.NewStage(ctx, dir)
	if err != nil {
		return err
	}
	defer stage.Abort()
	name := storage.Base(g.Output)
	out, err := stage.Create(name, false)
	if err != nil {
		return err
	}
	defer out.Abort()
	if err := storage.Inherit(out, g.Inputs); err != nil {
		return err
	}
	records := map[string]string{replacesRecord: encodeReplaced(g.Inputs)}
	if g.keys != "" {
		records[keysRecord] = g.keys
	}
	if err := c.Join(ctx, g.Inputs, out, records); err != nil {
		return err
	}
	if err := stage.Prepare(); err != nil {
		return err
	}
	if err := removeSummaries(ctx, c.root); err != nil {
		return err
	}
	d, err := hold(ctx, dir)
	if err != nil {
		return err
	}
	defer d.Release()
	if !d.unchanged(g.Inputs) {
		return fmt.Errorf("a file in %s: %w", dir, storage.ErrChanged)
	}
	old := make([]string, len(g.Inputs))
	for i, f := range g.Inputs {
		old[i] = storage.Base(f.Path)
	}
	return d.replace(ctx, name, old, func() error { return stage.Publish() })
}
