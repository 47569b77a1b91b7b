package cli

import (
	"errors"
	"os"
	"runtime"
	"runtime/debug"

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
	// Most jobs end before they have allocated much, and collecting during one only costs time.
	// The heap counts memory that is never touched, so this delays the first collection for free.
	ballast = make([]byte, 24<<20)
	if a.container > 0 {
		debug.SetMemoryLimit(a.container * 8 / 10)
	}
	return nil
}

var ballast []byte //nolint:unused // It only has to exist.

// budget is the value of --memory, or a default that leaves room in a container.
func (a *app) budget() int64 {
	if a.memory == 0 && a.container > 0 && a.container/3 < work.DefaultMemory {
		return a.container / 3
	}
	return a.memory
}
