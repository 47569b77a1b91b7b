//go:build !purego

package expr

import "golang.org/x/sys/cpu"

// markWordBlocks is markInSpan by blocks of four. It returns how many values it has marked.
func markWordBlocks(mask []byte, values []uint64, first, span uint64) int {
	n := len(mask) &^ 3
	if !cpu.X86.HasAVX2 || n == 0 {
		return 0
	}
	markWordsAVX2(mask, values[:n], first, span)
	return n
}

// markDoubleBlocks is markBetween in the same way.
func markDoubleBlocks(mask []byte, values []float64, from, to float64, takesNaN byte) int {
	n := len(mask) &^ 3
	if !cpu.X86.HasAVX2 || n == 0 {
		return 0
	}
	markDoublesAVX2(mask, values[:n], from, to, -int64(takesNaN))
	return n
}

//go:noescape
func markWordsAVX2(mask []byte, values []uint64, first, span uint64)

//go:noescape
func markDoublesAVX2(mask []byte, values []float64, from, to float64, nanBits int64)
