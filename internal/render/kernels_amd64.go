//go:build !purego

package render

import "golang.org/x/sys/cpu"

// hasAVX512 reports whether the CPU has the extensions of Ice Lake and Zen 4.
func hasAVX512() bool {
	x := &cpu.X86
	return x.HasAVX512CD && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL &&
		x.HasAVX512IFMA && x.HasAVX512VBMI && x.HasAVX512VBMI2 && x.HasBMI2
}

//go:noescape
func joinAVX2(out []byte, at int, ends []int, runs []run) (ok bool)

//go:noescape
func indexAVX2(text []byte, set *byteSet) int

func joinPieces(out []byte, at int, ends []int, runs []run) {
	// An index out of range is left for the portable code to report.
	if !cpu.X86.HasAVX2 || !joinAVX2(out, at, ends, runs) {
		joinPortable(out, at, ends, runs)
	}
}

func (s *byteSet) index(text []byte) int {
	if !cpu.X86.HasAVX2 || cap(text) < 32 {
		return s.indexPortable(text)
	}
	return min(indexAVX2(text[:min(len(text)+32, cap(text))], s), len(text))
}
