package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// horner sets to = c[0] + c[1]·x + c[2]·x² + …
func horner(to, x reg.Register, c ...float32) {
	asm.VMOVUPS(constant(c[len(c)-1]), to)
	for i := len(c) - 2; i >= 0; i-- {
		asm.VFMADD213PS(constant(c[i]), x, to)
	}
}

// clamp keeps a NaN, because VMINPS and VMAXPS return their first operand if either is one.
func clamp(x, scratch reg.Register, low, high float32) {
	asm.VMOVUPS(constant(high), scratch)
	asm.VMINPS(x, scratch, x)
	asm.VMOVUPS(constant(low), scratch)
	asm.VMAXPS(x, scratch, x)
}

func (s isa) arithmetic() {
	s.unary("exp", s.exp)
	s.unary("flush", func(x reg.Register) {
		asm.VANDPS(bitsConstant(signBitOff), x, s.v(1))
		s.keepWhere(s.v(1), notLess, constant(0x1p-60), x, x)
	})

	begin("scale"+s.name, "func(dst, x []float32, factor float32)")
	asm.VBROADCASTSS(inMemory("factor"), s.v(2))
	s.sweep([]string{"dst", "x"}, func(c cursor) {
		asm.VMULPS(c.read("x", 0), s.v(2), s.v(0))
		c.write(s.v(0), "dst")
	})

	begin("addScaled"+s.name, "func(dst, x, y []float32, factor float32)")
	asm.VBROADCASTSS(inMemory("factor"), s.v(2))
	s.sweep([]string{"dst", "x", "y"}, func(c cursor) {
		asm.VFMADD231PS(c.read("y", 1), s.v(2), c.read("x", 0))
		c.write(s.v(0), "dst")
	})
}

// exp computes 2ⁿ·eʳ with |r| ≤ ln(2)/2, where a minimax polynomial is within 3e-9 of eʳ.
func (s isa) exp(x reg.Register) {
	const (
		rounder = 0x1.8p23    // adding it leaves the nearest integer in the low bits
		ln2High = 0.693359375 // so short that n·ln2High is exact
	)
	shifted, n, power, original := s.v(1), s.v(2), s.v(3), s.v(4)
	asm.VMOVAPS(x, original)
	clamp(x, n, -87, 88)
	asm.VMOVUPS(constant(rounder+127), shifted)
	asm.VFMADD231PS(constant(math.Log2E), x, shifted)
	asm.VSUBPS(constant(rounder+127), shifted, n)
	asm.VFNMADD231PS(constant(ln2High), n, x)
	asm.VFNMADD231PS(constant(math.Ln2-ln2High), n, x)
	horner(power, x, 1, 1, 0.49999994, 0.16666521, 0.04166839, 0.00836871, 0.0013814612)
	asm.VPSLLD(op.U8(23), shifted, shifted)
	asm.VMULPS(shifted, power, x)
	s.keepWhere(original, notLess, constant(-87), x, x)
}

// dot sums x·y into 64 lanes, for a length that is a positive multiple of 64, and folds them into 8.
func (s isa) dot() {
	begin("dot"+s.name, "func(sums *[8]float64, x, y *float32, length int)")
	x, y, left := argument("x"), argument("y"), argument("length")
	for i := range 8 {
		asm.VXORPS(s.v(i), s.v(i), s.v(i))
	}
	blocks := func(label string, factor func(i int) op.Op) {
		asm.Label(label)
		for i := range 8 {
			asm.VMOVUPS(op.Mem{Base: x, Disp: 32 * i}, s.v(8))
			asm.VFMADD231PS(factor(i), s.v(8), s.v(i))
		}
		asm.ADDQ(op.U32(256), x)
		asm.ADDQ(op.U32(256), y)
		asm.SUBQ(op.U8(64), left)
		asm.JNZ(op.LabelRef(label))
	}
	asm.CMPQ(x, y)
	asm.JE(op.LabelRef("squares")) // which need half the loads
	blocks("products", func(i int) op.Op { return op.Mem{Base: y, Disp: 32 * i} })
	asm.JMP(op.LabelRef("fold"))
	blocks("squares", func(int) op.Op { return s.v(8) })
	asm.Label("fold")
	for half := 4; half > 0; half /= 2 {
		for i := range half {
			asm.VADDPS(s.v(i+half), s.v(i), s.v(i))
		}
	}
	sums := argument("sums")
	asm.VEXTRACTF128(op.U8(1), s.v(0), xmm(1))
	for half := range 2 {
		asm.VCVTPS2PD(xmm(half), s.v(half))
		asm.VMOVUPD(s.v(half), op.Mem{Base: sums, Disp: 32 * half})
	}
	end()
}

// hasNaN needs AVX2's masks, which are vectors.
func (s isa) hasNaN() {
	begin("hasNaN"+s.name, "func(x []float32) bool")
	found := s.v(1)
	asm.VXORPS(found, found, found)
	s.newCursor("x").loop(lengthOf("x"), func(c cursor) {
		x := c.read("x", 0)
		asm.VCMPPS(op.U8(unordered), x, x, x)
		asm.VORPS(x, found, found)
	})
	returnAny(found)
}

// returnAny ends a function that returns whether a mask has any lane set.
func returnAny(mask reg.Register) {
	lanes := asm.GP32()
	asm.VMOVMSKPS(mask, lanes)
	asm.TESTL(lanes, lanes)
	asm.SETNE(lanes.As8())
	asm.Store(lanes.As8(), asm.ReturnIndex(0))
	end()
}
