package workspace

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const (
	folderPrefix = "inlay-workspace-"
	// A process locks lockName in its folder, and only then makes heldName.
	// So a folder that has the second without the lock was left by a process that was killed.
	lockName, heldName = "lock", "held"
)

// hold marks a folder as in use until the lock is closed or the process ends.
func hold(dir string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(dir, lockName))
	if err := lock.Lock(); err != nil {
		return lock, err
	}
	return lock, os.WriteFile(filepath.Join(dir, heldName), nil, 0o600)
}

// sweep removes the folders of killed processes, which may hold copies of whole tables.
func sweep() {
	held, _ := filepath.Glob(filepath.Join(os.TempDir(), folderPrefix+"*", heldName))
	for _, path := range held {
		dir := filepath.Dir(path)
		lock := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDWR))
		if free, _ := lock.TryLock(); free && lock.Close() == nil {
			_ = os.RemoveAll(dir)
		}
	}
}
