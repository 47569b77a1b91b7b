package cli

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/inlay/inlay/internal/work"
)

const maxThreads = 1024

// applyLimits tunes the Go runtime to the flags, unless its own variables are set.
func (a *app) applyLimits() error {
	if a.threads < 0 || a.threads > maxThreads {
		return errors.New("--threads takes a number from 1 to 1024")
	}
	if a.threads > 0 {
		runtime.GOMAXPROCS(min(a.threads, runtime.GOMAXPROCS(0)))
	}
	if limit, err := memlimit.FromCgroup(); err == nil && limit < 1<<60 {
		a.container = int64(limit)
	}
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	tuneOnce.Do(func() { tuneCollector(cmp.Or(a.budget(), work.DefaultMemory)) })
	return nil
}

var tuneOnce sync.Once

// tuneCollector keeps the process near its budget. Left alone, the collector lets the heap
// grow to twice what is live, and pooled buffers count as live.
func tuneCollector(budget int64) {
	// Small jobs end before a first collection at 48 MB, and would only lose time to an earlier one.
	debug.SetGCPercent(1200)
	floor := max(budget*85/100, 64<<20)
	debug.SetMemoryLimit(floor)
	// A job that needs more, such as one with a huge footer, must not collect without pause.
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var afterCollection func(struct{})
	afterCollection = func(struct{}) {
		debug.SetGCPercent(100)
		metrics.Read(live)
		debug.SetMemoryLimit(max(floor, int64(live[0].Value.Uint64())*13/10))
		runtime.AddCleanup(new([32]byte), afterCollection, struct{}{})
	}
	runtime.AddCleanup(new([32]byte), afterCollection, struct{}{})
}

// budget is the value of --memory, or a default that leaves room in a container.
func (a *app) budget() int64 {
	if a.memory == 0 && a.container > 0 && a.container/3 < work.DefaultMemory {
		return a.container / 3
	}
	return a.memory
}
