package dataset

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"

	"github.com/inlay/inlay/internal/column"
	"github.com/inlay/inlay/internal/formats"
	"github.com/inlay/inlay/internal/storage"
	"github.com/inlay/inlay/internal/work"
)

// File is one file of a table.
type File struct {
	storage.Info
	Source int // the argument that led to it
	// Keys are the partition keys on its path, and Values theirs as column.Values holds them,
	// with nil for NULL. Files of one directory share both. A column in the file itself comes first.
	Keys   []*column.Field
	Values [][]byte
}

// Listing is the files that some sources name, in order.
type Listing struct {
	Files []File
	// Keys are all the partition keys, outermost first. They are nullable.
	Keys []*column.Field
	// Pruned counts the directories that were left out. If that leaves no file, Files has one all the same, for its schema.
	Pruned int

	roots []*node
}

// FindOptions refine Find.
type FindOptions struct {
	// Keep is given the keys of a directory, and reports whether it may hold a wanted row.
	// It may be asked first with guessed types, and should say true if they make no sense to it.
	// Directories of text are all listed, whatever it says.
	Keep func(keys []*column.Field, values [][]byte) bool
	// Types fix the types of the keys that they name.
	Types []*column.Field
}

// ErrEmpty is the cause when a directory or a glob has no data files. It is fs.ErrNotExist.
var ErrEmpty error = emptyError{}

type emptyError struct{}

func (emptyError) Error() string { return "no data files" }
func (emptyError) Unwrap() error { return fs.ErrNotExist }

// Find expands files, directories, globs and URLs. Close the listing after the last read.
func Find(ctx context.Context, sources []string, options FindOptions) (*Listing, error) {
	f := &finder{lister: lister{pin: true}, FindOptions: options}
	f.roots = make([]*node, len(sources))
	err := f.find(ctx, sources)
	if err != nil {
		f.Close()
		return nil, err
	}
	return &f.Listing, nil
}

// Close lets go of the files that were kept open against their deletion.
func (l *Listing) Close() {
	for _, root := range l.roots {
		if root != nil {
			root.visit(true, func(n *node) { storage.Unpin(n.entries...) })
		}
	}
}

type finder struct {
	lister
	FindOptions
	Listing
	types   keyTypes
	lastDir *node // of the last of Files
}

func (f *finder) find(ctx context.Context, sources []string) error {
	if len(sources) == 0 {
		return nil
	}
	err := each(ctx, sources[0], len(sources), func(i int) (err error) {
		f.roots[i], err = resolve(ctx, sources[i])
		return err
	})
	if err != nil {
		return err
	}
	f.keyNamedFiles(ctx)
	f.types.fixed = f.Types
	// Directories are pruned by types that only their files can confirm, so walk until the types hold.
	var firsts []*node
	for settled := false; !settled; settled = !f.types.settle() {
		if err := f.walk(ctx); err != nil {
			return err
		}
		if firsts, err = f.sample(ctx, sources); err != nil {
			return err
		}
		if f.Pruned > 0 && guessesTypes(ctx, firsts) {
			f.Keep, f.types.changed = nil, true
		}
	}
	f.Keys = f.types.fields
	for i, root := range f.roots {
		root.visit(false, func(n *node) {
			if !n.Dir && err == nil {
				err = f.add(i, n)
			}
		})
	}
	if len(f.Files) == 0 && err == nil {
		err = f.add(0, firsts[0])
	}
	return err
}

func resolve(ctx context.Context, source string) (*node, error) {
	info, err := storage.Stat(ctx, source)
	n := &node{Info: info, match: everything}
	if err != nil && IsGlob(source) {
		var dir string
		if dir, n.match, err = splitGlob(ctx, source); err != nil {
			return nil, err
		}
		n.Info = storage.Named(dir)
		n.Dir = true
	}
	if err == nil && n.Dir {
		_, n.keys = above(n.Path)
		err = refuseTableAbove(ctx, n.Path, false)
	}
	return n, err
}

// keyNamedFiles gives files their directories' keys if several are named, as by a glob that
// the shell expanded. A file on its own is read as it is.
func (f *finder) keyNamedFiles(ctx context.Context) {
	for _, n := range f.roots {
		if n.Dir {
			continue
		}
		if keys := OuterKeys(storage.Dir(n.Path)); len(f.roots) > 1 {
			n.keys = keys
		} else if len(keys) > 0 {
			work.Notef(ctx, "a single file is read without its partition keys, such as %s; name its directory to get them", keys[len(keys)-1].Name)
		}
	}
}

// walk lists level by level, so that a key's type is guessed from all its values before it prunes.
func (f *finder) walk(ctx context.Context) error {
	f.Pruned = 0
	for level := slices.Clone(f.roots); len(level) > 0; level = subdirectories(level) {
		for _, n := range level {
			f.types.see(n.keys)
		}
		f.types.guess()
		level = slices.DeleteFunc(level, func(n *node) bool {
			if n.pruned = !f.keeps(n); n.pruned {
				f.Pruned++
			}
			return n.pruned || !n.Dir
		})
		if err := f.listAll(ctx, level); err != nil {
			return err
		}
	}
	return nil
}

func (f *finder) keeps(n *node) bool {
	if f.Keep == nil || len(n.keys) == 0 {
		return true
	}
	keys, values, err := f.types.values(n)
	return err != nil || f.Keep(keys, values)
}

// guessesTypes reports whether a source starts with text. Its types are those of all its rows,
// wanted or not, so no directory can be left out.
func guessesTypes(ctx context.Context, firsts []*node) (text bool) {
	for _, first := range firsts {
		if named, _ := formats.OfPath(first.Path); named != nil {
			text = text || named.Untyped
		} else if _, err := readFooter(ctx, first.Info); err != nil {
			return true
		}
	}
	return text
}

// sample returns a file of each source, and learns from its footer the types of its keys.
func (f *finder) sample(ctx context.Context, sources []string) (firsts []*node, err error) {
	for i, root := range f.roots {
		var first, keyed *node
		root.visit(false, func(n *node) {
			if !n.Dir && (keyed == nil || len(n.keys) > len(keyed.keys)) {
				first, keyed = cmp.Or(first, n), n
			}
		})
		if first == nil {
			if first, err = f.firstFile(ctx, root); err != nil {
				return nil, err
			}
			keyed = first
		}
		if first == nil {
			return nil, fmt.Errorf("%s: %w", storage.Redact(sources[i]), ErrEmpty)
		}
		f.types.see(keyed.keys)
		f.types.learn(ctx, keyed, root.Dir)
		firsts = append(firsts, first)
	}
	return firsts, nil
}

func (f *finder) add(source int, n *node) (err error) {
	file := File{Info: n.Info, Source: source}
	if last := len(f.Files) - 1; last >= 0 && n.parent != nil && n.parent == f.lastDir {
		file.Keys, file.Values = f.Files[last].Keys, f.Files[last].Values
	} else {
		file.Keys, file.Values, err = f.types.values(n)
	}
	f.Files, f.lastDir = append(f.Files, file), n.parent
	return err
}
