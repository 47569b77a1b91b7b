package inplace

import (
	"cmp"
	"errors"
	"sync"
	"time"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/work"
)

// The limits at which a Batcher flushes, unless it is given others.
const (
	DefaultFlushRows  = 100_000
	DefaultFlushEvery = 10 * time.Second
)

var errClosed = errors.New("the appender is closed")

// Batcher gathers rows that trickle in, and stores them when they are many or have waited long.
// Set its fields before the first call. Its methods are safe for concurrent use.
// After a failure it stores nothing more, so the stored rows are always the first ones.
type Batcher struct {
	Rows  int64
	Every time.Duration
	// NewStage starts the rows of one flush.
	NewStage func(*column.Schema) *Stage
	// Store makes the rows durable, all or none.
	Store func(*Stage) error
	// Failed, if set, hears of a timed flush that failed, which no caller is waiting for.
	Failed func(error)

	mu              sync.Mutex
	stage           *Stage
	timer           *time.Timer
	pending, stored Mark
	err             error
}

// Mark is a place in the input.
type Mark struct {
	Rows     int64 // before it
	NextLine int64 // as in column.Batch
}

// Add takes over a batch, and flushes if that makes enough rows.
func (b *Batcher) Add(batch *column.Batch) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stage != nil && !b.stage.Schema().Equal(batch.Schema) {
		b.flush()
	}
	if b.err != nil {
		batch.Release()
		return b.err
	}
	if b.stage == nil {
		stage := b.NewStage(batch.Schema)
		b.stage, b.timer = stage, time.AfterFunc(cmp.Or(b.Every, DefaultFlushEvery), func() { b.expire(stage) })
	}
	b.pending = Mark{b.pending.Rows + int64(batch.Rows), batch.NextLine}
	if b.err = b.stage.Add(batch); b.err != nil || b.stage.Rows() >= cmp.Or(b.Rows, DefaultFlushRows) {
		b.flush()
	}
	return b.err
}

func (b *Batcher) expire(stage *Stage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stage == stage {
		if b.flush(); b.err != nil && b.Failed != nil {
			b.Failed(b.err)
		}
	}
}

// flush stores the stage, or discards it if there was a failure.
func (b *Batcher) flush() {
	stage := b.stage
	if stage == nil {
		return
	}
	defer stage.Close()
	b.timer.Stop()
	if b.stage = nil; b.err == nil {
		b.err = work.Guard(func() error { return b.Store(stage) })
	}
	if b.err == nil {
		b.stored = b.pending
	}
}

// Flush stores the rows that wait.
func (b *Batcher) Flush() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.flush()
	return b.err
}

// Abort discards the rows that wait and refuses more. It may follow Flush, so it suits defer.
func (b *Batcher) Abort() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.err = cmp.Or(b.err, errClosed)
	b.flush()
}

// Stored is the end of the rows that are durable.
func (b *Batcher) Stored() Mark {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stored
}
