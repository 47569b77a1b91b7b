//go:build !amd64 || purego

package encoding

func largest(indices []int32) uint32 { return largestPortable(indices) }

func fillLong(dst []byte, word uint64) { fillPortable(dst, word) }
