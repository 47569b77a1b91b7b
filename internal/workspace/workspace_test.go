package workspace

import (
	"os"
	"slices"
	"testing"
)

func TestNewRemovesOnlyTheFoldersOfKilledProcesses(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	start := func() *Workspace {
		w, err := New()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = w.Close() })
		return w
	}
	running, killed := start(), start()
	starting, err := os.MkdirTemp("", folderPrefix)
	if err != nil || killed.lock.Close() != nil {
		t.Fatal(err)
	}
	defer os.Remove(starting)
	start()
	left := slices.DeleteFunc([]string{running.dir, killed.dir, starting}, func(dir string) bool {
		_, err := os.Stat(dir)
		return err != nil
	})
	if want := []string{running.dir, starting}; !slices.Equal(left, want) {
		t.Errorf("left %v, want %v", left, want)
	}
}
