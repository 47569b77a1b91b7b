//go:build !linux

package pool

// Allocate returns n zero bytes that belong to no pool.
func Allocate(n int) []byte { return make([]byte, n) }
