package faultfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/inlay/inlay/internal/storage"
)

// sector is the most that a disk writes whole or not at all.
const sector = 512

// undoLog holds the changes that no sync has covered, oldest first.
type undoLog struct {
	writes []write
	names  []naming
}

// write is a change to a file's bytes or size.
type write struct {
	path             string
	file             fs.FileInfo // as it was before, which also identifies it
	offset, size     int64       // size is the file's afterwards
	before, contents []byte
}

// naming is a change to what a path names.
type naming struct {
	path     string
	old      fs.FileInfo // nil if it named nothing
	contents []byte
}

func (l *undoLog) record(call storage.Call, run func(int64) (int64, error)) (int64, error) {
	switch call.Op {
	case storage.OpWrite, storage.OpCopy, storage.OpTruncate:
		return l.recordWrite(call, run)
	case storage.OpPublish, storage.OpMkdir, storage.OpRemove:
		change := naming{path: filepath.Clean(call.Path)}
		if old, err := os.Stat(call.Path); err == nil {
			change.old = old
			change.contents, _ = os.ReadFile(call.Path) // A directory has none.
		}
		n, err := run(0)
		if err == nil {
			l.names = append(l.names, change)
		}
		return n, err
	case storage.OpCreate: // The new file may get the inode of one that was abandoned.
		if _, err := os.Stat(call.Path); err != nil {
			l.writes = slices.DeleteFunc(l.writes, func(w write) bool { return w.path == call.Path })
		}
	case storage.OpSync:
		file, err := call.File.Stat()
		if err != nil {
			return 0, err
		}
		l.writes = slices.DeleteFunc(l.writes, func(w write) bool { return os.SameFile(w.file, file) })
	case storage.OpSyncDir:
		l.names = slices.DeleteFunc(l.names, func(n naming) bool { return filepath.Dir(n.path) == filepath.Clean(call.Path) })
	}
	return run(call.Length)
}

func (l *undoLog) recordWrite(call storage.Call, run func(int64) (int64, error)) (int64, error) {
	file, err := call.File.Stat()
	if err != nil {
		return 0, err
	}
	read := func(length int64) []byte {
		data := make([]byte, max(length, 0))
		n, _ := call.File.ReadAt(data, call.Offset) // It is short at the end of the file.
		return data[:n]
	}
	w := write{path: call.Path, file: file, offset: call.Offset, size: call.Offset}
	if call.Op == storage.OpTruncate {
		w.before = read(file.Size() - call.Offset)
	} else {
		w.before = read(call.Length)
	}
	n, err := run(call.Length)
	if call.Op != storage.OpTruncate {
		w.contents, w.size = read(n), max(file.Size(), call.Offset+n)
	}
	l.writes = append(l.writes, w)
	return n, err
}

func (l *undoLog) lose(keep func() bool) (err error) {
	for _, w := range slices.Backward(l.writes) {
		err = errors.Join(err, w.change(w.undo))
	}
	for _, w := range l.writes {
		err = errors.Join(err, w.change(func(f *os.File) error { return w.redo(f, keep) }))
	}
	kept := map[string]bool{}
	for _, n := range slices.Backward(l.names) {
		// A later change to a name that survives hides the earlier ones.
		if kept[n.path] = kept[n.path] || keep(); !kept[n.path] {
			err = errors.Join(err, n.undo())
		}
	}
	return err
}

// change calls do on the file, unless it has no name.
func (w write) change(do func(*os.File) error) error {
	if now, err := os.Stat(w.path); err != nil || !os.SameFile(now, w.file) {
		return nil
	}
	f, err := os.OpenFile(w.path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(do(f), f.Close())
}

func (w write) undo(f *os.File) error {
	_, err := f.WriteAt(w.before, w.offset)
	return errors.Join(err, f.Truncate(w.file.Size()))
}

// redo applies the parts that survive. A file may have its new size and zeros for its new bytes.
func (w write) redo(f *os.File, keep func() bool) error {
	if w.size != w.file.Size() && keep() {
		if err := f.Truncate(w.size); err != nil {
			return err
		}
	}
	now, err := f.Stat()
	for at, rest := w.offset, w.contents; len(rest) > 0 && err == nil; {
		n := min(int64(len(rest)), sector-at%sector)
		if at < now.Size() && keep() {
			_, err = f.WriteAt(rest[:min(n, now.Size()-at)], at)
		}
		at, rest = at+n, rest[n:]
	}
	return err
}

func (n naming) undo() error {
	if err := os.RemoveAll(n.path); err != nil || n.old == nil {
		return err
	}
	if n.old.IsDir() {
		return os.MkdirAll(n.path, n.old.Mode().Perm())
	}
	return errors.Join(
		os.MkdirAll(filepath.Dir(n.path), 0o777),
		os.WriteFile(n.path, n.contents, n.old.Mode().Perm()),
		os.Chtimes(n.path, n.old.ModTime(), n.old.ModTime()))
}
