package simd

// A network's last layer, its head, mostly has one output or four. That is too few to fill a vector, so it has
// kernels of its own, with the same results as Product.
type headKernels struct {
	leastRows int // that forward takes
	forward   func(y, x, weight, bias *float32, rows, inputs int)
	gradients func(ofWeight, ofX, weight, x, delta *float32, rows, inputs int)
}

// Head is a layer that has those kernels.
type Head struct {
	headKernels
	inputs, outputs int
}

// NewHead returns nil unless a layer of this shape has kernels of its own.
func NewHead(inputs, outputs int) *Head {
	kernels, exist := active.heads[outputs]
	if !exist || inputs%32 != 0 {
		return nil
	}
	return &Head{kernels, inputs, outputs}
}

// Forward sets y = x·weight + bias. It does nothing, and reports false, for a nil head or too few rows.
func (h *Head) Forward(y, x, weight, bias []float32, rows int) bool {
	if h == nil || rows < h.leastRows {
		return false
	}
	_, _, _, _ = y[rows*h.outputs-1], x[rows*h.inputs-1], weight[h.inputs*h.outputs-1], bias[h.outputs-1]
	h.forward(&y[0], &x[0], &weight[0], &bias[0], rows, h.inputs)
	return true
}

// Gradients adds xᵀ·delta to ofWeight, and sets ofX = delta·weightᵀ.
func (h *Head) Gradients(ofWeight, ofX, weight, x, delta []float32, rows int) {
	weights, inputs := h.inputs*h.outputs, rows*h.inputs
	_, _, _, _, _ = ofWeight[weights-1], weight[weights-1], ofX[inputs-1], x[inputs-1], delta[rows*h.outputs-1]
	h.gradients(&ofWeight[0], &ofX[0], &weight[0], &x[0], &delta[0], rows, h.inputs)
}
