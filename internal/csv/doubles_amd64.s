//go:build !purego

#include "textflag.h"

// Loading at lastBytes+n gives a mask of the last n of 32 bytes.
DATA lastBytes<>+32(SB)/8, $-1
DATA lastBytes<>+40(SB)/8, $-1
DATA lastBytes<>+48(SB)/8, $-1
DATA lastBytes<>+56(SB)/8, $-1
GLOBL lastBytes<>(SB), RODATA|NOPTR, $64

#define SPLAT(value, x, y) MOVL value, AX; VMOVD AX, x; VPBROADCASTD x, y

// doublesAVX2 loads the 32 bytes that end a field twice, one byte apart, and blends the two
// so that the decimal mark drops out. Three rounds of multiply-add join the digits to m.
//
// With p = 10^scale, which is exact, q = float(m)/p is at most 1.5 ulp off. A fused multiply
// gives the remainder r = m - q×p exactly, and q + r/p is then rounded correctly: m/p is either
// a tie, where r/p is exact, or 1/(2×5^scale) ulp from one, which up to a scale of 21 is more
// than the error of r/p. The remainder of the result is its error in units of the last digit.
//
// func doublesAVX2(c cells, out []uint64, row int, point byte, powers *[23]float64) (n int, shapes uint64)
TEXT ·doublesAVX2(SB), NOSPLIT, $8-88
	MOVQ    c_text+0(FP), SI
	MOVQ    row+48(FP), DX
	IMULQ   c_step+16(FP), DX
	ADDQ    c_bounds+8(FP), DX
	MOVQ    out_base+24(FP), DI
	MOVQ    out_len+32(FP), AX
	LEAQ    (DI)(AX*8), AX
	MOVQ    AX, last-8(SP)
	MOVBLZX point+56(FP), BX
	IMULL   $0x01010101, BX
	SPLAT(BX, X8, Y8)
	SPLAT($0x30303030, X9, Y9)
	SPLAT($0x09090909, X10, Y10)
	SPLAT($0x010A010A, X11, Y11)
	SPLAT($0x00010064, X12, Y12)
	SPLAT($0x00012710, X13, Y13)
	SPLAT($100000000, X14, Y14)
	VPXOR   X7, X7, X7
	LEAQ    lastBytes<>(SB), R12
	MOVQ    powers+64(FP), R15
	XORL    R13, R13                    // shapes
	JMP     test
	PCALIGN $64

field:
	MOVL    (DX), AX                    // before the first byte
	MOVL    4(DX), BX                   // after the last
	CMPB    1(SI)(AX*1), $34
	JNE     bare
	INCL    AX
	DECL    BX

bare:
	XORL    R8, R8
	CMPB    1(SI)(AX*1), $45
	SETEQ   R8                          // minus
	LEAL    1(AX)(R8*1), AX
	MOVL    BX, CX
	SUBL    AX, CX                      // size
	CMPL    CX, $23
	JA      done
	XORL    R14, R14
	CMPB    (SI)(AX*1), $48
	SETEQ   R14                         // it starts with a zero

	VMOVDQU   -32(SI)(BX*1), Y0
	VMOVDQU   -33(SI)(BX*1), Y1
	VPCMPEQB  Y8, Y0, Y2
	VPMOVMSKB Y2, R9
	LZCNTL    R9, R9                    // bytes after the last mark
	CMPL      R9, CX
	JAE       integer
	TESTL     R9, R9
	JZ        done
	DECL      CX                        // digits
	VMOVDQU   (R12)(R9*1), Y2
	VPBLENDVB Y2, Y0, Y1, Y0
	MOVL      CX, R10
	SUBL      R9, R10                   // whole; R9 is the scale

digits:
	LEAL      -1(R10), AX
	CMPL      AX, $14
	JA        done
	IMULL     R14, AX                   // padded with a zero
	TESTL     AX, AX
	JNZ       done
	VPXOR     Y9, Y0, Y0
	VPAND     (R12)(CX*1), Y0, Y0
	VPSUBUSB  Y10, Y0, Y2
	VPTEST    Y2, Y2
	JNZ       done
	VPMADDUBSW Y11, Y0, Y0
	VPMADDWD  Y12, Y0, Y0
	VPACKUSDW Y0, Y0, Y0
	VPMADDWD  Y13, Y0, Y0               // four groups of eight digits, two in each lane
	VEXTRACTI128 $1, Y0, X1
	VPMULUDQ  X14, X1, X2
	VPSRLQ    $32, X1, X1
	VPADDQ    X1, X2, X1
	VMOVQ     X1, AX                    // the last 16 digits
	VMOVSD    (R15)(R9*8), X3           // p
	CMPL      CX, $12
	JA        long
	VCVTSI2SDQ AX, X7, X1
	VDIVSD    X3, X1, X2

store:
	VMOVQ X2, AX
	RORXQ $1, R8, BX
	ORQ   BX, AX
	MOVQ  AX, (DI)

	// The shape; see decoder.shapes.
	SUBL  R14, R10
	LEAL  32(R9), AX
	MOVL  $1, CX
	SHLXQ R10, CX, BX
	SHLXQ AX, CX, AX
	SHLL  $31, R8
	ORQ   BX, AX
	ORQ   R8, AX
	ORQ   AX, R13
	BTQ   $30, R13
	JCC   grouped

next:
	ADDQ $8, DI
	ADDQ c_step+16(FP), DX

test:
	CMPQ DI, last-8(SP)
	JB   field

done:
	SUBQ out_base+24(FP), DI
	SHRQ $3, DI
	MOVQ DI, n+72(FP)
	MOVQ R13, shapes+80(FP)
	VZEROUPPER
	RET

integer:
	MOVL CX, R10
	XORL R9, R9
	JMP  digits

grouped:
	TESTL R9, R9
	JZ    next
	DECL  R10
	SUBL  $3, R9
	JNZ   ungrouped
	CMPL  R10, $2
	JBE   next

ungrouped:
	BTSQ $30, R13
	JMP  next

long:
	VPEXTRD      $1, X0, BX
	CMPL         BX, $899               // m stays below 2^63
	JA           done
	MOVQ         $10000000000000000, R11
	IMULQ        R11, BX
	ADDQ         BX, AX
	VCVTSI2SDQ   AX, X7, X1             // m = X1 + X4
	VCVTTSD2SIQ  X1, BX
	SUBQ         BX, AX
	VCVTSI2SDQ   AX, X7, X4
	VDIVSD       X3, X1, X2             // q
	VMOVAPD      X1, X5
	VFNMADD231SD X3, X2, X5
	VADDSD       X4, X5, X5             // r
	VDIVSD       X3, X5, X5
	VADDSD       X5, X2, X2
	VFNMADD231SD X3, X2, X1
	VADDSD       X4, X1, X1
	VCVTTSD2SIQ  X1, AX                 // faithful if less than 1
	TESTQ        AX, AX
	JZ           store
	JMP          done
