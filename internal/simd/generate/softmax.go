package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func double(value float64) op.Mem { return wideConstant(math.Float64bits(value)) }

// logSoftmaxOfFour writes that kernel of package simd. It takes four rows a turn, two to a register.
func (s isa) logSoftmaxOfFour() {
	begin("logSoftmaxOfFour"+s.name, "func(dst, logits []float32) bool")
	c, lastTurn := s.newCursor("dst", "logits"), lengthOf("dst")
	shifted, weights, doubtful := []reg.Register{s.v(5), s.v(6)}, []reg.Register{s.v(7), s.v(8)}, s.v(9)
	asm.SUBQ(op.U8(16), lastTurn)
	asm.SHLQ(op.U8(2), lastTurn)
	asm.XORQ(c.offset, c.offset)
	asm.VXORPS(doubtful, doubtful, doubtful)

	asm.Label("turn")
	asm.CMPQ(c.offset, lastTurn)
	asm.CMOVQHI(lastTurn, c.offset) // it repeats some rows of the one before
	for c.ahead = range 2 {
		x, top, other := c.read("logits", 0), s.v(1), s.v(2)
		asm.VPERMILPS(op.U8(0xb1), x, other)
		asm.VMAXPS(other, x, top)
		asm.VPERMILPS(op.U8(0x4e), top, other)
		asm.VMAXPS(other, top, top)
		asm.VSUBPS(top, x, shifted[c.ahead])
		asm.VMOVAPS(shifted[c.ahead], weights[c.ahead])
		s.exp(weights[c.ahead])
	}

	// The lanes of sum are rows 0, 2, 1 and 3.
	sum := s.v(0)
	asm.VXORPD(sum, sum, sum)
	for _, twoColumns := range []func(...op.Op){asm.VUNPCKLPS, asm.VUNPCKHPS} {
		twoColumns(weights[1], weights[0], s.v(1))
		asm.VPERMPD(op.U8(0xd8), s.v(1), s.v(1))
		asm.VEXTRACTF128(op.U8(1), s.v(1), xmm(2))
		for column := 1; column <= 2; column++ {
			asm.VCVTPS2PD(xmm(column), s.v(column))
			asm.VADDPD(s.v(column), sum, sum)
		}
	}
	s.log(sum, doubtful)
	asm.VCVTPD2PSY(sum, xmm(0))
	asm.VPERMPD(op.U8(0x50), sum, sum)
	for c.ahead = range 2 {
		asm.VPERMILPS(op.U8(0x55*c.ahead), sum, s.v(1))
		asm.VSUBPS(s.v(1), shifted[c.ahead], s.v(1))
		c.write(s.v(1), "dst")
	}
	asm.CMPQ(c.offset, lastTurn)
	asm.LEAQ(op.Mem{Base: c.offset, Disp: 64}, c.offset)
	asm.JB(op.LabelRef("turn"))
	returnAny(doubtful)
}

// log replaces float64s of 1 or more by their logarithms, to within 2⁹ units in the last place. It sets lanes
// of doubtful for a NaN, and where that error could change the rounding to float32.
//
// With x = 2ᵏ·m and m within a factor √2 of 1, log x = k·log 2 + 2·(t + t³/3 + t⁵/5 + …) for t = (m − 1) / (m + 1).
// As |t| < 0.172, the terms left out are under 3.4e-14 of the result, or about 220 such units.
func (s isa) log(x, doubtful reg.Register) {
	const terms = 8
	k, t, square, series := s.v(1), s.v(2), s.v(3), s.v(4)
	asm.VCMPPD(op.U8(unordered), x, x, k)
	asm.VORPD(k, doubtful, doubtful)

	asm.VPSUBQ(double(math.Sqrt2/2), x, k)
	asm.VPSRLQ(op.U8(52), k, k)
	asm.VPSLLQ(op.U8(52), k, t)
	asm.VPSUBQ(t, x, x)
	asm.VORPD(double(0x1p52), k, k) // a whole number in the low bits of 2⁵² adds to it
	asm.VSUBPD(double(0x1p52), k, k)

	asm.VSUBPD(double(1), x, t)
	asm.VADDPD(double(1), x, x)
	asm.VDIVPD(x, t, t)
	asm.VMULPD(t, t, square)
	asm.VMOVUPD(double(2.0/(2*terms-1)), series)
	for power := 2*terms - 3; power > 0; power -= 2 {
		asm.VFMADD213PD(double(2/float64(power)), square, series)
	}
	asm.VMULPD(double(math.Ln2), k, x)
	asm.VFMADD231PD(t, series, x)

	const dropped, margin = 1 << 29, 1 << 10 // rounding drops the low 29 bits, and turns at half of that
	asm.VPADDQ(wideConstant(dropped/2+margin), x, t)
	asm.VPAND(wideConstant(dropped-2*margin), t, t)
	asm.VPCMPEQQ(double(0), t, t)
	asm.VORPD(t, doubtful, doubtful)
}
