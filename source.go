package inlay

import (
	"io"

	"github.com/inlay/inlay/internal/scan"
	"github.com/inlay/inlay/internal/storage"
)

// Source is one or more inputs, read as one table in the order given.
type Source struct{ parts []sourcePart }

// sourcePart is a path still to be expanded, or an input that is open already.
type sourcePart struct {
	path string
	open *scan.Input
}

// Files is a source of files, directories, globs and URLs. An s3:// URL needs package s3 imported.
func Files(paths ...string) Source {
	var s Source
	for _, path := range paths {
		s.parts = append(s.parts, sourcePart{path: path})
	}
	return s
}

// FromReaderAt is a source with random access. The name appears in errors, and its extension gives the format.
func FromReaderAt(name string, r io.ReaderAt, size int64) Source {
	file := storage.FromReaderAt(name, r, max(size, 0))
	return opened(scan.Input{Info: file.Info(), File: file})
}

// FromReader is a source that can be read once. It is spooled to disk where a second pass may be needed.
func FromReader(name string, r io.Reader) Source {
	return opened(scan.Input{Info: storage.Info{Path: name}, Stream: r})
}

func opened(input scan.Input) Source {
	return Source{[]sourcePart{{path: input.Info.Path, open: &input}}}
}

// Concat joins sources into one.
func Concat(sources ...Source) Source {
	var all Source
	for _, s := range sources {
		all.parts = append(all.parts, s.parts...)
	}
	return all
}

// name stands for the source in results and errors.
func (s Source) name() string {
	if len(s.parts) == 0 {
		return ""
	}
	return storage.Redact(s.parts[0].path)
}

// isStream reports whether the source is one FromReader.
func (s Source) isStream() bool {
	return len(s.parts) == 1 && s.parts[0].open != nil && s.parts[0].open.Stream != nil
}
