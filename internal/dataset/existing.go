package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/parse"
	"github.com/inlay/inlay/internal/storage"
)

// maxName is the longest name that common file systems take.
const maxName = 255

// ExistsError refuses a write into a dataset that has data. It is fs.ErrExist.
type ExistsError struct{ Dir string }

func (e *ExistsError) Error() string {
	return e.Dir + " already holds data; use `inlay append --to` to add rows, --overwrite-partitions to replace " +
		"only the partitions that get rows, or --overwrite to replace all of it"
}

func (e *ExistsError) Unwrap() error { return fs.ErrExist }

// checkExisting refuses, before any work, a directory that the mode may not write to.
func (w *writing) checkExisting() (err error) {
	if w.Stem != "" { // If each task of a job listed what the others wrote, the cost would be quadratic.
		w.root = &node{Info: storage.Named(w.dir), keys: OuterKeys(w.dir), listed: true}
		return nil
	}
	if w.root, err = w.openRoot(w.ctx, w.dir); err != nil {
		return err
	}
	switch w.Mode {
	case Create:
		first, err := w.firstFile(w.ctx, w.root)
		if first != nil {
			return &ExistsError{w.root.Path}
		}
		return err
	case Overwrite:
		if err = w.listTree(w.ctx, w.root); err == nil {
			w.root.visit(true, func(n *node) {
				if err == nil && n.Dir {
					err = w.checkDeletable(n)
				}
			})
		}
	}
	return err
}

// locate returns the relative directory of some keys, and the directories that have them
// already. It keeps another writer's spelling, and lists only the directories on the way.
func (w *writing) locate(keys []Key) (dir string, existing []*node, err error) {
	existing = []*node{w.root}
	for i, key := range keys {
		field := w.Keys[i]
		if outer := slices.IndexFunc(w.root.keys, func(k Key) bool { return k.Name == key.Name }); outer >= 0 {
			if canonical(field, w.root.keys[outer]) != key {
				return "", nil, errs.Usagef("%s is one partition, and a row has %s; write to the dataset's top directory", w.root.Path, key.segment())
			}
			continue
		}
		var below []*node
		for _, parent := range existing {
			if err := w.list(w.ctx, parent); err != nil {
				return "", nil, err
			}
			below = append(below, parent.partitions(field)[key]...)
		}
		if existing = below; len(existing) > 0 {
			dir = existing[0].relative()
		} else if dir = w.childDir(dir, key); len(path.Base(dir)) > maxName {
			return "", nil, &errs.Data{Column: key.Name, Err: fmt.Errorf("%q is too long for a directory's name; partition by another column", parse.Excerpt([]byte(key.Text)))}
		}
	}
	return dir, existing, nil
}

// childDir names a new directory. Where the file system ignores case, a key that differs from
// another only by case is escaped throughout, or its rows would take the other's value.
func (w *writing) childDir(parent string, key Key) string {
	dir := path.Join(parent, key.segment())
	if runtime.GOOS == "linux" || storage.IsURL(w.dir) {
		return dir
	}
	first, seen := w.folded[strings.ToLower(dir)]
	if !seen {
		first = path.Join(parent, storedName(storage.Join(w.dir, dir)))
		w.folded[strings.ToLower(dir)] = first
	}
	if first == dir || key.Null {
		return dir
	}
	dir = path.Join(parent, Key{Name: key.Name}.segment())
	for _, c := range []byte(key.Text) {
		dir += fmt.Sprintf("%%%02X", c)
	}
	return dir
}

// storedName is the last name of a local path, in the letter case that it has on disk if it exists.
func storedName(local string) string {
	dir, name := storage.Split(local)
	if _, err := os.Stat(local); err != nil {
		return name
	}
	entries, _ := os.ReadDir(dir)
	if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) }); i >= 0 {
		return entries[i].Name()
	}
	return name
}

// canonical respells a directory's key as a value of the field would be spelled.
func canonical(f *column.Field, key Key) Key {
	if value, err := key.value(f.Type); err == nil && key.Name == f.Name {
		return keyOf(f, value)
	}
	return key
}

// partitions indexes the subdirectories by their canonical keys.
func (n *node) partitions(f *column.Field) map[Key][]*node {
	if n.byKey == nil {
		n.byKey = map[Key][]*node{}
		for _, child := range n.children {
			if len(child.keys) > len(n.keys) {
				key := canonical(f, child.keys[len(n.keys)])
				n.byKey[key] = append(n.byKey[key], child)
			}
		}
	}
	return n.byKey
}

func (n *node) relative() string {
	if n.parent == nil {
		return ""
	}
	return path.Join(n.parent.relative(), storage.Base(n.Path))
}

// files returns the data files of a listed directory.
func (n *node) files() (files []storage.Info) {
	for _, child := range n.children {
		if !child.Dir {
			files = append(files, child.Info)
		}
	}
	return files
}

// replaces reports whether the partition's new files take the place of others.
func (w *writing) replaces(p *partition) bool {
	return w.Mode >= OverwritePartitions && len(p.existing) > 0 && len(p.existing[0].files()) > 0
}

func (w *writing) checkReplaceable(p *partition) error {
	if w.Mode != OverwritePartitions {
		return nil
	}
	for _, dir := range p.existing {
		if err := w.list(w.ctx, dir); err != nil {
			return err
		}
		if below := subdirectories([]*node{dir}); len(below) > 0 {
			return errs.Usagef("cannot replace the partition %s: it holds the directory %s", dir.Path, storage.Base(below[0].Path))
		}
		if err := w.checkDeletable(dir); err != nil {
			return err
		}
	}
	return nil
}

// checkDeletable refuses a directory that holds a source, or anything that is not part of a dataset.
func (w *writing) checkDeletable(dir *node) error {
	if w.sourceDirs == nil {
		w.sourceDirs = map[string]string{}
		for _, source := range w.Sources {
			w.sourceDirs[storage.Dir(resolved(source))] = source
		}
	}
	if source, ok := w.sourceDirs[resolved(dir.Path)]; ok {
		return errs.Usagef("cannot overwrite %s: it holds the source %s; write to another directory", w.root.Path, source)
	}
	for _, e := range dir.entries {
		name := storage.Base(e.Path)
		if _, isKey := parseKey(name); e.Dir && (isKey && !isHidden(name, true) && !isLink(e.Path) || storage.IsStage(name) || strings.HasPrefix(name, doneDir(""))) {
			continue
		}
		if !isDebris(e) && !isParquet(w.ctx, e) {
			return errs.Usagef("cannot overwrite %s: %s is not a Parquet file, a partition or a marker; move it, or write to another directory", w.root.Path, e.Path)
		}
	}
	return nil
}

// resolved returns the one spelling of a path that has no symbolic links.
func resolved(name string) string {
	if storage.IsURL(name) {
		return strings.TrimRight(name, "/")
	}
	if absolute, err := filepath.Abs(name); err == nil {
		if target, err := filepath.EvalSymlinks(absolute); err == nil {
			return target
		}
	}
	return name
}

func isLink(name string) bool {
	_, err := os.Readlink(name)
	return err == nil
}

// summaries are files in which Dask and fastparquet expect to find every row group.
var summaries = []string{"_metadata", "_common_metadata"}

// isDebris reports whether an entry is a marker, summary or checksum that writers leave in a dataset.
func isDebris(e storage.Info) bool {
	name := storage.Base(e.Path)
	starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return !e.Dir && (name == successMarker || slices.Contains(summaries, name) || starts(".") && strings.HasSuffix(name, ".crc") ||
		starts("_committed_") || starts("_started_") || starts("_inlay-") || strings.HasSuffix(name, "_$folder$"))
}

// isParquet goes by a data file's extension and, if it has none that is known, by its footer.
func isParquet(ctx context.Context, e storage.Info) bool {
	if e.Dir || e.Stream || isHidden(storage.Base(e.Path), false) {
		return false
	}
	if format, _ := formats.OfPath(e.Path); format != nil {
		return format == formats.Parquet
	}
	_, err := readFooter(ctx, e)
	return err == nil
}

// openRoot lists the top of a dataset. A directory that does not exist has nothing in it.
func (l *lister) openRoot(ctx context.Context, dir string) (*node, error) {
	root := &node{Info: storage.Named(dir), match: everything}
	if info, err := storage.Stat(ctx, dir); err == nil && !info.Dir {
		return nil, errs.Usagef("%s is a file, and a dataset is a directory; choose another name", root.Path)
	}
	root.Dir = true
	_, root.keys = above(dir)
	if err := refuseTableAbove(ctx, dir, false); err != nil {
		return nil, err
	}
	if err := l.list(ctx, root); err != nil && (len(root.entries) > 0 || !errors.Is(err, fs.ErrNotExist)) {
		return nil, err
	}
	return root, nil
}
