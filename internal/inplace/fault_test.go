package inplace

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/parquet"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/storage/faultfs"
)

// scenario is a file of old rows and an append to it, which takes one of the ways through Append.
type scenario struct {
	name       string
	old, added int
	noise      int
	wasted     bool // the file is mostly dead bytes
}

var scenarios = []scenario{
	{name: "plain", old: 500, added: 100, noise: 20},
	{name: "folding", old: 100, added: 100, noise: 20},
	{name: "reclaiming", old: 500, added: 100, noise: 20, wasted: true},
}

// prepare returns the file and the bytes that it starts from.
func (s scenario) prepare(t *testing.T) (path string, before []byte) {
	path = create(t, numbered(0, s.old, s.noise))
	before = contents(t, path)
	if s.wasted {
		before = slices.Insert(before, int(open(t, path).FooterOffset), make([]byte, 2*slackBytes)...)
	}
	return path, before
}

func (s scenario) batch() *column.Batch { return numbered(s.old, s.added, s.noise) }

// goOn appends to a file that holds the old rows, or the new ones too, and returns how many it held.
func (s scenario) goOn(t *testing.T, path string) int {
	t.Helper()
	editor, err := storage.Edit(t.Context(), path)
	must(t, err)
	f, err := Open(editor)
	must(t, err)
	rows := count(t, f.File)
	if editor.Close(); rows != s.old && rows != s.old+s.added {
		t.Fatalf("the file has %d rows", rows)
	}
	must(t, appendBatch(t.Context(), path, numbered(rows, 1, 1)))
	if f := open(t, path); count(t, f) != rows+1 || f.Padding != 0 {
		t.Fatalf("the next append left %d rows and %d bytes of padding", f.NumRows, f.Padding)
	}
	return rows
}

func TestAFailedCallLeavesTheFileAsItWas(t *testing.T) {
	for _, s := range scenarios {
		path, before := s.prepare(t)
		for call := 1; ; call++ {
			must(t, os.WriteFile(path, before, 0o644))
			published := false
			disk := &faultfs.FS{FailAt: call, Err: syscall.ENOSPC, Before: func(c storage.Call) {
				published = published || c.Op == storage.OpSyncDir
			}}
			err := appendBatch(disk.Context(t.Context()), path, s.batch())
			// Once a rewritten file has its name there is no way back.
			if err != nil && !published && !bytes.Equal(contents(t, path), before) {
				t.Errorf("%s: call %d changed the file: %v", s.name, call, err)
			}
			if rows := s.goOn(t, path); err == nil && rows == s.old || err != nil && !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("%s: call %d: %d rows after %v", s.name, call, rows, err)
			}
			if !disk.Failed() {
				break
			}
		}
	}
}

func TestAPowerFailureLosesNoAcknowledgedRow(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, s := range scenarios {
		path, before := s.prepare(t)
		for call, reached := 1, true; reached; call++ {
			for _, survives := range []float64{0, 0.5, 0.5, 0.9, 1} {
				must(t, os.WriteFile(path, before, 0o644))
				disk := &faultfs.FS{FailAt: call, Stop: true, Volatile: true}
				err := appendBatch(disk.Context(t.Context()), path, s.batch())
				must(t, disk.Crash(func() bool { return rng.Float64() < survives }))
				if s.goOn(t, path) == s.old && err == nil {
					t.Errorf("%s: call %d: acknowledged rows are lost", s.name, call)
				}
				reached = disk.Failed()
			}
		}
	}
}

func TestALargeAppendIsValidAndHasLittlePaddingAtEveryCall(t *testing.T) {
	s := scenario{old: 640, added: 180, noise: 100_000}
	path := create(t, numbered(0, s.old, s.noise))
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	disk := &faultfs.FS{Before: func(storage.Call) {
		info, err := file.Stat()
		must(t, err)
		f, err := parquet.Open(storage.FromReaderAt(path, file, info.Size()))
		if err != nil || f.NumRows != int64(s.old) && f.NumRows != int64(s.old+s.added) || f.Padding > hopBytes+64<<10 {
			t.Errorf("a reader saw %+v, %v", f, err)
		}
	}}
	must(t, appendBatch(disk.Context(t.Context()), path, s.batch()))
	if counts := disk.Counts(); counts.ByOp[storage.OpPublish] != 0 || counts.ByOp[storage.OpSync] != 3*4 {
		t.Errorf("want three hops in place, got %v", counts.ByOp)
	}
	if rows := count(t, open(t, path)); rows != s.old+s.added {
		t.Errorf("%d rows", rows)
	}
}

func TestATailThatMayBeDataIsRefused(t *testing.T) {
	path := create(t, numbered(0, 10, 1))
	whole := contents(t, path)
	for _, tail := range []string{"x", "1,2\n3,4\n", "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x07", string(whole), string(whole[:len(whole)/2])} {
		damaged := append(slices.Clone(whole), tail...)
		must(t, os.WriteFile(path, damaged, 0o644))
		err := appendBatch(t.Context(), path, numbered(10, 1, 1))
		if err == nil || !strings.Contains(err.Error(), "repair") || !bytes.Equal(contents(t, path), damaged) {
			t.Errorf("a tail of %d bytes gave %v", len(tail), err)
		}
	}
}
