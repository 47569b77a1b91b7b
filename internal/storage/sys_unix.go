//go:build unix

package storage

import (
	"context"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// openFile is os.OpenFile without its four further calls to find out that a file cannot be polled.
func openFile(path string, flag int, mode fs.FileMode) (*os.File, error) {
	for {
		fd, err := unix.Open(path, flag|unix.O_CLOEXEC, uint32(mode))
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
		if err != unix.EINTR {
			return nil, err
		}
	}
}

// lockFile returns a function that may be called twice.
func lockFile(ctx context.Context, f *os.File, exclusive bool) (unlock func(), err error) {
	how := unix.LOCK_SH
	if exclusive {
		how = unix.LOCK_EX
	}
	err = Poll(ctx, 4*time.Millisecond, func() (bool, error) {
		err := unix.Flock(int(f.Fd()), how|unix.LOCK_NB)
		if err == unix.EWOULDBLOCK || err == unix.EINTR {
			return false, nil
		}
		return true, err
	})
	// Closing alone would leave the lock with a child process that is between fork and exec.
	return func() { _ = unix.Flock(int(f.Fd()), unix.LOCK_UN) }, err
}

func copyOwner(f *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && f.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = f.Chown(-1, int(stat.Gid))
	}
}

// syncFlag opens a file for a sync.
const syncFlag = os.O_RDONLY

func sameDevice(a, b string) bool {
	var statA, statB unix.Stat_t
	return unix.Stat(a, &statA) == nil && unix.Stat(b, &statB) == nil && statA.Dev == statB.Dev
}

// maxDescriptors is how many files the process may have open.
func maxDescriptors() int {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return 256
	}
	return int(min(limit.Cur, 1<<16))
}

// reserveDescriptors grows the process's table of them in one step. Linux pauses a
// threaded process for several milliseconds each time that it doubles the table.
func reserveDescriptors(f *os.File, n int) {
	if fd, err := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, n); err == nil {
		_ = unix.Close(fd)
	}
}

// pinFlag opens a file without waiting, should it be a pipe.
const pinFlag = os.O_RDONLY | unix.O_NONBLOCK
