package main

import (
	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// band writes Band.Step for blocks of four float64 vectors. dst's first row is x[first].
func (s isa) band() {
	const vectors = 4
	begin("band"+s.name, "func(dst, x, total, entries []float64, offsets []int32, first int, floor float64)")
	c := s.newCursor("dst", "x", "total", "entries", "offsets")
	at := func(base reg.Register, vector int) op.Mem { return op.Mem{Base: base, Disp: vector * s.bytes()} }
	x, entries, left, diagonals := c.bases["x"], c.bases["entries"], lengthOf("dst"), lengthOf("offsets")
	diagonal, source, term, floor := asm.GP64(), asm.GP64(), s.v(vectors), s.v(vectors+1)
	asm.LEAQ(op.Mem{Base: x, Index: argument("first"), Scale: 8}, x)
	asm.VBROADCASTSD(inMemory("floor"), floor)

	asm.Label("block")
	for i := range vectors {
		asm.VXORPD(s.v(i), s.v(i), s.v(i))
	}
	asm.XORQ(diagonal, diagonal)
	asm.Label("diagonal")
	asm.MOVLQSX(op.Mem{Base: c.bases["offsets"], Index: diagonal, Scale: 4}, source)
	asm.LEAQ(op.Mem{Base: x, Index: source, Scale: 8}, source)
	for i := range vectors {
		asm.VMOVUPD(at(source, i), term)
		asm.VMULPD(at(entries, i), term, term)
		asm.VADDPD(term, s.v(i), s.v(i))
	}
	asm.ADDQ(op.U32(vectors*s.bytes()), entries)
	asm.INCQ(diagonal)
	asm.CMPQ(diagonal, diagonals)
	asm.JB(op.LabelRef("diagonal"))

	for i := range vectors {
		asm.VCMPPD(op.U8(notLess), floor, s.v(i), term)
		asm.VANDPD(s.v(i), term, term)
		asm.VMOVUPD(term, at(c.bases["dst"], i))
		asm.VMOVUPD(at(x, i), term)
		asm.VADDPD(at(c.bases["total"], i), term, term)
		asm.VMOVUPD(term, at(c.bases["total"], i))
	}
	for _, slice := range []string{"dst", "x", "total"} {
		asm.ADDQ(op.U32(vectors*s.bytes()), c.bases[slice])
	}
	asm.SUBQ(op.U8(vectors*s.lanes/2), left)
	asm.JNZ(op.LabelRef("block"))
	end()
}
