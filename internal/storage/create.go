package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
)

func (local) Create(ctx context.Context, path string, overwrite bool) (Output, error) {
	d := diskOf(ctx)
	if stat, err := os.Stat(path); err == nil && infoOf(path, stat).Stream {
		// A device or a pipe, such as /dev/null, is written to and never replaced.
		if stat.Mode().Type() == fs.ModeDevice && !overwrite {
			return nil, &ExistsError{path}
		}
		f, err := d.open(path, os.O_WRONLY)
		if err != nil {
			return nil, err
		}
		return deviceOutput{streamOutput{f}, f}, nil
	}
	o, err := d.create(path, overwrite)
	if err != nil {
		return nil, err
	}
	return o, nil
}

type deviceOutput struct {
	streamOutput
	file *os.File
}

func (o deviceOutput) Commit() error { return o.file.Close() }
func (o deviceOutput) Abort()        { o.file.Close() }

// localOutput is written without a name where the system allows it, else under a hidden one.
type localOutput struct {
	fileWriter
	target       string // the path with its symbolic links followed
	temporary    string
	overwrite    bool
	held         bool // an Editor has the old file locked
	beforeRename func()
}

func (d disk) create(path string, overwrite bool) (*localOutput, error) {
	target, old, err := checkTarget(path, overwrite)
	if err != nil {
		return nil, err
	}
	f, temporary, err := d.createHidden(Dir(target), path, modeFor(old))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &Error{"create", path, fmt.Errorf("its directory %s is missing: %w", Dir(target), fs.ErrNotExist)}
	}
	if err != nil {
		return nil, err
	}
	inherit(f, old)
	return &localOutput{fileWriter: fileWriter{disk: d, file: f, path: path}, target: target, temporary: temporary, overwrite: overwrite}, nil
}

// checkTarget returns where an output will land, and the file that it will replace, if any.
func checkTarget(path string, overwrite bool) (target string, old fs.FileInfo, err error) {
	if target, err = followLinks(path); err == nil {
		old, err = os.Stat(target)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && path != "" && !os.IsPathSeparator(path[len(path)-1]):
		return target, nil, nil
	case err != nil:
		return "", nil, failure("create", path, err)
	case old.IsDir():
		return "", nil, &Error{"create", path, syscall.EISDIR}
	case !overwrite:
		return "", nil, &ExistsError{path}
	}
	return target, old, nil
}

// followLinks resolves the last name of a path, which need not lead to anything.
func followLinks(path string) (string, error) {
	for range 40 {
		next, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if !filepath.IsAbs(next) {
			next = Join(Dir(path), next)
		}
		path = next
	}
	return "", syscall.ELOOP
}

// modeFor is never more open than the file that is replaced.
func modeFor(old fs.FileInfo) fs.FileMode {
	if old == nil {
		return 0o666
	}
	return old.Mode().Perm() & 0o600
}

// inherit copies an owner and a mode as far as the user's rights and the file system allow.
func inherit(f *os.File, old fs.FileInfo) {
	if old != nil {
		copyOwner(f, old)
		_ = f.Chmod(old.Mode())
	}
}

func hiddenName() string { return fmt.Sprintf(".inlay-%016x.tmp", rand.Uint64()) }

// createHidden creates a file in dir. temporary is its path, or "" if it has none.
func (d disk) createHidden(dir, shown string, mode fs.FileMode) (f *os.File, temporary string, err error) {
	err = d.do(Call{Op: OpCreate, Path: shown}, func() (err error) {
		if f, err = createUnnamed(dir, mode); errors.Is(err, errors.ErrUnsupported) {
			temporary = Join(dir, hiddenName())
			f, err = openFile(temporary, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
		}
		return err
	})
	return f, temporary, err
}

// ChecksumOf is the path of the checksum file that Hadoop keeps beside a file.
func ChecksumOf(path string) string {
	dir, name := Split(path)
	return Join(dir, "."+name+".crc")
}

// removeChecksum goes before any change to a file, since Spark refuses one whose checksum is stale.
func (d disk) removeChecksum(path string) error {
	if _, err := os.Lstat(ChecksumOf(path)); err != nil {
		return nil
	}
	return local{}.Remove(d.ctx, []string{ChecksumOf(path)})
}

func (o *localOutput) Commit() error {
	defer o.Abort()
	if err := o.flush(); err != nil {
		return err
	}
	if err := o.disk.sync(o.file, o.path); err != nil {
		return err
	}
	if err := context.Cause(o.disk.ctx); err != nil {
		return err
	}
	if o.overwrite && !o.held {
		// A compaction must not delete this file, taking it for the one that it read.
		if dir, err := lockDir(o.disk.ctx, Dir(o.target), false); err == nil {
			defer dir.Release()
		}
	}
	replaced, err := o.publish()
	if err != nil {
		return err
	}
	if err = o.disk.syncDir(Dir(o.target)); err != nil && !replaced {
		_ = o.disk.remove(o.target)
	}
	return err
}

func (o *localOutput) publish() (replaced bool, err error) {
	_, err = os.Lstat(o.target)
	if replaced = err == nil; replaced && !o.overwrite {
		return false, &ExistsError{o.path}
	}
	if err := o.disk.removeChecksum(o.target); err != nil {
		return false, err
	}
	if o.temporary == "" && !replaced {
		err := o.disk.do(Call{Op: OpPublish, Path: o.target}, func() error { return linkUnnamed(o.file, o.target) })
		if replaced = errors.Is(err, fs.ErrExist); !replaced {
			return false, err
		}
		if !o.overwrite {
			return false, &ExistsError{o.path}
		}
	}
	if o.temporary == "" { // A link cannot replace, so the file needs a name to be renamed from.
		o.temporary = Join(Dir(o.target), hiddenName())
		err = linkUnnamed(o.file, o.temporary)
	} else {
		err = o.file.Close()
	}
	if err != nil {
		return false, failure("publish", o.path, err)
	}
	if o.beforeRename != nil {
		o.beforeRename()
	}
	if err = o.disk.rename(o.temporary, o.target, o.overwrite); err == nil {
		o.temporary = ""
	}
	return replaced, err
}

func (o *localOutput) Abort() {
	_ = o.close()
	if o.temporary != "" {
		os.Remove(o.temporary)
		o.temporary = ""
	}
}
