// Package pool reuses the memory of pages, among all readers and writers.
package pool

import (
	"math/bits"
	"sync"
	"unsafe"
)

const smallest = 64

// Sizes are a quarter of a power of two apart, because pages of just over 1 MiB
// are the commonest and a wide table holds hundreds at once.
var pools [4 * bits.UintSize]sync.Pool

// sizeClass rounds a size up to that of a pool.
func sizeClass(n int) (class, size int) {
	last := max(n, smallest) - 1
	shift := bits.Len(uint(last)) - 3
	return 4*shift + last>>shift&3, (last>>shift + 1) << shift
}

// Get returns at least n bytes of undefined content.
func Get(n int) []byte {
	class, size := sizeClass(n)
	if first, ok := pools[class].Get().(*byte); ok {
		return unsafe.Slice(first, size)
	}
	return Allocate(size)
}

// Put takes back memory from Get, or nil. Memory that append has moved since may be dropped.
func Put(b []byte) {
	if class, size := sizeClass(cap(b)); size == cap(b) {
		pools[class].Put(unsafe.SliceData(b))
	}
}
