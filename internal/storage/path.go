package storage

import (
	"path/filepath"
	"strings"
	"unicode"
)

// Scheme returns the lower-case scheme of a URL, or "" for a local path.
func Scheme(path string) string {
	scheme, _, found := strings.Cut(path, "://")
	notLetter := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if !found || len(scheme) < 2 || strings.ContainsFunc(scheme, notLetter) { // C:// is a drive.
		return ""
	}
	return strings.ToLower(scheme)
}

// IsURL reports whether a path is on a remote back end.
func IsURL(path string) bool { return Scheme(path) != "" }

// IsWeb reports whether a path is an HTTP address, in which ? starts a query and nothing is a glob.
func IsWeb(path string) bool { return Scheme(path) == "https" || Scheme(path) == "http" }

// Redact returns a path without the user, password, query and fragment that a URL may have.
// In an object store's key, ? and # are ordinary characters and stay.
func Redact(path string) string {
	if !IsURL(path) {
		return path
	}
	scheme, rest, _ := strings.Cut(path, "://")
	if end := strings.IndexAny(rest, "?#"); end >= 0 && Scheme(path) != "s3" {
		rest = rest[:end]
	}
	// A password may hold an unescaped slash. It then shows as a colon before no port.
	host, _, _ := strings.Cut(rest, "/")
	if _, port, _ := strings.Cut(host, ":"); strings.Trim(port, "0123456789") != "" && !strings.ContainsAny(host, "@[") {
		host = rest
	}
	return scheme + "://" + rest[strings.LastIndexByte(host, '@')+1:]
}

// Named returns an Info that holds only a path, split into what may be shown and what may not.
func Named(path string) Info {
	if shown := Redact(path); shown != path {
		return Info{Path: shown, Address: path}
	}
	return Info{Path: path}
}

// Location is the path that reaches the file. It may hold credentials.
func (i Info) Location() string {
	if i.Address != "" {
		return i.Address
	}
	return i.Path
}

// Join adds a relative path with forward slashes to a directory or a URL.
// It does not fold "..", whose meaning depends on symbolic links.
func Join(dir, name string) string {
	separator := "/"
	if !IsURL(dir) {
		name, separator = filepath.FromSlash(name), string(filepath.Separator)
	}
	switch {
	case name == "":
		return dir
	case dir == "." || dir == "":
		return name
	case strings.HasSuffix(dir, separator) || strings.HasSuffix(dir, "/"):
		return dir + name
	}
	return dir + separator + name
}

// Split returns the directory of a path and its last name.
func Split(path string) (dir, name string) {
	if IsURL(path) {
		path = strings.TrimRight(Redact(path), "/")
		at := strings.LastIndexByte(path, '/')
		return path[:max(at, 0)], path[at+1:]
	}
	dir, name = filepath.Split(trimSeparators(path))
	if dir == "" {
		return ".", name
	}
	return trimSeparators(dir), name
}

// trimSeparators removes those that end a local path, unless it is a root.
func trimSeparators(path string) string {
	isSeparator := func(r rune) bool { return r == '/' || r == filepath.Separator }
	if trimmed := strings.TrimRightFunc(path, isSeparator); len(trimmed) > len(filepath.VolumeName(path)) {
		return trimmed
	}
	return path
}

// Dir is the first result of Split.
func Dir(path string) string {
	dir, _ := Split(path)
	return dir
}

// Base is the second result of Split.
func Base(path string) string {
	_, name := Split(path)
	return name
}
