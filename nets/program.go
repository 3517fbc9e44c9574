package nets

import (
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/gridtruth/gridtruth/internal/simd"
)

// kernel computes the window of out from the windows of its operands.
type kernel func(out *buffer, in []*buffer)

// instruction computes out by its kernel. One that has only an operation cannot run until fused gives it a chain.
type instruction struct {
	run   kernel
	out   *buffer
	in    []*buffer
	chain *simd.Chain

	operation simd.Operation // of one without a kernel
	parts     program        // the steps that a chain stands for, each with a chain of its own
	inPlace   bool
}

// program is a compiled graph: instructions in an order in which operands come first.
type program []instruction

// run reports whether a step met a NaN to which a zero rule might apply.
func (p program) run() (undefined bool) {
	for i := range p {
		if step := &p[i]; step.chain == nil {
			step.run(step.out, step.in)
		} else if step.chain.Run(step.out.rows.count * step.out.cols) {
			undefined = true
		}
	}
	return undefined
}

// runWithZeroRules runs chains a step at a time, and applies zeroRules after each.
func (p program) runWithZeroRules() {
	for i, step := range p {
		if step.parts != nil {
			step.parts.runWithZeroRules()
		} else if p[i : i+1].run() {
			isZero, result, x, y := zeroRules[step.operation], step.out.window(), step.in[0].data, step.in[1].data
			for k := range result {
				if isZero(x[k], y[k]) {
					result[k] = 0
				}
			}
		}
	}
}

// uses reports whether the program reads or writes a buffer.
func (p program) uses(b *buffer) bool {
	return slices.ContainsFunc(p, func(step instruction) bool {
		return step.out == b || slices.Contains(step.in, b) || step.parts.uses(b)
	})
}

// compile returns the program for those ancestors of outputs that no earlier program computes.
// With keep, inner values have room for every row, so that later programs can read them.
// It panics on an operation that it does not know.
func (g *graph) compile(keep bool, outputs ...*gorgonia.Node) program {
	var p program
	var byproducts []*buffer
	var visit func(*gorgonia.Node) *buffer
	visit = func(node *gorgonia.Node) *buffer {
		if known := g.buffers[node]; known != nil {
			return known
		}
		operands := g.operands(node)
		in := make([]*buffer, len(operands))
		out := &buffer{cols: width(node)}
		for i, operand := range operands {
			if !operand.IsScalar() {
				in[i] = visit(operand)
				out.rows = in[i].rows
			}
		}
		for i, operand := range operands {
			if operand.IsScalar() { // a constant in one of gorgonia's derivatives
				in[i] = &buffer{data: simd.Alloc(out.rows.block * out.cols), rows: out.rows, cols: out.cols}
				fill(in[i].data, operand.Value().Data().(float32))
			}
		}
		g.buffers[node] = out
		switch op := node.Op().(type) {
		case *fusedOp:
			if out.rows = op.rows; op.run == nil {
				in[0].byproducts[op.byproduct], byproducts = out, append(byproducts, out)
			} else {
				p = append(p, instruction{run: op.run, out: out, in: in, inPlace: op.inPlace})
			}
		default:
			p = append(p, nativeInstruction(op, out, in))
		}
		return out
	}
	for _, output := range outputs {
		b := visit(output)
		b.stride = b.cols
	}
	for _, b := range byproducts {
		b.allocate(keep)
	}
	for _, step := range p {
		if step.inPlace {
			step.out.data, step.out.stride = step.in[0].data, step.in[0].stride
		} else {
			step.out.allocate(keep)
		}
	}
	return p
}

// allocate makes room for every row of an output or of a value that is kept, and otherwise for a window.
func (b *buffer) allocate(keep bool) {
	rows := b.rows.block
	if keep || b.stride > 0 {
		rows, b.stride = b.rows.capacity, b.cols
	}
	b.data = simd.Alloc(rows * b.cols)
}
