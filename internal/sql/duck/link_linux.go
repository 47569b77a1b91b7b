package duck

// The bindings export all of DuckDB's symbols for extensions, which are never loaded here.
// Without that table the program is 7 MB smaller, and every command starts sooner.

// #cgo LDFLAGS: -Wl,--no-export-dynamic
import "C"
