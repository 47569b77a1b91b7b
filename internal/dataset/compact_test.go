package dataset_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/storage/faultfs"
)

func TestCompactionJoinsEachSchemaApartAndLeavesTheRest(t *testing.T) {
	everywhere(t, func(t *testing.T, dir string) {
		put(t, dir+"/z.csv", "v\n9\n")
		for i, lines := range []string{"v 1", "v,w 2,x", "v 3", "v,w 4,y"} {
			check(t, convert(t.Context(), csv(lines), fmt.Sprint(dir, "/", i, ".parquet"), inlay.ConvertOptions{}))
		}
		put(t, dir+"/.0.parquet.crc", "sum")
		put(t, dir+"/_common_metadata", "stale")
		for _, dry := range []bool{true, false} {
			wantFiles(t, dir, 7)
			done, err := inlay.Compact(t.Context(), dir, inlay.CompactOptions{DryRun: dry})
			if check(t, err); done.FilesBefore != 5 || done.FilesAfter != 3 || len(done.Groups) != 2 {
				t.Fatalf("got %+v", done)
			}
		}
		wantRows(t, dir, "1,∅ 3,∅ 2,x 4,y 9,∅")
		wantFiles(t, dir, 3)
		put(t, dir+"/torn.parquet", "PAR1")
		wantError(t, compact(t.Context(), dir), "torn.parquet")
	})
}

func TestCompactionKeepsOrderAroundALargeFile(t *testing.T) {
	dir, large, rng := t.TempDir(), "v", rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		large += fmt.Sprint(" ", rng.Int64())
	}
	for _, lines := range []string{"v 2", "v 1", large, "v 4", "v 3"} {
		check(t, add(t.Context(), lines, dir))
	}
	before, files := spelled(t, dir), tree(t, dir)
	_, err := inlay.Compact(t.Context(), dir, inlay.CompactOptions{TargetSize: 12_000})
	check(t, err)
	wantRows(t, dir, before)
	if after := tree(t, dir); len(after) != 3 || after[1] != files[2] {
		t.Fatalf("%v became %v", files, after)
	}
	_, err = inlay.Compact(t.Context(), dir, inlay.CompactOptions{SortBy: []string{"v"}})
	if check(t, err); !strings.HasPrefix(spelled(t, dir), "1 2 3 4 ") {
		t.Fatal("the rows are not sorted")
	}
}

func TestCompactionKeepsEveryRowOnceAfterAnyCrash(t *testing.T) {
	atEveryCall(t, compact, func(dir string, _ error) {
		wantRows(t, dir, "1,a 3,a 2,b 4,b")
		check(t, add(t.Context(), "k,v a,5", dir))
		check(t, compact(t.Context(), dir))
		wantRows(t, dir, "1,a 3,a 5,a 2,b 4,b")
		wantFiles(t, dir, 2)
	})
}

func TestCompactionDeletesOnlyWhatItRead(t *testing.T) {
	for name, meanwhile := range map[string]func(ctx context.Context, dir string) error{
		"a new file":     func(ctx context.Context, dir string) error { return add(ctx, "v 3", dir) },
		"a changed file": addToLast,
		"a rival": func(ctx context.Context, dir string) error {
			return errors.Join(add(ctx, "v 3", dir), compact(ctx, dir))
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			check(t, errors.Join(add(t.Context(), "v 1", dir), add(t.Context(), "v 2", dir)))
			var once sync.Once
			var err error
			disk := &faultfs.FS{Before: func(call storage.Call) {
				if call.Op == storage.OpSync { // The joined file is written, and not yet published.
					once.Do(func() { err = meanwhile(t.Context(), dir) })
				}
			}}
			check(t, compact(disk.Context(t.Context()), dir))
			check(t, err)
			wantRows(t, dir, "1 2 3")
		})
	}
}

func addToLast(ctx context.Context, dir string) error {
	files, err := os.ReadDir(dir)
	if err == nil {
		_, err = inlay.Append(ctx, csv("v 3"), dir+"/"+files[len(files)-1].Name(), inlay.AppendOptions{})
	}
	return err
}
