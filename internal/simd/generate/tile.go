package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const tileArguments = "c, a, b, start *float32, cStride, aRow, aCol, bStride, startStride, depth, tiles, cols int"

// span is some of a tile's rows.
type span struct{ from, to int }

// tile writes a matrix kernel that holds rows × vectors of the result in registers. It works down
// a column of such tiles, and then the next. A masked kernel's last vector may be partly filled.
// See tileKernel in package simd for the arguments.
func (s isa) tile(rows, vectors int, masked bool) {
	begin(fmt.Sprintf("tile%dx%d%s", rows, vectors*s.lanes, s.name), "func("+tileArguments+")")
	if masked {
		lanes := argument("cols")
		if vectors > 1 {
			asm.SUBQ(op.U8((vectors-1)*s.lanes), lanes)
		}
		s.setMask(lanes)
	}
	partial := func(vector int) bool { return masked && vector == vectors-1 }
	aRow, aCol, bStride := argument("aRow"), argument("aCol"), argument("bStride")
	// An address scales its index only by powers of two.
	aRow3, aRow5 := asm.GP64(), asm.GP64()
	asm.LEAQ(op.Mem{Base: aRow, Index: aRow, Scale: 2}, aRow3)
	asm.LEAQ(op.Mem{Base: aRow, Index: aRow, Scale: 4}, aRow5)
	rowOf := func(base reg.Register, row int) op.Mem {
		index := []reg.Register{nil, aRow, aRow, aRow3, aRow, aRow5}[row]
		return op.Mem{Base: base, Index: index, Scale: []uint8{0, 1, 2, 1, 4, 1}[row]}
	}
	sum := func(row, vector int) reg.Register { return s.v(row*vectors + vector) }
	eachSum := func(pointer reg.Register, stride string, rows span, do func(op.Mem, reg.Register, bool)) {
		for row := rows.from; row < rows.to; row++ {
			for vector := range vectors {
				do(op.Mem{Base: pointer, Disp: vector * s.bytes()}, sum(row, vector), partial(vector))
			}
			asm.ADDQ(inMemory(stride), pointer)
		}
	}
	store := func(to op.Mem, from reg.Register, masked bool) { s.store(from, to, masked) }
	// term adds one column of A times one row of B, and moves to the next column.
	term := func(a reg.Register, b op.Mem, part span) {
		free := rows * vectors
		factors := make([]op.Op, vectors)
		for vector := range factors {
			factors[vector] = b.Offset(vector * s.bytes())
			if part.to-part.from > 1 || partial(vector) {
				s.load(b.Offset(vector*s.bytes()), s.v(free), partial(vector))
				factors[vector] = s.v(free)
				free++
			}
		}
		for row := part.from; row < part.to; row++ {
			asm.VBROADCASTSS(rowOf(a, row), s.v(free+row%2))
			for vector, factor := range factors {
				asm.VFMADD231PS(factor, s.v(free+row%2), sum(row, vector))
			}
		}
		asm.ADDQ(aCol, a)
	}
	all := span{0, rows}
	twoTerms := func(a, b reg.Register, part span) {
		term(a, op.Mem{Base: b}, part)
		term(a, op.Mem{Base: b, Index: bStride, Scale: 1}, part)
		asm.LEAQ(op.Mem{Base: b, Index: bStride, Scale: 2}, b)
	}
	// A burst of more than a few stores holds up the multiply-adds behind it, for some 24 cycles on a Zen 3.
	// So a tall tile takes its last terms two rows at a time, and stores each pair while the next is at work.
	const lastTerms = 4
	staggered := !s.wide() && !masked && rows > 2

	column := asm.GP64() // in bytes
	asm.XORQ(column, column)
	asm.Label("panel")
	c, top, start, tiles := argument("c"), argument("a"), argument("start"), argument("tiles")
	asm.ADDQ(column, c)
	asm.ADDQ(column, start)

	asm.Label("tile")
	eachSum(start, "startStride", all, s.load)
	a, b, left := asm.GP64(), argument("b"), argument("depth")
	asm.MOVQ(top, a)
	asm.ADDQ(column, b)
	asm.SHRQ(op.U8(1), left)
	asm.JCC(op.LabelRef("even"))
	term(a, op.Mem{Base: b}, all)
	asm.ADDQ(bStride, b)
	asm.TESTQ(left, left)
	asm.JZ(op.LabelRef("summed"))

	asm.Label("even")
	if staggered {
		asm.CMPQ(left, op.U8(lastTerms/2))
		asm.JBE(op.LabelRef("twoTerms"))
		asm.SUBQ(op.U8(lastTerms/2), left)
		asm.Label("earlyTerms")
		twoTerms(a, b, all)
		asm.DECQ(left)
		asm.JNZ(op.LabelRef("earlyTerms"))
		for row := 0; row < rows; row += 2 {
			pair, ownA, ownB := span{row, min(row+2, rows)}, asm.GP64(), left
			asm.MOVQ(a, ownA)
			asm.MOVQ(b, ownB)
			for range lastTerms / 2 {
				twoTerms(ownA, ownB, pair)
			}
			eachSum(c, "cStride", pair, store)
		}
		asm.JMP(op.LabelRef("stored"))
	}
	asm.Label("twoTerms")
	twoTerms(a, b, all)
	asm.DECQ(left)
	asm.JNZ(op.LabelRef("twoTerms"))

	asm.Label("summed")
	eachSum(c, "cStride", all, store)
	asm.Label("stored")
	asm.LEAQ(rowOf(top, rows-1), top)
	asm.ADDQ(aRow, top)
	asm.DECQ(tiles)
	asm.JNZ(op.LabelRef("tile"))

	asm.ADDQ(op.U32(vectors*s.bytes()), column)
	done := asm.GP64()
	asm.MOVQ(column, done)
	asm.SHRQ(op.U8(2), done)
	asm.CMPQ(done, inMemory("cols"))
	asm.JB(op.LabelRef("panel"))
	end()
}

// transpose writes a kernel that turns eight rows into eight columns, an 8×8 block at a time.
// Strides are in bytes.
func (s isa) transpose() {
	begin("transposeAVX2", "func(dst, src *float32, dstStride, srcStride, blocks int)")
	dst, src, blocks := argument("dst"), argument("src"), argument("blocks")
	dstStride, srcStride := argument("dstStride"), argument("srcStride")
	x, y := xmm, s.v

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
		columns := s.four(4 * h)
		transposeHalves(columns, [2]reg.Register{y(8), y(9)})
		for _, column := range columns {
			asm.VMOVUPS(column, op.Mem{Base: dst})
			asm.ADDQ(dstStride, dst)
		}
	}
	asm.ADDQ(op.U8(32), src)
	asm.DECQ(blocks)
	asm.JNZ(op.LabelRef("block"))
	end()
}

// peak writes the benchmarks' yardstick: a loop of 12 independent multiply-adds and nothing else.
func (s isa) peak() {
	begin("peak"+s.name, "func(rounds int)")
	rounds := argument("rounds")
	for i := range 13 {
		asm.VXORPS(s.v(i), s.v(i), s.v(i))
	}
	asm.Label("round")
	for i := range 12 {
		asm.VFMADD231PS(s.v(12), s.v(12), s.v(i))
	}
	asm.DECQ(rounds)
	asm.JNZ(op.LabelRef("round"))
	end()
}
