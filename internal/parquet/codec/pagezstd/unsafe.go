package pagezstd

import "unsafe"

// The inner loops address memory without bounds checks, which would double their time.
// Each states the limits that keep it inside its buffers.

func address[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func load64(p unsafe.Pointer, at int) uint64 {
	return littleEndian.Uint64((*[8]byte)(unsafe.Add(p, at))[:])
}

func store64(p unsafe.Pointer, at int, v uint64) {
	littleEndian.PutUint64((*[8]byte)(unsafe.Add(p, at))[:], v)
}

func load8(p unsafe.Pointer, at int) byte { return *(*byte)(unsafe.Add(p, at)) }
