package s3_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/testenv/s3test"
)

// These tests have the proxy give the answers that Amazon documents and SeaweedFS seldom gives.

// refuseOnce refuses the first request that has a header.
func refuseOnce(store *s3test.Store, header string, status int, code string) {
	var refused atomic.Bool
	store.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodGet && r.Header.Get(header) != "" && !refused.Swap(true) {
			s3test.Refuse(w, status, code)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func TestRefusalsOfAConditionalWrite(t *testing.T) {
	const small, multipart = 10, 8<<20 + 1
	store := s3test.New(t)
	for i, c := range []struct {
		size, status int
		code         string
		want         error
	}{
		{small, http.StatusConflict, "ConditionalRequestConflict", nil},
		{small, http.StatusTooManyRequests, "TooManyRequests", nil},
		{small, http.StatusPreconditionFailed, "PreconditionFailed", fs.ErrExist},
		{multipart, http.StatusConflict, "ConditionalRequestConflict", storage.ErrChanged},
		{multipart, http.StatusOK, "InternalError", nil},
	} {
		url := fmt.Sprint(store.URL, "/", i)
		refuseOnce(store, "If-None-Match", c.status, c.code)
		err := put(t, url, 1, c.size, false)
		if info, _ := storage.Stat(t.Context(), url); !errors.Is(err, c.want) || (info.Size == int64(c.size)) != (err == nil) || store.Uploads(t) != 0 {
			t.Errorf("%+v gave %v and %d bytes", c, err, info.Size)
		}
	}
	e, err := storage.Edit(t.Context(), store.URL+"/0")
	check(t, err)
	defer e.Close()
	out, err := e.Replace()
	check(t, err)
	refuseOnce(store, "If-Match", http.StatusNotFound, "NoSuchKey")
	if err := out.Commit(); !errors.Is(err, storage.ErrChanged) {
		t.Errorf("replacing a deleted object gave %v", err)
	}
}

func TestListingsArePagedAndDecoded(t *testing.T) {
	store := s3test.New(t)
	_, prefix, _ := strings.Cut(strings.TrimPrefix(store.URL, "s3://"), "/")
	pages := map[string]string{
		"":  `<IsTruncated>true</IsTruncated><NextContinuationToken>2</NextContinuationToken>`,
		"2": `<IsTruncated>true</IsTruncated><NextContinuationToken>3</NextContinuationToken><Contents><Key>PREFIX/a+%2B</Key></Contents>`,
		"3": `<EncodingType>url</EncodingType><Contents><Key>PREFIX/b+%2B%01</Key></Contents><CommonPrefixes><Prefix>PREFIX/k%3D%2525/</Prefix></CommonPrefixes>`,
	}
	store.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if query := r.URL.Query(); query.Get("encoding-type") == "url" {
			fmt.Fprint(w, "<ListBucketResult>", strings.ReplaceAll(pages[query.Get("continuation-token")], "PREFIX", prefix), "</ListBucketResult>")
		}
	})
	if got := names(t, store.URL); !slices.Equal(got, []string{"a+%2B", "b +\x01", "k=%25"}) {
		t.Errorf("got %q", got)
	}
}

func names(t *testing.T, dir string) (names []string) {
	entries, err := storage.List(t.Context(), dir)
	check(t, err)
	for _, e := range entries {
		names = append(names, storage.Base(e.Path))
	}
	return names
}

func TestEveryKeyIsListedAndRemoved(t *testing.T) {
	store := s3test.New(t)
	want := []string{"a b+c%20é", "throttled", "z\uffff"}
	var urls []string
	for _, name := range want {
		urls = append(urls, store.URL+"/"+name)
		check(t, put(t, store.URL+"/"+name, 1, 1, false))
	}
	if got := names(t, store.URL); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	check(t, storage.Remove(t.Context(), urls[0], urls[2]))
	store.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !r.URL.Query().Has("delete") {
			next.ServeHTTP(w, r)
			return
		}
		fmt.Fprintf(w, "<DeleteResult><Error><Key>%s</Key><Code>SlowDown</Code></Error></DeleteResult>", strings.SplitN(urls[1], "/", 4)[3])
	})
	check(t, storage.Remove(t.Context(), urls[:2]...))
	if got := names(t, store.URL); got != nil {
		t.Errorf("%q are left", got)
	}
}
