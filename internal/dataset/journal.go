package dataset

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
)

// A file takes the place of others in its directory in these steps, under the directory's lock:
//
//  1. Create an empty marker that names the new file.
//  2. Publish the new file, whose footer lists the old ones.
//  3. Delete the old files.
//  4. Delete the marker.
//
// Step 2 is the commit. While a marker and its file both stand, readers pass over the listed
// files that are unchanged, and the next writer to take the lock does steps 3 and 4.
const (
	markerPrefix = "_inlay-replacing-"
	markerSuffix = ".marker" // so that *.parquet does not match it
	// replacesRecord is the footer key of the list.
	replacesRecord = "inlay.replaces"
)

// maxTries bounds how often a step starts again because other writers got in its way.
const maxTries = 20

func isMarker(name string) bool {
	return strings.HasPrefix(name, markerPrefix) && strings.HasSuffix(name, markerSuffix)
}

type replacedFile struct {
	Name    string `json:"name"`
	Size    int64  `json:"size"`
	ModTime int64  `json:"mtime_ns"`
	Version string `json:"etag,omitempty"`
}

func encodeReplaced(files []storage.Info) string {
	list := make([]replacedFile, len(files))
	for i, f := range files {
		list[i] = replacedFile{escape(storage.Base(f.Path), false), f.Size, f.ModTime.UnixNano(), f.Version}
	}
	text, _ := json.Marshal(list) // Strings and integers always encode.
	return string(text)
}

// readJournal returns the names among a directory's entries that have been replaced, and the paths of the markers.
func readJournal(ctx context.Context, entries []storage.Info) (replaced map[string]bool, markers []string, err error) {
	var byName map[string]storage.Info
	for _, marker := range entries {
		name := storage.Base(marker.Path)
		if !isMarker(name) {
			continue
		}
		if markers = append(markers, marker.Location()); byName == nil {
			byName, replaced = indexByName(entries), map[string]bool{}
		}
		successor, published := byName[strings.TrimSuffix(strings.TrimPrefix(name, markerPrefix), markerSuffix)]
		if !published {
			continue
		}
		footer, err := readFooter(ctx, successor)
		if err != nil {
			return nil, nil, err
		}
		var list []replacedFile
		if err := json.Unmarshal([]byte(recorded(footer, replacesRecord)), &list); err != nil {
			return nil, nil, &errs.Data{Path: successor.Path, Err: errors.New("it no longer lists the files that it replaced; delete those that remain, and then " + marker.Path)}
		}
		for _, f := range list {
			was := storage.Info{Size: f.Size, ModTime: time.Unix(0, f.ModTime), Version: f.Version}
			if now, ok := byName[unescape(f.Name)]; ok && now.Same(was) && now.Path != successor.Path {
				replaced[unescape(f.Name)] = true
			}
		}
	}
	return replaced, markers, nil
}

func indexByName(entries []storage.Info) map[string]storage.Info {
	byName := make(map[string]storage.Info, len(entries))
	for _, e := range entries {
		byName[storage.Base(e.Path)] = e
	}
	return byName
}

// heldDir is a directory under its lock, with no replacement left half done.
type heldDir struct {
	storage.Lease
	path    string
	entries map[string]storage.Info
}

// hold locks a directory and finishes what a killed writer left. Release the result.
func hold(ctx context.Context, path string) (*heldDir, error) {
	lease, err := storage.Lock(ctx, path)
	if err != nil {
		return nil, err
	}
	d := &heldDir{Lease: lease, path: path}
	if err := d.recover(ctx); err != nil {
		lease.Release()
		return nil, err
	}
	return d, nil
}

func (d *heldDir) recover(ctx context.Context) error {
	entries, err := storage.List(ctx, d.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	d.entries = indexByName(entries)
	replaced, markers, err := readJournal(ctx, entries)
	if err == nil && len(markers) > 0 {
		if err = d.remove(ctx, slices.Sorted(maps.Keys(replaced))); err == nil {
			err = storage.Remove(ctx, markers...)
		}
	}
	return err
}

// remove deletes files, and the checksums that Hadoop keeps beside them.
func (d *heldDir) remove(ctx context.Context, names []string) error {
	var paths []string
	for _, name := range names {
		for _, name := range []string{storage.ChecksumOf(name), name} {
			if e, ok := d.entries[name]; ok {
				paths = append(paths, storage.Join(d.path, storage.Base(e.Path)))
				delete(d.entries, name)
			}
		}
	}
	if err := d.Check(); err != nil {
		return err
	}
	return storage.Remove(ctx, paths...)
}

// unchanged reports whether all the files are as they were.
func (d *heldDir) unchanged(files []storage.Info) bool {
	return !slices.ContainsFunc(files, func(f storage.Info) bool {
		now, ok := d.entries[storage.Base(f.Path)]
		return !ok || !now.Same(f)
	})
}

// replace runs the journal's steps. publish names the new files, of which successor is the last.
func (d *heldDir) replace(ctx context.Context, successor string, old []string, publish func() error) error {
	marker := storage.Join(d.path, markerPrefix+successor+markerSuffix)
	if err := touch(ctx, marker); err != nil {
		return err
	}
	// From here on an interruption would only leave the work to the next writer.
	ctx = context.WithoutCancel(ctx)
	err := d.Check()
	if err == nil {
		err = publish()
	}
	if err != nil {
		// The file may have been published all the same, and then the marker must not simply go.
		_ = d.recover(ctx)
		return err
	}
	if err := d.remove(ctx, old); err != nil {
		return err
	}
	return storage.Remove(ctx, marker)
}

// touch makes sure that an empty file exists.
func touch(ctx context.Context, path string) error {
	out, err := storage.Create(ctx, path, false)
	if err == nil {
		err = out.Commit()
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// hasMarker is false for a directory that cannot be listed, which cannot have been compacted.
func hasMarker(ctx context.Context, dir string) bool {
	markers, _ := storage.ListWith(ctx, dir, storage.ListOptions{Prefix: markerPrefix})
	return slices.ContainsFunc(markers, func(m storage.Info) bool { return isMarker(storage.Base(m.Path)) })
}

// Edit is storage.Edit for a file that may be part of a dataset. It first finishes a replacement
// that was killed, because a change to one of its files would bring replaced rows back.
func Edit(ctx context.Context, path string) (storage.Editor, error) {
	dir := storage.Dir(resolved(path))
	if err := refuseTableAbove(ctx, dir, true); err != nil {
		return nil, err
	}
	for {
		editor, err := storage.Edit(ctx, path)
		if err != nil {
			return nil, err
		}
		if !hasMarker(ctx, dir) {
			return editor, nil
		}
		editor.Close()
		held, err := hold(ctx, dir)
		if err != nil {
			return nil, err
		}
		held.Release()
	}
}
