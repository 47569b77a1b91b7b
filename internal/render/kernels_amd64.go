//go:build !purego

package render

import "golang.org/x/sys/cpu"

// hasAVX2 reports whether the CPU has the extensions of Haswell and Zen.
func hasAVX2() bool { return cpu.X86.HasAVX2 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT }

//go:noescape
func joinAVX2(out []byte, at int, ends []int, runs []run) (ok bool)

//go:noescape
func indexAVX2(text []byte, set *byteSet) int

func joinPieces(out []byte, at int, ends []int, runs []run) {
	// An index out of range is left for the portable code to report.
	if !hasAVX2() || !joinAVX2(out, at, ends, runs) {
		joinPortable(out, at, ends, runs)
	}
}

func (s *byteSet) index(text []byte) int {
	if !hasAVX2() || cap(text) < 32 {
		return s.indexPortable(text)
	}
	return min(indexAVX2(text[:min(len(text)+32, cap(text))], s), len(text))
}
