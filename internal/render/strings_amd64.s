//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SPLAT(value, X, Y) \
	MOVL         $value, AX; \
	VMOVD        AX, X;      \
	VPBROADCASTB X, Y

// CHUNK loads 32 bytes at AX into Y0 and their marks into Y1. Of those bytes, DX belong to the CX that are left.
#define CHUNK \
	MOVL     $32, DX;     \
	CMPQ     CX, DX;      \
	CMOVQLT  CX, DX;      \
	VMOVDQU  (AX), Y0;    \
	VPADDUSB Y14, Y0, Y2; \
	VPSHUFB  Y2, Y13, Y1; \
	VPCMPGTB Y2, Y4, Y2;  \
	VPAND    Y12, Y2, Y2; \
	VPOR     Y2, Y1, Y1;  \
	VPCMPEQB Y11, Y0, Y2; \
	VPAND    Y10, Y2, Y2; \
	VPOR     Y2, Y1, Y1;  \
	VPCMPEQB Y9, Y0, Y2;  \
	VPAND    Y8, Y2, Y2;  \
	VPOR     Y2, Y1, Y1

// SPREAD writes the eight bytes that unpack takes from X0, with an escape before each that the low byte of R14 marks.
#define SPREAD(unpack) \
	MOVBLZX R14, R12;             \
	SHRL    $8, R14;              \
	unpack  X7, X0, X2;           \
	POPCNTL R12, R11;             \
	SHLL    $4, R12;              \
	VPSHUFB (R13)(R12*1), X2, X2; \
	VMOVDQU X2, (DI);             \
	LEAQ    8(DI)(R11*1), DI

// func stringsAVX2(s *sheet, data []byte, offsets []uint32, q *quoting, spreads *[256][16]byte) (done int)
// There is at least one string. It stops before the first that needs care or ends within 32 bytes of the end of data.
TEXT ·stringsAVX2(SB), NOSPLIT, $0-80
	MOVQ           q+56(FP), R8
	MOVQ           spreads+64(FP), R13
	VPXOR          Y15, Y15, Y15
	SPLAT(0x70, X14, Y14)                      // takes the bytes below 16 to 0x70-0x7f, and the next 16 to 0x80-0x8f
	SPLAT(0x90, X4, Y4)
	SPLAT(const_needsQuotes, X3, Y3)
	VBROADCASTI128 quoting_controls(R8), Y13
	VPBROADCASTB   quoting_below32(R8), Y12
	VPBROADCASTB   quoting_bytes(R8), Y11
	VPBROADCASTB   quoting_marks(R8), Y10
	VPBROADCASTB   (quoting_bytes+1)(R8), Y9
	VPBROADCASTB   (quoting_marks+1)(R8), Y8
	VPBROADCASTB   quoting_escape(R8), Y7
	MOVQ           s+0(FP), AX
	MOVQ           sheet_out(AX), DI
	ADDQ           sheet_at(AX), DI
	MOVQ           sheet_glue(AX), DX
	VMOVDQU        (DX), Y5
	VMOVDQU        32(DX), Y6
	XORQ           BX, BX

string:
	// SI and R9 are the string and its length, and R10 is 1 if it goes in quotes.
	MOVQ    offsets_base+32(FP), AX
	MOVL    (AX)(BX*4), SI
	MOVL    4(AX)(BX*4), R9
	LEAQ    32(R9), AX
	CMPQ    AX, data_len+16(FP)
	JA      done
	MOVB    $0x22, (DI)
	SUBQ    SI, R9
	JZ      empty
	ADDQ    data_base+8(FP), SI
	MOVBLZX (SI), AX
	MOVBLZX -1(SI)(R9*1), DX
	MOVBLZX quoting_first(R8)(AX*1), R10
	ORB     quoting_last(R8)(DX*1), R10
	JS      done

	// The string is copied while it is surveyed, which is all that most need. R11 and R12 gather what needs care and what has a mark.
	MOVQ SI, AX
	MOVQ R9, CX
	XORL R11, R11
	XORL R12, R12
	LEAQ (DI)(R10*1), R15

survey:
	CHUNK
	VMOVDQU   Y0, (R15)
	VPMOVMSKB Y1, R14
	BZHIL     DX, R14, R14
	ORL       R14, R11
	VPCMPGTB  Y15, Y1, Y1
	VPMOVMSKB Y1, R14
	BZHIL     DX, R14, R14
	ORL       R14, R12
	ADDQ      DX, R15
	ADDQ      $32, AX
	SUBQ      $32, CX
	JG        survey
	ORL       R11, R12
	JNZ       marked
	MOVQ      R15, DI

close:
	MOVB    $0x22, (DI)
	ADDQ    R10, DI
	MOVQ    s+0(FP), AX
	VMOVDQU Y5, (DI)
	VMOVDQU Y6, 32(DI)
	MOVQ    DI, DX
	SUBQ    sheet_out(AX), DX
	ADDQ    sheet_after(AX), DX
	MOVQ    sheet_ends(AX), CX
	MOVQ    DX, (CX)(BX*8)
	ADDQ    (sheet_glue+8)(AX), DI
	INCQ    BX
	LEAQ    1(BX), AX
	CMPQ    AX, offsets_len+40(FP)
	JB      string

done:
	MOVQ s+0(FP), AX
	SUBQ sheet_out(AX), DI
	MOVQ DI, sheet_at(AX)
	MOVQ BX, done+72(FP)
	VZEROUPPER
	RET

empty:
	MOVL $const_needsQuotes, R10
	INCQ DI
	JMP  close

marked:
	TESTL R11, R11
	JNZ   done
	MOVL  $const_needsQuotes, R10
	MOVB  $0x22, (DI)
	INCQ  DI
	MOVQ  SI, AX
	MOVQ  R9, CX

escape:
	CHUNK
	VPCMPGTB     Y3, Y1, Y2
	VPBLENDVB    Y2, Y1, Y0, Y0
	VPMOVMSKB    Y2, R14
	BZHIL        DX, R14, R14
	SPREAD(VPUNPCKLQDQ)
	SPREAD(VPUNPCKHQDQ)
	VEXTRACTI128 $1, Y0, X0
	SPREAD(VPUNPCKLQDQ)
	SPREAD(VPUNPCKHQDQ)
	LEAQ         -32(DI)(DX*1), DI
	ADDQ         $32, AX
	SUBQ         $32, CX
	JG           escape
	JMP          close
