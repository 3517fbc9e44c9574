package nets

import (
	"fmt"
	"strings"

	"gorgonia.org/gorgonia"

	"github.com/gridtruth/gridtruth/internal/simd"
)

// kernel computes the window of out from the windows of its operands.
type kernel func(out *buffer, in []*buffer)

type instruction struct {
	run kernel
	out *buffer
	in  []*buffer
}

// program is a compiled graph: instructions in an order in which operands come first.
type program []instruction

func (p program) run() {
	for i := range p {
		p[i].run(p[i].out, p[i].in)
	}
}

// compile returns the program for those ancestors of outputs that no earlier program computes.
// With keep, inner values have room for every row, so that later programs can read them.
// It panics on an operation that it does not know.
func (g *graph) compile(keep bool, outputs ...*gorgonia.Node) program {
	var p program
	var visit func(*gorgonia.Node) *buffer
	visit = func(node *gorgonia.Node) *buffer {
		if known := g.buffers[node]; known != nil {
			return known
		}
		step := instruction{out: &buffer{cols: node.Shape()[1]}}
		for operands := g.expressions.From(node.ID()); operands.Next(); {
			step.in = append(step.in, visit(operands.Node().(*gorgonia.Node)))
		}
		if op, fused := node.Op().(*fusedOp); fused {
			step.run, step.out.rows = op.run, op.rows
		} else {
			step.run, step.out.rows = nativeKernel(node.Op()), step.in[0].rows
		}
		g.buffers[node] = step.out
		p = append(p, step)
		return step.out
	}
	for _, output := range outputs {
		b := visit(output)
		b.stride = b.cols
	}
	for _, step := range p {
		rows := step.out.rows.block
		if keep || step.out.stride > 0 {
			rows, step.out.stride = step.out.rows.capacity, step.out.cols
		}
		step.out.data = simd.Alloc(rows * step.out.cols)
	}
	return p
}

func unary(run func(dst, x []float32)) kernel {
	return func(out *buffer, in []*buffer) { run(out.window(), in[0].rest()) }
}

func binary(run func(dst, x, y []float32)) kernel {
	return func(out *buffer, in []*buffer) { run(out.window(), in[0].rest(), in[1].rest()) }
}

// nativeKernels runs gorgonia's own element-wise operations, by the first word of their String.
var nativeKernels = map[string]kernel{
	"+":          binary(simd.Add),
	"-":          binary(simd.Sub),
	"⊙":          binary(simd.Mul),
	"==":         binary(simd.Equal),
	"MinBetween": binary(simd.Min),
	"MaxBetween": binary(simd.Max),
	"exp":        unary(simd.Exp),
	"neg":        unary(func(dst, x []float32) { simd.Scale(dst, x, -1) }),
}

func nativeKernel(op gorgonia.Op) kernel {
	name, _, _ := strings.Cut(op.String(), " ")
	run, known := nativeKernels[name]
	if !known {
		panic(fmt.Sprintf("nets: no kernel for gorgonia's operation %v", op))
	}
	return run
}
