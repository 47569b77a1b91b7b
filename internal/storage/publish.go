package storage

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// publication records what naming staged files has changed, to sync it or to take it back.
type publication struct {
	disk
	added   []string // new files and directories, parents first
	touched map[string]bool
}

func (s *localStage) Publish(names ...string) error {
	if err := s.Prepare(); err != nil {
		return err
	}
	if err := context.Cause(s.disk.ctx); err != nil {
		return err
	}
	if len(names) == 0 {
		names = slices.Collect(maps.Keys(s.files))
	}
	names = slices.Sorted(slices.Values(names))
	p := &publication{disk: s.disk, touched: map[string]bool{}}
	err := s.name(p, names)
	if err == nil {
		err = p.syncDirs(slices.Sorted(maps.Keys(p.touched)))
	}
	if err != nil {
		for _, path := range slices.Backward(p.added) {
			_ = p.remove(path)
		}
	}
	for _, name := range names {
		delete(s.files, name)
	}
	s.whole = false
	return err
}

func (s *localStage) name(p *publication, names []string) error {
	if s.whole && len(names) > 0 && len(names) == len(s.files) {
		// If another writer made the directory meanwhile, the files go into it one by one.
		if err := s.nameTree(p); !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if err := p.mkdirs(s.dir); err != nil {
		return err
	}
	for _, name := range names {
		if err := p.place(s.files[name]); err != nil {
			return err
		}
	}
	return nil
}

func (s *localStage) nameTree(p *publication) error {
	var dirs, names []string
	err := filepath.WalkDir(s.tree(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			dirs = append(dirs, path)
		}
		names = append(names, s.dir+strings.TrimPrefix(path, s.tree()))
		return err
	})
	if err == nil {
		err = p.syncDirs(dirs)
	}
	if err == nil {
		err = p.mkdirs(Dir(s.dir))
	}
	if err == nil {
		err = p.rename(s.tree(), s.dir, false)
	}
	if err == nil {
		p.added, p.touched[Dir(s.dir)] = append(p.added, names...), true
	}
	return err
}

func (p *publication) place(f stagedFile) error {
	_, missing := os.Lstat(f.target)
	if missing == nil && !f.overwrite {
		return &ExistsError{f.target}
	}
	if err := p.removeChecksum(f.target); err != nil {
		return err
	}
	err := p.rename(f.temporary, f.target, f.overwrite)
	// An overwrite that removes emptied directories may take a new one away again.
	for tries := 0; errors.Is(err, fs.ErrNotExist) && tries < 3; tries++ {
		if err = p.mkdirs(Dir(f.target)); err == nil {
			err = p.rename(f.temporary, f.target, f.overwrite)
		}
	}
	if err == nil && missing != nil {
		p.added = append(p.added, f.target)
	}
	p.touched[Dir(f.target)] = true
	return err
}

func (p *publication) mkdirs(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || Dir(dir) == dir {
		return failure("open", dir, err)
	}
	if err := p.mkdirs(Dir(dir)); err != nil {
		return err
	}
	p.touched[Dir(dir)] = true
	err := p.do(Call{Op: OpMkdir, Path: dir}, func() error { return os.Mkdir(dir, 0o777) })
	if err == nil {
		p.added = append(p.added, dir)
	} else if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func (p *publication) syncDirs(dirs []string) error {
	return Concurrently(context.WithoutCancel(p.ctx), syncers, len(dirs), func(i int) error { return p.syncDir(dirs[i]) })
}
