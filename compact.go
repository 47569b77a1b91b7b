package inlay

import (
	"context"
	"maps"
	"reflect"

	"github.com/inlay/inlay/internal/dataset"
	"github.com/inlay/inlay/internal/inplace"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
)

// CompactOptions are the options of Compact.
type CompactOptions struct {
	// TargetSize is the size in bytes up to which the files of a directory are joined.
	TargetSize int64
	// DryRun changes nothing, and returns what would be done.
	DryRun bool
	// SortBy sorts the rows of each output, as ReadOptions.SortBy does.
	SortBy []string
	Write  WriteOptions
	Resources
}

// CompactResult is the result of Compact.
type CompactResult struct {
	Path        string `json:"path"`
	FilesBefore int    `json:"files_before"`
	FilesAfter  int    `json:"files_after"`
	// Groups lists the files of a directory that were joined.
	Groups []CompactGroup `json:"groups,omitempty"`
	// File is set if Path is a file.
	File *CompactedFile `json:"file,omitempty"`
}

// CompactGroup is files that became one file, or would.
type CompactGroup struct {
	Output    string   `json:"output"`
	Inputs    []string `json:"inputs"`
	SizeBytes int64    `json:"size_bytes"` // of the inputs
}

// CompactedFile says what became of a single file. After a dry run the figures after are those before.
type CompactedFile struct {
	// Rewritten is false if the file was compact already.
	Rewritten       bool  `json:"rewritten"`
	RowGroupsBefore int   `json:"row_groups_before"`
	RowGroupsAfter  int   `json:"row_groups_after"`
	SizeBytesBefore int64 `json:"size_bytes_before"`
	SizeBytesAfter  int64 `json:"size_bytes_after"`
}

// Compact joins the small row groups of a file and drops its dead bytes, or joins the small files
// of a directory. Rows keep their order. A file is replaced in one step, under the lock of Append.
func Compact(ctx context.Context, path string, opts CompactOptions) (*CompactResult, error) {
	ctx = opts.context(ctx)
	if isDataset(ctx, path) {
		return opts.compactDataset(ctx, path, false)
	}
	result := &CompactResult{Path: storage.Redact(path), FilesBefore: 1, FilesAfter: 1}
	err := editFile(ctx, path, false, func(editor storage.Editor, f *inplace.File) (err error) {
		groups, size := len(f.Meta.RowGroups), editor.Info().Size
		result.File = &CompactedFile{opts.improves(f), groups, groups, size, size}
		if opts.DryRun || !result.File.Rewritten {
			return nil
		}
		result.File.RowGroupsAfter, result.File.SizeBytesAfter, err = opts.rewrite(ctx, editor, f)
		return err
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (o *CompactOptions) improves(f *inplace.File) bool {
	// Some writers leave a few bytes that no footer refers to.
	if len(o.SortBy) > 0 || !reflect.ValueOf(o.Write).IsZero() || f.DeadBytes() > f.Size/100 {
		return true
	}
	for group := 1; group < len(f.Meta.RowGroups); group++ {
		if write.Small(f.Span(group-1)) && write.Small(f.Span(group)) {
			return true
		}
	}
	return false
}

func (o *CompactOptions) rewrite(ctx context.Context, editor storage.Editor, f *inplace.File) (groups int, size int64, err error) {
	input := scan.Input{Info: editor.Info()}
	if input.Info.Size != f.Size {
		input.File = storage.FromReaderAt(f.Name, editor, f.Size)
	}
	table, err := openSettled(ctx, opened(input), ReadOptions{From: "parquet", SortBy: o.SortBy})
	if err != nil {
		return 0, 0, err
	}
	defer table.Close()
	out, err := editor.Replace()
	if err != nil {
		return 0, 0, err
	}
	s, err := o.write(ctx, table, out, withOwnKeys(f, nil))
	if err != nil {
		return 0, 0, err
	}
	return s.parquet.NumRowGroups(), s.parquet.Size(), nil
}

// compactDataset joins the small files of a directory, and unless shallow of those below it.
func (o *CompactOptions) compactDataset(ctx context.Context, dir string, shallow bool) (*CompactResult, error) {
	if _, err := storage.Stat(ctx, dir); err != nil {
		return nil, err
	}
	done, err := dataset.Compact(ctx, dir, dataset.CompactOptions{TargetSize: o.TargetSize, DryRun: o.DryRun, Shallow: shallow, Join: o.join})
	if err != nil {
		return nil, err
	}
	result := &CompactResult{Path: storage.Redact(dir), FilesBefore: done.FilesBefore, FilesAfter: done.FilesAfter}
	for _, g := range done.Groups {
		group := CompactGroup{Output: g.Output, SizeBytes: g.Size}
		for _, f := range g.Inputs {
			group.Inputs = append(group.Inputs, f.Path)
		}
		result.Groups = append(result.Groups, group)
	}
	return result, nil
}

func (o *CompactOptions) join(ctx context.Context, files []storage.Info, out storage.Output, records map[string]string) error {
	inputs := make([]scan.Input, len(files))
	for i, f := range files {
		inputs[i].Info = f
	}
	table, err := scan.Open(ctx, inputs, scan.Options{From: "parquet", Strict: true, SortBy: o.SortBy})
	if err != nil {
		return err
	}
	defer table.Close()
	_, err = o.write(ctx, table, out, records)
	return err
}

// write stores a table in out, with inlay's own records among its metadata, and commits or aborts it.
func (o *CompactOptions) write(ctx context.Context, table *scan.Table, out storage.Output, records map[string]string) (*sink, error) {
	defer out.Abort()
	options := o.Write
	maps.Copy(records, options.Meta)
	options.Format, options.Meta = "parquet", records
	t, err := newTarget(ctx, table, "", options)
	if err != nil {
		return nil, err
	}
	return t.fill(ctx, out, func(s *sink) error { return table.Walk(ctx, t.keeps(), s.add) })
}
