//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// CHUNK loads up to 64 of the CX bytes at AX into Z0, their mask into K1,
// and what quoting.anywhere has for them into Z1.
#define CHUNK \
	MOVL       $64, DX;      \
	CMPQ       CX, DX;       \
	CMOVQLT    CX, DX;       \
	BZHIQ      DX, R11, R14; \
	KMOVQ      R14, K1;      \
	VMOVDQU8.Z (AX), K1, Z0; \
	VPCMPB     $5, Z16, Z0, K1, K2; \
	VMOVDQA64  Z0, Z1;       \
	VPERMI2B.Z Z18, Z17, K2, Z1

// EXPAND writes 32 bytes of text, each after an escape if its byte in marks is not zero.
// They are paired with escapes, and the pairs are then packed. R14 has the mask of the text.
#define EXPAND(text, marks) \
	VPMOVZXBW     text, Z2;     \
	VPMOVZXBW     marks, Z3;    \
	VPSLLW        $8, Z2, Z2;   \
	VPORQ         Z19, Z2, Z2;  \
	VPTESTMB      Z3, Z3, K3;   \
	KMOVQ         K3, DX;       \
	PDEPQ         R13, R14, R12; \
	ORQ           R12, DX;      \
	KMOVQ         DX, K3;       \
	VPCOMPRESSB.Z Z2, K3, Z2;   \
	VMOVDQU64     Z2, (DI);     \
	POPCNTQ       DX, DX;       \
	ADDQ          DX, DI

// func stringsAVX512(s *sheet, data []byte, offsets []uint32, q *quoting) (done int)
// There is at least one string. It stops before the first that needs care.
TEXT ·stringsAVX512(SB), NOSPLIT, $0-72
	MOVQ         s+0(FP), AX
	MOVQ         sheet_out(AX), DI
	ADDQ         sheet_at(AX), DI
	MOVQ         sheet_glue(AX), DX
	VMOVDQU64    (DX), Z31
	MOVQ         q+56(FP), R8
	VPXORQ       Z16, Z16, Z16
	VMOVDQU64    quoting_anywhere(R8), Z17
	VMOVDQU64    (quoting_anywhere+64)(R8), Z18
	MOVBLZX      quoting_escape(R8), AX
	VPBROADCASTW AX, Z19
	MOVL         $const_needsQuotes, AX
	VPBROADCASTB AX, Z20
	MOVQ         $0xaaaaaaaaaaaaaaaa, R13
	MOVQ         $-1, R11
	XORQ         BX, BX

string:
	// SI and R9 are the string and its length, and R10 gathers what it needs.
	MOVQ    offsets_base+32(FP), AX
	MOVL    (AX)(BX*4), SI
	MOVL    4(AX)(BX*4), R9
	SUBQ    SI, R9
	JZ      empty
	ADDQ    data_base+8(FP), SI
	MOVBLZX (SI), AX
	MOVBLZX -1(SI)(R9*1), DX
	MOVBLZX quoting_first(R8)(AX*1), R10
	ORB     quoting_last(R8)(DX*1), R10
	VPXORQ  Z4, Z4, Z4
	MOVQ    SI, AX
	MOVQ    R9, CX

survey:
	CHUNK
	VPORQ    Z1, Z4, Z4
	ADDQ     $64, AX
	SUBQ     $64, CX
	JG       survey
	VPMOVB2M Z4, K2
	KORTESTQ K2, K2
	JNZ      done
	TESTB    $const_needsCare, R10
	JNZ      done
	MOVQ     SI, AX
	MOVQ     R9, CX
	MOVB     $0x22, (DI)
	VPTESTMB Z4, Z4, K2
	KORTESTQ K2, K2
	JNZ      special
	ADDQ     R10, DI
	CMPQ     R9, $64
	JA       copy
	VMOVDQU64 Z0, (DI)
	ADDQ     R9, DI

close:
	MOVB      $0x22, (DI)
	ADDQ      R10, DI
	MOVQ      s+0(FP), AX
	VMOVDQU64 Z31, (DI)
	MOVQ      DI, DX
	SUBQ      sheet_out(AX), DX
	ADDQ      sheet_after(AX), DX
	MOVQ      sheet_ends(AX), CX
	MOVQ      DX, (CX)(BX*8)
	ADDQ      (sheet_glue+8)(AX), DI
	INCQ      BX
	LEAQ      1(BX), AX
	CMPQ      AX, offsets_len+40(FP)
	JB        string

done:
	MOVQ s+0(FP), AX
	SUBQ sheet_out(AX), DI
	MOVQ DI, sheet_at(AX)
	MOVQ BX, done+64(FP)
	VZEROUPPER
	RET

empty:
	MOVL $const_needsQuotes, R10
	MOVB $0x22, (DI)
	INCQ DI
	JMP  close

copy:
	CHUNK
	VMOVDQU64 Z0, (DI)
	ADDQ      DX, DI
	ADDQ      $64, AX
	SUBQ      $64, CX
	JG        copy
	JMP       close

special:
	MOVL $const_needsQuotes, R10
	INCQ DI

escape:
	CHUNK
	VPCMPUB       $6, Z20, Z1, K2
	VMOVDQU8      Z1, K2, Z0
	VMOVDQU8.Z    Z1, K2, Z1
	EXPAND(Y0, Y1)
	VEXTRACTI64X4 $1, Z0, Y0
	VEXTRACTI64X4 $1, Z1, Y1
	SHRQ          $32, R14
	EXPAND(Y0, Y1)
	ADDQ          $64, AX
	SUBQ          $64, CX
	JG            escape
	JMP           close
