package work

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"testing"
)

func TestEachReportsTheFirstErrorAndPanics(t *testing.T) {
	ctx := With(t.Context(), Env{Threads: 8})
	err := Each(ctx, 1000, func(_, i int) error {
		if i >= 500 {
			return fmt.Errorf("job %d", i)
		}
		return nil
	})
	if err == nil || err.Error() != "job 500" {
		t.Errorf("got %v", err)
	}
	var bug *Bug
	if err := Each(ctx, 9, func(_, _ int) error { panic("oops") }); !errors.As(err, &bug) {
		t.Errorf("got %v", err)
	}
}

func TestStreamKeepsOrderAndStaysClose(t *testing.T) {
	const ahead, jobs = 3, 500
	var started atomic.Int64
	s := NewStream(With(t.Context(), Env{Threads: 8}), ahead, func(context.Context) (Job[int64], error) {
		i := started.Add(1) - 1
		if i == jobs {
			return nil, io.EOF
		}
		return func(int) (int64, error) { return i, nil }, nil
	})
	defer s.Close()
	for want := range int64(jobs) {
		if got, err := s.Next(); got != want || err != nil || started.Load() > want+1+ahead {
			t.Fatalf("result %d is %d, %v, with %d started", want, got, err, started.Load())
		}
	}
	if _, err := s.Next(); err != io.EOF {
		t.Fatal(err)
	}
}

func TestQueueCommitsInOrderUntilAnError(t *testing.T) {
	var got []int
	q := NewQueue(With(t.Context(), Env{Threads: 4}), 4, func(i int) error { got = append(got, i); return nil })
	defer q.Abort()
	for i := range 100 {
		if q.Submit(func(int) (int, error) {
			if i == 3 {
				return 0, io.EOF
			}
			return i, nil
		}) != nil {
			break
		}
	}
	if err := q.Wait(); err != io.EOF || !slices.Equal(got, []int{0, 1, 2}) {
		t.Errorf("committed %v, then %v", got, err)
	}
}
