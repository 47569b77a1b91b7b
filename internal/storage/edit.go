package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"runtime"
	"sync/atomic"
	"time"
)

// growingFile is a local file whose Info follows the writes to it. They ignore a cancelled
// context, so that a change that was begun can still be undone.
type growingFile struct {
	localFile
	size atomic.Int64
}

func (f *growingFile) Info() Info {
	info := f.info
	info.Size = f.size.Load()
	return info
}

func (f *growingFile) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.disk.writeAt(f.file, f.info.Path, p, offset)
	if n > 0 {
		f.size.Store(max(f.size.Load(), offset+int64(n)))
	}
	return n, err
}

type localEditor struct {
	growingFile
	target     string // the path with its symbolic links followed
	unlockDir  func()
	unlockFile func()
}

func (local) Edit(ctx context.Context, path string) (Editor, error) {
	target, err := followLinks(path)
	if err != nil {
		return nil, failure("open", path, err)
	}
	dir, err := lockDir(ctx, Dir(target), false)
	if err != nil {
		return nil, failure("open", path, err)
	}
	e := &localEditor{target: target, unlockDir: dir.Release}
	for held := false; !held; {
		if held, err = e.acquire(diskOf(ctx), path); err != nil {
			dir.Release()
			return nil, err
		}
	}
	return e, nil
}

// acquire opens and locks the file. It reports false if the writer that it waited for
// gave the name to another file.
func (e *localEditor) acquire(d disk, path string) (bool, error) {
	f, opened, err := d.openLocal(path, os.O_RDWR)
	if err != nil {
		return false, err
	}
	var now fs.FileInfo
	if f.info.Stream {
		err = errors.New("it is not a regular file")
	} else if err = refuseReadOnly(opened); err == nil {
		e.unlockFile, err = lockFile(d.ctx, f.file, true)
	}
	if err == nil {
		if now, err = os.Stat(path); err == nil && os.SameFile(opened, now) {
			e.localFile = localFile{d, f.file, infoOf(path, now)}
			e.size.Store(now.Size())
			return true, nil
		}
		e.unlockFile()
	}
	f.Close()
	return false, failure("change", path, err)
}

var errReadOnly = fmt.Errorf("it is read-only: %w", fs.ErrPermission)

// refuseReadOnly honours a file's mode even for root, whom the system lets through.
func refuseReadOnly(stat fs.FileInfo) error {
	if stat.Mode().Perm()&0o222 == 0 {
		return errReadOnly
	}
	return nil
}

func (e *localEditor) InPlace() bool { return true }

// WriteAt first removes the checksum that the write would make stale.
func (e *localEditor) WriteAt(p []byte, offset int64) (int, error) {
	if err := e.disk.removeChecksum(e.target); err != nil {
		return 0, err
	}
	return e.growingFile.WriteAt(p, offset)
}

func (e *localEditor) Truncate(size int64) error {
	err := e.disk.do(Call{OpTruncate, e.info.Path, e.file, Range{Offset: size}}, func() error { return e.file.Truncate(size) })
	if err == nil {
		e.size.Store(size)
	}
	return err
}

func (e *localEditor) Sync() error { return e.disk.sync(e.file, e.info.Path) }

func (e *localEditor) Replace() (Output, error) {
	o, err := e.disk.create(e.info.Path, true)
	if err != nil {
		return nil, err
	}
	o.held = true
	if runtime.GOOS == "windows" { // An open file cannot be renamed over.
		o.beforeRename = func() { e.file.Close() }
	}
	return o, nil
}

func (e *localEditor) Close() error {
	e.unlockFile()
	defer e.unlockDir()
	return e.file.Close()
}

type localLease func()

func (localLease) Check() error { return nil }
func (l localLease) Release()   { l() }

func (local) Lock(ctx context.Context, dir string) (Lease, error) {
	lease, err := lockDir(ctx, dir, true)
	return lease, failure("lock", dir, err)
}

func lockDir(ctx context.Context, dir string, exclusive bool) (Lease, error) {
	f, err := openFile(dir, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	unlock, err := lockFile(ctx, f, exclusive)
	if err != nil {
		f.Close()
		return nil, err
	}
	return localLease(func() { unlock(); f.Close() }), nil
}

// Poll calls try until it is done, fails or is cancelled, with pauses that grow to longest.
// Locks wait this way because a blocking system call could not be cancelled.
func Poll(ctx context.Context, longest time.Duration, try func() (done bool, err error)) error {
	for pause := longest / 32; ; pause = min(2*pause, longest) {
		if done, err := try(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause/2 + rand.N(pause/2)):
		}
	}
}
