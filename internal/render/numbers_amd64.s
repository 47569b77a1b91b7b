//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SPLAT(value, Z) \
	MOVQ         $value, AX; \
	VPBROADCASTQ AX, Z

// DIGITS is digits8 in each lane of Z.
#define DIGITS(Z) \
	VPMULUDQ Z24, Z, Z8;  \
	VPSRLQ   $40, Z8, Z8; \
	VPMULUDQ Z25, Z8, Z9; \
	VPSUBQ   Z9, Z, Z;    \
	VPSLLQ   $32, Z, Z;   \
	VPORQ    Z8, Z, Z;    \
	VPMULHUW Z26, Z, Z8;  \
	VPSRLW   $3, Z8, Z8;  \
	VPMULLW  Z27, Z8, Z9; \
	VPSUBW   Z9, Z, Z;    \
	VPSLLD   $16, Z, Z;   \
	VPORQ    Z8, Z, Z;    \
	VPMULHUW Z28, Z, Z8;  \
	VPMULLW  Z29, Z8, Z9; \
	VPSUBW   Z9, Z, Z;    \
	VPSLLW   $8, Z, Z;    \
	VPORQ    Z8, Z, Z

// The stack holds, for eight values: sixteen digits of the even ones and of the odd ones,
// the last digits with the signs, the lengths, and the offsets of the layouts.
#define TAILS 128
#define SIZES 192
#define LAYOUTS 256

// PUT writes value i, whose digits are at the given offset, and the glue after it.
#define PUT(i, digits) \
	VMOVDQU      digits(DX), X0;                  \
	VPBROADCASTQ (TAILS+8*i)(DX), K7, Y0;         \
	MOVQ         (LAYOUTS+8*i)(DX), AX;           \
	VMOVDQU      numberTables_layouts(R8)(AX*1), Y1; \
	VPERMB       Y0, Y1, Y0;                       \
	VMOVDQU      Y0, (R9)(DI*1);                   \
	ADDQ         (SIZES+8*i)(DX), DI;             \
	VMOVDQU64    Z31, (R9)(DI*1);                  \
	LEAQ         (DI)(R12*1), AX;                  \
	MOVQ         AX, (8*i)(R10)(BX*8);             \
	ADDQ         R11, DI

// START loads the arguments and the constants that both functions share. Z21 is 2^78 / 10^8,
// Z26 is 2^19 / 100, Z28 is 2^16 / 10, all rounded up, and Z30 has the characters "0.0-".
#define START \
	MOVQ      s+0(FP), R13; \
	MOVQ      numbers_base+8(FP), SI; \
	MOVQ      numbers_len+16(FP), CX; \
	MOVQ      t+32(FP), R8; \
	MOVQ      sheet_out(R13), R9; \
	MOVQ      sheet_at(R13), DI; \
	MOVQ      sheet_ends(R13), R10; \
	MOVQ      (sheet_glue+8)(R13), R11; \
	MOVQ      sheet_after(R13), R12; \
	MOVQ      sheet_glue(R13), AX; \
	VMOVDQU64 (AX), Z31; \
	LEAQ      63(SP), DX; \
	ANDQ      $-64, DX; \
	MOVL      $4, AX; \
	KMOVB     AX, K7; \
	SPLAT(1, Z10); \
	SPLAT(64, Z15); \
	SPLAT(16, Z20); \
	SPLAT(3022314549036573, Z21); \
	SPLAT(100000000, Z22); \
	SPLAT(0x3030303030303030, Z23); \
	SPLAT(109951163, Z24); \
	SPLAT(10000, Z25); \
	SPLAT(0x147b147b147b147b, Z26); \
	SPLAT(0x0064006400640064, Z27); \
	SPLAT(0x199a199a199a199a, Z28); \
	SPLAT(0x000a000a000a000a, Z29); \
	SPLAT(0x2d302e30, Z30); \
	XORQ      BX, BX

// SIXTEEN turns Z0, below 10^16, into its first eight digits in Z1 and the others in Z0.
#define SIXTEEN \
	VPSRLQ      $8, Z0, Z2; \
	VPXORQ      Z1, Z1, Z1; \
	VPMADD52HUQ Z21, Z2, Z1; \
	VPSRLQ      $18, Z1, Z1; \
	VPMULUDQ    Z22, Z1, Z2; \
	VPSUBQ      Z2, Z0, Z0; \
	DIGITS(Z1); \
	DIGITS(Z0)

// PUTALL writes eight values from those digits, and the tails in Z3, lengths in Z2 and layouts in Z4.
#define PUTALL \
	VPORQ       Z23, Z1, Z1; \
	VPORQ       Z23, Z0, Z0; \
	VPUNPCKLQDQ Z0, Z1, Z8; \
	VPUNPCKHQDQ Z0, Z1, Z9; \
	VMOVDQA64   Z8, (DX); \
	VMOVDQA64   Z9, 64(DX); \
	VMOVDQA64   Z3, TAILS(DX); \
	VMOVDQA64   Z2, SIZES(DX); \
	VMOVDQA64   Z4, LAYOUTS(DX); \
	PUT(0, 0); \
	PUT(1, 64); \
	PUT(2, 16); \
	PUT(3, 80); \
	PUT(4, 32); \
	PUT(5, 96); \
	PUT(6, 48); \
	PUT(7, 112)

// func doublesAVX512(s *sheet, numbers []float64, t *numberTables) (done int)
// Each lane follows shortest and putDouble.
TEXT ·doublesAVX512(SB), 0, $384-48
	START
	SPLAT(const_smallestPlain, Z11)
	SPLAT((const_firstWhole-const_smallestPlain), Z12)
	SPLAT(1075, Z13)
	SPLAT(78913, Z14)
	SPLAT(0x000fffffffffffff, Z16)
	SPLAT(0x0010000000000000, Z17)
	SPLAT(0x07ffffffffffffff, Z18)
	SPLAT(1000000000000000, Z19)
	MOVL      $0x5555, AX
	KMOVW     AX, K6                  // the low half of each lane

group:
	VMOVDQU64 (SI)(BX*8), Z0
	VPSRLQ    $63, Z0, Z7     // sign
	VPSLLQ    $1, Z0, Z0
	VPSRLQ    $1, Z0, Z0
	VPTESTMQ  Z0, Z0, K1      // not zero
	VPSUBQ    Z11, Z0, Z1
	VPCMPUQ   $5, Z12, Z1, K1, K2
	KORTESTB  K2, K2
	JNZ       done

	// Z6 = places, Z1 = gap, Z0 = significand
	VPSRLQ     $52, Z0, Z2
	VPSUBQ     Z2, Z13, Z2
	VPMULUDQ   Z14, Z2, Z6
	VPSRLQ     $18, Z6, Z6
	VMOVDQU64  (numberTables_fives+0)(R8), Z1
	VPERMT2Q   (numberTables_fives+64)(R8), Z6, Z1
	VPTESTMQ   Z20, Z6, K2
	VPERMQ     (numberTables_fives+128)(R8), Z6, K2, Z1
	VPADDQ     Z15, Z6, Z3
	VPSUBQ     Z2, Z3, Z3
	VPSLLVQ.Z  Z3, Z1, K1, Z1
	VPTERNLOGQ $0xea, Z17, Z16, Z0

	// Z0 = head and Z2 = fraction, from four products of halves
	VPSRLQ      $32, Z0, Z4
	VPSRLQ      $32, Z1, Z5
	VPMULUDQ    Z0, Z1, Z8
	VPMULUDQ    Z4, Z1, Z3
	VPMULUDQ    Z0, Z5, Z2
	VPMULUDQ    Z4, Z5, Z0
	VPSRLQ      $32, Z8, Z4
	VPADDQ      Z4, Z3, Z3
	VMOVDQA32.Z Z3, K6, Z4
	VPADDQ      Z4, Z2, Z2
	VPSRLQ      $32, Z3, Z3
	VPSRLQ      $32, Z2, Z4
	VPADDQ      Z3, Z0, Z0
	VPADDQ      Z4, Z0, Z0
	VPSLLQ      $32, Z2, Z2
	VMOVDQA32   Z8, K6, Z2

	// Z3 = last. The fraction ends in enough zeros to make room for it.
	VPSRLQ   $1, Z1, Z4
	VPADDQ   Z2, Z4, Z4
	VPCMPUQ  $1, Z2, Z4, K2
	VPADDQ   Z10, Z0, K2, Z0
	VPCMPUQ  $5, Z1, Z4, K2
	VPSRLQ   $1, Z2, Z3
	VPSRLQ   $3, Z2, Z2
	VPADDQ   Z2, Z3, Z3
	VPSRLQ   $60, Z3, Z2
	VPANDQ   Z10, Z2, Z2
	VPADDQ   Z18, Z3, Z3
	VPADDQ   Z2, Z3, Z3
	VPSRLQ.Z $60, Z3, K2, Z3

	// Z6 = point, which is 1 for zero
	VPSUBQ      Z6, Z20, Z6
	VPCMPUQ     $1, Z19, Z0, K2
	VPSLLQ      $3, Z0, Z2
	VPADDQ      Z0, Z0, Z4
	VPADDQ      Z3, Z2, Z2
	VPADDQ      Z4, Z2, K2, Z0
	VPXORQ      Z3, Z3, K2, Z3
	VPSUBQ      Z10, Z6, K2, Z6
	VPBLENDMQ   Z6, Z10, K1, Z6

	SIXTEEN

	// Z2 = the digits that are needed, and then the length
	VPLZCNTQ Z1, Z2
	VPADDQ   Z15, Z2, Z2
	VPTESTMQ Z0, Z0, K2
	VPLZCNTQ Z0, K2, Z2
	VPSRLQ   $3, Z2, Z2
	VPSUBQ   Z2, Z20, Z2
	VPTESTMQ Z3, Z3, K2
	VPADDQ   Z10, Z20, K2, Z2
	VPADDQ   Z10, Z6, Z4
	VPMAXSQ  Z4, Z2, Z2
	VPSUBQ   Z6, Z10, Z5
	VPXORQ   Z8, Z8, Z8
	VPMAXSQ  Z8, Z5, Z5       // the zeros before the first digit
	VPADDQ   Z5, Z2, Z2
	VPADDQ   Z10, Z2, Z2
	VPADDQ   Z7, Z2, Z2

	VPORQ       Z30, Z3, Z3
	VPSLLQ      $5, Z7, Z7
	VPADDQ      Z10, Z4, Z4
	VPADDQ      Z10, Z7, Z7
	VPADDQ      Z7, Z4, Z4
	VPSLLQ      $5, Z4, Z4
	PUTALL
	ADDQ        $8, BX
	CMPQ        BX, CX
	JB          group

done:
	MOVQ DI, sheet_at(R13)
	MOVQ BX, done+40(FP)
	VZEROUPPER
	RET

// func integersAVX512(s *sheet, numbers []int64, t *numberTables) (done int)
TEXT ·integersAVX512(SB), 0, $384-48
	START
	SPLAT(10000000000000000, Z11)
	VPBROADCASTQ numberTables_leastDigits(R8), Z12
	VPBROADCASTQ numberTables_points(R8), Z13
	VMOVDQA64    Z30, Z3

group:
	VMOVDQU64 (SI)(BX*8), Z0
	VPSRLQ    $63, Z0, Z7
	VPABSQ    Z0, Z0
	VPCMPUQ   $5, Z11, Z0, K2
	KORTESTB  K2, K2
	JNZ       done
	SIXTEEN

	// Z4 = the digits from the first that is not zero
	VPSUBQ    Z10, Z0, Z4
	VPANDNQ   Z4, Z0, Z4
	VPLZCNTQ  Z4, Z4
	VPSUBQ    Z10, Z1, Z5
	VPANDNQ   Z5, Z1, Z5
	VPLZCNTQ  Z5, Z5
	VPTESTMQ  Z1, Z1, K2
	VPADDQ    Z15, Z5, K2, Z4
	VPSUBQ    Z10, Z4, Z4
	VPSRAQ    $3, Z4, Z4
	VPADDQ    Z10, Z4, Z4
	VPMAXSQ   Z12, Z4, Z4
	VPADDQ    Z13, Z4, Z2
	VPADDQ    Z7, Z2, Z2
	VPSLLQ    $5, Z7, Z7
	VPADDQ    Z7, Z4, Z4
	VPSLLQ    $5, Z4, Z4
	PUTALL
	ADDQ      $8, BX
	CMPQ      BX, CX
	JB        group

done:
	MOVQ DI, sheet_at(R13)
	MOVQ BX, done+40(FP)
	VZEROUPPER
	RET
