package main

import (
	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// cursor is one vector's worth of a kernel's slices.
type cursor struct {
	isa
	bases  map[string]reg.Register
	offset reg.Register // in bytes
	ahead  int          // vectors past the offset
	masked bool
	prefix string // begins its labels, where a kernel has several loops
}

func (s isa) newCursor(slices ...string) cursor {
	c := cursor{isa: s, bases: map[string]reg.Register{}, offset: asm.GP64()}
	for _, slice := range slices {
		c.bases[slice] = asm.Load(asm.Param(slice).Base(), asm.GP64())
	}
	return c
}

func (c cursor) at(slice string) op.Mem {
	return op.Mem{Base: c.bases[slice], Index: c.offset, Scale: 1, Disp: c.ahead * c.bytes()}
}

// read loads a slice's lanes into vector register i, and returns that register.
func (c cursor) read(slice string, i int) reg.Register {
	c.load(c.at(slice), c.v(i), c.masked)
	return c.v(i)
}

// operand is read for a value that one instruction uses: it saves the load where it can.
func (c cursor) operand(slice string, i int) op.Op {
	if c.masked {
		return c.read(slice, i)
	}
	return c.at(slice)
}

func (c cursor) write(from reg.Register, slice string) { c.store(from, c.at(slice), c.masked) }

// loop runs body over length numbers: four vectors at a time, then one at a time, then a masked one.
func (c cursor) loop(length reg.Register, body func(cursor)) {
	c.turns(length, func(vectors []cursor) {
		for _, vector := range vectors {
			body(vector)
		}
	})
}

// turns is loop for a body that takes all the vectors of a turn.
func (c cursor) turns(length reg.Register, body func([]cursor)) {
	const unrolled = 4
	left := asm.GP64()
	asm.MOVQ(length, left)
	asm.XORQ(c.offset, c.offset)
	// run takes `vectors` vectors a turn, for as long as they are whole.
	run := func(vectors int, label, after string) {
		label, after = c.prefix+label, c.prefix+after
		asm.CMPQ(left, op.U8(vectors*c.lanes))
		asm.JB(op.LabelRef(after))
		asm.Label(label)
		var turn []cursor
		for c.ahead = 0; c.ahead < vectors; c.ahead++ {
			turn = append(turn, c)
		}
		body(turn)
		asm.ADDQ(op.U32(vectors*c.bytes()), c.offset)
		asm.SUBQ(op.U8(vectors*c.lanes), left)
		asm.CMPQ(left, op.U8(vectors*c.lanes))
		asm.JAE(op.LabelRef(label))
		asm.Label(after)
	}
	run(unrolled, "several", "few")
	run(1, "one", "tail")
	asm.TESTQ(left, left)
	asm.JZ(op.LabelRef(c.prefix + "done"))
	c.setMask(left)
	c.ahead, c.masked = 0, true
	body([]cursor{c})
	asm.Label(c.prefix + "done")
}

func lengthOf(slice string) reg.Register { return asm.Load(asm.Param(slice).Len(), asm.GP64()) }

// sweep ends a function with a loop of body over slices as long as the first.
func (s isa) sweep(slices []string, body func(cursor)) {
	s.newCursor(slices...).loop(lengthOf(slices[0]), body)
	end()
}

// unary writes dst = body(x), where body leaves its result in x.
func (s isa) unary(name string, body func(x reg.Register)) {
	begin(name+s.name, "func(dst, x []float32)")
	s.sweep([]string{"dst", "x"}, func(c cursor) {
		body(c.read("x", 0))
		c.write(s.v(0), "dst")
	})
}
