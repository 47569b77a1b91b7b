// Package faultfs makes local storage misbehave for tests: it fails a chosen call, writes short,
// loses what was not synced, and counts calls and bytes.
package faultfs

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/inlay/inlay/internal/storage"
)

// ErrInjected is the failure of a call when FS.Err is nil.
var ErrInjected = errors.New("injected fault")

// FS watches the storage calls made under its Context. Set its fields before the first call.
type FS struct {
	// FailAt is the number of the call that fails, from 1; 0 fails none. A write fails after
	// half of its bytes, and any other call before it has an effect.
	FailAt int
	// Stop makes every later call fail too, as if the process had been killed.
	Stop bool
	Err  error
	// Volatile keeps what Crash needs, which costs the memory of all that is written.
	Volatile bool
	// Before runs ahead of each call, and may use storage under another context.
	Before func(storage.Call)

	mu     sync.Mutex
	counts Counts
	log    undoLog
}

// Counts is the work that an FS has seen. A copy inside the kernel counts as read and as written too.
type Counts struct {
	Calls                 int
	ByOp                  map[storage.Op]int
	Read, Written, Copied int64
}

// Context returns a context whose local files go through f.
func (f *FS) Context(ctx context.Context) context.Context { return storage.WithHook(ctx, f.call) }

// Counts returns the totals so far.
func (f *FS) Counts() Counts {
	f.mu.Lock()
	defer f.mu.Unlock()
	counts := f.counts
	counts.ByOp = maps.Clone(counts.ByOp)
	return counts
}

// Failed reports whether the call numbered FailAt was reached. A loop over FailAt ends when it was not.
func (f *FS) Failed() bool { return f.FailAt > 0 && f.Counts().Calls >= f.FailAt }

func (f *FS) call(call storage.Call, run func(int64) (int64, error)) (n int64, err error) {
	if f.Before != nil {
		f.Before(call)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.counts.Calls++; f.counts.ByOp == nil {
		f.counts.ByOp = map[storage.Op]int{}
	}
	f.counts.ByOp[call.Op]++
	writes := call.Op == storage.OpWrite || call.Op == storage.OpCopy
	failing := f.counts.Calls == f.FailAt
	if failing && !writes || f.Stop && f.FailAt > 0 && f.counts.Calls > f.FailAt {
		return 0, cmp.Or(f.Err, ErrInjected)
	}
	if failing {
		call.Length /= 2
	}
	if f.Volatile {
		n, err = f.log.record(call, run)
	} else {
		n, err = run(call.Length)
	}
	f.count(call.Op, n)
	if failing {
		err = cmp.Or(f.Err, ErrInjected)
	}
	return n, err
}

func (f *FS) count(op storage.Op, n int64) {
	if op == storage.OpCopy {
		f.counts.Copied += n
	}
	if op == storage.OpCopy || op == storage.OpRead {
		f.counts.Read += n
	}
	if op == storage.OpCopy || op == storage.OpWrite {
		f.counts.Written += n
	}
}

// Crash leaves the disk as a power failure could. Of all that was not synced, each sector
// written, each change of a file's size and each change of a name survives if keep says so.
// A nil keep loses everything. It needs Volatile, and no storage call may be under way.
func (f *FS) Crash(keep func() bool) error {
	if !f.Volatile {
		return errors.New("faultfs: Crash needs Volatile")
	}
	if keep == nil {
		keep = func() bool { return false }
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	log := f.log
	f.log = undoLog{}
	return log.lose(keep)
}
