package dataset

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/inlay/inlay/internal/errs"
	"github.com/inlay/inlay/internal/storage"
)

// pattern is what is left of a glob below some directory: each alternative is the names still
// to match. An empty alternative has matched the directory, and so all data below it.
type pattern [][]string

// everything is the pattern of a directory source.
var everything = pattern{nil}

// IsGlob reports whether a path has wildcards.
func IsGlob(path string) bool { return !storage.IsWeb(path) && strings.ContainsAny(path, "*?[{") }

// splitGlob returns the directory that a glob starts in. A name that exists is not a pattern.
func splitGlob(ctx context.Context, glob string) (dir string, p pattern, err error) {
	names := strings.Split(filepath.ToSlash(glob), "/")
	start := 0
	for ; start < len(names)-1; start++ {
		if IsGlob(names[start]) {
			if _, err := storage.Stat(ctx, strings.Join(names[:start+1], "/")); err != nil {
				break
			}
		}
	}
	if dir = strings.Join(names[:start], "/"); start == 0 {
		dir = "."
	} else if dir == "" {
		dir = "/"
	}
	names = slices.DeleteFunc(names[start:], func(name string) bool { return name == "" || name == "." })
	for _, name := range names {
		if !doublestar.ValidatePattern(name) {
			return "", nil, errs.Usagef("%s is neither a file nor a valid glob; brackets and braces must close within one name", storage.Redact(glob))
		}
	}
	return dir, pattern{names}, nil
}

// step returns what is left to match below an entry, or nothing if the entry does not match.
// As in a shell, wildcards pass over hidden names.
func (p pattern) step(name string, dir bool) (rest pattern) {
	hidden := isHidden(name, dir)
	add := func(names []string) {
		if (dir || len(names) == 0) && !slices.ContainsFunc(rest, func(known []string) bool { return len(known) == len(names) }) {
			rest = append(rest, names)
		}
	}
	for _, names := range p {
		for ; len(names) > 0 && names[0] == "**"; names = names[1:] {
			if !hidden {
				add(names)
			}
		}
		switch {
		case len(names) == 0 && !hidden:
			add(nil)
		case len(names) > 0 && (!hidden || names[0][0] == name[0]) && doublestar.MatchUnvalidated(names[0], name):
			add(names[1:])
		}
	}
	return rest
}
