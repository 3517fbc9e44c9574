package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
)

// chain writes plainChain of package simd, for at least one step. It needs AVX2's masks, which are vectors.
func (s isa) chain() {
	begin("chain"+s.name, "func(steps []struct{operation int; dst, x, y *float32}, from, count int) bool")
	x, undefined := s.v(0), s.v(14)
	y := func(c cursor) op.Op { return c.operand("y", 1) }
	watch := func(c cursor) {
		asm.VCMPPS(op.U8(unordered), x, x, s.v(1))
		if c.masked { // the other lanes may hold 0/0
			asm.VANDPS(s.v(15), s.v(1), s.v(1))
		}
		asm.VORPS(s.v(1), undefined, undefined)
	}
	operations := []func(c cursor){
		func(c cursor) { asm.VSUBPS(y(c), x, x); watch(c) },
		func(c cursor) { asm.VMULPS(y(c), x, x); watch(c) },
		func(c cursor) { asm.VDIVPS(y(c), x, x); watch(c) },
		func(c cursor) { asm.VADDPS(y(c), x, x) },
		func(c cursor) { asm.VMINPS(x, c.read("y", 1), x) },
		func(c cursor) { asm.VMAXPS(x, c.read("y", 1), x) },
		func(c cursor) { s.keepWhere(x, equal, y(c), constant(1), x) },
		func(c cursor) { s.keepWhere(x, less, y(c), constant(1), x) },
		func(cursor) { asm.VXORPS(bitsConstant(1<<31), x, x) },
		func(cursor) { asm.VANDPS(bitsConstant(signBitOff), x, x) },
		func(cursor) { s.exp(x) },
	}

	c := s.newCursor("steps")
	step, left, from, count := c.bases["steps"], lengthOf("steps"), argument("from"), argument("count")
	asm.VXORPS(undefined, undefined, undefined)
	asm.Label("step")
	for field, slice := range []string{"dst", "x", "y"} {
		c.bases[slice] = asm.GP64()
		asm.MOVQ(op.Mem{Base: step, Disp: 8 + 8*field}, c.bases[slice])
		asm.LEAQ(op.Mem{Base: c.bases[slice], Index: from, Scale: 4}, c.bases[slice])
	}
	for i := 1; i < len(operations); i++ {
		asm.CMPQ(op.Mem{Base: step}, op.U8(i))
		asm.JE(op.LabelRef(fmt.Sprint("operation", i)))
	}
	for i, operation := range operations {
		if c.prefix = fmt.Sprint("operation", i); i > 0 {
			asm.Label(c.prefix)
		}
		c.loop(count, func(c cursor) {
			c.read("x", 0)
			operation(c)
			c.write(x, "dst")
		})
		asm.JMP(op.LabelRef("next"))
	}
	asm.Label("next")
	asm.ADDQ(op.U8(32), step)
	asm.DECQ(left)
	asm.JNZ(op.LabelRef("step"))
	returnAny(undefined)
}
