//go:build !purego

#include "textflag.h"

// func gatherAVX2(out, in, remap []int32) int
TEXT ·gatherAVX2(SB), NOSPLIT, $0-80
	MOVQ         out_base+0(FP), DI
	MOVQ         in_base+24(FP), SI
	MOVQ         in_len+32(FP), CX
	MOVQ         remap_base+48(FP), BX
	MOVQ         remap_len+56(FP), DX
	ANDQ         $-8, CX
	DECQ         DX
	VMOVD        DX, X0
	VPBROADCASTD X0, Y0 // the last valid index
	XORQ         AX, AX

loop:
	CMPQ       AX, CX
	JGE        done
	VMOVDQU    (SI)(AX*4), Y1
	VPMINUD    Y0, Y1, Y2
	VPCMPEQD   Y1, Y2, Y2         // the lanes in range
	VPCMPEQD   Y3, Y3, Y3         // the others stay unmapped
	VPGATHERDD Y2, (BX)(Y1*4), Y3
	VMOVMSKPS  Y3, DX
	TESTL      DX, DX
	JNZ        done
	VMOVDQU    Y3, (DI)(AX*4)
	ADDQ       $8, AX
	JMP        loop

done:
	VZEROUPPER
	MOVQ AX, ret+72(FP)
	RET

// func permuteAVX2(out, in []int32, table *[8]int32) int
TEXT ·permuteAVX2(SB), NOSPLIT, $0-64
	MOVQ     out_base+0(FP), DI
	MOVQ     in_base+24(FP), SI
	MOVQ     in_len+32(FP), CX
	MOVQ     table+48(FP), BX
	ANDQ     $-8, CX
	VMOVDQU  (BX), Y0
	VPCMPEQD Y4, Y4, Y4
	VPSLLD   $3, Y4, Y4 // the bits that no valid index has
	XORQ     AX, AX

loop:
	CMPQ      AX, CX
	JGE       done
	VMOVDQU   (SI)(AX*4), Y1
	VPTEST    Y4, Y1
	JNZ       done
	VPERMD    Y0, Y1, Y3
	VMOVMSKPS Y3, DX
	TESTL     DX, DX
	JNZ       done
	VMOVDQU   Y3, (DI)(AX*4)
	ADDQ      $8, AX
	JMP       loop

done:
	VZEROUPPER
	MOVQ AX, ret+56(FP)
	RET

// func laneExtremesAVX2(values []float64, lanes *[16]float64)
TEXT ·laneExtremesAVX2(SB), NOSPLIT, $0-32
	MOVQ    values_base+0(FP), SI
	MOVQ    values_len+8(FP), CX
	MOVQ    lanes+24(FP), DI
	LEAQ    -64(SI)(CX*8), CX // the last eight come first, so the loop needs no tail
	VMOVUPD (CX), Y0
	VMOVUPD 32(CX), Y1
	VMOVAPD Y0, Y2
	VMOVAPD Y1, Y3
	VCMPPD  $3, Y0, Y1, Y4    // all ones, which is a NaN, where a lane has met one

loop:
	VMOVUPD (SI), Y5
	VMOVUPD 32(SI), Y6
	VMINPD  Y5, Y0, Y0
	VMINPD  Y6, Y1, Y1
	VMAXPD  Y5, Y2, Y2
	VMAXPD  Y6, Y3, Y3
	VCMPPD  $3, Y5, Y6, Y5
	VORPD   Y5, Y4, Y4
	ADDQ    $64, SI
	CMPQ    SI, CX
	JCS     loop

	VORPD   Y4, Y0, Y0
	VMOVUPD Y0, (DI)
	VMOVUPD Y1, 32(DI)
	VMOVUPD Y2, 64(DI)
	VMOVUPD Y3, 96(DI)
	VZEROUPPER
	RET
