//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SPLAT(name, value) \
	DATA  name+0(SB)/8, $value;  \
	DATA  name+8(SB)/8, $value;  \
	DATA  name+16(SB)/8, $value; \
	DATA  name+24(SB)/8, $value; \
	GLOBL name(SB), RODATA|NOPTR, $32

SPLAT(one<>, 1)
SPLAT(sixteen<>, 16)
SPLAT(row<>, 32)
SPLAT(negativeRows<>, (32*const_firstNegative))
SPLAT(topBit<>, 0x8000000000000000)
SPLAT(byteOnes<>, 0x0101010101010101)
SPLAT(significand<>, 0x000fffffffffffff)
SPLAT(hiddenBit<>, 0x0010000000000000)
SPLAT(belowHalf<>, 0x07ffffffffffffff)
SPLAT(smallestPlain<>, const_smallestPlain)
SPLAT(firstWhole<>, const_firstWhole)
SPLAT(e4<>, 10000)
SPLAT(e8<>, 100000000)
SPLAT(belowE8<>, 99999999)
SPLAT(e15<>, 1000000000000000)
SPLAT(belowE16<>, 9999999999999999)
SPLAT(hundreds<>, 0x0064006400640064)
SPLAT(overE8<>, 2882303761)               // 2^58 / 10^8, rounded down
SPLAT(overE4<>, 109951163)                // 2^40 / 10^4, and the next two, rounded up
SPLAT(overHundred<>, 0x147b147b147b147b)  // 2^19 / 100
SPLAT(overTen<>, 0x199a199a199a199a)      // 2^16 / 10
SPLAT(tenLeft<>, 0x09ff09ff09ff09ff)      // 10 << 8 - 1

// DIGITS is digits8 in each lane of Y.
#define DIGITS(Y) \
	VPMULUDQ overE4<>(SB), Y, Y8;      \
	VPSRLQ   $40, Y8, Y8;              \
	VPMULUDQ e4<>(SB), Y8, Y9;         \
	VPSUBQ   Y9, Y, Y;                 \
	VPSLLQ   $32, Y, Y;                \
	VPOR     Y8, Y, Y;                 \
	VPMULHUW overHundred<>(SB), Y, Y8; \
	VPSRLW   $3, Y8, Y8;               \
	VPMULLW  hundreds<>(SB), Y8, Y9;   \
	VPSUBW   Y9, Y, Y;                 \
	VPSLLD   $16, Y, Y;                \
	VPOR     Y8, Y, Y;                 \
	VPMULHUW overTen<>(SB), Y, Y8;     \
	VPMULLW  tenLeft<>(SB), Y8, Y8;    \
	VPSLLW   $8, Y, Y;                 \
	VPSUBW   Y8, Y, Y

// HALVE turns Y0, below 10^16, into its quotient by 10^8 in Y1 and the remainder in Y0.
// The first estimate is right or one too low.
#define HALVE \
	VPSRLQ   $22, Y0, Y1;           \
	VPMULUDQ overE8<>(SB), Y1, Y1;  \
	VPSRLQ   $36, Y1, Y1;           \
	VPMULUDQ e8<>(SB), Y1, Y2;      \
	VPSUBQ   Y2, Y0, Y0;            \
	VPCMPGTQ belowE8<>(SB), Y0, Y2; \
	VPSUBQ   Y2, Y1, Y1;            \
	VPAND    e8<>(SB), Y2, Y2;      \
	VPSUBQ   Y2, Y0, Y0

#define STORE_HALVES \
	VMOVDQU Y1, spelling_high(DI)(BX*8); \
	VMOVDQU Y0, spelling_low(DI)(BX*8)

// SCALING loads the offset of the scaling of double i.
#define SCALING(i, R) \
	MOVWLZX (8*i+6)(SI)(BX*8), R; \
	ANDL    $0x7f0, R

// func spellDoublesAVX2(sp *spelling, numbers []float64, scalings *[128]scaling) (done int)
// Each lane follows shortest and putDouble.
TEXT ·spellDoublesAVX2(SB), NOSPLIT, $0-48
	MOVQ    sp+0(FP), DI
	MOVQ    numbers_base+8(FP), SI
	MOVQ    numbers_len+16(FP), CX
	MOVQ    scalings+32(FP), R8
	VPXOR   Y15, Y15, Y15
	VMOVDQU topBit<>(SB), Y14
	VMOVDQU smallestPlain<>(SB), Y13
	VMOVDQU firstWhole<>(SB), Y12
	VMOVDQU e15<>(SB), Y11
	XORQ    BX, BX

group:
	VMOVDQU  (SI)(BX*8), Y0
	VPCMPGTQ Y0, Y15, Y7     // negative
	VPANDN   Y0, Y14, Y0
	VPCMPEQQ Y0, Y15, Y10    // zero
	VPCMPGTQ Y0, Y13, Y1
	VPCMPGTQ Y0, Y12, Y2
	VPANDN   Y2, Y1, Y1
	VPOR     Y10, Y1, Y1
	VMOVMSKPD Y1, AX
	CMPL     AX, $15
	JNE      scaled

	// Y1 = gap, Y6 = layout, Y0 = significand. Zero has no gap, and the layout of 2.0.
	SCALING(0, AX)
	SCALING(1, DX)
	SCALING(2, R9)
	SCALING(3, R10)
	VMOVDQU     (R8)(AX*1), X2
	VMOVDQU     (R8)(DX*1), X3
	VINSERTI128 $1, (R8)(R9*1), Y2, Y2
	VINSERTI128 $1, (R8)(R10*1), Y3, Y3
	VPUNPCKLQDQ Y3, Y2, Y1
	VPUNPCKHQDQ Y3, Y2, Y6
	VPANDN      Y1, Y10, Y1
	VPAND       significand<>(SB), Y0, Y0
	VPOR        hiddenBit<>(SB), Y0, Y0

	// Y0 = head and Y2 = fraction, from four products of halves
	VPSRLQ   $32, Y0, Y4
	VPSRLQ   $32, Y1, Y5
	VPMULUDQ Y0, Y1, Y8
	VPMULUDQ Y4, Y1, Y3
	VPMULUDQ Y0, Y5, Y2
	VPMULUDQ Y4, Y5, Y0
	VPSRLQ   $32, Y8, Y4
	VPADDQ   Y4, Y3, Y3
	VPBLENDD $0x55, Y3, Y15, Y4
	VPADDQ   Y4, Y2, Y2
	VPSRLQ   $32, Y3, Y3
	VPSRLQ   $32, Y2, Y4
	VPADDQ   Y3, Y0, Y0
	VPADDQ   Y4, Y0, Y0
	VPSLLQ   $32, Y2, Y2
	VPBLENDD $0x55, Y8, Y2, Y2

	// Y5 = where last is not needed. Flipping the top bits makes the comparisons unsigned.
	VPXOR    Y14, Y2, Y3
	VPSRLQ   $1, Y1, Y4
	VPADDQ   Y3, Y4, Y4
	VPCMPGTQ Y4, Y3, Y3
	VPSUBQ   Y3, Y0, Y0
	VPXOR    Y14, Y1, Y1
	VPCMPGTQ Y4, Y1, Y5

	// Y3 = last. The fraction ends in enough zeros to make room for it.
	VPSRLQ $1, Y2, Y3
	VPSRLQ $3, Y2, Y2
	VPADDQ Y2, Y3, Y3
	VPSRLQ $60, Y3, Y2
	VPAND  one<>(SB), Y2, Y2
	VPADDQ belowHalf<>(SB), Y3, Y3
	VPADDQ Y2, Y3, Y3
	VPSRLQ $60, Y3, Y3
	VPANDN Y3, Y5, Y3

	// A head of fifteen digits takes in the last one.
	VPCMPGTQ Y0, Y11, Y5
	VPANDN   Y5, Y10, Y5
	VPSLLQ   $3, Y0, Y2
	VPADDQ   Y0, Y3, Y4
	VPADDQ   Y4, Y2, Y2
	VPAND    Y5, Y2, Y2
	VPADDQ   Y2, Y0, Y0
	VPANDN   Y3, Y5, Y3
	VPAND    row<>(SB), Y5, Y5
	VPSUBQ   Y5, Y6, Y6
	VPAND    negativeRows<>(SB), Y7, Y7
	VPADDQ   Y7, Y6, Y6

	VMOVDQU Y0, spelling_low(DI)(BX*8)
	VMOVDQU Y3, spelling_last(DI)(BX*8)
	VMOVDQU Y6, spelling_layout(DI)(BX*8)
	ADDQ    $4, BX
	CMPQ    BX, CX
	JB      group

scaled:
	MOVQ BX, done+40(FP)
	MOVQ BX, CX
	XORQ BX, BX
	JMP  more

digits:
	VMOVDQU spelling_low(DI)(BX*8), Y0
	HALVE
	DIGITS(Y1)
	DIGITS(Y0)
	STORE_HALVES
	ADDQ    $4, BX

more:
	CMPQ BX, CX
	JB   digits
	VZEROUPPER
	RET

// LEADING counts the zeros that the eight digits in each lane of Y start with.
#define LEADING(Y, N) \
	VPSUBQ  one<>(SB), Y, N;      \
	VPANDN  N, Y, N;              \
	VPSRLQ  $7, N, N;             \
	VPAND   byteOnes<>(SB), N, N; \
	VPSADBW Y15, N, N

// func spellIntegersAVX2(sp *spelling, numbers []int64, leastDigits int) (done int)
TEXT ·spellIntegersAVX2(SB), NOSPLIT, $0-48
	MOVQ         sp+0(FP), DI
	MOVQ         numbers_base+8(FP), SI
	MOVQ         numbers_len+16(FP), CX
	VPBROADCASTQ leastDigits+32(FP), Y13
	VMOVDQU      sixteen<>(SB), Y14
	VPXOR        Y15, Y15, Y15
	XORQ         BX, BX

group:
	VMOVDQU   (SI)(BX*8), Y0
	VPCMPGTQ  Y0, Y15, Y7
	VPXOR     Y7, Y0, Y0
	VPSUBQ    Y7, Y0, Y0
	VPCMPGTQ  belowE16<>(SB), Y0, Y1
	VPOR      Y0, Y1, Y1             // the least integer stays negative
	VMOVMSKPD Y1, AX
	TESTL     AX, AX
	JNZ       done
	HALVE
	DIGITS(Y1)
	DIGITS(Y0)
	STORE_HALVES

	LEADING(Y1, Y2)
	LEADING(Y0, Y3)
	VPCMPEQQ Y1, Y15, Y1
	VPAND    Y1, Y3, Y3
	VPSUBQ   Y2, Y14, Y2
	VPSUBQ   Y3, Y2, Y2
	VPMAXSD  Y13, Y2, Y2
	VPSLLQ   $5, Y2, Y2
	VPAND    negativeRows<>(SB), Y7, Y7
	VPADDQ   Y7, Y2, Y2
	VMOVDQU  Y2, spelling_layout(DI)(BX*8)
	ADDQ     $4, BX
	CMPQ     BX, CX
	JB       group

done:
	MOVQ BX, done+40(FP)
	VZEROUPPER
	RET

// PUT writes number i, whose digits are in the given halves of two registers, and the glue after it.
// The number ends at its last digit that is not zero, or where its layout says.
#define PUT(i, halves, first, second) \
	MOVQ       (spelling_layout+8*i)(SI)(BX*8), AX; \
	VPERM2I128 $halves, second, first, Y0;          \
	VPSHUFB    layouts_picks(R8)(AX*1), Y0, Y0;     \
	VPCMPGTB   Y15, Y0, Y1;                         \
	VPMOVMSKB  Y1, DX;                              \
	ORL        layouts_least(R8)(AX*1), DX;         \
	LZCNTL     DX, DX;                              \
	VPOR       layouts_marks(R8)(AX*1), Y0, Y0;     \
	VMOVDQU    Y0, (R9)(DI*1);                      \
	SUBQ       DX, DI;                              \
	VMOVDQU    Y13, 32(R9)(DI*1);                   \
	LEAQ       32(DI)(R12*1), AX;                   \
	MOVQ       AX, (8*i)(R10)(BX*8)

#define PUT_SHORT(i, halves, first, second) \
	PUT(i, halves, first, second); \
	ADDQ R11, DI

#define PUT_LONG(i, halves, first, second) \
	PUT(i, halves, first, second); \
	VMOVDQU Y14, 64(R9)(DI*1);     \
	ADDQ    R11, DI

#define PUT_ALL(label, put) \
label:                                       \
	VMOVDQU     spelling_high(SI)(BX*8), Y0; \
	VMOVDQU     spelling_low(SI)(BX*8), Y1;  \
	VMOVDQU     spelling_last(SI)(BX*8), Y2; \
	VPUNPCKLQDQ Y1, Y0, Y4;                  \
	VPUNPCKLQDQ Y2, Y1, Y5;                  \
	VPUNPCKHQDQ Y1, Y0, Y6;                  \
	VPUNPCKHQDQ Y2, Y1, Y7;                  \
	put(0, 0x20, Y4, Y5);                    \
	put(1, 0x20, Y6, Y7);                    \
	put(2, 0x31, Y4, Y5);                    \
	put(3, 0x31, Y6, Y7);                    \
	ADDQ        $4, BX;                      \
	CMPQ        BX, CX;                      \
	JB          label;                       \
	MOVQ        DI, sheet_at(R13);           \
	VZEROUPPER;                              \
	RET

// func putSpelledAVX2(s *sheet, sp *spelling, l *layouts, ends []int)
TEXT ·putSpelledAVX2(SB), NOSPLIT, $0-48
	MOVQ    s+0(FP), R13
	MOVQ    sp+8(FP), SI
	MOVQ    l+16(FP), R8
	MOVQ    ends_base+24(FP), R10
	MOVQ    ends_len+32(FP), CX
	MOVQ    sheet_out(R13), R9
	MOVQ    sheet_at(R13), DI
	MOVQ    sheet_after(R13), R12
	MOVQ    sheet_glue(R13), AX
	VMOVDQU (AX), Y13
	VMOVDQU 32(AX), Y14
	VPXOR   Y15, Y15, Y15
	XORQ    BX, BX
	MOVQ    (sheet_glue+8)(R13), R11
	ADDQ    $32, R11
	CMPQ    R11, $64
	JA      long
	PUT_ALL(short, PUT_SHORT)
	PUT_ALL(long, PUT_LONG)
