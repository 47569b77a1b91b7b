//go:build unix

package crash

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Half of the kills come at a random moment, and half just after the file starts to grow,
// which is the short part of an append that matters.
func TestEveryPeerReadsTheOldOrTheNewRowsAfterAKill(t *testing.T) {
	read, rows, rng := startPeers(t), 20_000, rand.New(rand.NewPCG(1, 1))
	path, usual := start(t, rows), 20*time.Millisecond
	var unfinished, committed int
	for kills := 0; kills < size(15, 200); {
		added := 1 + rng.IntN(4000)
		cmd := command(t, "append", writeRows(t, path+".csv", rows, added), "--to", path)
		before, ended := sizeOf(t, path), make(chan error, 1)
		must(t, cmd.Start())
		go func() { ended <- cmd.Wait() }()
		wait := usual
		if kills%2 == 1 {
			for wait /= 20; sizeOf(t, path) == before && len(ended) == 0; {
				time.Sleep(20 * time.Microsecond)
			}
		}
		time.Sleep(time.Duration(rng.Int64N(int64(wait))))
		_ = cmd.Process.Kill() // It may have ended.
		finished := <-ended == nil
		if !finished && cmd.ProcessState.Exited() {
			t.Fatal("an append after a kill failed")
		}

		readings := read(path)
		switch grown := readings["pyarrow"].Rows != rows; {
		case finished:
			rows += added
		case grown:
			rows, kills, committed = rows+added, kills+1, committed+1
		case sizeOf(t, path) != before:
			kills, unfinished = kills+1, unfinished+1
		default:
			kills++
		}
		for peer, got := range readings {
			if got != counted(rows) {
				t.Fatalf("%s read %+v, want %+v", peer, got, counted(rows))
			}
		}
	}
	t.Logf("%d kills left an unfinished append, and %d came after the commit", unfinished, committed)
	inlay(t, "append", writeRows(t, path+".csv", rows, 1), "--to", path)
	if got := read(path)["duckdb"]; got != counted(rows+1) {
		t.Errorf("the last append left %+v", got)
	}
}

func sizeOf(t *testing.T, path string) int64 {
	info, err := os.Stat(path)
	must(t, err)
	return info.Size()
}

func TestRivalAppendersLeaveEveryRowOnce(t *testing.T) {
	const writers, batchRows = 8, 10
	read, batches, path := startPeers(t), size(12, 100), filepath.Join(t.TempDir(), "t.parquet")
	read(path) // The peers are slow to start.
	var group sync.WaitGroup
	for w := range writers {
		group.Go(func() {
			for b := range batches {
				batch := writeRows(t, fmt.Sprintf("%s.%d.csv", path, w), (w*batches+b)*batchRows, batchRows)
				inlay(t, "append", batch, "--to", path, "--create")
			}
		})
	}
	done := make(chan struct{}, 1)
	go func() { group.Wait(); done <- struct{}{} }()

	polls, failures, seen := 0, map[string]int{}, map[string]int{}
	for len(done) == 0 {
		if _, err := os.Stat(path); err != nil {
			continue
		}
		polls++
		inlay(t, "describe", path)
		for peer, got := range read(path) {
			// A batch's sum is 45 more than a multiple of 100.
			if got.Error != "" {
				failures[peer]++
				t.Logf("%s: %.150s", peer, got.Error)
			} else if got.Rows%batchRows != 0 || got.Rows < seen[peer] || (got.Sum-got.Rows/batchRows*45)%100 != 0 {
				t.Errorf("%s read %+v after %d rows", peer, got, seen[peer])
			}
			seen[peer] = max(seen[peer], got.Rows)
		}
	}
	t.Logf("reads that failed by racing the writers, of %d each: %v", polls, failures)

	for n, line := range strings.Split(inlay(t, "cat", path, "--columns", "n", "--sort-by", "n"), "\n")[1:] {
		if line != strconv.Itoa(n) {
			t.Fatalf("found %s where %d should be", line, n)
		}
	}
	for peer, got := range read(path) {
		if got != counted(writers*batches*batchRows) {
			t.Errorf("%s read %+v", peer, got)
		}
	}
}

func TestAStreamFlushesByRowsByTimeAndOnSIGTERM(t *testing.T) {
	for name, c := range map[string]struct {
		flag, first, then string
	}{
		"csv by rows":  {"--flush-rows=2", "text,n\na,1\nb,2\n", "c,4\nhalf,5"},
		"json by time": {"--flush-every=50ms", "{\"n\":1}\n{\"n\":2}\n", "{\"n\":4,\"text\":\"c\"}\n{\"n\":5"},
	} {
		t.Run(name, func(t *testing.T) {
			path := start(t, 1)
			cmd, out := command(t, "append", "-", "--to", path, c.flag), new(bytes.Buffer)
			cmd.Stdout, cmd.Stderr = out, out
			in, err := cmd.StdinPipe()
			must(t, err)
			must(t, cmd.Start())
			defer in.Close()

			_, err = io.WriteString(in, c.first)
			must(t, err)
			for tries := 0; inlay(t, "count", path) != "3"; tries++ {
				if time.Sleep(20 * time.Millisecond); tries == 400 {
					t.Fatal("the rows were not flushed")
				}
			}
			// The lock is free between flushes.
			inlay(t, "append", writeRows(t, path+".csv", 3, 1), "--to", path)

			_, err = io.WriteString(in, c.then)
			must(t, err)
			must(t, cmd.Process.Signal(syscall.SIGTERM))
			if err := cmd.Wait(); err != nil || !strings.HasPrefix(out.String(), "appended 3 rows") {
				t.Errorf("%v: %s", err, out)
			}
			if got := inlay(t, "cat", path, "--columns", "n"); got != "n\n0\n1\n2\n3\n4" {
				t.Errorf("the file holds %q", got)
			}
		})
	}
}
