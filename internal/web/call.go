package web

import (
	"context"
	"encoding/json"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/work"
)

const (
	maxRequest    = 16 << 20
	progressEvery = 150 * time.Millisecond
)

// message is a line of an answer: progress any number of times, and then a result or an error.
type message struct {
	Progress *float64 `json:"progress,omitempty"`
	Result   any      `json:"result,omitempty"`
	Error    string   `json:"error,omitempty"`
}

// job is one call's context, which ends if the page hangs up, with its resources.
type job struct {
	context.Context
	resources inlay.Resources
}

// call serves a function of a JSON request.
func call[Request, Answer any](s *Server, do func(job, Request) (Answer, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&request); err != nil {
			http.Error(w, "malformed request: "+err.Error(), http.StatusBadRequest)
			return
		}
		var done, total atomic.Int64
		j := job{s.options.Workspace.KeepFooters(r.Context()), s.options.Resources}
		j.resources.Progress = func(moreDone, moreTotal int64) {
			done.Add(moreDone)
			total.Add(moreTotal)
		}
		outcome := make(chan message, 1)
		go func() { outcome <- s.attempt(func() (any, error) { return do(j, request) }) }()

		ticker := time.NewTicker(progressEvery)
		defer ticker.Stop()
		for {
			select {
			case last := <-outcome:
				send(w, last)
				return
			case <-ticker.C:
				if done, total := done.Load(), total.Load(); 0 < done && done < total {
					send(w, message{Progress: new(float64(done) / float64(total))})
				}
			}
		}
	}
}

func (s *Server) attempt(do func() (any, error)) (m message) {
	err := work.Guard(func() (err error) {
		m.Result, err = do()
		return err
	})
	if err != nil {
		return message{Error: s.options.Workspace.Plain(err.Error())}
	}
	return m
}

// send ignores failure, which means that the page has hung up and the job's context has ended.
func send(w http.ResponseWriter, m message) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	_ = json.NewEncoder(w).Encode(m)
	_ = http.NewResponseController(w).Flush()
}

// list keeps an empty list from being sent as null.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
