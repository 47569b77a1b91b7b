//go:build !purego

package json

import "golang.org/x/sys/cpu"

//go:noescape
func markAVX2(out []marks, text []byte)

// mark fills out, which is not empty, from 64 bytes of text each.
func mark(out []marks, text []byte) {
	if cpu.X86.HasAVX2 {
		markAVX2(out, text[:64*len(out)])
	} else {
		markPortable(out, text)
	}
}
