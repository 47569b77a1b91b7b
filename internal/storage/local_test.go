package storage_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inlay/inlay/internal/storage"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(ctx context.Context, path, content string, overwrite bool) error {
	out, err := storage.Create(ctx, path, overwrite)
	if err != nil {
		return err
	}
	return finish(out, content)
}

func finish(out storage.Output, content string) error {
	defer out.Abort()
	if _, err := out.Write([]byte(content)); err != nil {
		return err
	}
	return out.Commit()
}

// contents lists "path=content" for every file under dir.
func contents(t *testing.T, dir string) string {
	t.Helper()
	var found []string
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, path))
			found = append(found, path+"="+string(data))
		}
		return err
	}))
	slices.Sort(found)
	return strings.Join(found, " ")
}

func wantContents(t *testing.T, dir, want string) {
	t.Helper()
	if got := contents(t, dir); got != want {
		t.Fatalf("the directory holds %q, want %q", got, want)
	}
}

func TestReplacingKeepsModeAndLinkAndDropsChecksum(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "a"), filepath.Join(dir, "link")
	check(t, os.WriteFile(file, []byte("old"), 0o640))
	check(t, os.WriteFile(storage.ChecksumOf(file), []byte("sum"), 0o644))
	check(t, os.Symlink("a", link))
	if err := put(t.Context(), link, "new", false); !errors.Is(err, fs.ErrExist) || !strings.Contains(err.Error(), "--overwrite") {
		t.Fatalf("got %v", err)
	}
	check(t, put(t.Context(), link, "new", true))
	wantContents(t, dir, "a=new link=new")
	if stat, _ := os.Lstat(file); stat.Mode() != 0o640 {
		t.Fatalf("the mode is %v", stat.Mode())
	}
}

func TestEditWaitsAndFollowsAReplacement(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "a")
	check(t, put(t.Context(), path, "old", false))
	first, err := storage.Edit(t.Context(), path)
	check(t, err)
	brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	done := make(chan error)
	go func() {
		second, err := storage.Edit(t.Context(), path)
		if err == nil {
			defer second.Close()
			_, err = second.WriteAt([]byte("+"), second.Info().Size)
		}
		done <- err
	}()
	if _, err := storage.Lock(brief, dir); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("Lock beside Edit gave %v", err)
	}
	out, err := first.Replace()
	check(t, err)
	check(t, finish(out, "newer"))
	check(t, first.Close())
	check(t, <-done)
	wantContents(t, dir, "a=newer+")
}

func TestStageAppearsTogether(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "deep", "set")
	for _, names := range [][]string{{"k=1/a", "k=2/a"}, {"k=1/b", "k=3/a"}} {
		stage, err := storage.NewStage(t.Context(), dir)
		check(t, err)
		for _, name := range names {
			out, err := stage.Create(name, false)
			check(t, err)
			check(t, finish(out, "x"))
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				t.Fatalf("%s is visible before Publish", name)
			}
		}
		check(t, stage.Publish())
		stage.Abort()
	}
	wantContents(t, parent, "deep/set/k=1/a=x deep/set/k=1/b=x deep/set/k=2/a=x deep/set/k=3/a=x")
}
