//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// The portable twins in huffman.go and sequences.go say what these compute.

// JOIN puts the code of the byte at off(SI) on top of group R9, whose length is in R8.
#define JOIN(off) \
	MOVBLZX off(SI), AX     \
	MOVQ    (BX)(AX*8), AX  \
	SHRXQ   AX, R9, R9      \
	ORQ     AX, R9          \
	ADDL    AX, R8

// FOUR writes the codes of four bytes. The top CX bits of DX are pending.
#define FOUR(a, b, c, d) \
	MOVBLZX a(SI), AX      \
	MOVQ    (BX)(AX*8), R9 \
	MOVL    R9, R8         \
	JOIN(b)                \
	JOIN(c)                \
	JOIN(d)                \
	SHRXQ   R8, DX, DX     \
	ORQ     R9, DX         \
	ADDB    R8, CX         \
	MOVL    CX, AX         \
	NEGL    AX             \
	SHRXQ   AX, DX, AX     \
	MOVQ    AX, (DI)       \
	MOVL    CX, AX         \
	SHRL    $3, AX         \
	ADDQ    AX, DI         \
	ANDL    $7, CX

// func encodeLiteralsAVX2(codes *[256]uint64, src, dst []byte) (written int, pending uint64, n uint)
TEXT ·encodeLiteralsAVX2(SB), NOSPLIT, $0-80
	MOVQ codes+0(FP), BX
	MOVQ src_base+8(FP), R10
	MOVQ src_len+16(FP), SI
	MOVQ dst_base+32(FP), DI
	ADDQ R10, SI
	XORL CX, CX
	XORL DX, DX
	JMP  check

	PCALIGN $32
loop:
	FOUR(-1, -2, -3, -4)
	FOUR(-5, -6, -7, -8)
	SUBQ $8, SI

check:
	CMPQ SI, R10
	JHI  loop
	SUBQ dst_base+32(FP), DI
	MOVQ DI, written+56(FP)
	MOVQ CX, n+72(FP)
	XORL AX, AX
	SHLQ CX, DX, AX
	MOVQ AX, pending+64(FP)
	RET

// RANGE turns the number n into its symbol. It shifts DX up, puts the number's extra bits
// below, and adds their count to CX.
#define RANGE(n, table, symbolOfOne, short, done) \
	CMPL    n, $128           \
	JCS     short             \
	BSRL    n, R10            \
	BZHIL   R10, n, R11       \
	LEAL    symbolOfOne(R10), n \
	JMP     done              \
short:                        \
	LEAQ    table(SB), R10    \
	MOVWLZX rangeCode_extra(R10)(n*4), R11 \
	MOVWLZX (R10)(n*4), R10   \
	MOVBLZX R10, n            \
	SHRL    $8, R10           \
done:                         \
	SHLXQ   R10, DX, DX       \
	ORQ     R11, DX           \
	ADDL    R10, CX

// func codeSequencesAVX2(e *encoder, n int)
TEXT ·codeSequencesAVX2(SB), NOSPLIT, $0-16
	MOVQ   e+0(FP), R15
	MOVQ   n+8(FP), R13
	IMULQ  $sequence__size, R13
	LEAQ   encoder_sequences(R15), SI
	LEAQ   encoder_coded(R15), DI
	ADDQ   SI, R13
	XORL   R8, R8 // latest offset
	XORL   R9, R9 // second
	MOVL   $1, R12

	PCALIGN $32
loop:
	MOVL    sequence_literals(SI), AX
	MOVL    sequence_length(SI), BX
	MOVL    sequence_offset(SI), CX
	LEAL    3(CX), DX
	MOVL    $2, R10
	MOVL    R8, R11
	TESTL   AX, AX
	CMOVLEQ R12, R10
	CMOVLEQ AX, R11
	CMPL    CX, R9
	CMOVLEQ R10, DX
	CMPL    CX, R11
	CMOVLEQ R12, DX
	CMOVLNE R8, R9
	MOVL    CX, R8

	LZCNTL DX, CX
	XORL   $31, CX
	BZHIL  CX, DX, DX
	MOVB   CX, (codedSequence_symbols+const_offsetSymbol)(DI)
	INCL   (encoder_counts+const_offsetSymbol*const_maxSymbols*4)(R15)(CX*4)

	// Short runs and lengths are their own symbols.
	SUBL $const_minMatch, BX
	LEAL (AX)(AX*1), R10
	ORL  BX, R10
	CMPL R10, $32
	JCC  ranges

store:
	MOVQ DX, codedSequence_extra(DI)
	MOVB CX, codedSequence_extraBits(DI)
	MOVB AX, (codedSequence_symbols+const_literalsSymbol)(DI)
	MOVB BX, (codedSequence_symbols+const_lengthSymbol)(DI)
	INCL (encoder_counts+const_literalsSymbol*const_maxSymbols*4)(R15)(AX*4)
	INCL (encoder_counts+const_lengthSymbol*const_maxSymbols*4)(R15)(BX*4)
	ADDQ $sequence__size, SI
	ADDQ $codedSequence__size, DI
	CMPQ SI, R13
	JCS  loop
	RET

ranges:
	RANGE(BX, ·shortLengths, 36, shortLength, lengthDone)
	RANGE(AX, ·shortLiterals, 19, shortRun, runDone)
	JMP store

// STEP is fse.step for one kind of symbol. The low CX bits of DX are pending.
#define STEP(kind, state) \
	MOVBLZX (codedSequence_symbols+kind)(SI), AX \
	MOVL    (encoder_fse+kind*fse__size+fse_symbols+transition_bits)(R15)(AX*8), BX \
	ADDL    state, BX        \
	SHRL    $16, BX          \
	BZHIL   BX, state, R11   \
	SHRXL   BX, state, state \
	ADDL    (encoder_fse+kind*fse__size+fse_symbols+transition_first)(R15)(AX*8), state \
	MOVWLZX (encoder_fse+kind*fse__size+fse_next)(R15)(state*2), state \
	SHLXQ   CX, R11, R11     \
	ORQ     R11, DX          \
	ADDL    BX, CX

#define FLUSH \
	MOVQ  DX, (DI)   \
	MOVL  CX, AX     \
	ANDL  $56, AX    \
	SHRXQ AX, DX, DX \
	SHRL  $3, AX     \
	ADDQ  AX, DI     \
	ANDL  $7, CX

// func encodeSequencesAVX2(e *encoder, n int, dst []byte) (written int)
TEXT ·encodeSequencesAVX2(SB), NOSPLIT, $0-48
	MOVQ   e+0(FP), R15
	MOVQ   n+8(FP), SI
	IMULQ  $codedSequence__size, SI
	MOVQ   dst_base+16(FP), DI
	LEAQ   encoder_coded(R15), R13
	ADDQ   R13, SI
	MOVL   (encoder_states+4*const_literalsSymbol)(R15), R8
	MOVL   (encoder_states+4*const_offsetSymbol)(R15), R9
	MOVL   (encoder_states+4*const_lengthSymbol)(R15), R10
	MOVQ   encoder_pending(R15), DX
	MOVQ   encoder_nPending(R15), CX
	JMP    check

crowded:
	FLUSH
	JMP extra

	PCALIGN $32
loop:
	SUBQ $codedSequence__size, SI
	STEP(const_offsetSymbol, R9)
	STEP(const_lengthSymbol, R10)
	STEP(const_literalsSymbol, R8)

	// Up to 7 pending bits and 26 of states leave room for 30 more.
	MOVBLZX codedSequence_extraBits(SI), BX
	CMPL    BX, $30
	JHI     crowded

extra:
	SHLXQ CX, codedSequence_extra(SI), R11
	ORQ   R11, DX
	ADDL  BX, CX
	FLUSH

check:
	CMPQ SI, R13
	JHI  loop
	MOVL R8, (encoder_states+4*const_literalsSymbol)(R15)
	MOVL R9, (encoder_states+4*const_offsetSymbol)(R15)
	MOVL R10, (encoder_states+4*const_lengthSymbol)(R15)
	MOVQ DX, encoder_pending(R15)
	MOVQ CX, encoder_nPending(R15)
	SUBQ dst_base+16(FP), DI
	MOVQ DI, written+40(FP)
	RET
