package parquet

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

// allocate returns n zero bytes.
func allocate(n int) []byte {
	const smallest, alignment = 32 << 10, 64
	if n < smallest || n > hugePage {
		return make([]byte, n)
	}
	slab.Lock()
	defer slab.Unlock()
	if !slab.started {
		memory := make([]byte, slabBytes+hugePage)
		slab.started, slab.rest = true, memory[-uintptr(unsafe.Pointer(&memory[0]))%hugePage:][:slabBytes]
		_ = unix.Madvise(slab.rest, unix.MADV_HUGEPAGE) // only advice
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
