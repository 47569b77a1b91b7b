//go:build !purego

#include "textflag.h"

// STORE writes a byte for the sign of each lane, and moves on. The multiplication spreads four bits a byte apart.
#define STORE(lanes) \
	VMOVMSKPD lanes, AX           \
	IMUL3L    $0x204081, AX, AX   \
	ANDL      $0x01010101, AX     \
	MOVL      AX, (DI)            \
	ADDQ      $32, SI             \
	ADDQ      $4, DI              \
	SUBQ      $4, CX

// func markWordsAVX2(mask []byte, values []uint64, first, span uint64)
TEXT ·markWordsAVX2(SB), NOSPLIT, $0-64
	MOVQ         mask_base+0(FP), DI
	MOVQ         values_base+24(FP), SI
	MOVQ         values_len+32(FP), CX
	VPBROADCASTQ first+48(FP), Y1
	VPBROADCASTQ span+56(FP), Y2
	VPCMPEQQ     Y3, Y3, Y3
	VPSLLQ       $63, Y3, Y4 // Flipping the signs makes a signed comparison unsigned.
	VPXOR        Y4, Y1, Y1
	VPXOR        Y4, Y2, Y2

loop:
	VMOVDQU  (SI), Y0
	VPSUBQ   Y1, Y0, Y0
	VPCMPGTQ Y2, Y0, Y0
	VPXOR    Y3, Y0, Y0
	STORE(Y0)
	JNZ      loop
	VZEROUPPER
	RET

// func markDoublesAVX2(mask []byte, values []float64, from, to float64, nanBits int64)
TEXT ·markDoublesAVX2(SB), NOSPLIT, $0-72
	MOVQ         mask_base+0(FP), DI
	MOVQ         values_base+24(FP), SI
	MOVQ         values_len+32(FP), CX
	VBROADCASTSD from+48(FP), Y1
	VBROADCASTSD to+56(FP), Y2
	VPBROADCASTQ nanBits+64(FP), Y3

loop:
	VMOVUPD (SI), Y0
	VCMPPD  $0x1d, Y1, Y0, Y4 // at least
	VCMPPD  $0x12, Y2, Y0, Y5 // at most
	VCMPPD  $3, Y0, Y0, Y0    // NaN
	VANDPD  Y5, Y4, Y4
	VANDPD  Y3, Y0, Y0
	VORPD   Y4, Y0, Y0
	STORE(Y0)
	JNZ     loop
	VZEROUPPER
	RET
