package dataset_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/column/columntest"
	"github.com/inlay/inlay/internal/parquet/write"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/storage/faultfs"
	"github.com/inlay/inlay/internal/testenv"
)

// randomFile writes random columns after the keys k and j, of which a few values are far the most common.
func randomFile(t *testing.T, rng *rand.Rand, path string, rows, keys int) {
	fields := append([]*column.Field{column.Optional("k", column.StringType), column.Optional("j", column.Int32Type)}, columntest.RandomSchema(rng, 2).Fields...)
	b := columntest.RandomBatch(rng, column.NewSchema(fields), rows)
	k, j := b.Schema.Leaves[0], b.Schema.Leaves[1]
	b.Columns[0].Reset(k)
	b.Columns[1].Reset(j)
	for range rows {
		b.AddValue(k, 0, fmt.Append(nil, rng.IntN(keys)*(rng.IntN(20)/19)))
		if rng.IntN(3) == 0 {
			b.AddNull(j, 0)
		} else {
			b.AddValue(j, 0, []byte{byte(rng.IntN(2)), 0, 0, 0})
		}
	}
	out, err := storage.Create(t.Context(), path, false)
	check(t, err)
	w, err := write.New(t.Context(), out, b.Schema, write.Options{})
	check(t, err)
	check(t, errors.Join(w.Write(b), w.Finish(), out.Commit()))
}

func TestPartitionsKeepEveryRowInOrder(t *testing.T) {
	for seed := range uint64(8) {
		rng, dir := rand.New(rand.NewPCG(seed, 4)), t.TempDir()
		// The first two are large enough to be dealt column by column.
		randomFile(t, rng, dir+"/in.parquet", map[bool]int{true: 100_000, false: 3000}[seed < 2], []int{3, 40}[seed%2])
		schema, err := inlay.Schema(t.Context(), inlay.Files(dir+"/in.parquet"), inlay.SchemaOptions{})
		check(t, err)
		var read inlay.ReadOptions
		for _, c := range schema.Columns {
			read.Columns = append(read.Columns, c.Name)
		}
		byKeys := func(path string) []string {
			rows, err := readRows(t.Context(), path, read)
			check(t, err)
			keys := func(row string) string { return row[:strings.Index(row, ",")+2] }
			slices.SortStableFunc(rows, func(a, b string) int { return strings.Compare(keys(a), keys(b)) })
			return rows
		}
		var outputs [2]string
		for i, threads := range []int{1, 3} {
			opts := inlay.ConvertOptions{Dataset: by("k", "j"), Resources: inlay.Resources{Threads: threads}}
			if seed >= 6 {
				opts.Memory, opts.Dataset.TargetSize = 1<<20, 10_000
			}
			set := fmt.Sprint(dir, "/", threads)
			check(t, convert(t.Context(), inlay.Files(dir+"/in.parquet"), set, opts))
			for _, name := range tree(t, set) {
				data, _ := os.ReadFile(set + "/" + name)
				outputs[i] += name + string(data)
			}
		}
		columntest.Equal(t, byKeys(dir+"/3"), byKeys(dir+"/in.parquet"))
		if outputs[0] != outputs[1] {
			t.Fatalf("seed %d: the files depend on the number of threads", seed)
		}
	}
}

func TestThousandsOfKeysNeedFewDescriptors(t *testing.T) {
	const keys = 5000
	dir, text := t.TempDir(), []byte("k,v\n")
	for _, v := range rand.New(rand.NewPCG(1, 5)).Perm(20 * keys) {
		text = fmt.Appendf(text, "%d,%d\n", v%keys, v)
	}
	put(t, dir+"/in.csv", string(text))
	cmd := exec.Command("sh", "-c", `ulimit -n 256 && "$0" convert in.csv set --partition-by k --memory 4MB && "$0" count set --where "v < 99999"`, testenv.Binary(t))
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil || !strings.HasSuffix(string(out), "\n99999\n") {
		t.Fatalf("%v: %s", err, out)
	}
	wantFiles(t, dir+"/set", keys)
}

func TestFewKeysOfAWideTableNeedNoSort(t *testing.T) {
	if testing.Short() {
		t.Skip("the table has 20 MB")
	}
	const columns, rows = 10_000, 240
	dir, rng, text := t.TempDir(), rand.New(rand.NewPCG(1, 6)), []byte("k")
	for i := range columns {
		text = fmt.Appendf(text, ",c%d", i)
	}
	for row := range rows {
		text = fmt.Appendf(text, " %d", row%3)
		for range columns {
			text = fmt.Appendf(text, ",%d", rng.Int64())
		}
	}
	check(t, convert(t.Context(), csv(string(text)), dir+"/wide.parquet", inlay.ConvertOptions{Write: inlay.WriteOptions{RowGroupRows: rows}}))
	t.Setenv("TMPDIR", dir+"/absent")
	options := inlay.ConvertOptions{Dataset: by("k"), Resources: inlay.Resources{Memory: 32 << 20}}
	check(t, convert(t.Context(), inlay.Files(dir+"/wide.parquet"), dir+"/set", options))
	read := inlay.ReadOptions{Columns: []string{"k", "c0", "c9999"}, SortBy: []string{"k"}}
	got, err := readRows(t.Context(), dir+"/set", read)
	check(t, err)
	if want, err := readRows(t.Context(), dir+"/wide.parquet", read); err != nil || len(want) != rows || !slices.Equal(got, want) {
		t.Errorf("%d rows differ from the %d of the source: %v", len(got), len(want), err)
	}
}

func TestWritingWhereADatasetExists(t *testing.T) {
	everywhere(t, func(t *testing.T, dir string) {
		opts := inlay.ConvertOptions{Dataset: by("k")}
		check(t, convert(t.Context(), csv("k,v a/b,1 c,2 ,3"), dir, opts))
		if err := convert(t.Context(), csv("k,v c,4"), dir, opts); !errors.Is(err, fs.ErrExist) {
			t.Fatalf("got %v", err)
		}
		put(t, dir+"/_metadata", "stale")
		check(t, add(t.Context(), "v,k 4,c 5,d", dir))
		wantRows(t, dir, "3,∅ 1,a/b 2,c 4,c 5,d")
		wantFiles(t, dir, 5)

		opts.Dataset.OverwritePartitions = true
		check(t, convert(t.Context(), csv("k,v c,6 e,7"), dir, opts))
		wantRows(t, dir, "3,∅ 1,a/b 6,c 5,d 7,e")
		wantFiles(t, dir, 5)

		opts = inlay.ConvertOptions{Dataset: by("k"), Write: inlay.WriteOptions{Overwrite: true}}
		wantError(t, convert(t.Context(), inlay.Files(dir+"/k=d"), dir, opts), "it holds the source")
		put(t, dir+"/k=d/notes.txt", "mine")
		wantError(t, convert(t.Context(), csv("k,w c,8"), dir, opts), "notes.txt is not a Parquet file")
		check(t, storage.Remove(t.Context(), dir+"/k=d/notes.txt"))
		put(t, dir+"/_SUCCESS", "")
		check(t, convert(t.Context(), csv("k,w c,8 f,9"), dir, opts))
		wantRows(t, dir, "8,c 9,f")
		wantFiles(t, dir, 2)
	})
}

func TestAppendKeepsAnotherWritersSpelling(t *testing.T) {
	dir := t.TempDir()
	check(t, add(t.Context(), "k,v é,1", dir, "k"))
	check(t, os.Rename(dir+"/k=é", dir+"/k=%C3%A9"))
	done, err := inlay.Append(t.Context(), csv("k,v é,2"), dir, inlay.AppendOptions{Dataset: inlay.DatasetOptions{OverwritePartitions: true}})
	if check(t, err); done.NumRows != 1 {
		t.Fatalf("got %+v", done)
	}
	check(t, add(t.Context(), "v 3", dir+"/k=%C3%A9"))
	wantError(t, add(t.Context(), "k,v e,4", dir+"/k=%C3%A9"), "is one partition")
	wantRows(t, dir+"/k=%C3%A9", "2,é 3,é")
	wantFiles(t, dir, 2)
}

// atEveryCall runs a change on a fresh dataset, killing it at each storage call in turn and
// then losing some of what it had not synced. verify gets the change's error.
func atEveryCall(t *testing.T, change func(ctx context.Context, dir string) error, verify func(dir string, err error)) {
	rng := rand.New(rand.NewPCG(6, 7))
	for n := 1; ; n++ {
		dir := t.TempDir() + "/set"
		for _, lines := range []string{"k,v a,1 b,2", "k,v a,3 b,4"} {
			check(t, add(t.Context(), lines, dir, "k"))
		}
		disk := &faultfs.FS{FailAt: n, Stop: true, Volatile: true}
		err := change(disk.Context(t.Context()), dir)
		check(t, disk.Crash(func() bool { return rng.IntN(2) == 0 }))
		if verify(dir, err); !disk.Failed() {
			check(t, err)
			return
		}
	}
}

func TestOverwrittenPartitionIsOldOrNewAfterAnyCrash(t *testing.T) {
	atEveryCall(t, func(ctx context.Context, dir string) error {
		return convert(ctx, csv("k,v a,5 b,6"), dir, inlay.ConvertOptions{Dataset: inlay.DatasetOptions{OverwritePartitions: true}})
	}, func(dir string, err error) {
		if got := spelled(t, dir); got != "5,a 6,b" && (err == nil || got != "1,a 3,a 2,b 4,b" && got != "5,a 2,b 4,b") {
			t.Fatalf("%v left %s", err, got)
		}
	})
}
