package nets

import (
	"fmt"
	"math"
	"strings"

	"gorgonia.org/gorgonia"

	"github.com/gridtruth/gridtruth/internal/simd"
)

// chained and nativeKernels run gorgonia's own element-wise operations, by the first word of their String.
var chained = map[string]simd.Operation{
	"+": simd.Add, "-": simd.Sub, "⊙": simd.Mul, "÷": simd.Div,
	"==": simd.Equal, "<": simd.Less, "MinBetween": simd.Min, "MaxBetween": simd.Max,
	"neg": simd.Neg, "abs": simd.Abs, "exp": simd.Exponential,
}

var nativeKernels = map[string]kernel{
	"^":        eachPair(math.Pow),
	"<=":       eachPair(atMost),
	"sign":     each(func(x float64) float64 { return less(0, x) - less(x, 0) }),
	"sqrt":     each(math.Sqrt),
	"ln":       each(math.Log),
	"expm1":    each(math.Expm1), // gorgonia writes it in the derivative of a Pow whose exponent is an Exp
	"tanh":     unary(simd.Tanh.Apply),
	"sigmoid":  each(sigmoid),
	"softplus": each(softplus),
}

// zeroRules says where an operation gives 0 in place of floating point's NaN.
var zeroRules = map[simd.Operation]func(x, y float32) bool{
	simd.Mul: func(x, y float32) bool { return x == 0 || y == 0 },
	simd.Div: func(x, _ float32) bool { return x == 0 },
	simd.Sub: func(x, y float32) bool { return x == y },
}

func nativeInstruction(op gorgonia.Op, out *buffer, in []*buffer) instruction {
	name, _, _ := strings.Cut(op.String(), " ")
	operation, chains := chained[name]
	if !chains && nativeKernels[name] == nil {
		panic(fmt.Sprintf("nets: no kernel for gorgonia's operation %v", op))
	}
	return instruction{run: nativeKernels[name], operation: operation, out: out, in: in}
}

func unary(run func(dst, x []float32)) kernel {
	return func(out *buffer, in []*buffer) { run(out.window(), in[0].window()) }
}

func each(f func(x float64) float64) kernel {
	return unary(func(dst, x []float32) {
		for i := range dst {
			dst[i] = float32(f(float64(x[i])))
		}
	})
}

func eachPair(f func(x, y float64) float64) kernel {
	return func(out *buffer, in []*buffer) {
		dst, x, y := out.window(), in[0].window(), in[1].window()
		for i := range dst {
			dst[i] = float32(f(float64(x[i]), float64(y[i])))
		}
	}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func less(x, y float64) float64   { return indicator(x < y) }
func atMost(x, y float64) float64 { return indicator(x <= y) }
func sigmoid(x float64) float64   { return 1 / (1 + math.Exp(-x)) }
func softplus(x float64) float64  { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }

func stopGradient(rows *axis, x *gorgonia.Node) *gorgonia.Node {
	return fusedOp{
		name: "stopGradient", rows: rows, cols: width(x),
		run: unary(func(dst, x []float32) { copy(dst, x) }),
	}.on(x)
}

// choose is then where condition is not 0, and otherwise elsewhere. No gradient may flow through condition.
func choose(rows *axis, condition, then, otherwise *gorgonia.Node) *gorgonia.Node {
	return fusedOp{
		name: "choose", rows: rows, cols: width(then),
		run: func(out *buffer, in []*buffer) {
			dst, then, otherwise := out.window(), in[1].window(), in[2].window()
			for i, condition := range in[0].window() {
				dst[i] = otherwise[i]
				if condition != 0 {
					dst[i] = then[i]
				}
			}
		},
		derivative: func(_ gorgonia.Nodes, _, grad *gorgonia.Node) gorgonia.Nodes {
			zero := fusedOp{name: "zero", rows: rows, cols: width(grad), run: func(*buffer, []*buffer) {}}.on(grad)
			return gorgonia.Nodes{zero, choose(rows, condition, grad, zero), choose(rows, condition, zero, grad)}
		},
	}.on(condition, then, otherwise)
}
