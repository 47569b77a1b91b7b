//go:build !purego

#include "textflag.h"

// A copy of 4 to 7 bytes from 8 back, and then a literal of 1 to 4.
#define PAIR_MASK 0xf3fff3
#define PAIR 0x000801

// SI and DI are the input and output positions, R8 and R9 their starts, R10 and R11 their limits.
// For each element AX is its tag, CX its length, BX its offset and DX where its bytes come from.

// func snappyElementsAVX2(dst, src []byte, d, s int, tags *[256]snappyTag) (newD, newS int)
TEXT ·snappyElementsAVX2(SB), NOSPLIT, $0-88
	MOVQ    dst_base+0(FP), R9
	MOVQ    dst_len+8(FP), R11
	MOVQ    src_base+24(FP), R8
	MOVQ    src_len+32(FP), R10
	MOVQ    d+48(FP), DI
	MOVQ    s+56(FP), SI
	MOVQ    tags+64(FP), R12
	ADDQ    R9, R11
	ADDQ    R8, R10
	ADDQ    R9, DI
	ADDQ    R8, SI
	MOVBLZX (SI), AX

	PCALIGN $64

element:
	MOVL    (SI), BX
	ANDL    $PAIR_MASK, BX
	CMPL    BX, $PAIR
	JEQ     pairs
	MOVWLZX (R12)(AX*8), CX
	MOVWLZX 1(SI), BX
	ANDW    2(R12)(AX*8), BX
	ADDW    4(R12)(AX*8), BX
	MOVQ    DI, DX
	SUBQ    BX, DX
	CMPQ    DX, R9
	JLT     done
	CMPL    BX, CX
	JLT     overlap

	// Load the next tag both ways before choosing, which shortens the chain from tag to tag.
	MOVL    AX, R13
	SHRL    $2, R13
	ANDL    $3, AX
	LEAQ    1(SI), BX
	CMOVQEQ BX, DX
	MOVBLZX 2(SI)(R13*1), R14
	LEAQ    2(SI)(R13*1), R13
	LEAQ    (BX)(AX*1), SI
	MOVBLZX (BX)(AX*1), AX
	CMOVLEQ R14, AX
	CMOVQEQ R13, SI

	VMOVDQU (DX), Y0
	VMOVDQU Y0, (DI)
	CMPL    CX, $32
	JGT     long

next:
	ADDQ CX, DI
	CMPQ SI, R10
	JAE  done
	CMPQ DI, R11
	JB   element

done:
	VZEROUPPER
	SUBQ R9, DI
	SUBQ R8, SI
	MOVQ DI, newD+72(FP)
	MOVQ SI, newS+80(FP)
	RET

long:
	VMOVDQU 32(DX), Y0
	VMOVDQU Y0, 32(DI)
	JMP     next

	// A copy that overlaps its source repeats a pattern, which doubles with each move.
overlap:
	TESTL   BX, BX
	JEQ     done
	ANDL    $3, AX
	LEAQ    1(SI)(AX*1), SI
	MOVBLZX (SI), AX

double:
	VMOVDQU (DX), Y0
	VMOVDQU 32(DX), Y1
	VMOVDQU Y0, (DX)(BX*1)
	VMOVDQU Y1, 32(DX)(BX*1)
	ADDQ    BX, BX
	LEAQ    (DX)(BX*1), R13
	SUBQ    DI, R13
	CMPQ    R13, CX
	JLT     double
	JMP     next

	// Rising 64-bit numbers are such pairs throughout. Loading bytes that two stores have
	// just written stalls the processor, so the last eight stay in R14.
pairs:
	LEAQ -8(DI), DX
	CMPQ DX, R9
	JLT  done
	MOVQ (DX), R14
	MOVQ (SI), AX

pair:
	MOVL    AX, BX
	SHRL    $18, BX
	ANDL    $3, BX
	LEAQ    4(SI)(BX*1), SI
	MOVL    AX, DX
	ANDL    $12, DX
	SHRQ    $24, AX
	MOVQ    R14, (DI)
	LEAL    32(DX)(DX*1), CX
	RORQ    CX, R14
	SHRL    $2, DX
	MOVL    AX, 4(DI)(DX*1)
	ADDQ    BX, DX
	LEAQ    5(DI)(DX*1), DI
	LEAL    8(BX*8), CX
	SHRQ    CX, R14
	NEGL    CX
	SHLQ    CX, AX
	ORQ     AX, R14
	CMPQ    SI, R10
	JAE     done
	CMPQ    DI, R11
	JAE     done
	MOVQ    (SI), AX
	MOVL    AX, BX
	ANDL    $PAIR_MASK, BX
	CMPL    BX, $PAIR
	JEQ     pair
	MOVBLZX AX, AX
	JMP     element
