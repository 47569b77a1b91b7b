package dataset

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/inlay/inlay/internal/storage"
)

// publish names the new files, and only then deletes those that the mode replaces.
func (w *writing) publish() error {
	if len(w.partitions) == 0 {
		return nil
	}
	if err := w.stage.Prepare(); err != nil {
		return err
	}
	if err := removeSummaries(w.ctx, w.root); err != nil {
		return err
	}
	var added []string
	for _, p := range w.partitions {
		if !w.replaces(p) {
			added = append(added, p.files...)
		}
	}
	if len(added) > 0 {
		if err := w.stage.Publish(added...); err != nil {
			return err
		}
	}
	switch w.Mode {
	case Append:
		w.heal()
	case OverwritePartitions, Overwrite:
		return w.replaceOld()
	}
	return nil
}

// removeSummaries goes before a change, since they would hide it from Dask and fastparquet.
func removeSummaries(ctx context.Context, root *node) error {
	var paths []string
	top, _ := above(root.Path)
	for _, name := range summaries {
		for _, name := range []string{storage.ChecksumOf(name), name} {
			if slices.ContainsFunc(root.entries, func(e storage.Info) bool { return !e.Dir && storage.Base(e.Path) == name }) {
				paths = append(paths, storage.Join(root.Path, name))
			}
			if len(root.keys) > 0 {
				if info, err := storage.Stat(ctx, storage.Join(top, name)); err == nil && !info.Dir {
					paths = append(paths, info.Path)
				}
			}
		}
	}
	return storage.Remove(ctx, paths...)
}

// heal finishes killed replacements in the partitions that got rows, so that other engines stop
// seeing rows twice. The rows are in already, so it neither waits long nor fails.
func (w *writing) heal() {
	ctx, cancel := context.WithTimeout(w.ctx, time.Second)
	defer cancel()
	_ = each(ctx, w.dir, len(w.partitions), func(i int) error {
		if p := w.partitions[i]; len(p.existing) > 0 && hasMarker(ctx, p.existing[0].Path) {
			if d, err := hold(ctx, p.existing[0].Path); err == nil {
				d.Release()
			}
		}
		return nil
	})
}

// replaceOld swaps the partitions one by one, and then clears the directories that got no rows.
func (w *writing) replaceOld() error {
	var cleared []*node
	swapped := map[*node]bool{}
	for _, p := range w.partitions {
		if cleared = append(cleared, p.existing...); w.replaces(p) {
			if err := w.swap(p); err != nil {
				return err
			}
			swapped[p.existing[0]] = true
		}
	}
	if w.Mode == Overwrite {
		cleared = nil
		w.root.visit(true, func(n *node) {
			if n.Dir {
				cleared = append(cleared, n)
			}
		})
	}
	// Stopping now would leave old rows beside the new ones.
	ctx := context.WithoutCancel(w.ctx)
	for _, dir := range slices.Backward(cleared) {
		if !swapped[dir] && len(dir.entries) > 0 {
			if err := w.clear(ctx, dir); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writing) swap(p *partition) error {
	d, err := hold(w.ctx, p.existing[0].Path)
	if err != nil {
		return err
	}
	defer d.Release()
	earlier, last := p.files[:len(p.files)-1], p.files[len(p.files)-1]
	return d.replace(w.ctx, path.Base(last), w.outgoing(w.ctx, d), func() error {
		if len(earlier) > 0 {
			if err := w.stage.Publish(earlier...); err != nil {
				return err
			}
		}
		return w.stage.Publish(last)
	})
}

func (w *writing) clear(ctx context.Context, dir *node) error {
	d, err := hold(ctx, dir.Path)
	if err != nil {
		return err
	}
	defer d.Release()
	if err := d.remove(ctx, w.outgoing(ctx, d)); err != nil {
		return err
	}
	if dir != w.root {
		removeIfEmpty(ctx, dir.Path)
	}
	return nil
}

func removeIfEmpty(ctx context.Context, dir string) {
	if !storage.IsURL(dir) { // An object store has no directories.
		_ = storage.Remove(ctx, dir)
	}
}

// outgoing lists what an overwrite deletes in a directory. That is what is there now: a
// compaction may have moved the old rows since it was first listed.
func (w *writing) outgoing(ctx context.Context, d *heldDir) (names []string) {
	for name, e := range d.entries {
		ours := strings.HasPrefix(name, w.stem) || strings.HasPrefix(name, "_inlay-")
		if !ours && (w.Mode == Overwrite && isDebris(e) || isParquet(ctx, e)) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
