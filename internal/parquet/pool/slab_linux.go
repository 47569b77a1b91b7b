package pool

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	hugePage  = 2 << 20
	slabBytes = 6 * hugePage
)

// slab is where a process's first page buffers come from. A short job spends much of its time
// faulting memory in 4 KB at a time, and one huge page is far cheaper than 512 of those faults.
var slab struct {
	sync.Mutex
	started bool
	rest    []byte
}

// Allocate returns n zero bytes that belong to no pool.
func Allocate(n int) []byte {
	const smallest, alignment = 32 << 10, 64
	if n < smallest {
		return make([]byte, n)
	}
	if n > hugePage {
		b := make([]byte, n)
		adviseHuge(b)
		return b
	}
	slab.Lock()
	defer slab.Unlock()
	if !slab.started {
		slab.started, slab.rest = true, adviseHuge(make([]byte, slabBytes+hugePage))
	}
	size := (n + alignment - 1) &^ (alignment - 1)
	if size > len(slab.rest) {
		slab.rest = nil // so that the collector can free it with its last buffer
		return make([]byte, n)
	}
	b := slab.rest[:n:n]
	slab.rest = slab.rest[size:]
	return b
}

// adviseHuge asks for huge pages behind the part of some memory that they can cover, and returns that part.
func adviseHuge(b []byte) []byte {
	b = b[-uintptr(unsafe.Pointer(&b[0]))%hugePage:]
	b = b[:len(b)/hugePage*hugePage]
	_ = unix.Madvise(b, unix.MADV_HUGEPAGE) // only advice
	return b
}
