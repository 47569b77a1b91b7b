//go:build !purego

#include "textflag.h"

#define SPLAT(c, x, y) MOVL c, AX; VMOVD AX, x; VPBROADCASTB x, y

// MATCH stores the mask of the bytes of Y0 and Y1 that equal y.
#define MATCH(y, offset) \
	VPCMPEQB  y, Y0, Y2      \
	VPCMPEQB  y, Y1, Y3      \
	VPMOVMSKB Y2, AX         \
	VPMOVMSKB Y3, BX         \
	SHLQ      $32, BX        \
	ORQ       BX, AX         \
	MOVQ      AX, offset(DI)

// func classifyAVX2(out []classes, text []byte, delimiter byte)
TEXT ·classifyAVX2(SB), NOSPLIT, $0-49
	MOVQ    out_base+0(FP), DI
	MOVQ    out_len+8(FP), CX
	MOVQ    text_base+24(FP), SI
	MOVBLZX delimiter+48(FP), DX
	SPLAT(DX, X4, Y4)
	SPLAT($10, X5, Y5)
	SPLAT($13, X6, Y6)
	SPLAT($34, X7, Y7)
	JMP     test

loop:
	VMOVDQU   (SI), Y0
	VMOVDQU   32(SI), Y1
	MATCH(Y4, 0)
	MATCH(Y5, 8)
	MATCH(Y6, 16)
	MATCH(Y7, 24)
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y1, BX
	SHLQ      $32, BX
	ORQ       BX, AX
	MOVQ      AX, 32(DI)
	ADDQ      $64, SI
	ADDQ      $40, DI

test:
	DECQ CX
	JGE  loop
	VZEROUPPER
	RET

#define BIT(offset) TZCNTQ AX, BX; BLSRQ AX, AX; ADDL DX, BX; MOVL BX, offset(DI)
#define FOUR(offset) BIT(offset); BIT(offset+4); BIT(offset+8); BIT(offset+12)

// flattenBMI writes eight entries at a time whether or not there are as many bits,
// since a branch for each bit would be mispredicted once a word.
//
// func flattenBMI(out []uint32, masks []uint64, base uint32)
TEXT ·flattenBMI(SB), NOSPLIT, $0-52
	MOVQ out_base+0(FP), DI
	MOVQ masks_base+24(FP), SI
	MOVQ masks_len+32(FP), CX
	MOVL base+48(FP), DX
	JMP  test

word:
	MOVQ    (SI), AX
	POPCNTQ AX, R8
	LEAQ    (DI)(R8*4), R9

eight:
	FOUR(0)
	FOUR(16)
	ADDQ $32, DI
	CMPQ DI, R9
	JB   eight
	MOVQ R9, DI
	ADDQ $8, SI
	ADDL $64, DX

test:
	DECQ CX
	JGE  word
	RET

// func lookupBMI(c cells, out []int32, row int, slots *slot, shift uint) (stop int, all int32)
TEXT ·lookupBMI(SB), NOSPLIT, $0-84
	MOVQ  c_text+0(FP), SI
	MOVQ  c_step+16(FP), R8
	MOVQ  out_base+24(FP), DI
	MOVQ  out_len+32(FP), R9
	MOVQ  row+48(FP), CX
	MOVQ  slots+56(FP), R10
	MOVQ  shift+64(FP), R11
	MOVQ  $0x9E3779B97F4A7C15, R12
	MOVQ  CX, DX
	IMULQ R8, DX
	ADDQ  c_bounds+8(FP), DX
	XORL  R13, R13
	CMPQ  CX, R9
	JGE   done
	PCALIGN $64

row:
	MOVL  (DX), AX
	MOVL  4(DX), BX
	SUBL  AX, BX            // the size, plus one
	CMPL  BX, $9
	JA    done
	MOVQ  1(SI)(AX*1), AX
	NOTQ  AX
	LEAL  -8(BX*8), BX
	BZHIQ BX, AX, AX        // the key
	MOVQ  AX, BX
	IMULQ R12, BX
	SHRXQ R11, BX, BX
	ADDQ  BX, BX
	CMPQ  AX, (R10)(BX*8)
	JNE   done
	MOVL  8(R10)(BX*8), AX
	DECL  AX
	MOVL  AX, (DI)(CX*4)
	ORL   AX, R13
	ADDQ  R8, DX
	INCQ  CX
	CMPQ  CX, R9
	JLT   row

done:
	MOVQ CX, stop+72(FP)
	MOVL R13, all+80(FP)
	RET
