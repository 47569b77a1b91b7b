package parquet

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/inlay/inlay/internal/parquet/encoding"
)

// Buffers are pooled in sizes a quarter of a power of two apart, because pages of
// just over 1 MiB are the commonest and a wide table holds hundreds at once.
var buffers [4 * 33]sync.Pool

// sizeClass returns the pool for n bytes, and the capacity of its buffers.
func sizeClass(n int) (class, capacity int) {
	n = max(n, 1<<10) - 1
	shift := bits.Len(uint(n)) - 3
	quarters := n >> shift
	return 4*shift + quarters, (quarters + 1) << shift
}

// getBuffer returns n bytes of undefined content, with the spare capacity that decoders want.
func getBuffer(n int) []byte {
	class, capacity := sizeClass(n + encoding.Padding)
	if first, ok := buffers[class].Get().(*byte); ok {
		return unsafe.Slice(first, capacity)[:n]
	}
	return allocate(capacity)[:n]
}

// allocatePadded is getBuffer for memory that is never given back.
func allocatePadded(n int) []byte { return allocate(n + encoding.Padding)[:n] }

// putBuffer takes back a buffer from getBuffer, or nil.
func putBuffer(b []byte) {
	if b != nil {
		class, _ := sizeClass(cap(b))
		buffers[class].Put(unsafe.SliceData(b))
	}
}
