package cli

import (
	"cmp"
	"errors"
	"runtime"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/inlay/inlay/internal/cli/heap"
	"github.com/inlay/inlay/internal/work"
)

const maxThreads = 1024

var cores = runtime.GOMAXPROCS(0)

// applyLimits tunes the Go runtime to the flags and the container.
func (a *app) applyLimits() error {
	if a.threads < 0 || a.threads > maxThreads {
		return errors.New("--threads takes a number from 1 to 1024")
	}
	a.threads = cmp.Or(a.threads, cores)
	if a.threads < cores {
		runtime.GOMAXPROCS(a.threads)
	}
	if limit, err := memlimit.FromCgroup(); err == nil && limit < 1<<60 {
		a.container = int64(limit)
	}
	heap.KeepNear(cmp.Or(a.budget(), work.DefaultMemory))
	return nil
}

// budget is the value of --memory, or a default that leaves room in a container.
func (a *app) budget() int64 {
	if a.memory == 0 && a.container > 0 && a.container/3 < work.DefaultMemory {
		return a.container / 3
	}
	return a.memory
}
