package storage_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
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

func TestWritesAndCopiesOfAnySizeKeepTheirOrder(t *testing.T) {
	dir := t.TempDir()
	data := make([]byte, 21<<20) // more than the largest ring of blocks
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	check(t, os.WriteFile(filepath.Join(dir, "src"), data, 0o644))
	onDisk, err := storage.Open(t.Context(), filepath.Join(dir, "src"))
	check(t, err)
	defer onDisk.Close()
	disk := &faultfs.FS{}
	outputs := make([]storage.Output, 9) // more than may bypass the page cache at once
	for i := range outputs {
		outputs[i], err = storage.Create(disk.Context(t.Context()), filepath.Join(dir, strconv.Itoa(i)), false)
		check(t, err)
		rng := rand.New(rand.NewPCG(uint64(i), 2))
		for r := (storage.Range{}); r.End() < int64(len(data)-i); {
			r = storage.Range{Offset: r.End(), Length: min(rng.Int64N(1<<(12+rng.IntN(11))), int64(len(data)-i)-r.End())}
			switch rng.IntN(3) {
			case 0:
				_, err = outputs[i].Write(data[r.Offset:r.End()])
			case 1:
				err = outputs[i].CopyFrom(onDisk, r)
			default:
				err = outputs[i].CopyFrom(storage.FromBytes("memory", data), r)
			}
			check(t, err)
		}
	}
	for i, out := range outputs {
		check(t, out.Commit())
		if got, _ := os.ReadFile(filepath.Join(dir, strconv.Itoa(i))); !bytes.Equal(got, data[:len(data)-i]) {
			t.Fatalf("output %d differs", i)
		}
	}
	if runtime.GOOS == "linux" && disk.Counts().Copied == 0 {
		t.Fatal("the kernel copied nothing")
	}
}

func TestLargeOutputReportsEveryFailure(t *testing.T) {
	content := strings.Repeat("x", 7<<20)
	for n := 1; ; n++ {
		dir, disk := t.TempDir(), &faultfs.FS{FailAt: n}
		err := put(disk.Context(t.Context()), filepath.Join(dir, "a"), content, false)
		if !disk.Failed() {
			check(t, err)
			return
		}
		if !errors.Is(err, faultfs.ErrInjected) {
			t.Fatalf("call %d: got %v", n, err)
		}
		wantContents(t, dir, "")
	}
}

// The system reports a failed sync once, so the final one would succeed.
func TestAFailedEarlySyncFailsTheOutput(t *testing.T) {
	var synced atomic.Bool
	dir, ctx := t.TempDir(), storage.WithHook(t.Context(), func(call storage.Call, run func(int64) (int64, error)) (int64, error) {
		if call.Op == storage.OpSync && !synced.Swap(true) {
			return 0, syscall.EIO
		}
		return run(call.Length)
	})
	if err := put(ctx, filepath.Join(dir, "a"), strings.Repeat("x", 7<<20), false); !errors.Is(err, syscall.EIO) {
		t.Fatalf("got %v", err)
	}
	wantContents(t, dir, "")
}
