package work

import "runtime"

// Background runs one call at a time beside its owner. The zero value is idle.
type Background struct{ done chan error }

// Start begins a call. The last one must have been waited for.
func (b *Background) Start(call func() error) {
	done := make(chan error, 1)
	b.done = done
	go func() { done <- Guard(call) }()
	// The call would otherwise wait for a free CPU, and the disk that it feeds with it.
	runtime.Gosched()
}

// Started reports whether there is a call to wait for.
func (b *Background) Started() bool { return b.done != nil }

// Wait returns the error of the last call, once.
func (b *Background) Wait() error {
	done := b.done
	if b.done = nil; done == nil {
		return nil
	}
	return <-done
}
