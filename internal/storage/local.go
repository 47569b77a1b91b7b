package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/inlay/inlay/internal/work"
)

// local is the back end of paths without a scheme.
type local struct{}

func infoOf(path string, stat fs.FileInfo) Info {
	if stat.IsDir() {
		return Info{Path: path, ModTime: stat.ModTime(), Dir: true}
	}
	return Info{Path: path, Size: stat.Size(), ModTime: stat.ModTime(), Stream: !stat.Mode().IsRegular()}
}

func (local) Stat(_ context.Context, path string) (Info, error) {
	stat, err := os.Stat(path)
	if err != nil {
		return Info{}, failure("open", path, err)
	}
	return infoOf(path, stat), nil
}

func (local) Remove(ctx context.Context, paths []string) error {
	d, parents := diskOf(ctx), map[string]bool{}
	for _, path := range paths {
		if err := d.remove(path); err != nil {
			return err
		}
		delete(parents, path)
		parents[Dir(path)] = true
	}
	for dir := range parents {
		if err := d.syncDir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (local) Open(ctx context.Context, info Info) (File, error) {
	if info.pin != nil && info.pin.share() {
		return &pinnedFile{localFile: localFile{diskOf(ctx), info.pin.file, info}}, nil
	}
	f, _, err := diskOf(ctx).openLocal(info.Path, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) && info.Size > 0 {
		return nil, &Error{"open", info.Path, ErrChanged}
	}
	if err != nil {
		return nil, err
	}
	if f.info.Stream {
		defer f.Close()
		defer context.AfterFunc(ctx, func() { f.Close() })()
		return Spool(ctx, info.Path, f.file)
	}
	return f, nil
}

func (d disk) openLocal(path string, flag int) (*localFile, fs.FileInfo, error) {
	f, err := d.open(path, flag)
	if err != nil {
		return nil, nil, err
	}
	stat, err := f.Stat()
	if err == nil && stat.IsDir() {
		err = syscall.EISDIR
	}
	if err != nil {
		f.Close()
		return nil, nil, failure("open", path, err)
	}
	return &localFile{d, f, infoOf(path, stat)}, stat, nil
}

type localFile struct {
	disk disk
	file *os.File
	info Info
}

func (f *localFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.disk.ctx.Err(); err != nil {
		return 0, err
	}
	return f.disk.readAt(f.file, f.info.Path, p, offset)
}

func (f *localFile) Info() Info       { return f.info }
func (f *localFile) Prefetch([]Range) {}
func (f *localFile) Close() error     { return f.file.Close() }

// descriptor is promoted to the types that embed a localFile, so that the kernel can copy from all of them.
func (f *localFile) descriptor() *os.File { return f.file }

// ScratchFile is a temporary file that goes away when it is closed or the process ends.
// Writes are unbuffered and come from one goroutine at a time; reads may run beside them.
type ScratchFile interface {
	// File's Info has the size written so far.
	File
	io.Writer
}

// Scratch creates a file in the system's temporary directory.
func Scratch(ctx context.Context) (ScratchFile, error) {
	return newScratch(ctx, "a temporary file in "+os.TempDir())
}

func newScratch(ctx context.Context, name string) (*scratch, error) {
	d := diskOf(ctx)
	f, temporary, err := d.createHidden(os.TempDir(), name, 0o600)
	if err != nil {
		return nil, err
	}
	if temporary != "" && os.Remove(temporary) == nil { // Windows cannot remove an open file.
		temporary = ""
	}
	return &scratch{growingFile: growingFile{localFile: localFile{d, f, Info{Path: name}}}, temporary: temporary}, nil
}

type scratch struct {
	growingFile
	temporary string
}

func (s *scratch) Write(p []byte) (int, error) { return s.WriteAt(p, s.size.Load()) }

func (s *scratch) Close() error {
	if s.temporary != "" {
		defer os.Remove(s.temporary)
	}
	return s.file.Close()
}

// Spool reads a stream to its end, and returns its bytes as a temporary file with the given name.
func Spool(ctx context.Context, name string, r io.Reader) (File, error) {
	s, err := newScratch(ctx, "a temporary copy of "+name+" in "+os.TempDir())
	if err != nil {
		return nil, err
	}
	// A read of a silent pipe blocks whatever the context says, so it may be left behind.
	copied := make(chan error, 1)
	go func() {
		copied <- work.Guard(func() error {
			_, err := io.CopyBuffer(s, struct{ io.Reader }{r}, make([]byte, bufferSize))
			return err
		})
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
		go func() {
			<-copied
			s.Close()
		}()
		return nil, context.Cause(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	s.info.Path = name
	return s, nil
}
