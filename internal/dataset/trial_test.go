package dataset_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/testenv"
)

var kills = flag.Int("kills", 6, "how many compactions TestWritersBesideKilledCompactions kills")

// trial keeps what writers have been told is stored.
type trial struct {
	*testing.T
	dir          string
	mu           sync.Mutex
	acknowledged []string
}

func (t *trial) append(id int) {
	if err := add(t.Context(), fmt.Sprintf("k,id %d,%d", id%2, id), t.dir, "k"); err != nil {
		t.Error(err)
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.acknowledged = append(t.acknowledged, fmt.Sprintf("%d,%d", id, id%2))
}

// verify reads the dataset, and returns how many of its rows were not acknowledged beforehand.
func (t *trial) verify() int {
	t.mu.Lock()
	want := slices.Clone(t.acknowledged)
	t.mu.Unlock()
	rows, err := readRows(t.Context(), t.dir, inlay.ReadOptions{})
	if errors.Is(err, storage.ErrChanged) && storage.IsURL(t.dir) { // An object cannot be held open.
		t.Log(err)
		return 0
	}
	slices.Sort(rows)
	missing := func(row string) bool { _, found := slices.BinarySearch(rows, row); return !found }
	if n := len(rows); err != nil || slices.ContainsFunc(want, missing) || len(slices.Compact(rows)) != n {
		t.Errorf("of %d acknowledged rows some are missing or repeated among %d: %v", len(want), n, err)
	}
	return len(rows) - len(want)
}

// killCompaction reports whether the process was killed before it ended.
func (t *trial) killCompaction(after time.Duration) bool {
	cmd := exec.Command(testenv.Binary(t), "compact", t.dir)
	var output strings.Builder
	cmd.Stderr = &output
	check(t.T, cmd.Start())
	defer time.AfterFunc(after, func() { _ = cmd.Process.Kill() }).Stop()
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() > 0 {
		t.Errorf("compact failed: %s", &output)
	}
	return !cmd.ProcessState.Exited()
}

func TestWritersBesideKilledCompactions(t *testing.T) {
	everywhere(t, func(tt *testing.T, dir string) {
		t := &trial{T: tt, dir: dir}
		testenv.Binary(t)
		t.append(0)
		ticks := make(chan int)
		var others sync.WaitGroup
		for range 8 {
			others.Go(func() {
				for id := range ticks {
					t.append(id)
				}
			})
		}
		// The moment of the kill follows how long a compaction takes, so that most are killed and some end.
		limit, id, marked := 50*time.Millisecond, 0, 0
		for killed := 0; killed < *kills && !t.Failed(); {
			for range 8 {
				id++
				ticks <- id
			}
			var reader sync.WaitGroup
			reader.Go(func() { t.verify() })
			if t.killCompaction(rand.N(limit)) {
				killed, limit = killed+1, min(limit*11/10, 2*time.Second)
			} else {
				limit = limit * 3 / 4
			}
			reader.Wait()
			marked += t.clearLeases()
			t.verify()
		}
		close(ticks)
		others.Wait()
		check(tt, compact(t.Context(), dir))
		if wantFiles(tt, dir, 2); t.verify() != 0 {
			t.Error("there are rows that no writer added")
		}
		t.Logf("%d rows; %d kills left a marker", len(t.acknowledged), marked)
	})
}

// clearLeases stands in for the expiry of a killed process's leases, and reports 1 if it left a marker.
func (t *trial) clearLeases() (marked int) {
	for _, partition := range []string{"/k=0", "/k=1"} {
		entries, _ := storage.ListWith(t.Context(), t.dir+partition, storage.ListOptions{Prefix: "_inlay-"})
		for _, e := range entries {
			if strings.Contains(e.Path, "_inlay-lock-") {
				check(t.T, storage.Remove(t.Context(), e.Path))
			} else {
				marked = 1
			}
		}
	}
	return marked
}
