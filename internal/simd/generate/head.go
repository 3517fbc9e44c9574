package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// transposeHalves transposes the 4×4 block in each half of four registers. It destroys two more.
func transposeHalves(rows [4]reg.Register, spare [2]reg.Register) {
	asm.VUNPCKLPS(rows[1], rows[0], spare[0])
	asm.VUNPCKHPS(rows[1], rows[0], spare[1])
	asm.VUNPCKLPS(rows[3], rows[2], rows[1])
	asm.VUNPCKHPS(rows[3], rows[2], rows[3])
	asm.VSHUFPS(op.U8(0x44), rows[1], spare[0], rows[0])
	asm.VSHUFPS(op.U8(0xee), rows[1], spare[0], rows[1])
	asm.VSHUFPS(op.U8(0x44), rows[3], spare[1], rows[2])
	asm.VSHUFPS(op.U8(0xee), rows[3], spare[1], rows[3])
}

func lower(r reg.Register) reg.Register { return xmm(int(r.ID().Index())) }

func (s isa) four(first int) [4]reg.Register {
	return [4]reg.Register{s.v(first), s.v(first + 1), s.v(first + 2), s.v(first + 3)}
}

// headGradients writes that kernel of a head in package simd. It goes down the rows with 32 weights in
// registers: 32 inputs of one output, or 8 inputs of four.
func (s isa) headGradients(outputs int) {
	begin(fmt.Sprintf("headGradients%d%s", outputs, s.name),
		"func(ofWeight, ofX, weight, x, delta *float32, rows, inputs int)")
	weights, sums, spare := s.four(0), s.four(4), [2]reg.Register{s.v(8), s.v(9)}
	load := func(from reg.Register, to [4]reg.Register) {
		for i, r := range to {
			if outputs == 1 {
				asm.VMOVUPS(op.Mem{Base: from, Disp: 32 * i}, r)
			} else {
				asm.VMOVUPS(op.Mem{Base: from, Disp: 16 * i}, lower(r))
				asm.VINSERTF128(op.U8(1), op.Mem{Base: from, Disp: 16*i + 64}, r, r)
			}
		}
		if outputs == 4 {
			transposeHalves(to, spare)
		}
	}
	weight, ofWeight, stride, column := argument("weight"), argument("ofWeight"), argument("inputs"), asm.GP64()
	x, ofX := argument("x"), argument("ofX")
	asm.SHLQ(op.U8(2), stride)
	asm.XORQ(column, column)

	asm.Label("columns")
	load(weight, weights)
	load(ofWeight, sums)
	at, delta, left := asm.GP64(), argument("delta"), argument("rows")
	asm.MOVQ(column, at)

	asm.Label("row")
	input, factor, result := s.v(8), s.v(9), s.v(10)
	for i := range 4 {
		vector, output := i/outputs, i%outputs
		if output == 0 {
			asm.VMOVUPS(op.Mem{Base: x, Index: at, Scale: 1, Disp: 32 * vector}, input)
			asm.VXORPS(result, result, result)
		}
		if vector == 0 {
			asm.VBROADCASTSS(op.Mem{Base: delta, Disp: 4 * output}, factor)
		}
		asm.VFMADD231PS(factor, input, sums[i])
		asm.VFMADD231PS(factor, weights[i], result)
		if output == outputs-1 {
			asm.VMOVUPS(result, op.Mem{Base: ofX, Index: at, Scale: 1, Disp: 32 * vector})
		}
	}
	asm.ADDQ(stride, at)
	asm.ADDQ(op.U8(4*outputs), delta)
	asm.DECQ(left)
	asm.JNZ(op.LabelRef("row"))

	if outputs == 4 {
		transposeHalves(sums, spare)
	}
	for i, sum := range sums {
		if outputs == 1 {
			asm.VMOVUPS(sum, op.Mem{Base: ofWeight, Disp: 32 * i})
		} else {
			asm.VMOVUPS(lower(sum), op.Mem{Base: ofWeight, Disp: 16 * i})
			asm.VEXTRACTF128(op.U8(1), sum, op.Mem{Base: ofWeight, Disp: 16*i + 64})
		}
	}
	asm.ADDQ(op.U32(128), weight)
	asm.ADDQ(op.U32(128), ofWeight)
	asm.ADDQ(op.U32(128/outputs), column)
	asm.CMPQ(column, stride)
	asm.JB(op.LabelRef("columns"))
	end()
}

// headOfOne writes that kernel of a head in package simd. A lane holds a row's sum, and there are three
// registers of them, each of which may repeat rows of the one before.
func (s isa) headOfOne() {
	const groups = 3
	begin("head1"+s.name, "func(y, x, weight, bias *float32, rows, inputs int)")
	stride, thrice, lastGroup, row := argument("inputs"), asm.GP64(), argument("rows"), asm.GP64()
	asm.SHLQ(op.U8(2), stride)
	asm.LEAQ(op.Mem{Base: stride, Index: stride, Scale: 2}, thrice)
	asm.SUBQ(op.U8(8), lastGroup)
	asm.XORQ(row, row)
	firstRow := func(group int) reg.Register {
		first := asm.GP64()
		asm.LEAQ(op.Mem{Base: row, Disp: 8 * group}, first)
		asm.CMPQ(first, lastGroup)
		asm.CMOVQHI(lastGroup, first)
		return first
	}
	rowOf := func(base reg.Register, i int) op.Mem {
		return op.Mem{Base: base, Index: []reg.Register{nil, stride, stride, thrice}[i], Scale: []uint8{0, 1, 2, 1}[i]}
	}

	asm.Label("tile")
	var tops [groups]reg.Register
	for group := range tops {
		tops[group] = firstRow(group)
		asm.IMULQ(stride, tops[group])
		asm.ADDQ(inMemory("x"), tops[group])
		asm.VBROADCASTSS(op.Mem{Base: argument("bias")}, s.v(10+group))
	}
	weight, left, upper := argument("weight"), argument("inputs"), asm.GP64()

	asm.Label("fourTerms")
	inputs, weights := s.four(0), s.four(4)
	for k, r := range weights {
		asm.VBROADCASTSS(op.Mem{Base: weight, Disp: 4 * k}, r)
	}
	for group, top := range tops {
		asm.LEAQ(op.Mem{Base: top, Index: stride, Scale: 4}, upper)
		for i, r := range inputs {
			asm.VMOVUPS(rowOf(top, i), lower(r))
			asm.VINSERTF128(op.U8(1), rowOf(upper, i), r, r)
		}
		transposeHalves(inputs, [2]reg.Register{s.v(8), s.v(9)})
		for k := range 4 {
			asm.VFMADD231PS(weights[k], inputs[k], s.v(10+group))
		}
		asm.ADDQ(op.U8(16), top)
	}
	asm.ADDQ(op.U8(16), weight)
	asm.SUBQ(op.U8(4), left)
	asm.JNZ(op.LabelRef("fourTerms"))

	for group := range groups {
		asm.VMOVUPS(s.v(10+group), op.Mem{Base: argument("y"), Index: firstRow(group), Scale: 4})
	}
	asm.ADDQ(op.U8(8*groups), row)
	asm.CMPQ(row, inMemory("rows"))
	asm.JB(op.LabelRef("tile"))
	end()
}

// headOfFour writes that kernel of a head in package simd. Each half of a register holds a row's sums, and
// there are six registers of them. The last such tile may repeat rows of the one before.
func (s isa) headOfFour() {
	const pairs = 6
	begin("head4"+s.name, "func(y, x, weight, bias *float32, rows, inputs int)")
	stride, row, lastTile := argument("inputs"), asm.GP64(), argument("rows")
	asm.SHLQ(op.U8(2), stride)
	asm.SUBQ(op.U8(2*pairs), lastTile)
	asm.XORQ(row, row)

	asm.Label("tile")
	asm.CMPQ(row, lastTile)
	asm.CMOVQHI(lastTile, row)
	top, weight, bias, left := asm.GP64(), argument("weight"), argument("bias"), argument("inputs")
	asm.MOVQ(row, top)
	asm.IMULQ(stride, top)
	asm.ADDQ(inMemory("x"), top)
	for pair := range pairs {
		asm.VBROADCASTF128(op.Mem{Base: bias}, s.v(pair))
	}

	asm.Label("fourTerms")
	at, weights, inputs, input := asm.GP64(), s.four(pairs), s.v(pairs+4), s.v(pairs+5)
	for k, r := range weights {
		asm.VBROADCASTF128(op.Mem{Base: weight, Disp: 16 * k}, r)
	}
	asm.MOVQ(top, at)
	for pair := range pairs {
		asm.VMOVUPS(op.Mem{Base: at}, lower(inputs))
		asm.VINSERTF128(op.U8(1), op.Mem{Base: at, Index: stride, Scale: 1}, inputs, inputs)
		asm.LEAQ(op.Mem{Base: at, Index: stride, Scale: 2}, at)
		for k := range 4 {
			asm.VSHUFPS(op.U8(0x55*k), inputs, inputs, input)
			asm.VFMADD231PS(weights[k], input, s.v(pair))
		}
	}
	asm.ADDQ(op.U8(16), top)
	asm.ADDQ(op.U8(64), weight)
	asm.SUBQ(op.U8(4), left)
	asm.JNZ(op.LabelRef("fourTerms"))

	y := asm.GP64()
	asm.IMUL3Q(op.U8(16), row, y)
	asm.ADDQ(inMemory("y"), y)
	for pair := range pairs {
		asm.VMOVUPS(s.v(pair), op.Mem{Base: y, Disp: 32 * pair})
	}
	asm.ADDQ(op.U8(2*pairs), row)
	asm.CMPQ(row, inMemory("rows"))
	asm.JB(op.LabelRef("tile"))
	end()
}
