package nets

import (
	"gorgonia.org/gorgonia"

	"github.com/gridtruth/gridtruth/internal/simd"
)

// Activation is a hidden layer's nonlinearity.
type Activation string

// The activations.
const (
	Tanh     Activation = "tanh"
	ReLU     Activation = "relu"
	identity Activation = ""
)

var activations = map[Activation]simd.Activation{Tanh: simd.Tanh, ReLU: simd.ReLU, identity: simd.Identity}

// layerOps builds the operations of a network, whose rows are observations.
type layerOps struct {
	rows         *axis
	observations []int32       // by row
	sparse       *Sparse       // the observations' inputs, for lookup; nil if they are one-hot
	standardized *Standardized // read in place of those, if set

	ownsGrad bool    // see MLP.OwnGrad
	written  []int32 // while it does, the observations of the last Backward
}

func (l *layerOps) window() []int32 { return l.observations[l.rows.from:][:l.rows.count] }

// features is the rows' inputs, out of a table with one row an observation.
func (l *layerOps) features(table *gorgonia.Node) *gorgonia.Node {
	return fusedOp{name: "features", rows: l.rows, cols: width(table), run: func(out *buffer, in []*buffer) {
		gatherRows(out.window(), in[0].data, l.window(), out.cols)
	}}.on(table)
}

// dense is activation(x·weight + bias).
func (l *layerOps) dense(activation Activation, x, weight, bias *gorgonia.Node) *gorgonia.Node {
	f, head := activations[activation], simd.NewHead(width(x), width(weight))
	return fusedOp{
		name: "dense " + string(activation), rows: l.rows, cols: width(weight),
		run: func(out *buffer, in []*buffer) {
			y, x, weight, bias := out.window(), in[0].window(), in[1].data, in[2].data
			if !head.Forward(y, x, weight, bias, l.rows.count) {
				multiply(y, x, weight, bias, 0, l.rows.count, in[0].cols, out.cols)
			}
			f.Apply(y, y)
		},
		derivative: func(_ gorgonia.Nodes, out, grad *gorgonia.Node) gorgonia.Nodes {
			return l.denseGradients(f, grad, out, x, weight)
		},
	}.on(x, weight, bias)
}

// lookup is dense for one-hot or sparse inputs: it reads only the rows of the weight that count.
func (l *layerOps) lookup(activation Activation, weight, bias *gorgonia.Node) *gorgonia.Node {
	f, shifted := activations[activation], simd.Alloc(width(weight))
	return fusedOp{
		name: "lookup " + string(activation), rows: l.rows, cols: width(weight),
		run: func(out *buffer, in []*buffer) {
			y, weight, bias := out.window(), in[0].data, in[1].data
			switch {
			case l.standardized != nil:
				l.standardized.multiply(y, weight, bias, shifted, l.window(), l.rows.from == 0)
			case l.sparse != nil:
				l.sparse.Multiply(y, weight, bias, l.window())
			default:
				f.LookUp(y, weight, bias, l.window())
				return
			}
			f.Apply(y, y)
		},
		derivative: func(_ gorgonia.Nodes, out, grad *gorgonia.Node) gorgonia.Nodes {
			return l.lookupGradients(f, grad, out, weight)
		},
	}.on(weight, bias)
}

// timesSlope is x times the activation's slope where its output is y.
func (l *layerOps) timesSlope(activation Activation, x, y *gorgonia.Node) *gorgonia.Node {
	if activation == identity {
		return x
	}
	f, unusedSums := activations[activation], simd.Alloc(width(x))
	return fusedOp{
		name: "slope " + string(activation), rows: l.rows, cols: width(x), inPlace: true,
		run: func(out *buffer, in []*buffer) { f.Slope(out.window(), in[1].window(), unusedSums, l.rows.count) },
	}.on(x, y)
}

// plusProduct is sum + x·weight.
func (l *layerOps) plusProduct(sum, x, weight *gorgonia.Node) *gorgonia.Node {
	return fusedOp{name: "plusProduct", rows: l.rows, cols: width(weight), run: func(out *buffer, in []*buffer) {
		multiply(out.window(), in[1].window(), in[2].data, in[0].window(), out.cols, l.rows.count, in[1].cols, out.cols)
	}}.on(sum, x, weight)
}

// multiply sets dst = start + x·weight, where x is rows × depth and weight is depth × cols.
func multiply(dst, x, weight, start []float32, startStride, rows, depth, cols int) {
	var p simd.Product // a literal would be built aside and copied, which stalls the processor
	p.C, p.A, p.B, p.Start, p.StartStride = dst, x, weight, start, startStride
	p.Rows, p.Cols, p.Depth, p.ARow, p.ACol = rows, cols, depth, depth, 1
	p.Run()
}

func gatherRows(dst, table []float32, rows []int32, cols int) {
	for i, row := range rows {
		if cols == 2 { // coordinates, too short to be worth a call
			*(*[2]float32)(dst[2*i:]) = [2]float32(table[2*int(row):])
			continue
		}
		copy(dst[i*cols:][:cols], table[int(row)*cols:])
	}
}
