package main

import (
	"fmt"
	"math"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa hides what differs between AVX2 and AVX-512: the width, and how lanes are masked.
type isa struct {
	name  string
	lanes int
}

var (
	tailMasks op.Mem                // eight lanes of ones, then eight of zeros
	constants = map[uint64]op.Mem{} // by bit pattern, each repeated over the widest vector
)

func newISA(name string, lanes int) isa {
	if lanes == 8 {
		tailMasks = asm.GLOBL("tailMasks", asm.RODATA|asm.NOPTR)
		for i := range 8 {
			asm.DATA(8*i, op.U64(uint64(math.MaxUint64)*uint64(1-i/4)))
		}
	}
	return isa{name, lanes}
}

func (s isa) wide() bool { return s.lanes == 16 }
func (s isa) bytes() int { return 4 * s.lanes }

// v returns vector register i. Under AVX2, register 15 holds the tail mask wherever one is set.
func (s isa) v(i int) reg.Register {
	if s.wide() {
		return reg.Vector.Lookup(reg.Index(i), reg.S512)
	}
	if i > 15 {
		panic("AVX2 has 16 registers")
	}
	return reg.Vector.Lookup(reg.Index(i), reg.S256)
}

// xmm returns the lower half of vector register i.
func xmm(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), reg.S128) }

// bitsConstant returns a memory operand with the same bits in every lane.
func bitsConstant(bits uint32) op.Mem { return wideConstant(uint64(bits)<<32 | uint64(bits)) }

// wideConstant is bitsConstant for lanes of 64 bits.
func wideConstant(bits uint64) op.Mem {
	if _, known := constants[bits]; !known {
		constants[bits] = asm.GLOBL(fmt.Sprintf("lanes%016x", bits), asm.RODATA|asm.NOPTR)
		for i := range 8 {
			asm.DATA(8*i, op.U64(bits))
		}
	}
	return constants[bits]
}

func constant(value float32) op.Mem { return bitsConstant(math.Float32bits(value)) }

// setMask makes masked loads and stores touch the first count lanes only. It destroys count.
func (s isa) setMask(count reg.GPVirtual) {
	scratch := asm.GP64()
	if s.wide() {
		asm.MOVQ(op.I32(-1), scratch)
		asm.BZHIQ(count, scratch, scratch)
		asm.KMOVW(scratch.As32(), reg.K1)
		return
	}
	asm.LEAQ(tailMasks, scratch)
	asm.NEGQ(count)
	asm.VMOVUPS(op.Mem{Base: scratch, Index: count, Scale: 4, Disp: 32}, s.v(15))
}

// load reads a vector. Lanes outside the mask become 0, and their memory is not touched.
func (s isa) load(from op.Mem, to reg.Register, masked bool) {
	switch {
	case !masked:
		asm.VMOVUPS(from, to)
	case s.wide():
		asm.VMOVUPS_Z(from, reg.K1, to)
	default:
		asm.VMASKMOVPS(from, s.v(15), to)
	}
}

func (s isa) store(from reg.Register, to op.Mem, masked bool) {
	switch {
	case !masked:
		asm.VMOVUPS(from, to)
	case s.wide():
		asm.VMOVUPS(from, reg.K1, to)
	default:
		asm.VMASKMOVPS(from, s.v(15), to)
	}
}

// Predicates of VCMPPS. The negated ones hold for NaN, so that a NaN is kept and noticed.
const (
	equal      = 0x00
	less       = 0x01
	unordered  = 0x03
	notLess    = 0x15
	notAtMost  = 0x16
	signBitOff = 0x7fffffff
)

// keepWhere sets to = value where `left predicate right` holds, and 0 elsewhere. It destroys left.
func (s isa) keepWhere(left reg.Register, predicate uint8, right, value op.Op, to reg.Register) {
	if s.wide() {
		asm.VCMPPS(op.U8(predicate), right, left, reg.K2)
		asm.VMOVUPS_Z(value, reg.K2, to)
		return
	}
	asm.VCMPPS(op.U8(predicate), right, left, left)
	asm.VANDPS(value, left, to)
}

// jumpIfAnywhere goes to a label if `left predicate right` holds in some lane. It destroys left.
func (s isa) jumpIfAnywhere(left reg.Register, predicate uint8, right op.Op, label string) {
	if s.wide() {
		asm.VCMPPS(op.U8(predicate), right, left, reg.K2)
		asm.KORTESTW(reg.K2, reg.K2)
	} else {
		asm.VCMPPS(op.U8(predicate), right, left, left)
		asm.VTESTPS(left, left)
	}
	asm.JNZ(op.LabelRef(label))
}

// begin starts a function whose pointer arguments do not escape.
func begin(name, signature string) {
	asm.TEXT(name, asm.NOSPLIT, signature)
	asm.Pragma("noescape")
}

func end() {
	asm.VZEROUPPER()
	asm.RET()
}

func argument(name string) reg.GPVirtual {
	r := asm.GP64()
	asm.Load(asm.Param(name), r)
	return r
}

// inMemory returns an argument where it lies, for one that is not worth a register.
func inMemory(name string) op.Mem {
	resolved, err := asm.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}
