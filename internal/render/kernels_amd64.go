//go:build !purego

package render

import "golang.org/x/sys/cpu"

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
