// Package web serves the viewer: one embedded page, and the calls that it makes.
// The page's source is in the web folder at the top of the repository.
package web

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/workspace"
)

//go:embed assets
var assets embed.FS

// Options are the options of Listen.
type Options struct {
	// Paths are the sources. Each must be readable more than once.
	Paths []string
	// Read says how to read them. Dropped files are read with no options.
	Read inlay.ReadOptions
	// Port is any free one if it is 0.
	Port      uint16
	Workspace *workspace.Workspace
	// Limit is the memory for a query, in bytes; 0 means defaultLimit.
	Limit int64
	inlay.Resources
}

// Server is a viewer that is listening.
type Server struct {
	options  Options
	listener net.Listener
	gate     *gate
	sources  sources
	// queries admits one at a time, so that all of them together keep within the limit.
	queries   chan struct{}
	downloads sync.Map // of *download, by its URL
}

// Listen binds a loopback port, once it has found that the sources exist.
func Listen(ctx context.Context, options Options) (*Server, error) {
	s := &Server{options: options, queries: make(chan struct{}, 1)}
	if err := s.addNamed(ctx); err != nil {
		return nil, err
	}
	var err error
	if s.listener, err = net.Listen("tcp4", net.JoinHostPort(loopback, strconv.Itoa(int(options.Port)))); err != nil {
		return nil, fmt.Errorf("%w; choose another --port, or leave it out for a free one", err)
	}
	s.gate = newGate(s.listener.Addr().(*net.TCPAddr).Port, s.routes())
	return s, nil
}

// URL is the address of the page. Whoever has it can read the sources.
func (s *Server) URL() string { return s.gate.url(s.gate.token) }

// LaunchURL leads to URL once. It is for a browser's command line, which other users can see.
func (s *Server) LaunchURL() string { return s.gate.url(s.gate.ticket) }

// Serve answers until ctx ends, and returns when nothing writes to the workspace any more.
func (s *Server) Serve(ctx context.Context) error {
	var busy sync.RWMutex
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			busy.RLock()
			defer busy.RUnlock()
			if ctx.Err() == nil {
				s.gate.ServeHTTP(w, r)
			}
		}),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	err := server.Serve(s.listener)
	busy.Lock()
	defer busy.Unlock()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (s *Server) routes() http.Handler {
	page, _ := fs.Sub(assets, "assets") // It fails only for a malformed name.
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("POST /api/sources", call(s, s.listSources))
	mux.Handle("POST /api/reread", call(s, s.reread))
	mux.Handle("POST /api/table", call(s, s.table))
	mux.Handle("POST /api/rows", call(s, s.rows))
	mux.Handle("POST /api/describe", call(s, s.describe))
	mux.Handle("POST /api/files", call(s, s.files))
	mux.Handle("POST /api/layout", call(s, s.layout))
	mux.Handle("POST /api/chunk", call(s, s.chunk))
	mux.Handle("POST /api/check", call(s, s.check))
	mux.Handle("POST /api/query", call(s, s.query))
	mux.Handle("POST /api/export", call(s, s.export))
	mux.HandleFunc("POST /api/upload", s.upload)
	mux.HandleFunc("GET /download/", s.download)
	return mux
}
