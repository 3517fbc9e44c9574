package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const tileArguments = "c, a, b, start *float32, cStride, aRow, aCol, bStride, startStride, depth, tiles, cols int"

// tile writes a matrix kernel that holds rows × vectors of the result in registers, and works
// down a column of such tiles. See tileKernel in package simd for the arguments.
func (s isa) tile(rows, vectors int, masked bool) {
	begin(fmt.Sprintf("tile%dx%d%s", rows, vectors*s.lanes, s.name), "func("+tileArguments+")")
	if masked {
		s.setMask(argument("cols"))
	}
	c, a, start, tiles := argument("c"), argument("a"), argument("start"), argument("tiles")
	aRow, aCol, bStride := argument("aRow"), argument("aCol"), argument("bStride")
	sum := func(row, vector int) reg.Register { return s.v(row*vectors + vector) }
	eachSum := func(pointer reg.Register, stride string, do func(op.Mem, reg.Register)) {
		for row := range rows {
			for vector := range vectors {
				do(op.Mem{Base: pointer, Disp: vector * s.bytes()}, sum(row, vector))
			}
			asm.ADDQ(inMemory(stride), pointer)
		}
	}

	asm.Label("tile")
	eachSum(start, "startStride", func(from op.Mem, to reg.Register) { s.load(from, to, masked) })
	b, left := argument("b"), argument("depth")
	// An address reaches three rows: base, base + aRow and base + 2·aRow.
	bases := []reg.GPVirtual{asm.GP64(), asm.GP64()}[:(rows+2)/3]
	for row := range rows {
		if row%3 == 0 {
			asm.MOVQ(a, bases[row/3])
		}
		asm.ADDQ(aRow, a)
	}

	asm.Label("term")
	free := rows * vectors
	terms := make([]op.Op, vectors)
	for vector := range terms {
		from := op.Mem{Base: b, Disp: vector * s.bytes()}
		terms[vector] = from
		if rows > 1 || masked {
			s.load(from, s.v(free), masked)
			terms[vector] = s.v(free)
			free++
		}
	}
	for row := range rows {
		from := op.Mem{Base: bases[row/3]}
		if row%3 > 0 {
			from.Index, from.Scale = aRow, uint8(row%3)
		}
		factor := s.v(free + row%2)
		asm.VBROADCASTSS(from, factor)
		for vector, term := range terms {
			asm.VFMADD231PS(term, factor, sum(row, vector))
		}
	}
	for _, base := range bases {
		asm.ADDQ(aCol, base)
	}
	asm.ADDQ(bStride, b)
	asm.DECQ(left)
	asm.JNZ(op.LabelRef("term"))

	eachSum(c, "cStride", func(to op.Mem, from reg.Register) { s.store(from, to, masked) })
	asm.DECQ(tiles)
	asm.JNZ(op.LabelRef("tile"))
	end()
}

// transpose writes a kernel that turns eight rows into eight columns, an 8×8 block at a time.
// Strides are in bytes.
func transpose() {
	begin("transposeAVX2", "func(dst, src *float32, dstStride, srcStride, blocks int)")
	dst, src, blocks := argument("dst"), argument("src"), argument("blocks")
	dstStride, srcStride := argument("dstStride"), argument("srcStride")
	y := isa{lanes: 8}.v
	x := func(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), reg.S128) }

	asm.Label("block")
	// Register 4h + r takes half h of rows r and r + 4, so what remains is 4×4 within halves.
	upper := asm.GP64()
	asm.MOVQ(src, upper)
	for r := range 4 {
		for h := range 2 {
			asm.VMOVUPS(op.Mem{Base: upper, Disp: 16 * h}, x(4*h+r))
			asm.VINSERTF128(op.U8(1), op.Mem{Base: upper, Index: srcStride, Scale: 4, Disp: 16 * h}, y(4*h+r), y(4*h+r))
		}
		asm.ADDQ(srcStride, upper)
	}
	for h := range 2 {
		for pair := range 2 {
			asm.VUNPCKLPS(y(4*h+2*pair+1), y(4*h+2*pair), y(8+pair))
			asm.VUNPCKHPS(y(4*h+2*pair+1), y(4*h+2*pair), y(10+pair))
		}
		for column := range 4 {
			first := 8 + column/2*2
			asm.VSHUFPS(op.U8([]uint8{0x44, 0xee}[column%2]), y(first+1), y(first), y(12))
			asm.VMOVUPS(y(12), op.Mem{Base: dst})
			asm.ADDQ(dstStride, dst)
		}
	}
	asm.ADDQ(op.U8(32), src)
	asm.DECQ(blocks)
	asm.JNZ(op.LabelRef("block"))
	end()
}
