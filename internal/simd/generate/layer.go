package main

import (
	"fmt"
	"slices"
	"strings"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// activation is a nonlinearity, on register 0. Each function loads its constants, and returns a loop's body.
type activation struct {
	name  string
	apply func() func()
	slope func() func(c cursor) // sets it to "matrix" times the slope where the output is "y"
}

func (s isa) held(i int, value float32) reg.Register {
	asm.VMOVUPS(constant(value), s.v(i))
	return s.v(i)
}

// tanh x ≈ x·P(x²)/Q(x²), a minimax fit on [0, 9] with a relative error of 2e-8 before rounding. The limit is
// the last float32 before the rounded quotient first exceeds 1. There it is exactly 1, so a saturated unit has slope 0.
func (s isa) tanh() func() {
	const limit = 8.177794
	high, low, one := s.held(4, limit), s.held(5, -limit), s.held(6, 1)
	fit := [2][4]float32{
		{1.3419823e-08, 2.0661264e-05, 0.0034989961, 0.1338398},
		{7.80473e-07, 0.00032910384, 0.025890207, 0.467173},
	}
	var coefficients [2][4]reg.Register
	for i := range 8 {
		coefficients[i/4][i%4] = s.held(7+i, fit[i/4][i%4])
	}
	return func() {
		x, square := s.v(0), s.v(1)
		asm.VMINPS(x, high, x)
		asm.VMAXPS(x, low, x)
		asm.VMULPS(x, x, square)
		for i, polynomial := range coefficients {
			asm.VMOVAPS(polynomial[0], s.v(2+i))
			for _, coefficient := range append(polynomial[1:], one) {
				asm.VFMADD213PS(coefficient, square, s.v(2+i))
			}
		}
		asm.VMULPS(s.v(2), x, x)
		asm.VDIVPS(s.v(3), x, x)
	}
}

func (s isa) tanhSlope() func(cursor) {
	one := s.held(2, 1)
	return func(c cursor) {
		y := c.read("y", 0)
		asm.VFNMADD213PS(one, y, y)
		asm.VMULPS(c.operand("matrix", 1), y, y)
	}
}

func (s isa) relu() func() {
	zero := s.held(2, 0)
	return func() { asm.VMAXPS(s.v(0), zero, s.v(0)) }
}

func (s isa) reluSlope() func(cursor) {
	zero := s.held(2, 0)
	return func(c cursor) { s.keepWhere(c.read("y", 1), notAtMost, zero, c.read("matrix", 0), s.v(0)) }
}

// layers writes the kernels of each Activation in package simd, and the two that need none.
func (s isa) layers() {
	lookUp := func(name string, prepare func() func()) {
		s.byRow(name, []string{"matrix", "table", "bias"}, func() func(cursor) {
			apply := prepare()
			return func(c cursor) {
				asm.VADDPS(c.operand("bias", 1), c.read("table", 0), s.v(0))
				apply()
				c.write(s.v(0), "matrix")
			}
		})
	}
	lookUp("lookUp", func() func() { return func() {} })
	s.byRow("addRows", []string{"table", "matrix"}, func() func(cursor) {
		return func(c cursor) {
			asm.VADDPS(c.operand("table", 1), c.read("matrix", 0), s.v(0))
			c.write(s.v(0), "table")
		}
	})

	s.byRow("clearRows", []string{"table"}, func() func(cursor) {
		zero := s.held(0, 0)
		return func(c cursor) { c.write(zero, "table") }
	})

	for _, a := range []activation{{"tanh", s.tanh, s.tanhSlope}, {"relu", s.relu, s.reluSlope}} {
		begin(a.name+s.name, "func(dst, x []float32)")
		apply := a.apply()
		s.sweep([]string{"dst", "x"}, func(c cursor) {
			c.read("x", 0)
			apply()
			c.write(s.v(0), "dst")
		})
		lookUp(a.name+"LookUp", a.apply)
		s.slope(a.name+"Slope", a.slope, false)
		s.slope(a.name+"AddSlopes", a.slope, true)
	}
}

// slope writes a kernel that goes down a few columns at a time, with their sums in registers. It leaves each
// row's products in "matrix", or if indexed adds them to a row of "table".
func (s isa) slope(name string, prepare func() func(cursor), indexed bool) {
	slices, rows := []string{"matrix", "y", "sums"}, "rows"
	if indexed {
		slices, rows = append([]string{"table"}, slices...), "rows []int32"
	}
	begin(name+s.name, "func("+strings.Join(slices, ", ")+" []float32, "+rows+", cols int)")
	product, cols, turns := prepare(), argument("cols"), 0
	c := s.newCursor(slices...)
	c.turns(cols, func(vectors []cursor) {
		for i, c := range vectors {
			c.read("sums", 4+i)
		}
		turns++
		c.eachRow(fmt.Sprint("row", turns), cols, func() {
			for i, c := range vectors {
				product(c)
				asm.VADDPS(s.v(0), s.v(4+i), s.v(4+i))
				if indexed {
					asm.VADDPS(c.operand("table", 1), s.v(0), s.v(0))
				}
				c.write(s.v(0), slices[0])
			}
		})
		for i, c := range vectors {
			c.write(s.v(4+i), "sums")
		}
	})
	end()
}

// byRow writes a kernel that pairs each row of "matrix" with a row of "table". Any other slice is a single row.
func (s isa) byRow(name string, slices []string, prepare func() func(cursor)) {
	begin(name+s.name, "func("+strings.Join(slices, ", ")+" []float32, rows []int32, cols int)")
	body, c, cols := prepare(), s.newCursor(slices...), argument("cols")
	c.eachRow("row", cols, func() { c.loop(cols, body) })
	end()
}

// eachRow goes down "matrix" and "y", which have at least one row. With a "table", the argument rows lists the
// row of it that goes with each; without, it is their number.
func (c cursor) eachRow(label string, cols reg.Register, body func()) {
	var left, rows reg.Register
	row := c.bases["table"]
	if row == nil {
		left = argument("rows")
	} else {
		left, rows = lengthOf("rows"), asm.Load(asm.Param("rows").Base(), asm.GP64())
	}
	moving := slices.DeleteFunc([]string{"matrix", "y"}, func(slice string) bool { return c.bases[slice] == nil })
	for _, slice := range moving {
		asm.Load(asm.Param(slice).Base(), c.bases[slice])
	}

	asm.Label(label)
	if row != nil {
		asm.MOVLQSX(op.Mem{Base: rows}, row)
		asm.IMULQ(cols, row)
		asm.LEAQ(op.Mem{Base: asm.Load(asm.Param("table").Base(), asm.GP64()), Index: row, Scale: 4}, row)
		asm.ADDQ(op.U8(4), rows)
	}
	body()
	for _, slice := range moving {
		asm.LEAQ(op.Mem{Base: c.bases[slice], Index: cols, Scale: 4}, c.bases[slice])
	}
	asm.DECQ(left)
	asm.JNZ(op.LabelRef(label))
}
