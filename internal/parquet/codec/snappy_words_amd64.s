//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// CANDIDATE sets offset to the distance to the last value whose low bytes hashed alike, but no
// further back than the second value, and same to the number of low bits that the two share.
#define CANDIDATE(shift, table, offset, same) \
	MOVQ    AX, same                  \
	SHLQ    $shift, same              \
	IMULQ   R15, same                 \
	SHRQ    $51, same                 \
	MOVQ    R9, offset                \
	SUBW    table(BX)(same*2), offset \
	MOVW    R9, table(BX)(same*2)     \
	MOVWQZX offset, offset            \
	CMPQ    offset, R13               \
	CMOVQGT R13, offset               \
	MOVQ    R9, same                  \
	SUBQ    offset, same              \
	MOVQ    (SI)(same*1), same        \
	XORQ    AX, same                  \
	TZCNTQ  same, same

// func matchWordsBMI(dst, src []byte, search *wordSearch)
TEXT ·matchWordsBMI(SB), NOSPLIT, $0-56
	MOVQ dst_base+0(FP), DI
	MOVQ src_base+24(FP), SI
	MOVQ src_len+32(FP), R8
	MOVQ search+48(FP), BX
	ADDQ wordSearch_d(BX), DI
	MOVQ wordSearch_s(BX), R9
	MOVQ wordSearch_pending(BX), R10
	SUBQ $const_longestWordLiteral, R8
	MOVQ $0x9e3779b97f4a7c15, R15
	SUBQ $8, R9

next:
	MOVQ R9, R13 // where the value before starts
	ADDQ $8, R9
	MOVQ R9, R14
	SUBQ R10, R14 // the pending bytes
	CMPQ R9, R8
	JGT  done
	CMPQ R14, $const_longestWordLiteral
	JGT  done

	MOVQ (SI)(R9*1), AX
	CANDIDATE(16, wordSearch_long, CX, DX)
	CANDIDATE(32, wordSearch_short, R11, R12)
	CMPQ    R12, DX
	CMOVQGT R11, CX
	CMOVQGT R12, DX
	SHRQ    $3, DX // the match's length
	CMPQ    DX, $4
	JLT     next
	TESTQ   CX, CX
	JZ      next

	// The match also takes the top of the value before, as far as that is pending.
	MOVQ    (SI)(R13*1), AX
	SUBQ    CX, R13
	XORQ    (SI)(R13*1), AX
	LZCNTQ  AX, AX
	SHRQ    $3, AX
	CMPQ    AX, R14
	CMOVQGT R14, AX
	SUBQ    AX, R14

	// The literal is always written, and an empty one is written over.
	LEAQ  -4(R14*4), R11
	MOVB  R11, (DI)
	MOVOU (SI)(R10*1), X0
	MOVOU 16(SI)(R10*1), X1
	MOVOU X0, 1(DI)
	MOVOU X1, 17(DI)
	CMPQ  R14, $1
	SBBQ  $-1, R14
	ADDQ  R14, DI
	LEAQ  (R9)(DX*1), R10
	ADDQ  AX, DX

	// The copy takes three bytes, or two if it is under 12 long and under 2048 back.
	MOVQ    CX, AX
	SHLQ    $8, AX
	LEAQ    -2(AX)(DX*4), R11
	MOVWQZX AX, AX
	SHRQ    $8, CX
	MOVQ    CX, R12
	SHLQ    $5, R12
	ADDQ    R12, AX
	LEAQ    -15(AX)(DX*4), AX
	SUBQ    $4, DX
	ORQ     DX, CX
	CMPQ    CX, $8
	CMOVQCS AX, R11
	MOVL    R11, (DI)
	SBBQ    $-3, DI
	JMP     next

done:
	SUBQ dst_base+0(FP), DI
	MOVQ DI, wordSearch_d(BX)
	MOVQ R9, wordSearch_s(BX)
	MOVQ R10, wordSearch_pending(BX)
	RET
