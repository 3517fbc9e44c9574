package main

import (
	"fmt"
	"strings"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (s isa) adam() {
	scalars := []string{"decay1", "gain1", "decay2", "gain2", "clip", "rate", "epsilon"}
	begin("adam"+s.name, "func(weights, grad, mean, square []float32, "+strings.Join(scalars, ", ")+" float32)")
	k := map[string]reg.Register{}
	for i, name := range scalars {
		k[name] = s.v(8 + i)
		asm.VBROADCASTSS(inMemory(name), k[name])
	}
	// A step is at most rate·|mean|/epsilon, and one below 2⁻²⁶ of its weight is lost in rounding. So where
	// |mean|·reach ≤ |weight| in a whole turn, the roots and quotients, which set the pace, can be left out.
	reach := s.v(7)
	asm.VDIVPS(k["epsilon"], k["rate"], reach)
	asm.VMULPS(constant(0x1p26), reach, reach)
	// For this loop the processor itself turns denormals into zeros, at no cost. Go does not
	// preempt assembly, so no other code runs in that mode.
	const flushToZero, denormalsAreZero = 1 << 15, 1 << 6
	saved, changed, mode := asm.AllocLocal(4), asm.AllocLocal(4), asm.GP32()
	asm.VSTMXCSR(saved)
	asm.MOVL(saved, mode)
	asm.ORL(op.U32(flushToZero|denormalsAreZero), mode)
	asm.MOVL(mode, changed)
	asm.VLDMXCSR(changed)
	turns := 0
	s.newCursor("weights", "grad", "mean", "square").turns(lengthOf("weights"), func(vectors []cursor) {
		scratch, other := s.v(4), s.v(5)
		for i, c := range vectors {
			mean, grad, square := s.v(i), scratch, other
			asm.VMULPS(c.operand("grad", 4), k["clip"], grad)
			asm.VMULPS(c.operand("mean", i), k["decay1"], mean)
			asm.VFMADD231PS(k["gain1"], grad, mean)
			asm.VMULPS(grad, grad, grad)
			asm.VMULPS(c.operand("square", 5), k["decay2"], square)
			asm.VFMADD231PS(k["gain2"], grad, square)
			c.write(mean, "mean")
			c.write(square, "square")
		}
		turns++
		move, still := fmt.Sprint("move", turns), fmt.Sprint("still", turns)
		for i, c := range vectors {
			asm.VMULPS(s.v(i), reach, scratch)
			asm.VANDPS(bitsConstant(signBitOff), scratch, scratch)
			asm.VANDPS(bitsConstant(signBitOff), c.read("weights", 5), other)
			s.jumpIfAnywhere(scratch, notAtMost, other, move)
		}
		asm.JMP(op.LabelRef(still))
		asm.Label(move)
		for i, c := range vectors {
			asm.VSQRTPS(c.operand("square", 4), scratch)
			asm.VADDPS(k["epsilon"], scratch, scratch)
			asm.VDIVPS(scratch, s.v(i), scratch)
			asm.VFNMADD231PS(k["rate"], scratch, c.read("weights", 5))
			c.write(other, "weights")
		}
		asm.Label(still)
	})
	asm.VLDMXCSR(saved)
	end()
}
