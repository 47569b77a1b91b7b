package storage

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

func openFile(path string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, flag, mode)
}

// lockFile locks a stand-in in the temporary directory, because a lock on the file itself
// would shut readers out, and a directory cannot be locked. It returns a function that may be called twice.
func lockFile(ctx context.Context, f *os.File, exclusive bool) (unlock func(), err error) {
	path, err := filepath.EvalSymlinks(f.Name())
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("inlay-%x.lock", sha256.Sum256([]byte(strings.ToLower(path))))))
	try := lock.TryRLock
	if exclusive {
		try = lock.TryLock
	}
	return func() { _ = lock.Unlock() }, Poll(ctx, 16*time.Millisecond, try)
}

func copyOwner(*os.File, fs.FileInfo) {}

// syncFlag opens a file for a sync.
const syncFlag = os.O_RDWR

func sameDevice(a, b string) bool { return filepath.VolumeName(a) == filepath.VolumeName(b) }

// maxDescriptors is zero so that nothing is pinned: an open file could not be deleted.
func maxDescriptors() int { return 0 }

func reserveDescriptors(*os.File, int) {}

const pinFlag = os.O_RDONLY
