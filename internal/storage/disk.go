package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// Op is a kind of file-system call. Its value is the verb that an error uses.
type Op string

// The calls that a Hook sees.
const (
	OpOpen     Op = "open"
	OpCreate   Op = "create" // a file without a name, or with a temporary one
	OpList     Op = "list"
	OpRead     Op = "read"
	OpWrite    Op = "write"
	OpCopy     Op = "copy to" // a write from another file, inside the kernel
	OpTruncate Op = "truncate"
	OpSync     Op = "sync"
	OpSyncDir  Op = "sync directory"
	OpPublish  Op = "publish" // a link or a rename that gives Path new content
	OpMkdir    Op = "make directory"
	OpRemove   Op = "remove"
)

// Call is one file-system call.
type Call struct {
	Op   Op
	Path string
	File *os.File // of a read, write, copy, truncate or sync
	// Range is the bytes of File that are read or written. A truncation has the new size in Offset.
	Range
}

// Hook stands around every call to a local disk, to time it or to make it fail. run makes the call, on the first
// length bytes of its range, and returns how many it moved.
type Hook func(call Call, run func(length int64) (int64, error)) (int64, error)

type hookKey struct{}

// WithHook returns a context whose local files go through hook.
func WithHook(ctx context.Context, hook Hook) context.Context {
	return context.WithValue(ctx, hookKey{}, hook)
}

// disk makes the file-system calls of one operation.
type disk struct {
	ctx  context.Context
	hook Hook
}

func diskOf(ctx context.Context) disk {
	hook, _ := ctx.Value(hookKey{}).(Hook)
	return disk{ctx, hook}
}

func (d disk) move(call Call, run func(length int64) (int64, error)) (n int64, err error) {
	if d.hook == nil {
		n, err = run(call.Length)
	} else {
		n, err = d.hook(call, run)
	}
	if err == io.EOF {
		return n, err
	}
	return n, failure(string(call.Op), call.Path, err)
}

func (d disk) do(call Call, run func() error) error {
	_, err := d.move(call, func(int64) (int64, error) { return 0, run() })
	return err
}

func (d disk) open(path string, flag int) (f *os.File, err error) {
	err = d.do(Call{Op: OpOpen, Path: path}, func() (err error) { f, err = openFile(path, flag, 0); return err })
	return f, err
}

func (d disk) readAt(f *os.File, path string, p []byte, offset int64) (int, error) {
	n, err := d.move(Call{OpRead, path, f, Range{offset, int64(len(p))}}, func(length int64) (int64, error) {
		n, err := f.ReadAt(p[:length], offset)
		return int64(n), err
	})
	return int(n), err
}

func (d disk) writeAt(f *os.File, path string, p []byte, offset int64) (int, error) {
	n, err := d.move(Call{OpWrite, path, f, Range{offset, int64(len(p))}}, func(length int64) (int64, error) {
		n, err := f.WriteAt(p[:length], offset)
		return int64(n), err
	})
	return int(n), err
}

func (d disk) sync(f *os.File, path string) error {
	return d.do(Call{Op: OpSync, Path: path, File: f}, f.Sync)
}

// syncDir makes the names in a directory durable, where the system has a way to ask for that.
func (d disk) syncDir(dir string) error {
	return d.do(Call{Op: OpSyncDir, Path: dir}, func() error {
		if runtime.GOOS == "windows" {
			return nil
		}
		f, err := openFile(dir, os.O_RDONLY, 0)
		if err == nil {
			defer f.Close()
			err = f.Sync()
		}
		if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) || errors.Is(err, fs.ErrPermission) {
			return nil
		}
		return err
	})
}

// remove succeeds if the path is gone already.
func (d disk) remove(path string) error {
	return d.do(Call{Op: OpRemove, Path: path}, func() error {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

// rename gives a file or a directory its public name, which must be free unless replace is set.
func (d disk) rename(from, to string, replace bool) error {
	err := d.do(Call{Op: OpPublish, Path: to}, func() error {
		if replace {
			return os.Rename(from, to)
		}
		return renameNew(from, to)
	})
	if !replace && errors.Is(err, fs.ErrExist) {
		return &ExistsError{to}
	}
	return err
}

// linkThenUnlink is a rename that never replaces, for systems without such a call.
func linkThenUnlink(from, to string) error {
	err := os.Link(from, to)
	if err == nil {
		return os.Remove(from)
	}
	// Directories cannot be linked, and neither can files on FAT or most FUSE mounts.
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	}
	return os.Rename(from, to)
}
