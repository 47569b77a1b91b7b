//go:build !purego

package encoding

import "golang.org/x/sys/cpu"

func largest(indices []int32) uint32 {
	if cpu.X86.HasAVX2 && len(indices) >= 16 {
		return largestAVX2(indices)
	}
	return largestPortable(indices)
}

func fillLong(dst []byte, word uint64) {
	if cpu.X86.HasAVX2 {
		fillAVX2(dst, word)
	} else {
		fillPortable(dst, word)
	}
}

// largestAVX2 needs at least 16 indices.
//
//go:noescape
func largestAVX2(indices []int32) uint32

//go:noescape
func fillAVX2(dst []byte, word uint64)
