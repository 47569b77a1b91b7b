package storage_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/testenv/s3test"
)

// place is an empty directory that is written at dir and read at view.
type place struct{ dir, view string }

func served(ranges bool) func(t *testing.T) place {
	return func(t *testing.T) place {
		dir := t.TempDir()
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !ranges {
				r.Header.Del("Range")
			}
			http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
		}))
		t.Cleanup(server.Close)
		return place{dir, server.URL}
	}
}

// everywhere runs a test on each back end, or on each that can be written.
func everywhere(t *testing.T, writable bool, test func(t *testing.T, p place)) {
	places := map[string]func(t *testing.T) place{
		"local": func(t *testing.T) place { dir := t.TempDir(); return place{dir, dir} },
		"s3":    func(t *testing.T) place { dir := s3test.New(t).URL; return place{dir, dir} },
	}
	if !writable {
		places["http"], places["http without ranges"] = served(true), served(false)
	}
	for name, open := range places {
		t.Run(name, func(t *testing.T) { test(t, open(t)) })
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func get(t *testing.T, path string) string {
	t.Helper()
	f, err := storage.Open(t.Context(), path)
	check(t, err)
	defer f.Close()
	var all bytes.Buffer
	check(t, storage.Copy(&all, f, storage.Range{Length: f.Info().Size}))
	return all.String()
}

func wantNames(t *testing.T, dir, want string) {
	t.Helper()
	entries, err := storage.List(t.Context(), dir)
	check(t, err)
	var names []string
	for _, e := range entries {
		names = append(names, storage.Base(e.Path)+map[bool]string{true: "/"}[e.Dir])
	}
	if got := strings.Join(names, " "); got != want {
		t.Fatalf("listed %q, want %q", got, want)
	}
}

func TestReadsOfAnyRange(t *testing.T) {
	everywhere(t, false, func(t *testing.T, p place) {
		if _, err := storage.Open(t.Context(), p.view+"/absent"); !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("a missing file gave %v", err)
		}
		for _, size := range []int{0, 1, 64 << 10, 64<<10 + 1, 9 << 20} {
			data := noise(size)
			check(t, put(t.Context(), p.dir+"/a", string(data), true))
			f, err := storage.Open(t.Context(), p.view+"/a")
			check(t, err)
			var readers sync.WaitGroup
			for seed := range uint64(4) {
				readers.Go(func() { readAtRandom(t, f, data, rand.New(rand.NewPCG(seed, 3))) })
			}
			readers.Wait()
			if n, err := f.ReadAt(make([]byte, 9), int64(max(size-4, 0))); n != min(size, 4) || err != io.EOF || f.Info().Size != int64(size) {
				t.Fatalf("the end of %d bytes gave %d, %v", size, n, err)
			}
			check(t, f.Close())
		}
	})
}

func readAtRandom(t *testing.T, f storage.File, data []byte, rng *rand.Rand) {
	random := func() storage.Range {
		offset := rng.Int64N(int64(len(data)) + 1)
		return storage.Range{Offset: offset, Length: rng.Int64N(int64(len(data))-offset+1) >> rng.IntN(12)}
	}
	for range 10 {
		r := random()
		f.Prefetch([]storage.Range{random(), {Offset: r.Offset + rng.Int64N(2)*r.Length/2, Length: r.Length}})
		got := make([]byte, r.Length)
		if err := storage.ReadFull(f, got, r.Offset); err != nil || !bytes.Equal(got, data[r.Offset:r.End()]) {
			t.Errorf("range %v of %d bytes is wrong: %v", r, len(data), err)
		}
	}
}

func TestOutputsAppearWholeAndOnce(t *testing.T) {
	everywhere(t, true, func(t *testing.T, p place) {
		for _, content := range []string{"small", string(noise(9 << 20))} {
			var outputs [3]storage.Output
			for i := range outputs {
				out, err := storage.Create(t.Context(), p.dir+"/a", false)
				check(t, err)
				_, err = out.Write([]byte(content[i:]))
				check(t, err)
				outputs[i] = out
			}
			outputs[2].Abort()
			wantNames(t, p.dir, "")
			check(t, outputs[0].Commit())
			outputs[0].Abort()
			if err := outputs[1].Commit(); !errors.Is(err, fs.ErrExist) || get(t, p.dir+"/a") != content {
				t.Fatalf("the second Commit gave %v", err)
			}
			if _, err := storage.Create(t.Context(), p.dir+"/a", false); !errors.Is(err, fs.ErrExist) {
				t.Fatalf("Create gave %v", err)
			}
			check(t, storage.Remove(t.Context(), p.dir+"/a", p.dir+"/absent"))
		}
	})
}

func TestStagesListingsAndOddNames(t *testing.T) {
	everywhere(t, true, func(t *testing.T, p place) {
		stage, err := storage.NewStage(t.Context(), p.dir)
		check(t, err)
		defer stage.Abort()
		names := []string{"k=é +%2F&/a", "k=New York/a", "b", "dropped"}
		for _, name := range names {
			out, err := stage.Create(name, false)
			check(t, err)
			check(t, finish(out, name))
		}
		if _, err := stage.Create("k=1/../../out", false); err == nil {
			t.Fatal("a path left the directory")
		}
		check(t, stage.Prepare())
		wantNames(t, p.dir, "")
		check(t, stage.Publish(names[:3]...))
		stage.Abort()
		wantNames(t, p.dir, "b k=New York/ k=é +%2F&/")
		info, err := storage.Stat(t.Context(), p.dir+"/k=New York")
		if check(t, err); !info.Dir || get(t, p.dir+"/"+names[0]) != names[0] {
			t.Fatalf("got %+v", info)
		}
	})
}

func TestEditorsTakeTurns(t *testing.T) {
	everywhere(t, true, func(t *testing.T, p place) {
		path, start := p.dir+"/a b+", string(noise(9<<20))
		check(t, put(t.Context(), path, start, false))
		var editors sync.WaitGroup
		for range 3 {
			editors.Go(func() {
				if err := addByte(t.Context(), path); err != nil {
					t.Error(err)
				}
			})
		}
		editors.Wait()
		if get(t, path) != start+"+++" {
			t.Fatal("a change was lost")
		}
		wantNames(t, p.dir, "a b+")
		lease, err := storage.Lock(t.Context(), p.dir)
		check(t, err)
		defer lease.Release()
		brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		if err := addByte(brief, path); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("Edit beside Lock gave %v", err)
		}
	})
}

func addByte(ctx context.Context, path string) error {
	e, err := storage.Edit(ctx, path)
	if err != nil {
		return err
	}
	defer e.Close()
	out, err := e.Replace()
	if err != nil {
		return err
	}
	defer out.Abort()
	if err := out.CopyFrom(e, storage.Range{Length: e.Info().Size}); err != nil {
		return err
	}
	return finish(out, "+")
}

func TestRedact(t *testing.T) {
	for path, want := range map[string]string{
		"a?b@c":                                "a?b@c",
		"https://u:p@host:8/a@b?X-Sig=1#f":     "https://host:8/a@b",
		"https://u:p/q@host/a":                 "https://host/a",
		"s3://KEY:se/cret@bucket/k=?/*.pq":     "s3://bucket/k=?/*.pq",
		"http://[::1]:80/a@b":                  "http://[::1]:80/a@b",
		"s3://bucket/user=a@example.com/a.csv": "s3://bucket/user=a@example.com/a.csv",
	} {
		if got := storage.Redact(path); got != want {
			t.Errorf("%s became %s", path, got)
		}
	}
}
