package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inlay/inlay"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/testenv"
	"github.com/inlay/inlay/internal/testenv/s3test"
)

// writingVerb is a command in which IN stands for the inputs' directory and AT for the one that it changes.
type writingVerb struct {
	line   string
	result string // the file or dataset in AT that shows the change
}

var writingVerbs = map[string]writingVerb{
	"import":       {"convert IN/rows.csv AT/new.parquet", "new.parquet"},
	"export":       {"convert IN/rows.parquet AT/new.csv", "new.csv"},
	"overwrite":    {"convert IN/rows.csv AT/old.parquet --overwrite --sort-by v --memory 1MB", "old.parquet"},
	"merge":        {"merge IN/rows.parquet IN/rows.parquet AT/new.parquet", "new.parquet"},
	"alter":        {"alter IN/rows.parquet AT/new.parquet --cast v:string", "new.parquet"},
	"repair":       {"repair IN/joined.parquet AT/new.parquet", "new.parquet"},
	"append":       {"append IN/rows.csv --to AT/old.parquet", "old.parquet"},
	"compact":      {"compact AT/old.parquet --sort-by v", "old.parquet"},
	"split":        {"split IN/rows.parquet --parts 3 --out-dir AT/new", "new"},
	"partition":    {"convert IN/rows.csv AT/new --partition-by k", "new"},
	"append to it": {"append IN/rows.csv --to AT/set", "set"},
	"replace part": {"convert IN/rows.csv AT/set --overwrite-partitions", "set"},
	"compact it":   {"compact AT/set --sort-by v", "set"},
}

// scene is a verb's inputs, and the rows of its result before and after it.
type scene struct {
	*testing.T
	writingVerb
	in, start, temporary string
	before, after        string
	took                 time.Duration
}

func eachWritingVerb(t *testing.T, rows int, test func(s *scene)) {
	s := scene{T: t, in: t.TempDir(), start: t.TempDir(), temporary: t.TempDir()}
	rng, text := rand.New(rand.NewPCG(1, 2)), []byte("v,k\n")
	for range rows {
		text = fmt.Appendf(text, "%d,1\n", rng.Int64())
	}
	s.must(os.WriteFile(s.in+"/rows.csv", text, 0o666))
	s.run("convert IN/rows.csv IN/rows.parquet", s.start)
	s.run("convert IN/rows.csv AT/old.parquet --row-group-rows 1000", s.start)
	s.run("convert IN/rows.csv AT/set --partition-by k --offset 5", s.start)
	s.run("append IN/rows.csv --to AT/set --limit 9", s.start)
	stored, err := os.ReadFile(s.in + "/rows.parquet")
	s.must(err)
	s.must(os.WriteFile(s.in+"/joined.parquet", append(stored, stored...), 0o666))
	for name, verb := range writingVerbs {
		t.Run(name, func(t *testing.T) {
			s := s
			s.T, s.writingVerb = t, verb
			at, began := s.fresh(), time.Now()
			s.run(s.line, at)
			s.took, s.before, s.after = time.Since(began), s.rows(s.start), s.rows(at)
			test(&s)
		})
	}
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) fresh() string {
	at := s.TempDir()
	s.must(os.CopyFS(at, os.DirFS(s.start)))
	return at
}

// command returns the program, after the words of wrapper if there are any.
func (s *scene) command(line, at string, wrapper ...string) *exec.Cmd {
	words := append(wrapper, testenv.Binary(s))
	for word := range strings.FieldsSeq(line) {
		words = append(words, strings.NewReplacer("IN/", s.in+"/", "AT/", at+"/").Replace(word))
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "TMPDIR="+s.temporary), new(strings.Builder)
	return cmd
}

func (s *scene) run(line, at string) {
	s.Helper()
	if cmd := s.command(line, at); cmd.Run() != nil {
		s.Fatalf("%s: %s", line, cmd.Stderr)
	}
}

// rows returns a digest of the result's rows, or "absent".
func (s *scene) rows(at string) string {
	s.Helper()
	digest := sha256.New()
	_, err := inlay.Convert(s.Context(), inlay.Files(at+"/"+s.result), inlay.ToWriter(digest), inlay.ConvertOptions{})
	if errors.Is(err, fs.ErrNotExist) {
		return "absent"
	}
	s.must(err)
	return fmt.Sprintf("%x", digest.Sum(nil)[:6])
}

// judge demands the new rows of a success, and the old or the new of anything else. It reports which it found.
func (s *scene) judge(cmd *exec.Cmd, at string) (changed bool) {
	s.Helper()
	code, said, now := cmd.ProcessState.ExitCode(), fmt.Sprint(cmd.Stderr), s.rows(at)
	if now != s.after && (code == 0 || now != s.before) || code > 0 && (code != 2 || !strings.Contains(said, "inlay: error: ")) || strings.Contains(said, "internal error") {
		s.Fatalf("exit code %d left %s, not %s or %s: %s", code, now, s.before, s.after, said)
	}
	return now == s.after
}

func (s *scene) wantNoDebris(at string) {
	s.Helper()
	for _, dir := range []string{at, s.temporary} {
		s.must(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && (strings.HasPrefix(entry.Name(), ".") || filepath.Dir(path) == s.temporary) {
				s.Errorf("%s was left behind", path)
			}
			return err
		}))
	}
}

func TestSignalsLeaveTheOldRowsOrTheNew(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere a killed process leaves a hidden file")
	}
	eachWritingVerb(t, 100_000, func(s *scene) {
		for trial := range *signalTrials {
			signal, at := []os.Signal{os.Interrupt, os.Kill}[trial%2], s.fresh()
			cmd := s.command(s.line, at)
			s.must(cmd.Start())
			time.Sleep(s.took/4 + rand.N(s.took*3/4))
			_ = cmd.Process.Signal(signal) // It may have ended.
			_ = cmd.Wait()
			changed := s.judge(cmd, at)
			if changed && cmd.ProcessState.ExitCode() == 2 {
				s.Fatalf("it failed, and yet made its change: %s", cmd.Stderr)
			}
			if signal == os.Kill && !changed { // Running it again works, and clears up.
				s.run(s.line, at)
			}
			if signal == os.Interrupt || !changed {
				s.wantNoDebris(at)
			}
			s.must(os.RemoveAll(at))
		}
	})
}

var signalTrials = flag.Int("signals", 4, "how many signals each verb gets in TestSignalsLeaveTheOldRowsOrTheNew")

// onSmallDisk runs a command with $1 on a disk of its own that has $2 KiB free, and then copies out what is there.
const onSmallDisk = `at=$1 free=$2; shift 2; exec 3<"$at"
mount -t tmpfs -o size=$(($(du -sk "$at" | cut -f1) + 64 + free))k none "$at" && cp -a /proc/self/fd/3/. "$at" || exit 99
head -c $((($(df -k --output=avail "$at" | tail -1) - free) * 1024)) /dev/zero >"$at/filler"
"$@"; code=$?
cp -a "$at" "$at.seen"; exit $code`

func TestFullDiskChangesNothing(t *testing.T) {
	if exec.Command("unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "none", t.TempDir()).Run() != nil {
		t.Skip("this machine does not let a process mount a private tmpfs")
	}
	eachWritingVerb(t, 50_000, func(s *scene) {
		for _, free := range []string{"0", "200"} {
			at := s.fresh()
			cmd := s.command(s.line, at, "unshare", "--map-root-user", "--mount", "sh", "-c", onSmallDisk, "sh", at, free)
			_ = cmd.Run()
			if s.judge(cmd, at+".seen") || !strings.Contains(fmt.Sprint(cmd.Stderr), "the disk is full") {
				s.Fatalf("with %s KiB free it said: %s", free, cmd.Stderr)
			}
			s.wantNoDebris(at + ".seen")
		}
	})
}

func TestDroppedConnectionsLeaveTheOldRowsOrTheNew(t *testing.T) {
	if testing.Short() {
		t.Skip("it repeats each verb once for each of its requests")
	}
	store := s3test.New(t)
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	eachWritingVerb(t, 2000, func(s *scene) {
		for n := int64(1); ; n++ {
			at := fmt.Sprint(store.URL, "/", rand.Int64())
			s.upload(at)
			// The store carries the request out, and its answer is lost.
			var requests atomic.Int64
			store.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if requests.Add(1) != n {
					next.ServeHTTP(w, r)
					return
				}
				next.ServeHTTP(httptest.NewRecorder(), r)
				panic(http.ErrAbortHandler)
			})
			cmd := s.command(s.line, at)
			_ = cmd.Run()
			store.Intercept(nil)
			if s.judge(cmd, at) && cmd.ProcessState.ExitCode() != 0 && strings.HasPrefix(s.line, "append") {
				s.Fatalf("it added the rows, and yet failed at request %d: %s", n, cmd.Stderr)
			}
			if strings.Contains(fmt.Sprint(cmd.Stderr), s3test.AccessKey) {
				s.Fatalf("it showed a credential: %s", cmd.Stderr)
			}
			if requests.Load() < n {
				return
			}
		}
	})
}

// upload copies to S3 what the result is before the change.
func (s *scene) upload(at string) {
	_ = fs.WalkDir(os.DirFS(s.start), s.result, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err // A new result does not exist.
		}
		data, err := os.ReadFile(s.start + "/" + name)
		s.must(err)
		out, err := storage.Create(s.Context(), at+"/"+name, true)
		s.must(err)
		_, err = out.Write(data)
		s.must(errors.Join(err, out.Commit()))
		return nil
	})
}
