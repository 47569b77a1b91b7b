package storage

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/work"
)

// Stage is a set of outputs under one directory, which no reader sees before Publish.
// An output that is finished holds no descriptor, so there may be any number of them.
type Stage interface {
	// Create starts the output with the given relative path, which has forward slashes. Its
	// Commit only ends it. It is safe for concurrent use; overwrite is as for the function Create.
	Create(name string, overwrite bool) (Output, error)
	// Prepare makes the committed outputs durable, so that Publish has only to name them.
	Prepare() error
	// Publish prepares the outputs and names them, making directories
	// as needed. If it fails, it takes back those that replaced nothing. Given names, it leaves
	// the other outputs for a later call.
	Publish(names ...string) error
	// Abort discards what is not published. It suits defer.
	Abort()
}

// CheckName refuses a relative path that would leave its directory.
func CheckName(name string) error {
	if !filepath.IsLocal(name) || slices.Contains(strings.Split(name, "/"), "..") {
		return errs.Usagef("%q is not a path inside the output directory", name)
	}
	return nil
}

// stagePrefix starts the name of a folder of staged files. Its owner keeps it locked,
// so one that is not locked was left by a killed process.
const stagePrefix = ".inlay-stage-"

// ownStagePrefix marks the folders of this machine. On NFS, another's lock on a folder does not show.
var ownStagePrefix = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s%08x-", stagePrefix, crc32.ChecksumIEEE([]byte(host)))
})

// IsStage reports whether a name is that of a folder of staged files.
func IsStage(name string) bool { return strings.HasPrefix(name, stagePrefix) }

// syncers is how many syncs wait on the disk at once, which lets it join their flushes.
const syncers = 16

type localStage struct {
	disk   disk
	dir    string
	folder string
	hold   Lease
	// whole is set if dir did not exist. The files are then staged as a tree, which one rename publishes.
	whole bool

	mu       sync.Mutex
	created  int
	files    map[string]stagedFile
	unsynced []stagedFile
}

type stagedFile struct {
	temporary, target string
	overwrite         bool
}

func (local) NewStage(ctx context.Context, dir string) (Stage, error) {
	dir, err := followLinks(trimSeparators(dir))
	if err != nil {
		return nil, failure("create", dir, err)
	}
	s := &localStage{disk: diskOf(ctx), dir: dir, files: map[string]stagedFile{}}
	stat, err := os.Stat(dir)
	s.whole = errors.Is(err, fs.ErrNotExist)
	if err == nil && !stat.IsDir() {
		return nil, errs.Usagef("%s is a file, and the output is a directory; choose another name", dir)
	}
	for _, place := range s.places() {
		if err = s.settleIn(place); err == nil {
			return s, nil
		}
	}
	return nil, failure("create", dir, err)
}

// places lists where the folder may go. Beside the dataset is best, as Polars reads hidden files too.
func (s *localStage) places() []string {
	outside, err := filepath.Abs(s.dir)
	if err != nil {
		return []string{s.dir}
	}
	existing := nearestExisting(outside)
	if resolved, err := filepath.EvalSymlinks(existing); err == nil && !s.whole {
		outside = resolved
	}
	for outside = Dir(outside); strings.Contains(Base(outside), "="); {
		outside = Dir(outside)
	}
	if outside = nearestExisting(outside); outside != existing && sameMount(outside, existing) {
		return []string{outside, existing}
	}
	return []string{existing}
}

func nearestExisting(path string) string {
	for {
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || Dir(path) == path {
			return path
		}
		path = Dir(path)
	}
}

// settleIn makes and locks the folder, and removes those that killed processes left there.
func (s *localStage) settleIn(place string) (err error) {
	noWait, cancel := context.WithCancel(context.Background())
	cancel()
	entries, _ := os.ReadDir(place)
	for _, entry := range entries {
		if folder := Join(place, entry.Name()); entry.IsDir() && strings.HasPrefix(entry.Name(), ownStagePrefix()) {
			if lease, err := lockDir(noWait, folder, true); err == nil {
				_ = os.RemoveAll(folder)
				lease.Release()
			}
		}
	}
	for { // Another process may sweep the folder away before it is locked.
		if s.folder, err = os.MkdirTemp(place, ownStagePrefix()); err != nil {
			return err
		}
		if s.hold, err = lockDir(s.disk.ctx, s.folder, true); err == nil {
			if _, err = os.Stat(s.folder); err == nil {
				return nil
			}
			s.hold.Release()
		}
		if !errors.Is(err, fs.ErrNotExist) {
			os.Remove(s.folder)
			return err
		}
	}
}

func (s *localStage) tree() string { return Join(s.folder, "tree") }

func (s *localStage) Create(name string, overwrite bool) (Output, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	path := Join(s.dir, name)
	target, old, err := checkTarget(path, overwrite)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	s.created++
	staged := stagedFile{Join(s.folder, strconv.Itoa(s.created)), target, overwrite}
	s.mu.Unlock()
	if s.whole {
		staged.temporary = Join(s.tree(), name)
	}
	var f *os.File
	err = s.disk.do(Call{Op: OpCreate, Path: path}, func() (err error) {
		if err = os.MkdirAll(Dir(staged.temporary), 0o777); err == nil {
			f, err = openFile(staged.temporary, os.O_RDWR|os.O_CREATE|os.O_EXCL, modeFor(old))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	inherit(f, old)
	return &stagedOutput{fileWriter: fileWriter{disk: s.disk, file: f, path: path}, stage: s, name: name, staged: staged}, nil
}

// Inherit gives a staged local output the owner of the first of the files that it replaces,
// and only the rights that all of them give.
func Inherit(out Output, replaced []Info) error {
	staged, isLocal := out.(*stagedOutput)
	if !isLocal {
		return nil
	}
	mode := fs.ModePerm
	for i, file := range replaced {
		old, err := os.Stat(file.Path)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", file.Path, ErrChanged)
		} else if err != nil {
			return failure("open", file.Path, err)
		}
		if mode &= old.Mode(); i == 0 {
			copyOwner(staged.file, old)
		}
	}
	_ = staged.file.Chmod(mode) // Some file systems have no modes.
	return nil
}

type stagedOutput struct {
	fileWriter
	stage  *localStage
	name   string
	staged stagedFile
	ended  bool
}

func (o *stagedOutput) Commit() error {
	defer o.Abort()
	if err := o.flush(); err != nil {
		return err
	}
	if err := o.close(); err != nil {
		return failure("write", o.path, err)
	}
	o.ended = true
	o.stage.mu.Lock()
	defer o.stage.mu.Unlock()
	o.stage.files[o.name], o.stage.unsynced = o.staged, append(o.stage.unsynced, o.staged)
	return nil
}

func (o *stagedOutput) Abort() {
	if !o.ended {
		o.ended = true
		_ = o.close()
		os.Remove(o.staged.temporary)
	}
}

func (s *localStage) Prepare() error {
	files := s.unsynced
	err := Concurrently(s.disk.ctx, syncers, len(files), func(i int) error {
		f, err := openFile(files[i].temporary, syncFlag, 0)
		if err != nil {
			return failure("sync", files[i].target, err)
		}
		defer f.Close()
		return s.disk.sync(f, files[i].target)
	})
	if err == nil {
		s.unsynced = nil
	}
	return err
}

// Concurrently is work.Each for calls that wait and do not compute: up to width run at once.
func Concurrently(ctx context.Context, width, n int, do func(i int) error) error {
	return work.Each(work.Waiting(ctx, width), n, func(_, i int) error { return do(i) })
}

func (s *localStage) Abort() {
	if s.hold != nil {
		_ = os.RemoveAll(s.folder)
		s.hold.Release()
		s.hold = nil
	}
}
