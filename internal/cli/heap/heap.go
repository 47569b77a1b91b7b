// Package heap tunes the garbage collector for the program, unless GOGC or GOMEMLIMIT is set.
// It imports almost nothing, so that it is initialised before the libraries that allocate as they start.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

var tunedByUser = os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != ""

func init() {
	if !tunedByUser {
		// Small jobs end before a first collection at 48 MB, and would only lose time to an earlier one.
		debug.SetGCPercent(1200)
	}
}

var once sync.Once

// KeepNear keeps the process near a budget. Left alone, the collector lets the heap
// grow to twice what is live, and pooled buffers count as live.
func KeepNear(budget int64) {
	if tunedByUser {
		return
	}
	once.Do(func() {
		floor := max(budget*3/4, 64<<20) // The rest is for code, and for blocks on their way to the disk.
		debug.SetMemoryLimit(floor)
		// A job that needs more must not collect without pause, least of all if it has many pointers, as a huge footer has.
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		var afterCollection func(struct{})
		afterCollection = func(struct{}) {
			debug.SetGCPercent(100)
			metrics.Read(heap)
			live, pointers := int64(heap[0].Value.Uint64()), int64(heap[1].Value.Uint64())
			debug.SetMemoryLimit(max(floor, live+max(live/8, 32<<20)+pointers/2))
			runtime.AddCleanup(new([32]byte), afterCollection, struct{}{})
		}
		// Only a job that reaches its first collection is long enough to gain from huge pages.
		runtime.AddCleanup(new([32]byte), func(struct{}) {
			growInHugePages(min(floor*2/3, 192<<20))
			afterCollection(struct{}{})
		}, struct{}{})
	})
}
