#include "textflag.h"

// A Y register holds two complex numbers.

// MULTIPLY multiplies x by w.
#define MULTIPLY(x, w) \
	VMOVDDUP  w, Y4      \ // the real parts of w, twice each
	VPERMILPD $15, w, Y5 \ // its imaginary parts
	VPERMILPD $5, x, Y6  \ // x with its parts swapped
	VMULPD    Y4, x, x   \
	VMULPD    Y5, Y6, Y6 \
	VADDSUBPD Y6, x, x

// BUTTERFLY is butterfly on Y0 to Y3, in place.
#define BUTTERFLY \
	VADDPD  Y1, Y0, Y4     \ // a + b
	VSUBPD  Y1, Y0, Y5     \ // a − b
	VADDPD  Y3, Y2, Y6     \ // c + d
	VSUBPD  Y3, Y2, Y7     \
	VSUBPD  Y2, Y3, Y8     \
	VSHUFPD $5, Y8, Y7, Y7 \ // −i (c − d)
	VADDPD  Y6, Y4, Y0     \
	VADDPD  Y7, Y5, Y1     \
	VSUBPD  Y6, Y4, Y2     \
	VSUBPD  Y7, Y5, Y3

// STORE_GROUP writes the low or the high halves of Y0 to Y3 to the group whose number is at index.
#define STORE_GROUP(halves, index) \
	MOVL       index, DX          \
	SHLQ       $6, DX             \
	VPERM2F128 halves, Y1, Y0, Y4 \
	VPERM2F128 halves, Y3, Y2, Y5 \
	VMOVUPD    Y4, (DI)(DX*1)     \
	VMOVUPD    Y5, 32(DI)(DX*1)

// func firstPassAVX(dst, samples []complex128, reversed []int32)
TEXT ·firstPassAVX(SB), NOSPLIT, $0-72
	MOVQ dst_base+0(FP), DI
	MOVQ samples_base+24(FP), SI
	MOVQ reversed_base+48(FP), R9
	MOVQ reversed_len+56(FP), CX
	MOVQ CX, AX
	SHLQ $4, AX         // the bytes in a quarter of the samples
	LEAQ (AX)(AX*2), BX // and in three

butterflies:
	VMOVUPD (SI), Y0
	VMOVUPD (SI)(AX*2), Y1
	VMOVUPD (SI)(AX*1), Y2
	VMOVUPD (SI)(BX*1), Y3
	BUTTERFLY
	STORE_GROUP($0x20, (R9))
	STORE_GROUP($0x31, 4(R9))
	ADDQ    $32, SI
	ADDQ    $8, R9
	SUBQ    $2, CX
	JG      butterflies
	VZEROUPPER
	RET

// func laterPassAVX(z, twiddles []complex128)
TEXT ·laterPassAVX(SB), NOSPLIT, $0-48
	MOVQ z_base+0(FP), DI
	MOVQ z_len+8(FP), SI
	SHLQ $4, SI
	ADDQ DI, SI // the end of z
	MOVQ twiddles_len+32(FP), AX
	SHLQ $4, AX
	MOVQ AX, BX // the bytes in three quarters of a group
	XORQ DX, DX
	MOVQ $3, CX
	DIVQ CX     // AX: the bytes in one quarter

group:
	MOVQ twiddles_base+24(FP), R9
	MOVQ AX, CX

butterflies:
	VMOVUPD (DI), Y0
	VMOVUPD (DI)(AX*1), Y1
	VMOVUPD (DI)(AX*2), Y2
	VMOVUPD (DI)(BX*1), Y3
	MULTIPLY(Y1, (R9))
	MULTIPLY(Y2, (R9)(AX*1))
	MULTIPLY(Y3, (R9)(AX*2))
	BUTTERFLY
	VMOVUPD Y0, (DI)
	VMOVUPD Y1, (DI)(AX*1)
	VMOVUPD Y2, (DI)(AX*2)
	VMOVUPD Y3, (DI)(BX*1)
	ADDQ    $32, DI
	ADDQ    $32, R9
	SUBQ    $32, CX
	JG      butterflies

	ADDQ BX, DI
	CMPQ DI, SI
	JB   group
	VZEROUPPER
	RET
