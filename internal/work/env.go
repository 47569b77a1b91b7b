// Package work runs jobs on several cores with results in input order, and carries an
// operation's resources and reporting in its context.
package work

import (
	"context"
	"fmt"
	"runtime"
	"sync"
)

// DefaultMemory is the budget of an operation that was given none.
const DefaultMemory = 256 << 20

// Env is what every stage of one operation shares. Zero fields take defaults.
type Env struct {
	Threads int
	Memory  int64
	// Note receives each distinct note once, from one goroutine at a time.
	Note func(string)
	// Progress receives growth in the work done and the work known, in bytes of input.
	// It may be called from several goroutines.
	Progress func(done, total int64)
}

type scope struct {
	Env
	mu    sync.Mutex
	noted map[string]bool
}

type scopeKey struct{}

// With returns a context that carries env.
func With(ctx context.Context, env Env) context.Context {
	return context.WithValue(ctx, scopeKey{}, &scope{Env: env, noted: map[string]bool{}})
}

// Serial returns a context for work that is already one of many parallel jobs.
func Serial(ctx context.Context) context.Context {
	return context.WithValue(ctx, threadsKey{}, 1)
}

// Waiting returns a context for jobs that wait on a network, of which width may run at once.
func Waiting(ctx context.Context, width int) context.Context {
	return context.WithValue(ctx, threadsKey{}, width)
}

type threadsKey struct{}

func scopeOf(ctx context.Context) *scope {
	if s, ok := ctx.Value(scopeKey{}).(*scope); ok {
		return s
	}
	return &scope{}
}

// Threads is how many goroutines a stage may keep busy.
func Threads(ctx context.Context) int {
	if n, ok := ctx.Value(threadsKey{}).(int); ok {
		return n
	}
	if n := scopeOf(ctx).Threads; n > 0 {
		return n
	}
	return runtime.GOMAXPROCS(0)
}

// Memory is the operation's budget for buffers, sorts and spills, in bytes.
func Memory(ctx context.Context) int64 {
	if n := scopeOf(ctx).Memory; n > 0 {
		return n
	}
	return DefaultMemory
}

// Notef tells the user of a guess or a side effect. A repeated note is dropped.
func Notef(ctx context.Context, format string, args ...any) {
	s := scopeOf(ctx)
	if s.Note == nil {
		return
	}
	note := fmt.Sprintf(format, args...)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.noted[note] {
		s.noted[note] = true
		s.Note(note)
	}
}

// Progress adds to the bytes of input that are done, and to those that there are to do.
func Progress(ctx context.Context, done, total int64) {
	if s := scopeOf(ctx); s.Progress != nil {
		s.Progress(done, total)
	}
}
