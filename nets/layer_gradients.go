package nets

import (
	"gorgonia.org/gorgonia"

	"github.com/gridtruth/gridtruth/internal/simd"
)

// A layer's gradients are one operation, whose result is the weight's and whose byproducts are these.
// It overwrites the gradient of the layer's output. Its sums over the rows start afresh in the first
// window, and grow in later ones.
const (
	ofBias = iota
	ofInput
)

// denseGradients returns the gradients of x, of the weight and of the bias, from that of y = f(x·weight + bias):
//
//	δ = grad ⊙ f′, and then δ·weightᵀ, xᵀ·δ and 1ᵀ·δ
func (l *layerOps) denseGradients(f simd.Activation, grad, y, x, weight *gorgonia.Node) gorgonia.Nodes {
	inputs, outputs := width(x), width(y)
	head, panel := simd.NewHead(inputs, outputs), simd.Alloc(simd.PanelSize(outputs))
	spare := simd.Alloc(simd.SpareSize(inputs, l.rows.block))
	var transposedSums []float32
	if outputs < 8 && inputs > outputs { // too few columns to fill a vector
		transposedSums = simd.Alloc(inputs * outputs)
	}
	run := func(out *buffer, in []*buffer) {
		delta, x, weight, rows := in[0].window(), in[2].window(), in[3].data, l.rows.count
		f.Slope(delta, in[1].window(), l.sums(out.byproducts[ofBias]), rows)
		switch ofX := out.byproducts[ofInput]; {
		case ofX == nil: // x is the features
		case head != nil:
			head.Gradients(l.sums(out), ofX.window(), weight, x, delta, rows)
			return
		default:
			var p simd.Product // see multiply
			p.C, p.A, p.B = ofX.window(), delta, weight
			p.Rows, p.Cols, p.Depth, p.ARow, p.ACol = rows, inputs, outputs, outputs, 1
			p.RunTransposed(panel)
		}
		if transposedSums == nil {
			l.addCrossProduct(out.data, x, delta, inputs, outputs, spare)
			return
		}
		l.addCrossProduct(transposedSums, delta, x, outputs, inputs, nil)
		simd.Transpose(out.data, transposedSums, outputs, inputs)
	}
	all := fusedOp{name: "denseGradients", rows: fixedAxis(inputs), cols: outputs, run: run}.on(grad, y, x, weight)
	return gorgonia.Nodes{
		byproduct(all, ofInput, l.rows, inputs), all, byproduct(all, ofBias, fixedAxis(1), outputs),
	}
}

// lookupGradients is denseGradients for lookup, whose inputs have no gradient.
func (l *layerOps) lookupGradients(f simd.Activation, grad, y, weight *gorgonia.Node) gorgonia.Nodes {
	outputs := width(y)
	total := simd.Alloc(outputs)
	run := func(out *buffer, in []*buffer) {
		delta, y, bias := in[0].window(), in[1].window(), l.sums(out.byproducts[ofBias])
		switch {
		case l.standardized != nil:
			f.Slope(delta, y, bias, l.rows.count)
			l.standardized.addOuters(l.sums(out), delta, total, l.window())
		case l.sparse != nil:
			f.Slope(delta, y, bias, l.rows.count)
			l.sparse.AddOuters(l.sums(out), delta, l.window(), outputs)
		default:
			f.AddSlopes(l.rowSums(out), delta, y, bias, l.window())
		}
	}
	all := fusedOp{name: "lookupGradients", rows: fixedAxis(weight.Shape()[0]), cols: outputs, run: run}.on(grad, y)
	return gorgonia.Nodes{all, byproduct(all, ofBias, fixedAxis(1), outputs)}
}

// sums returns a sum over the rows, as of the windows before this one.
func (l *layerOps) sums(b *buffer) []float32 {
	if l.rows.from == 0 {
		clear(b.data)
	}
	return b.data
}

// rowSums is sums for a one-hot layer's weight, of which a batch writes only its own rows.
func (l *layerOps) rowSums(b *buffer) []float32 {
	if l.rows.from > 0 {
		return b.data
	}
	if len(l.written) > 0 {
		simd.ClearRows(b.data, l.written, b.cols)
	} else {
		clear(b.data)
	}
	if l.ownsGrad {
		l.written = append(l.written[:0], l.observations...)
	}
	return b.data
}

// addCrossProduct adds the window's xᵀ·y to a sum over the rows.
func (l *layerOps) addCrossProduct(sums, x, y []float32, xCols, yCols int, spare []float32) {
	var p simd.Product // see multiply
	p.C, p.A, p.B, p.Spare = sums, x, y, spare
	p.Rows, p.Cols, p.Depth, p.ARow, p.ACol = xCols, yCols, l.rows.count, 1, xCols
	if l.rows.from > 0 {
		p.Start, p.StartStride = sums, yCols
	}
	p.Run()
}
