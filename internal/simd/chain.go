package simd

import (
	"math"
	"unsafe"
)

// Operation is an element-wise step that a Chain can hold.
type Operation = int

// The operations, in the order of the generator's. A comparison gives 1 or 0.
const (
	Sub Operation = iota
	Mul
	Div
	Add
	Min // y if y < x, and otherwise x
	Max // y if y > x, and otherwise x
	Equal
	Less
	Neg
	Abs
	Exponential // as Exp
)

type chainStep = struct {
	operation int
	dst, x, y *float32
}

// chainBlock is how many entries go through all steps together, so that they stay in the first-level cache.
const chainBlock = 256

// Chain is element-wise steps on fixed slices, which one kernel call runs. On a minibatch, a call for
// each step would cost more than the arithmetic.
type Chain struct {
	steps    []chainStep
	capacity int // the length of the shortest slice
}

// Append adds the step dst[i] = operation(x[i], y[i]). A unary one ignores the entries of y.
func (c *Chain) Append(operation Operation, dst, x, y []float32) {
	if len(c.steps) == 0 {
		c.capacity = len(dst)
	}
	c.capacity = min(c.capacity, len(dst), len(x), len(y))
	c.steps = append(c.steps, chainStep{operation, &dst[0], &x[0], &y[0]})
}

// Run takes each step on the first count entries. It reports whether a Sub, Mul or Div gave a NaN.
func (c *Chain) Run(count int) (undefined bool) {
	if count > c.capacity {
		panic("simd: a chain's slices are too short")
	}
	for from := 0; from < count; from += chainBlock {
		undefined = active.chain(c.steps, from, min(chainBlock, count-from)) || undefined
	}
	return undefined
}

func plainChain(steps []chainStep, from, count int) (undefined bool) {
	part := func(first *float32) []float32 { return unsafe.Slice(first, from+count)[from:] }
	for _, step := range steps {
		dst := part(step.dst)
		plainStep(step.operation, dst, part(step.x), part(step.y))
		undefined = undefined || step.operation <= Div && plainHasNaN(dst)
	}
	return undefined
}

func plainStep(operation Operation, dst, x, y []float32) {
	for i := range dst {
		switch x, y := x[i], y[i]; operation {
		case Sub:
			dst[i] = x - y
		case Mul:
			dst[i] = x * y
		case Div:
			dst[i] = x / y
		case Add:
			dst[i] = x + y
		case Min:
			dst[i] = pick(y < x, y, x)
		case Max:
			dst[i] = pick(y > x, y, x)
		case Equal:
			dst[i] = pick(x == y, 1, 0)
		case Less:
			dst[i] = pick(x < y, 1, 0)
		case Neg:
			dst[i] = -x
		case Abs:
			dst[i] = float32(math.Abs(float64(x)))
		case Exponential:
			dst[i] = plainExp(x)
		}
	}
}
