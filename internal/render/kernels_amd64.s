//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// func joinAVX2(out []byte, at int, ends []int, runs []run) (ok bool)
TEXT ·joinAVX2(SB), NOSPLIT, $0-81
	MOVQ  out_base+0(FP), R8
	MOVQ  at+24(FP), DI
	ADDQ  R8, DI
	MOVQ  ends_base+32(FP), R9
	MOVQ  ends_len+40(FP), R10
	MOVQ  runs_base+56(FP), R11
	MOVQ  runs_len+64(FP), R12
	IMULQ $run__size, R12
	ADDQ  R11, R12
	XORQ  R13, R13             // slot
	MOVB  $0, ok+80(FP)

slot:
	MOVQ R11, BX

piece:
	MOVQ    run_index(BX), AX
	MOVL    (AX)(R13*4), AX
	INCL    AX
	INCQ    AX
	CMPQ    AX, (table_ends+8)(BX)
	JAE     done
	MOVQ    table_ends(BX), DX
	MOVQ    -8(DX)(AX*8), SI
	MOVQ    (DX)(AX*8), CX
	SUBQ    SI, CX
	ADDQ    table_data(BX), SI
	VMOVDQU (SI), Y0
	VMOVDQU Y0, (DI)
	CMPQ    CX, $32
	JA      long

next:
	ADDQ CX, DI
	ADDQ $run__size, BX
	CMPQ BX, R12
	JB   piece
	MOVQ DI, AX
	SUBQ R8, AX
	MOVQ AX, (R9)(R13*8)
	INCQ R13
	CMPQ R13, R10
	JB   slot
	MOVB $1, ok+80(FP)

done:
	VZEROUPPER
	RET

long:
	MOVQ $32, AX

more:
	VMOVDQU (SI)(AX*1), Y0
	VMOVDQU Y0, (DI)(AX*1)
	ADDQ    $32, AX
	CMPQ    AX, CX
	JB      more
	JMP     next

// func indexAVX2(text []byte, set *byteSet) int
// text has at least 32 bytes. The last load overlaps the one before it.
TEXT ·indexAVX2(SB), NOSPLIT, $0-40
	MOVQ         text_base+0(FP), SI
	MOVQ         text_len+8(FP), CX
	MOVQ         set+24(FP), BX
	VPBROADCASTB (byteSet_bytes+0)(BX), Y0
	VPBROADCASTB (byteSet_bytes+1)(BX), Y1
	VPBROADCASTB (byteSet_bytes+2)(BX), Y2
	VPBROADCASTB (byteSet_bytes+3)(BX), Y3
	VPBROADCASTB byteSet_below(BX), Y4
	SUBQ         $32, CX
	XORQ         AX, AX

block:
	VMOVDQU   (SI)(AX*1), Y5
	VPCMPEQB  Y5, Y0, Y6
	VPCMPEQB  Y5, Y1, Y7
	VPCMPEQB  Y5, Y2, Y8
	VPCMPEQB  Y5, Y3, Y9
	VPCMPGTB  Y5, Y4, Y5
	VPOR      Y6, Y7, Y6
	VPOR      Y8, Y9, Y8
	VPOR      Y5, Y6, Y5
	VPOR      Y5, Y8, Y5
	VPMOVMSKB Y5, DX
	TESTL     DX, DX
	JNZ       found
	CMPQ      AX, CX
	JEQ       none
	ADDQ      $32, AX
	CMPQ      AX, CX
	CMOVQGT   CX, AX
	JMP       block

none:
	BTSQ $32, DX

found:
	BSFQ DX, DX
	ADDQ DX, AX
	MOVQ AX, ret+32(FP)
	VZEROUPPER
	RET
