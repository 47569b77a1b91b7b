package pagezstd

// kernels are the inner loops. Every set of them gives the same bytes.
type kernels struct {
	encodeLiterals  func(codes *[256]uint64, src, dst []byte) (written int, pending uint64, n uint)
	codeSequences   func(e *encoder, n int)
	encodeSequences func(e *encoder, n int, dst []byte) (written int)
	matchBytes      func(e *encoder, src []byte, from, shortest int) (stopped int)
	matchNearWords  func(e *encoder, src []byte, from int) (stopped int)
	matchSameWords  func(e *encoder, src []byte, from int) (stopped int)
}

var portable = kernels{
	encodeLiteralsPortable, (*encoder).codeSequencesPortable, (*encoder).encodeSequencesPortable,
	(*encoder).matchBytesPortable, (*encoder).matchNearWordsPortable, (*encoder).matchSameWordsPortable,
}

// fastest is the set for this CPU.
var fastest = &portable
