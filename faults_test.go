package inlay

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/storage/faultfs"
)

// writingVerbs each write something new into dir, where old.parquet exists.
func writingVerbs(t *testing.T) map[string]func(ctx context.Context, dir string) error {
	rng := rand.New(rand.NewPCG(3, 3))
	stored := Files(storeBatch(t, columntest.RandomBatch(rng, columntest.RandomSchema(rng, 1), 500), WriteOptions{RowGroupRows: 200}))
	text := Files(storeCSV(t, []byte("k,v\na,1\nb,2\na,x\n")))
	convert := func(src Source, name string, opts ConvertOptions) func(context.Context, string) error {
		return func(ctx context.Context, dir string) error {
			_, err := Convert(ctx, src, ToFile(filepath.Join(dir, name)), opts)
			return err
		}
	}
	verbs := map[string]func(context.Context, string) error{
		"import":    convert(text, "new.parquet", ConvertOptions{}),
		"overwrite": convert(text, "old.parquet", ConvertOptions{Write: WriteOptions{Overwrite: true}}),
		"sort":      convert(text, "new.parquet", ConvertOptions{Read: ReadOptions{SortBy: []string{"v"}}}),
		"merge": func(ctx context.Context, dir string) error {
			_, err := Merge(ctx, Concat(stored, stored), ToFile(filepath.Join(dir, "new.parquet")), MergeOptions{Write: WriteOptions{KeepRowGroups: true}})
			return err
		},
		"split": func(ctx context.Context, dir string) error {
			_, err := Split(ctx, stored, SplitOptions{Rows: 150, OutDir: dir})
			return err
		},
	}
	for _, name := range []string{"new.csv", "new.jsonl.gz", "new.avro"} {
		verbs[name] = convert(text, name, ConvertOptions{})
	}
	return verbs
}

// snapshot returns the files under a directory, with their contents.
func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(path, dir)] = string(contentOf(t, path))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// trial runs a verb in a new folder, and returns the folder's files before and after.
func trial(ctx context.Context, t *testing.T, verb func(context.Context, string) error) (before, after map[string]string, err error) {
	root := t.TempDir()
	dir := filepath.Join(root, "out")
	if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "old.parquet"), []byte("old"), 0o600)); err != nil {
		t.Fatal(err)
	}
	before = snapshot(t, root)
	err = verb(ctx, dir)
	return before, snapshot(t, root), err
}

func TestAFailedCallLeavesAllOrNothing(t *testing.T) {
	for name, verb := range writingVerbs(t) {
		_, whole, err := trial(t.Context(), t, verb)
		if err != nil {
			t.Fatal(name, err)
		}
		for n := 1; ; n++ {
			disk := &faultfs.FS{FailAt: n, Err: syscall.ENOSPC}
			before, after, err := trial(disk.Context(t.Context()), t, verb)
			if !maps.Equal(after, whole) && (err == nil || !maps.Equal(after, before)) {
				t.Fatalf("%s with call %d failing (%v) left %d files, neither all nor nothing", name, n, err, len(after))
			}
			if err != nil && !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("%s with call %d failing hid the cause: %v", name, n, err)
			}
			if !disk.Failed() {
				break
			}
		}
	}
}

func TestCancellingLeavesNoFileOrGoroutine(t *testing.T) {
	verbs, goroutines := writingVerbs(t), runtime.NumGoroutine()
	for name, verb := range verbs {
		_, whole, _ := trial(t.Context(), t, verb)
		for n, err := 1, context.Canceled; err != nil; n++ {
			ctx, cancel := context.WithCancel(t.Context())
			disk := &faultfs.FS{}
			disk.Before = func(storage.Call) {
				if disk.Counts().Calls >= n {
					cancel()
				}
			}
			var before, after map[string]string
			before, after, err = trial(disk.Context(ctx), t, verb)
			cancel()
			if want := map[bool]map[string]string{true: whole, false: before}[err == nil]; !maps.Equal(after, want) {
				t.Fatalf("%s cancelled at call %d (%v) left %d files", name, n, err, len(after))
			}
			if err != nil && !errors.Is(err, context.Canceled) {
				t.Fatalf("%s cancelled at call %d: %v", name, n, err)
			}
		}
	}
	for wait := 0; runtime.NumGoroutine() > goroutines; wait++ {
		if time.Sleep(10 * time.Millisecond); wait == 500 {
			t.Fatalf("%d goroutines are left", runtime.NumGoroutine()-goroutines)
		}
	}
}
