package dataset_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/testenv/s3test"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got %v, want an error with %q", err, part)
	}
}

// everywhere runs a test with the path of a dataset that does not exist yet, on disk and on S3.
func everywhere(t *testing.T, test func(t *testing.T, dir string)) {
	t.Run("local", func(t *testing.T) { test(t, t.TempDir()+"/set") })
	t.Run("s3", func(t *testing.T) { test(t, s3test.New(t).URL+"/set") })
}

// csv is a source of lines that are given with spaces between them.
func csv(lines string) inlay.Source {
	text := strings.ReplaceAll(lines, " ", "\n") + "\n"
	return inlay.FromReaderAt("rows.csv", strings.NewReader(text), int64(len(text)))
}

func by(keys ...string) inlay.DatasetOptions { return inlay.DatasetOptions{PartitionBy: keys} }

func convert(ctx context.Context, src inlay.Source, dir string, opts inlay.ConvertOptions) error {
	_, err := inlay.Convert(ctx, src, inlay.ToFile(dir), opts)
	return err
}

func add(ctx context.Context, lines, dir string, keys ...string) error {
	_, err := inlay.Append(ctx, csv(lines), dir+"/", inlay.AppendOptions{Create: true, Dataset: by(keys...)})
	return err
}

func compact(ctx context.Context, dir string) error {
	_, err := inlay.Compact(ctx, dir, inlay.CompactOptions{})
	return err
}

func put(t *testing.T, path, content string) {
	t.Helper()
	dir, name := storage.Split(path)
	stage, err := storage.NewStage(t.Context(), dir)
	check(t, err)
	defer stage.Abort()
	out, err := stage.Create(name, true)
	check(t, err)
	_, err = out.Write([]byte(content))
	check(t, err)
	check(t, out.Commit())
	check(t, stage.Publish())
}

// readRows returns each row as its cells with commas between them.
func readRows(ctx context.Context, path string, read inlay.ReadOptions) (rows []string, _ error) {
	for page, err := range inlay.Rows(ctx, inlay.Files(path), inlay.RowsOptions{Read: read}) {
		if err != nil {
			return nil, err
		}
		for _, row := range page.Rows {
			cells := slices.Repeat([]string{"∅"}, len(row))
			for i, cell := range row {
				if cell != nil {
					cells[i] = *cell
				}
			}
			rows = append(rows, strings.Join(cells, ","))
		}
	}
	return rows, nil
}

func spelled(t *testing.T, path string) string {
	t.Helper()
	rows, err := readRows(t.Context(), path, inlay.ReadOptions{})
	check(t, err)
	return strings.Join(rows, " ")
}

func wantRows(t *testing.T, path, want string) {
	t.Helper()
	if got := spelled(t, path); got != want {
		t.Fatalf("the rows are %q, want %q", got, want)
	}
}

// tree lists every file below a directory, hidden ones too, by relative path.
func tree(t *testing.T, dir string) (paths []string) {
	t.Helper()
	entries, err := storage.List(t.Context(), dir)
	check(t, err)
	for _, e := range entries {
		if !e.Dir {
			paths = append(paths, storage.Base(e.Path))
			continue
		}
		for _, below := range tree(t, e.Path) {
			paths = append(paths, storage.Base(e.Path)+"/"+below)
		}
	}
	return paths
}

func wantFiles(t *testing.T, dir string, want int) {
	t.Helper()
	if files := tree(t, dir); len(files) != want {
		t.Fatalf("there are %d files, want %d: %.500s", len(files), want, fmt.Sprint(files))
	}
}
