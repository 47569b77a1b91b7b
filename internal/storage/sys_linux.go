package storage

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// hasProc reports whether a file without a name can be given one, which goes through /proc.
var hasProc = sync.OnceValue(func() bool { return unix.Access("/proc/self/fd", unix.X_OK) == nil })

func createUnnamed(dir string, mode fs.FileMode) (*os.File, error) {
	if !hasProc() {
		return nil, errors.ErrUnsupported
	}
	return openFile(dir, unix.O_TMPFILE|os.O_RDWR, mode)
}

func linkUnnamed(f *os.File, path string) error {
	return unix.Linkat(unix.AT_FDCWD, "/proc/self/fd/"+strconv.Itoa(int(f.Fd())), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

func renameNew(from, to string) error {
	err := unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
	if err == unix.EINVAL || err == unix.ENOSYS {
		return linkThenUnlink(from, to)
	}
	return err
}

// startWriteback is advice: a failure shows again at the sync.
func startWriteback(f *os.File, r Range) {
	_ = unix.SyncFileRange(int(f.Fd()), r.Offset, r.Length, unix.SYNC_FILE_RANGE_WRITE)
}

func copyRange(dst *os.File, offset int64, src *os.File, r Range) (int64, error) {
	n, err := unix.CopyFileRange(int(src.Fd()), &r.Offset, int(dst.Fd()), &offset, int(r.Length), 0)
	switch err {
	case unix.EXDEV, unix.EINVAL, unix.EPERM, unix.EINTR, unix.EIO: // Reading and writing will work, or say why not.
		return 0, errors.ErrUnsupported
	}
	return int64(max(n, 0)), err
}

// sameMount reports whether a file can be renamed from one directory into the other.
// Two bind mounts of one device refuse that too.
func sameMount(a, b string) bool {
	var statA, statB unix.Statx_t
	return unix.Statx(unix.AT_FDCWD, a, 0, unix.STATX_MNT_ID, &statA) == nil &&
		unix.Statx(unix.AT_FDCWD, b, 0, unix.STATX_MNT_ID, &statB) == nil &&
		statA.Mnt_id == statB.Mnt_id && sameDevice(a, b)
}

// startDirect turns the page cache off for a file, and returns memory that is aligned for it.
// It returns nil except on ext4 and XFS: network and copy-on-write file systems do better with the cache.
func startDirect(f *os.File, size int) (memory []byte, free func(), device uint64) {
	var system unix.Statfs_t
	if unix.Fstatfs(int(f.Fd()), &system) != nil || system.Type != unix.EXT4_SUPER_MAGIC && system.Type != unix.XFS_SUPER_MAGIC {
		return nil, nil, 0
	}
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, nil, 0
	}
	mapped := memory
	free = func() { _ = unix.Munmap(mapped) }
	if _, err := unix.FcntlInt(f.Fd(), unix.F_SETFL, unix.O_DIRECT); err != nil {
		free()
		return nil, nil, 0
	}
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // A block is then one piece to the disk.
	return memory, free, uint64(system.Fsid.Val[0])<<32 ^ uint64(system.Fsid.Val[1])
}

func endDirect(f *os.File) error {
	_, err := unix.FcntlInt(f.Fd(), unix.F_SETFL, 0)
	return err
}
