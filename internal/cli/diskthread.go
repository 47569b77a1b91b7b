package cli

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inlay/inlay/internal/storage"
)

// withDiskThread gives the scheduler one more thread once a job has spent much of its time writing.
// It can take milliseconds to notice that a thread waits for the disk, and leaves a core idle
// meanwhile. Other jobs would only lose by having more threads than cores.
func withDiskThread(ctx context.Context) context.Context {
	const enough = 10 * time.Millisecond
	var writing atomic.Int64
	start, addThread := time.Now(), sync.OnceFunc(func() { runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), cores) + 1) })
	return storage.WithHook(ctx, func(call storage.Call, run func(int64) (int64, error)) (int64, error) {
		if call.Op != storage.OpWrite && call.Op != storage.OpSync {
			return run(call.Length)
		}
		began := time.Now()
		n, err := run(call.Length)
		if spent := time.Duration(writing.Add(int64(time.Since(began)))); spent > enough && spent > time.Since(start)*2/5 {
			addThread()
		}
		return n, err
	})
}
