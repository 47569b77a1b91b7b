package dataset_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/testenv/s3test"
)

func TestFailedJobOnS3PublishesNothing(t *testing.T) {
	store := s3test.New(t)
	store.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "k=b") {
			s3test.Refuse(w, http.StatusForbidden, "AccessDenied")
		} else {
			next.ServeHTTP(w, r)
		}
	})
	wantError(t, convert(t.Context(), csv("k,v a,1 b,2 c,3"), store.URL, inlay.ConvertOptions{Dataset: by("k")}), "access is denied")
	if wantFiles(t, store.URL, 0); store.Uploads(t) != 0 {
		t.Fatal("an upload was left open")
	}
}

func TestRequestsOfAReadFromS3(t *testing.T) {
	store := s3test.New(t)
	rng, text := rand.New(rand.NewPCG(8, 9)), []byte("a,b,c,d")
	for range 200_000 {
		text = fmt.Appendf(text, " %d,%d,%d,%d", rng.Int64(), rng.Int64(), rng.Int64(), rng.Int64())
	}
	path := store.URL + "/t.parquet"
	check(t, convert(t.Context(), csv(string(text)), path, inlay.ConvertOptions{Write: inlay.WriteOptions{RowGroupRows: 50_000}}))
	store.Traffic()
	_, err := inlay.Count(t.Context(), inlay.Files(path), inlay.CountOptions{})
	if requests, _ := store.Traffic(); err != nil || len(requests) > 2 {
		t.Fatalf("count made %q: %v", requests, err)
	}
	_, err = readRows(t.Context(), path, inlay.ReadOptions{Columns: []string{"b"}})
	if requests, downloaded := store.Traffic(); err != nil || len(requests) > 5 || downloaded > 200_000*8*110/100 {
		t.Fatalf("one column took %d bytes in %q: %v", downloaded, requests, err)
	}
}

func TestAppendsToOneObjectLoseNoRow(t *testing.T) {
	store := s3test.New(t)
	path := store.URL + "/t.parquet"
	appendOne := func() {
		if _, err := inlay.Append(t.Context(), csv("v 1"), path, inlay.AppendOptions{Create: true}); err != nil {
			t.Error(err)
		}
	}
	var rivals sync.WaitGroup
	for range 3 {
		rivals.Go(appendOne)
	}
	rivals.Wait()
	wantRows(t, path, "1 1 1")

	// A writer that takes no lease replaces the object just before the append is published.
	var replaced atomic.Bool
	store.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPut && r.Header.Get("If-Match") != "" && !replaced.Swap(true) {
			if err := convert(t.Context(), csv("v 2"), path, inlay.ConvertOptions{Write: inlay.WriteOptions{Overwrite: true}}); err != nil {
				t.Error(err)
			}
		}
		next.ServeHTTP(w, r)
	})
	appendOne()
	wantRows(t, path, "2 1")
	wantFiles(t, store.URL, 1)
}
