package storage

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/inlay/inlay/internal/work"
)

func (local) List(ctx context.Context, dir string, options ListOptions) ([]Info, error) {
	f, err := openFile(dir, os.O_RDONLY, 0)
	if err != nil {
		return nil, failure("list", dir, err)
	}
	defer f.Close()
	if options.Steady {
		// Where locks do not work, no one holds one.
		if unlock, err := lockFile(ctx, f, false); err == nil {
			defer unlock()
		}
	}
	var names []string
	err = diskOf(ctx).do(Call{Op: OpList, Path: dir}, func() (err error) { names, err = f.Readdirnames(0); return err })
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, options.Prefix) })
	slices.Sort(names)
	describe := describeEntry
	if options.Pin != nil && options.Pin(names) {
		describe = pinEntry
	}
	const share = 128 // entries that repay a goroutine
	entries := make([]Info, len(names))
	err = work.Each(ctx, (len(names)+share-1)/share, func(_, part int) (err error) {
		for i := part * share; i < min(len(names), (part+1)*share) && err == nil; i++ {
			entries[i], err = describe(Join(dir, names[i]))
		}
		return err
	})
	if err == nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		Unpin(entries...)
		return nil, err
	}
	return slices.DeleteFunc(entries, func(entry Info) bool { return entry.Path == "" }), nil
}

// describeEntry returns the zero Info for an entry that has been deleted since it was listed.
func describeEntry(path string) (Info, error) {
	stat, err := os.Stat(path)
	if err == nil {
		return infoOf(path, stat), nil
	}
	switch _, err = os.Lstat(path); {
	case err == nil:
		return Info{Path: path}, nil
	case errors.Is(err, fs.ErrNotExist):
		return Info{}, nil
	}
	return Info{}, failure("open", path, err)
}

// pin keeps a listed file open for the listing, and for each File that shares it.
type pin struct {
	file    *os.File
	holders atomic.Int32
	unpin   sync.Once
}

var (
	pins     atomic.Int32
	maxPins  = sync.OnceValue(func() int32 { return int32(maxDescriptors() / 4) })
	manyPins sync.Once
)

// pinEntry is describeEntry, but keeps a regular file open if it can.
func pinEntry(path string) (Info, error) {
	if n := pins.Add(1); n <= maxPins() {
		if f, err := openFile(path, pinFlag, 0); err == nil {
			if stat, err := f.Stat(); err == nil && stat.Mode().IsRegular() {
				if n > 48 { // The table starts with room for 64.
					manyPins.Do(func() { reserveDescriptors(f, int(maxPins())) })
				}
				info := infoOf(path, stat)
				info.pin = &pin{file: f}
				info.pin.holders.Store(1)
				return info, nil
			}
			f.Close()
		}
	}
	pins.Add(-1)
	return describeEntry(path)
}

// share reports false if the file has been closed.
func (p *pin) share() bool {
	for n := p.holders.Load(); n > 0; n = p.holders.Load() {
		if p.holders.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (p *pin) release() {
	if p.holders.Add(-1) == 0 {
		p.file.Close()
		pins.Add(-1)
	}
}

// Unpin lets go of files that a listing kept open. They can still be opened by name.
func Unpin(files ...Info) {
	for _, f := range files {
		if f.pin != nil {
			f.pin.unpin.Do(f.pin.release)
		}
	}
}

type pinnedFile struct {
	localFile
	closed sync.Once
}

func (f *pinnedFile) Close() error {
	f.closed.Do(f.info.pin.release)
	return nil
}
