package work

import (
	"context"
	"errors"
	"sync"
)

// Job computes one result. worker is below Threads(ctx) and identifies the goroutine.
type Job[T any] func(worker int) (T, error)

type result[T any] struct {
	value T
	err   error
}

// Stream runs jobs ahead of a consumer, which gets their results in order.
type Stream[T any] struct {
	ctx     context.Context
	cancel  context.CancelFunc
	results chan chan result[T]
	workers sync.WaitGroup
	err     error
}

// NewStream starts Threads(ctx) workers. Each in turn calls next, which is never run
// concurrently and ends the stream with io.EOF, and then runs the job that it got.
// At most ahead results are under way or waiting, which bounds memory.
// The context given to next ends when the stream is closed.
func NewStream[T any](ctx context.Context, ahead int, next func(context.Context) (Job[T], error)) *Stream[T] {
	s := &Stream[T]{results: make(chan chan result[T], max(ahead-1, 0))}
	s.ctx, s.cancel = context.WithCancel(ctx)
	var (
		turn  sync.Mutex
		ended bool
	)
	take := func() (job Job[T], slot chan result[T]) {
		turn.Lock()
		defer turn.Unlock()
		if ended {
			return nil, nil
		}
		slot = make(chan result[T], 1)
		select {
		case s.results <- slot:
		case <-s.ctx.Done():
			return nil, nil
		}
		if err := Guard(func() (err error) { job, err = next(s.ctx); return err }); err != nil {
			ended = true
			slot <- result[T]{err: err}
			return nil, nil
		}
		return job, slot
	}
	for worker := range min(Threads(ctx), max(ahead, 1)) {
		s.workers.Go(func() {
			for job, slot := take(); job != nil; job, slot = take() {
				var r result[T]
				r.err = Guard(func() (err error) { r.value, err = job(worker); return err })
				slot <- r
			}
		})
	}
	return s
}

// Next returns the next result, or io.EOF. After an error it keeps returning that error.
func (s *Stream[T]) Next() (T, error) {
	var r result[T]
	if s.err != nil {
		return r.value, s.err
	}
	select {
	case slot := <-s.results:
		select {
		case r = <-slot:
		case <-s.ctx.Done():
			r.err = context.Cause(s.ctx)
		}
	case <-s.ctx.Done():
		r.err = context.Cause(s.ctx)
	}
	s.err = r.err
	return r.value, r.err
}

// Close stops the stream and waits for the jobs that are running.
func (s *Stream[T]) Close() {
	s.cancel()
	s.workers.Wait()
}

// Queue is a Stream that is pushed to: jobs run in parallel, and commit gets their results
// in the order of submission, on one goroutine.
type Queue[T any] struct {
	jobs   chan Job[T]
	stream *Stream[T]
	done   chan struct{}
	err    error
}

// NewQueue starts a queue that holds at most ahead results. End it with Wait or Abort.
func NewQueue[T any](ctx context.Context, ahead int, commit func(T) error) *Queue[T] {
	q := &Queue[T]{jobs: make(chan Job[T]), done: make(chan struct{})}
	q.stream = NewStream(ctx, ahead, func(ctx context.Context) (Job[T], error) {
		select {
		case job, ok := <-q.jobs:
			if !ok {
				return nil, errDrained
			}
			return job, nil
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	})
	go func() {
		defer close(q.done)
		defer q.stream.Close()
		for q.err == nil {
			var value T
			if value, q.err = q.stream.Next(); q.err == nil {
				q.err = Guard(func() error { return commit(value) })
			}
		}
	}()
	return q
}

// errDrained is not io.EOF, so that a job that fails with io.EOF is not taken for the end.
var errDrained = errors.New("the queue is closed")

// Submit hands over a job, waiting for room. It returns the error of an earlier job or commit.
func (q *Queue[T]) Submit(job Job[T]) error {
	select {
	case q.jobs <- job:
		return nil
	case <-q.done:
		return q.err
	}
}

// Wait commits every submitted job and returns the first error. Call it once.
func (q *Queue[T]) Wait() error {
	close(q.jobs)
	<-q.done
	if errors.Is(q.err, errDrained) {
		return nil
	}
	return q.err
}

// Abort drops what is not yet committed and waits for the workers. It may follow Wait.
func (q *Queue[T]) Abort() {
	q.stream.cancel()
	<-q.done
}
