package work

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Guard calls f and turns a panic into an error, so that a bug in one goroutine
// still lets the operation remove its partial output.
func Guard(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = &Bug{Value: r, Stack: debug.Stack()}
		}
	}()
	return f()
}

// Bug is a recovered panic.
type Bug struct {
	Value any
	Stack []byte
}

func (b *Bug) Error() string { return fmt.Sprintf("internal error, please report it: %v", b.Value) }

// Each calls do for 0 ≤ i < n, on the caller's goroutine and up to Threads-1 others.
// worker is below Threads(ctx) and identifies the goroutine, for scratch buffers.
// Of several errors it returns the one with the lowest i, as a serial loop would.
func Each(ctx context.Context, n int, do func(worker, i int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		failedAt = n
		failure  error
		wg       sync.WaitGroup
	)
	run := func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			err := ctx.Err()
			if err == nil {
				err = Guard(func() error { return do(worker, i) })
			}
			if err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < failedAt {
					failedAt, failure = i, err
				}
				mu.Unlock()
				return
			}
		}
	}
	for worker := 1; worker < min(n, Threads(ctx)); worker++ {
		wg.Go(func() { run(worker) })
	}
	run(0)
	wg.Wait()
	return failure
}
