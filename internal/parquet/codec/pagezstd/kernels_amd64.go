//go:build !purego

package pagezstd

import "golang.org/x/sys/cpu"

func init() {
	// Every CPU with both of these has LZCNT and TZCNT too.
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI2 {
		fastest = &kernels{
			encodeLiteralsAVX2, codeSequencesAVX2, encodeSequencesAVX2,
			func(e *encoder, src []byte, from, shortest int) int {
				return matchBytesAVX2(e, src, from, shortest, hashFactorOf(shortest))
			},
			matchNearWordsAVX2,
			func(e *encoder, src []byte, from int) int { return matchSameWordsAVX2(e, src, from, hashFactorOf(5)) },
		}
	}
}

//go:noescape
func encodeLiteralsAVX2(codes *[256]uint64, src, dst []byte) (written int, pending uint64, n uint)

//go:noescape
func codeSequencesAVX2(e *encoder, n int)

//go:noescape
func encodeSequencesAVX2(e *encoder, n int, dst []byte) (written int)

//go:noescape
func matchBytesAVX2(e *encoder, src []byte, from, shortest int, factor uint64) (stopped int)

//go:noescape
func matchNearWordsAVX2(e *encoder, src []byte, from int) (stopped int)

//go:noescape
func matchSameWordsAVX2(e *encoder, src []byte, from int, factor uint64) (stopped int)
