package storage

import "os"

// SamePlace reports whether two paths lead to one file, which need not exist yet.
func SamePlace(a, b string) bool {
	if a == b || IsURL(a) || IsURL(b) {
		return a == b
	}
	return sameFile(a, b) || Base(a) == Base(b) && sameFile(Join(Dir(a), "."), Join(Dir(b), "."))
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
