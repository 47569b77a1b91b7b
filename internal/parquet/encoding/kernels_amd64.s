//go:build !purego

#include "textflag.h"

// Both kernels take the last block apart from the loop, overlapping the one before it.

// func largestAVX2(indices []int32) uint32
TEXT ·largestAVX2(SB), NOSPLIT, $0-28
	MOVQ    indices_base+0(FP), SI
	MOVQ    indices_len+8(FP), CX
	LEAQ    -64(SI)(CX*4), DX
	VMOVDQU (DX), Y0
	VMOVDQU 32(DX), Y1

loop:
	VPMAXUD (SI), Y0, Y0
	VPMAXUD 32(SI), Y1, Y1
	ADDQ    $64, SI
	CMPQ    SI, DX
	JB      loop

	VPMAXUD      Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPMAXUD      X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPMAXUD      X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPMAXUD      X1, X0, X0
	VMOVD        X0, AX
	VZEROUPPER
	MOVL         AX, ret+24(FP)
	RET

// func fillAVX2(dst []byte, word uint64)
TEXT ·fillAVX2(SB), NOSPLIT, $0-32
	MOVQ         dst_base+0(FP), DI
	MOVQ         dst_len+8(FP), CX
	MOVQ         word+24(FP), AX
	VMOVQ        AX, X0
	VPBROADCASTQ X0, Y0
	LEAQ         -32(DI)(CX*1), DX
	VMOVDQU      Y0, (DX)

loop:
	VMOVDQU Y0, (DI)
	ADDQ    $32, DI
	CMPQ    DI, DX
	JB      loop
	VZEROUPPER
	RET
