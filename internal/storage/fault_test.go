package storage_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/storage/faultfs"
)

func TestOutputIsWholeOrAbsentAfterAnyPowerFailure(t *testing.T) {
	for _, old := range []string{"", "a=old"} {
		for seed := range uint64(200) {
			dir, rng := t.TempDir(), rand.New(rand.NewPCG(seed, 1))
			path := filepath.Join(dir, "a")
			if old != "" {
				check(t, os.WriteFile(path, []byte("old"), 0o644))
			}
			disk := &faultfs.FS{FailAt: int(seed % 7), Stop: true, Volatile: true}
			err := put(disk.Context(t.Context()), path, "new", true)
			check(t, disk.Crash(func() bool { return rng.IntN(2) == 0 }))
			if got := contents(t, dir); got != "a=new" && (err == nil || got != old) {
				t.Fatalf("seed %d: %v left %q", seed, err, got)
			}
		}
	}
}

func stageTwo(ctx context.Context, dir string) error {
	stage, err := storage.NewStage(ctx, dir)
	if err != nil {
		return err
	}
	defer stage.Abort()
	for _, name := range []string{"k=1/a", "k=2/j=1/a"} {
		out, err := stage.Create(name, false)
		if err == nil {
			err = finish(out, "x")
		}
		if err != nil {
			return err
		}
	}
	return stage.Publish()
}

func TestStageFailsWholeAndSucceedsDurably(t *testing.T) {
	for _, exists := range []bool{false, true} {
		for n := 1; ; n++ {
			parent := t.TempDir()
			if exists {
				check(t, os.Mkdir(filepath.Join(parent, "set"), 0o777))
			}
			disk := &faultfs.FS{FailAt: n, Err: syscall.ENOSPC, Volatile: true}
			err := stageTwo(disk.Context(t.Context()), filepath.Join(parent, "set"))
			if !disk.Failed() {
				check(t, err)
				check(t, disk.Crash(nil))
				wantContents(t, parent, "set/k=1/a=x set/k=2/j=1/a=x")
				break
			}
			if err == nil || !strings.Contains(err.Error(), "the disk is full") {
				t.Fatalf("call %d: got %v", n, err)
			}
			wantContents(t, parent, "")
		}
	}
}

func TestCrashLosesOnlyWhatWasNotSynced(t *testing.T) {
	dir := t.TempDir()
	disk := &faultfs.FS{Volatile: true}
	ctx, path := disk.Context(t.Context()), filepath.Join(dir, "a")
	check(t, put(ctx, path, "one", false))
	e, err := storage.Edit(ctx, path)
	check(t, err)
	defer e.Close()
	_, err = e.WriteAt([]byte("two"), 3)
	check(t, err)
	check(t, e.Sync())
	_, err = e.WriteAt([]byte("three"), 4)
	check(t, err)
	check(t, e.Truncate(2))
	check(t, disk.Crash(nil))
	wantContents(t, dir, "a=onetwo")
}

func TestLargeRangesAreCopiedInTheKernel(t *testing.T) {
	disk := &faultfs.FS{}
	ctx, path := disk.Context(t.Context()), filepath.Join(t.TempDir(), "a")
	data := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	check(t, put(t.Context(), path+"src", string(data), false))
	src, err := storage.Open(ctx, path+"src")
	check(t, err)
	defer src.Close()
	out, err := storage.Create(ctx, path, false)
	check(t, err)
	check(t, out.CopyFrom(src, storage.Range{Length: 10}))
	check(t, out.CopyFrom(src, storage.Range{Offset: 10, Length: int64(len(data) - 10)}))
	check(t, out.Commit())
	if got, _ := os.ReadFile(path); !bytes.Equal(got, data) {
		t.Fatal("the copy differs")
	}
	if copied := disk.Counts().Copied; runtime.GOOS == "linux" && copied != int64(len(data)-10) {
		t.Fatalf("the kernel copied %d bytes", copied)
	}
}
