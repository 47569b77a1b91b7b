//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// The portable twins in match_bytes.go and match_values.go say what these compute.
// Throughout, R15 is the encoder, SI the source, R8 the position in it,
// DI where the next literal goes, and R9 where the next sequence goes.

#define BEGIN \
	MOVQ e+0(FP), R15          \
	MOVQ src_base+8(FP), SI    \
	MOVQ from+32(FP), R8       \
	MOVQ (encoder_at+cursor_literals)(R15), DI \
	LEAQ encoder_literals(R15)(DI*1), DI \
	LEAQ encoder_sequences(R15), R9

#define FINISH \
	LEAQ encoder_literals(R15), AX \
	SUBQ AX, DI                    \
	MOVQ DI, (encoder_at+cursor_literals)(R15) \
	LEAQ encoder_sequences(R15), AX \
	SUBQ AX, R9                    \
	MOVQ R9, AX                    \
	XORL DX, DX                    \
	MOVL $sequence__size, CX       \
	DIVL CX                        \
	MOVQ AX, (encoder_at+cursor_sequences)(R15)

// func matchNearWordsAVX2(e *encoder, src []byte, from int) (stopped int)
TEXT ·matchNearWordsAVX2(SB), NOSPLIT, $0-48
	BEGIN
	MOVQ src_len+16(FP), R13
	SUBQ $8, R13
	MOVQ (encoder_at+cursor_run)(R15), R10
	MOVQ R9, R12
	JMP  check

	PCALIGN $32
loop:
	MOVQ   (SI)(R8*1), AX
	MOVQ   AX, (DI)
	XORQ   -8(SI)(R8*1), AX
	LZCNTQ AX, AX
	SHRL   $3, AX // the length
	ADDQ   $8, R8
	CMPL   AX, $const_minMatch
	JCS    unlike
	MOVL   $8, BX
	SUBL   AX, BX
	ADDQ   BX, DI
	ADDL   BX, R10
	JEQ    same

emit:
	MOVL R10, sequence_literals(R9)
	MOVL AX, sequence_length(R9)
	MOVL $8, sequence_offset(R9)
	ADDQ $sequence__size, R9
	XORL R10, R10

check:
	CMPQ R8, R13
	JLE  loop
	MOVQ R8, stopped+40(FP)
	FINISH
	RET

unlike:
	ADDQ $8, DI
	ADDL $8, R10
	JMP  check

same:
	CMPQ R9, R12
	JEQ  emit
	ADDL $8, (sequence_length-sequence__size)(R9)
	JMP  check

// func matchSameWordsAVX2(e *encoder, src []byte, from int, factor uint64) (stopped int)
// Its choices are as good as random, so they are conditional moves.
TEXT ·matchSameWordsAVX2(SB), NOSPLIT, $8-56
	BEGIN
	MOVQ src_len+16(FP), AX
	SUBQ $8, AX
	MOVQ AX, last-8(SP)
	MOVQ (encoder_at+cursor_run)(R15), R10
	XORL R13, R13 // the last sequence's offset
	JMP  check

	PCALIGN $32
loop:
	MOVQ    (SI)(R8*1), AX
	MOVQ    AX, BX
	IMULQ   factor+40(FP), BX
	SHRQ    $(64-const_tableBits), BX
	MOVL    encoder_table(R15)(BX*4), CX
	MOVL    encoder_base(R15), R11
	LEAL    (R11)(R8*1), DX
	MOVL    DX, encoder_table(R15)(BX*4)
	LEAL    -8(R8), BX
	SUBL    R11, CX
	CMOVLCS BX, CX // the earlier value

	MOVQ   (SI)(CX*1), R11
	XORQ   AX, R11
	TZCNTQ R11, R11
	SHRL   $3, R11 // low
	MOVQ   (SI)(BX*1), R12
	XORQ   AX, R12
	LZCNTQ R12, R12
	SHRL   $3, R12 // high

	XORL    R14, R14
	CMPL    R12, $6
	CMOVLCC R14, R11
	CMPL    R12, $const_minMatch
	CMOVLCS R14, R12
	MOVL    $8, BX
	MOVL    BX, DX
	SUBL    R12, BX // the literals before the copy
	NEGL    CX
	ADDL    R8, CX
	CMPL    R11, $5
	CMOVLCC R11, R12 // the length
	CMOVLCC R14, BX
	CMOVLCS DX, CX   // the offset
	CMOVLCS R14, R11

	SHLL  $3, R11
	SHRXQ R11, AX, AX
	MOVQ  AX, (DI)
	SUBL  R12, DX
	ADDQ  DX, DI
	ADDQ  $8, R8
	ADDL  BX, R10
	SUBL  BX, DX // the literals after the copy

	MOVL CX, AX
	XORL R13, AX
	ORL  R10, AX
	JEQ  longer
	MOVL R10, sequence_literals(R9)
	MOVL R12, sequence_length(R9)
	MOVL CX, sequence_offset(R9)
	LEAQ sequence__size(R9), AX
	TESTL   R12, R12
	CMOVQNE AX, R9
	CMOVLNE DX, R10
	CMOVLNE CX, R13

check:
	CMPQ R8, last-8(SP)
	JLE  loop
	MOVQ R8, stopped+48(FP)
	FINISH
	RET

longer:
	ADDL R12, (sequence_length-sequence__size)(R9)
	MOVL DX, R10
	JMP  check

// HASH leaves in AX the slot of the word at off(R8).
#define HASH(off) \
	MOVQ  off(SI)(R8*1), AX \
	IMULQ R14, AX           \
	SHRQ  $(64-const_tableBits), AX

// func matchBytesAVX2(e *encoder, src []byte, from, shortest int, factor uint64) (stopped int)
TEXT ·matchBytesAVX2(SB), NOSPLIT, $0-64
	BEGIN
	MOVQ src_len+16(FP), R13
	SUBQ $const_margin, R13
	MOVQ factor+48(FP), R14
	MOVL encoder_base(R15), R12
	MOVQ R8, R10 // the anchor
	CMPQ R8, $1
	ADCQ $0, R8
	JMP  check

	PCALIGN $32
skip:
	MOVQ R8, AX
	SUBQ R10, AX
	SHRQ $const_patience, AX
	LEAQ 1(R8)(AX*1), R8

check:
	CMPQ R8, R13
	JGE  done
	HASH(0)
	MOVL    encoder_table(R15)(AX*4), CX
	LEAL    (R12)(R8*1), DX
	MOVL    DX, encoder_table(R15)(AX*4)
	XORL    AX, AX
	SUBL    R12, CX
	CMOVLCS AX, CX

	// A scalar look at the hashed bytes tells a miss sooner than the vector below would.
	MOVQ  (SI)(CX*1), AX
	XORQ  (SI)(R8*1), AX
	IMULQ R14, AX
	TESTQ AX, AX
	JNE   skip

	VMOVDQU   (SI)(R8*1), Y0
	VPCMPEQB  (SI)(CX*1), Y0, Y0
	VPMOVMSKB Y0, BX
	INCL      BX
	JEQ       long
	TZCNTL    BX, BX

measured:
	CMPQ BX, shortest+40(FP)
	JLT  skip
	HASH(2)
	ADDL $2, DX
	MOVL DX, encoder_table(R15)(AX*4)

	MOVQ R8, R11
	SUBQ R10, R11 // the literals
	XORL AX, AX
	CMPQ CX, $8
	JCS  emit
	MOVQ    -8(SI)(CX*1), AX
	XORQ    -8(SI)(R8*1), AX
	LZCNTQ  AX, AX
	SHRL    $3, AX
	CMPQ    AX, R11
	CMOVQHI R11, AX

emit:
	SUBQ AX, R11
	ADDL BX, AX
	MOVL R11, sequence_literals(R9)
	MOVL AX, sequence_length(R9)
	NEGL CX
	ADDL R8, CX
	MOVL CX, sequence_offset(R9)
	ADDQ $sequence__size, R9
	ADDQ SI, R10
	XORL AX, AX

copy:
	VMOVDQU (R10)(AX*1), Y0
	VMOVDQU Y0, (DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, R11
	JCS     copy
	ADDQ    R11, DI
	ADDQ    BX, R8
	MOVQ    R8, R10
	JMP     check

	// A copy ends half a margin before the block does, so these loads stay inside.
long:
	MOVL $32, BX

more:
	LEAQ      (R8)(BX*1), AX
	LEAQ      (CX)(BX*1), R11
	VMOVDQU   (SI)(AX*1), Y0
	VPCMPEQB  (SI)(R11*1), Y0, Y0
	VPMOVMSKB Y0, AX
	INCL      AX
	TZCNTL    AX, AX
	ADDQ      AX, BX
	LEAQ      (const_margin/2)(R13), R11
	SUBQ      R8, R11
	CMPQ      BX, R11
	CMOVQGE   R11, BX
	JGE       measured
	CMPL      AX, $32
	JEQ       more
	JMP       measured

done:
	VZEROUPPER
	MOVQ R10, stopped+56(FP)
	FINISH
	RET
