package s3_test

import (
	"bytes"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/testenv/s3test"
	"github.com/inlay/inlay/s3"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, url string, fill byte, size int, overwrite bool) error {
	out, err := storage.Create(t.Context(), url, overwrite)
	if err != nil {
		return err
	}
	defer out.Abort()
	if _, err := out.Write(bytes.Repeat([]byte{fill}, size)); err != nil {
		return err
	}
	return out.Commit()
}

func TestFailedUploadIsAbortedAndShowsNoCredential(t *testing.T) {
	store := s3test.New(t)
	store.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Query().Get("partNumber") == "2" {
			s3test.Refuse(w, http.StatusForbidden, "AccessDenied")
			return
		}
		next.ServeHTTP(w, r)
	})
	err := put(t, store.URL+"/a", 1, 17<<20, false)
	if !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), store.URL+"/a: access is denied") || strings.Contains(err.Error(), s3test.AccessKey) {
		t.Fatalf("got %v", err)
	}
	if _, err := storage.Stat(t.Context(), store.URL+"/a"); !errors.Is(err, fs.ErrNotExist) || store.Uploads(t) != 0 {
		t.Fatalf("Stat gave %v, and %d uploads are left", err, store.Uploads(t))
	}
}

func TestMissingBucketAndCredentials(t *testing.T) {
	store := s3test.New(t)
	if _, err := storage.Open(t.Context(), "s3://inlay-absent/a"); err == nil || !strings.Contains(err.Error(), "the bucket inlay-absent does not exist") {
		t.Errorf("got %v", err)
	}
	if _, err := storage.Open(t.Context(), "s3://key:se/cret@inlay-test/a"); err == nil || strings.Contains(err.Error(), "cret") {
		t.Errorf("got %v", err)
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	s3.Use(nil)
	if _, err := storage.Open(t.Context(), store.URL+"/a"); err == nil || !strings.Contains(err.Error(), "no usable AWS credentials") {
		t.Errorf("got %v", err)
	}
}

func TestReplacedObjectIsNeverMixedIn(t *testing.T) {
	url := s3test.New(t).URL + "/a"
	check(t, put(t, url, 1, 1<<20, false))
	e, err := storage.Edit(t.Context(), url)
	check(t, err)
	defer e.Close()
	check(t, put(t, url, 2, 1<<20, true))
	if _, err := e.ReadAt(make([]byte, 10), 0); !errors.Is(err, storage.ErrChanged) {
		t.Fatalf("the read gave %v", err)
	}
	out, err := e.Replace()
	check(t, err)
	if err := out.Commit(); !errors.Is(err, storage.ErrChanged) {
		t.Fatalf("the write gave %v", err)
	}
}

func TestLostAnswerIsNotTakenForAConflict(t *testing.T) {
	store := s3test.New(t)
	var lost atomic.Bool
	store.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPut && !lost.Swap(true) {
			next.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(w, r)
	})
	check(t, put(t, store.URL+"/a", 1, 10, false))
}

func TestLongRangesAreCopiedInTheStore(t *testing.T) {
	store := s3test.New(t)
	check(t, put(t, store.URL+"/a", 1, 14<<20, false))
	src, err := storage.Open(t.Context(), store.URL+"/a")
	check(t, err)
	defer src.Close()
	out, err := storage.Create(t.Context(), store.URL+"/b", true)
	check(t, err)
	store.Traffic()
	_, err = out.Write([]byte("head"))
	check(t, err)
	check(t, out.CopyFrom(src, storage.Range{Length: 14 << 20}))
	check(t, out.Commit())
	if requests, downloaded := store.Traffic(); downloaded > 5<<20 {
		t.Fatalf("%d bytes were downloaded by %q", downloaded, requests)
	}
	if info, err := storage.Stat(t.Context(), store.URL+"/b"); info.Size != 14<<20+4 {
		t.Fatalf("got %d bytes, %v", info.Size, err)
	}
}

func TestLeaseLapsesBeforeItIsTakenOver(t *testing.T) {
	store := s3test.New(t)
	defer func(was time.Duration) { *s3.LeaseTime = was }(*s3.LeaseTime)
	*s3.LeaseTime = time.Second
	first, err := storage.Lock(t.Context(), store.URL)
	check(t, err)
	defer first.Release()
	claims, err := storage.List(t.Context(), store.URL)
	check(t, err)
	store.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, storage.Base(claims[0].Path)) && r.Method == http.MethodPut {
			s3test.Refuse(w, http.StatusForbidden, "AccessDenied")
			return
		}
		next.ServeHTTP(w, r)
	})
	second, err := storage.Lock(t.Context(), store.URL)
	check(t, err)
	defer second.Release()
	if first.Check() == nil {
		t.Fatal("two writers hold the lease")
	}
}
