//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SPLAT(char, X, Y) \
	MOVL         $char, AX; \
	VMOVD        AX, X;     \
	VPBROADCASTB X, Y

#define MARK(char, low, high, field) \
	VPCMPEQB  char, low, Y7;  \
	VPCMPEQB  char, high, Y8; \
	VPMOVMSKB Y7, AX;         \
	VPMOVMSKB Y8, BX;         \
	MOVL      AX, field(DI);  \
	MOVL      BX, (field+4)(DI)

// func markAVX2(out []marks, text []byte)
TEXT ·markAVX2(SB), NOSPLIT, $0-48
	MOVQ out_base+0(FP), DI
	MOVQ out_len+8(FP), CX
	MOVQ text_base+24(FP), SI
	SPLAT(0x22, X0, Y0)
	SPLAT(0x5c, X1, Y1)
	SPLAT(0x7b, X2, Y2)
	SPLAT(0x7d, X3, Y3)
	SPLAT(0x20, X4, Y4)

word:
	VMOVDQU (SI), Y5
	VMOVDQU 32(SI), Y6
	MARK(Y0, Y5, Y6, marks_quotes)
	MARK(Y1, Y5, Y6, marks_backslashes)

	// Square brackets differ from braces in this one bit.
	VPOR Y4, Y5, Y5
	VPOR Y4, Y6, Y6
	MARK(Y2, Y5, Y6, marks_openers)
	MARK(Y3, Y5, Y6, marks_closers)
	ADDQ $64, SI
	ADDQ $marks__size, DI
	DECQ CX
	JNZ  word
	VZEROUPPER
	RET
