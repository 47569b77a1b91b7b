package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// remoteWidth is how many requests for listings and footers are under way at once.
const remoteWidth = 32

// each calls do for 0 ≤ i < n, with as many at once as suits the back end of path.
func each(ctx context.Context, path string, n int, do func(i int) error) error {
	if storage.IsURL(path) {
		return storage.Concurrently(ctx, remoteWidth, n, do)
	}
	return work.Each(ctx, n, func(_, i int) error { return do(i) })
}

// node is a file or a directory that a source names or leads to.
type node struct {
	storage.Info
	parent *node
	keys   []Key // of the directories down to it
	match  pattern
	pruned bool

	listed   bool
	entries  []storage.Info // all of a directory's
	children []*node        // those that are data, or may lead to some
	byKey    map[Key][]*node
}

// lister lists the directories of one operation.
type lister struct {
	// pin keeps files open where a compaction may delete them before they are read.
	pin    bool
	pinned atomic.Int64
}

// freePins is how many files can be kept open at no cost.
const freePins = 32

func (l *lister) shouldPin(names []string) bool {
	return l.pin && (slices.ContainsFunc(names, isLive) || l.pinned.Add(int64(len(names))) <= freePins)
}

func (l *lister) listAll(ctx context.Context, dirs []*node) error {
	if len(dirs) == 0 {
		return nil
	}
	return each(ctx, dirs[0].Path, len(dirs), func(i int) error { return l.list(ctx, dirs[i]) })
}

func (l *lister) list(ctx context.Context, dir *node) error {
	if dir.listed {
		return nil
	}
	if dir.loops() {
		return fmt.Errorf("%s is a symbolic link to a directory that holds it; remove the link", dir.Path)
	}
	replaced, err := l.read(ctx, dir)
	// The file that a marker names may itself be replaced before its footer is read.
	for try := 1; try < maxTries && errors.Is(err, storage.ErrChanged); try++ {
		storage.Unpin(dir.entries...)
		replaced, err = l.read(ctx, dir)
	}
	dir.listed = true
	for _, e := range dir.entries {
		name := storage.Base(e.Path)
		rest := dir.match.step(name, e.Dir)
		if len(rest) == 0 || replaced[name] {
			continue
		}
		child := &node{Info: e, parent: dir, keys: dir.keys, match: rest}
		if key, ok := parseKey(name); ok && e.Dir {
			child.keys = append(slices.Clip(dir.keys), key)
		}
		dir.children = append(dir.children, child)
	}
	return err
}

// read sets a directory's entries, and returns the names of those that have been replaced.
func (l *lister) read(ctx context.Context, dir *node) (replaced map[string]bool, err error) {
	dir.entries, err = steadyList(ctx, dir.Location(), l.shouldPin)
	if errors.Is(err, fs.ErrNotExist) && dir.parent != nil {
		return nil, nil // An overwrite has removed it.
	}
	if err == nil {
		err = refuseTables(ctx, dir.entries)
	}
	if err == nil {
		replaced, _, err = readJournal(ctx, dir.entries)
	}
	return replaced, err
}

// loops reports whether a directory is one of its own ancestors.
func (n *node) loops() bool {
	for up := n.parent; up != nil && !storage.IsURL(n.Path); up = up.parent {
		if up.ModTime.Equal(n.ModTime) && sameLocal(up.Path, n.Path) {
			return true
		}
	}
	return false
}

func sameLocal(a, b string) bool {
	statA, errA := os.Stat(a)
	statB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(statA, statB)
}

// remotePage is the most entries that an object store lists in one request, and so at one instant.
const remotePage = 1000

// steadyList lists a directory as it was at one moment, as far as replacements go. Several
// pages could straddle one and miss both the old files and the new, so they are listed until
// nothing was deleted and no replacement appeared.
func steadyList(ctx context.Context, dir string, pin func([]string) bool) ([]storage.Info, error) {
	options := storage.ListOptions{Steady: true, Pin: pin}
	entries, err := storage.ListWith(ctx, dir, options)
	for tries := 0; err == nil && storage.IsURL(dir) && len(entries) >= remotePage; tries++ {
		if tries == maxTries {
			return nil, &storage.Error{Action: "list", Path: storage.Redact(dir), Err: storage.ErrChanged}
		}
		before := entries
		if entries, err = storage.ListWith(ctx, dir, options); err == nil && onlyGrew(before, entries) {
			return before, nil
		}
	}
	return entries, err
}

func onlyGrew(before, after []storage.Info) bool {
	for _, e := range after {
		if len(before) > 0 && before[0].Path == e.Path {
			before = before[1:]
		} else if name := storage.Base(e.Path); isMarker(name) || strings.Contains(name, joinedMark) {
			return false
		}
	}
	return len(before) == 0
}

// visit yields n and what lies below it in path order, without pruned directories unless all is set.
func (n *node) visit(all bool, do func(*node)) {
	if n.pruned && !all {
		return
	}
	do(n)
	for _, child := range n.children {
		child.visit(all, do)
	}
}

// firstFile lists no more than it takes to find a file below n, which may be pruned.
func (l *lister) firstFile(ctx context.Context, n *node) (*node, error) {
	if !n.Dir {
		return n, nil
	}
	if err := l.list(ctx, n); err != nil {
		return nil, err
	}
	for _, child := range n.children {
		if file, err := l.firstFile(ctx, child); file != nil || err != nil {
			return file, err
		}
	}
	return nil, nil
}

// listTree lists every directory below root.
func (l *lister) listTree(ctx context.Context, root *node) error {
	for level := []*node{root}; len(level) > 0; level = subdirectories(level) {
		if err := l.listAll(ctx, level); err != nil {
			return err
		}
	}
	return nil
}

func subdirectories(dirs []*node) (below []*node) {
	for _, dir := range dirs {
		for _, child := range dir.children {
			if child.Dir {
				below = append(below, child)
			}
		}
	}
	return below
}
