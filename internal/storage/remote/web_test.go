package remote_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inlay/inlay/internal/storage"
	_ "github.com/inlay/inlay/internal/storage/remote"
)

type site struct {
	url                      string
	data                     []byte
	requests, sent, revision atomic.Int64
	// cuts is how many of the next answers break off halfway.
	cuts atomic.Int64
}

type counted struct {
	http.ResponseWriter
	site *site
	cut  bool
}

func (w counted) Write(p []byte) (int, error) {
	if w.site.sent.Add(int64(len(p))); w.cut {
		_, _ = w.ResponseWriter.Write(p[:len(p)/2])
		w.ResponseWriter.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}
	return w.ResponseWriter.Write(p)
}

func open(t *testing.T) (*site, storage.File) {
	s := &site{data: bytes.Repeat([]byte("0123456789abcdefg"), 1<<20)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		w.Header().Set("ETag", fmt.Sprintf(`"%d"`, s.revision.Load()))
		http.ServeContent(counted{w, s, s.cuts.Add(-1) >= 0}, r, "a.bin", time.Time{}, bytes.NewReader(s.data))
	}))
	t.Cleanup(server.Close)
	s.url = server.URL + "/a.bin"
	f, err := storage.Open(t.Context(), s.url+"?signature=secret")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	s.requests.Store(0)
	s.sent.Store(0)
	return s, f
}

func (s *site) read(f storage.File, r storage.Range) error {
	got := make([]byte, r.Length)
	if err := storage.ReadFull(f, got, r.Offset); err != nil {
		return err
	}
	if !bytes.Equal(got, s.data[r.Offset:r.End()]) {
		return errors.New("wrong bytes")
	}
	return nil
}

func TestNearRangesShareARequestAndFarOnesDoNot(t *testing.T) {
	s, f := open(t)
	ranges := []storage.Range{{Offset: 0, Length: 100}, {Offset: 1100, Length: 100}, {Offset: 1 << 20, Length: 9 << 20}, {Offset: int64(len(s.data)) - 8, Length: 8}}
	f.Prefetch(ranges)
	f.Prefetch(ranges[1:])
	for _, r := range ranges {
		if err := s.read(f, r); err != nil {
			t.Fatal(err)
		}
	}
	if s.requests.Load() != 4 || s.sent.Load() != 1200+9<<20 {
		t.Fatalf("%d requests for %d bytes", s.requests.Load(), s.sent.Load())
	}
}

func TestDroppedConnections(t *testing.T) {
	s, f := open(t)
	s.cuts.Store(2)
	if err := s.read(f, storage.Range{Offset: 5, Length: 1 << 20}); err != nil {
		t.Fatal(err)
	}
	s.cuts.Store(100)
	want := "cannot read " + s.url + ": the connection was dropped"
	if err := s.read(f, storage.Range{Length: 1 << 20}); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Fatalf("got %v", err)
	}
}

func TestReplacedFileIsAnError(t *testing.T) {
	s, f := open(t)
	s.revision.Add(1)
	if err := s.read(f, storage.Range{Length: 10}); !errors.Is(err, storage.ErrChanged) {
		t.Fatalf("got %v", err)
	}
}

func TestNoErrorOrRedirectShowsASecret(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/denied?signature=secret", http.StatusFound)
		case "/garbled":
			w.Header().Set("Location", "http://[?signature=secret")
			w.WriteHeader(http.StatusFound)
		case "/dropped":
			panic(http.ErrAbortHandler)
		default:
			if r.Referer() != "" {
				t.Errorf("the referrer is %s", r.Referer())
			}
			http.Error(w, r.URL.String(), http.StatusForbidden)
		}
	}))
	defer server.Close()
	for _, name := range []string{"moved", "garbled", "dropped", "%zz"} {
		_, err := storage.Open(t.Context(), strings.Replace(server.URL, "://", "://user:secret@", 1)+"/"+name+"?signature=secret")
		if err == nil || strings.Contains(err.Error(), "secret") || !strings.Contains(err.Error(), name) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
