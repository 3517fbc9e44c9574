package nets

import (
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/gridtruth/gridtruth/internal/simd"
)

// blockRows is how many rows go through all layers together, so that they stay in cache.
const blockRows = 96

// Sparse is a table of features without its zeros. Networks may share one.
type Sparse = simd.Sparse

// Compress returns a table of features, each row width long, as a Sparse one. It returns nil if too few
// are 0 for that to be faster.
func Compress(features []float32, width int) *Sparse { return simd.Compress(features, width) }

// Inputs is what a network sees of each observation. With no table, observation i is the one-hot vector i.
type Inputs struct {
	Features []float32 // [observation][Shape.Inputs]; the caller may change them between batches
	Sparse   *Sparse   // if set, it is read in place of Features, with the same results
	Actions  []int32   // by observation: outputs from this one on are Masked; nil to mask none

	Standardized *Standardized // if set, it is read in place of the other tables
}

// MLP runs a multilayer perceptron on a batch of observations. A row's output never depends on
// the other rows. No method allocates, and a returned slice lasts until that method's next call.
type MLP struct {
	Shape
	Params []float32 // the caller's, and the caller may change them between calls
	Grad   []float32 // the caller's; Backward overwrites it

	inputs      Inputs
	ops         layerOps
	actions     []int32 // nil if no output is masked
	consecutive []int32 // ForwardAll's batch

	graph   *graph
	layers  gorgonia.Nodes // the features (nil if one-hot or sparse), then each layer's output
	weights gorgonia.Nodes

	forward, backward, tangent program
	output, seed, pushed       *buffer
	direction                  []float32 // the v of J·v, laid out like Params
}

// NewMLP compiles a network for batches of up to capacity rows. params and grad have
// shape.Size() entries; grad is nil for a network that only runs forward.
func NewMLP(shape Shape, inputs Inputs, params, grad []float32, capacity int) *MLP {
	gorgoniaLock.Lock()
	defer gorgoniaLock.Unlock()
	m := &MLP{Shape: shape, Params: params, Grad: grad, inputs: inputs, graph: newGraph()}
	m.consecutive = make([]int32, capacity)
	if slices.ContainsFunc(inputs.Actions, func(n int32) bool { return int(n) < shape.Outputs }) {
		m.actions = inputs.Actions
	}
	m.ops.rows = &axis{capacity: capacity, nominal: nominalObservations, block: min(capacity, blockRows)}
	m.ops.sparse, m.ops.standardized = inputs.Sparse, inputs.Standardized

	var x *gorgonia.Node // nil for one-hot and sparse inputs
	if inputs.Features != nil && inputs.Sparse == nil && inputs.Standardized == nil {
		table, b := m.graph.input(fixedAxis(len(inputs.Features)/shape.Inputs), shape.Inputs)
		b.data = inputs.Features
		x = m.ops.features(table)
	}
	weights := m.leaves(params)
	layers := gorgonia.Nodes{x}
	for i := range len(shape.Hidden) + 1 {
		layers = append(layers, m.layer(m.activation(i), layers[i], weights[2*i], weights[2*i+1]))
	}
	output := layers[len(layers)-1]
	m.forward = m.graph.compile(grad != nil, output)
	m.output = m.graph.buffers[output]
	if grad == nil {
		return m
	}

	var seed *gorgonia.Node
	seed, m.seed = m.graph.allocated(m.ops.rows, shape.Outputs)
	gradients := pullBack(output, seed, weights)
	m.backward = m.graph.compile(false, gradients...)
	for i, layer := range shape.Layers(grad) {
		m.graph.buffers[gradients[2*i]].data, m.graph.buffers[gradients[2*i+1]].data = layer.Weight, layer.Bias
	}
	m.layers, m.weights, m.ops.written = layers, weights, make([]int32, 0, capacity)
	return m
}

func (m *MLP) activation(layer int) Activation {
	if layer == len(m.Hidden) {
		return identity
	}
	return m.Activation
}

func (m *MLP) layer(activation Activation, x, weight, bias *gorgonia.Node) *gorgonia.Node {
	if x == nil {
		return m.ops.lookup(activation, weight, bias)
	}
	return m.ops.dense(activation, x, weight, bias)
}

// leaves returns inputs that read a flat vector: each layer's weight, then its bias.
func (m *MLP) leaves(flat []float32) (nodes gorgonia.Nodes) {
	for _, layer := range m.Layers(flat) {
		for _, tensor := range [][]float32{layer.Weight, layer.Bias} {
			node, b := m.graph.input(fixedAxis(len(tensor)/layer.Out), layer.Out)
			b.data = tensor
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// run runs a program on each block of the batch.
func (m *MLP) run(p program) {
	rows := m.ops.rows
	for rows.from = 0; rows.from < len(m.ops.observations); rows.from += rows.block {
		rows.count = min(rows.block, len(m.ops.observations)-rows.from)
		p.run()
	}
}

func (m *MLP) batchOf(b *buffer) []float32 { return b.data[:len(m.ops.observations)*m.Outputs] }

// Width implements Network.
func (m *MLP) Width() int { return m.Outputs }

// Parameters implements Network.
func (m *MLP) Parameters() (params, grad []float32) { return m.Params, m.Grad }

// Frozen returns a network that only runs forward, on its own copy of the present weights.
// Copy into its Params to bring it up to date.
func (m *MLP) Frozen() *MLP {
	params := simd.Alloc(len(m.Params))
	copy(params, m.Params)
	return NewMLP(m.Shape, m.inputs, params, nil, m.Capacity())
}

// Capacity returns the most rows that Forward takes.
func (m *MLP) Capacity() int { return m.ops.rows.capacity }

// Forward returns a row of outputs for each observation. Backward and Tangent refer to this
// batch, so until they are done neither observations nor Params may change.
func (m *MLP) Forward(observations []int32) []float32 {
	m.ops.observations = observations
	m.run(m.forward)
	outputs := m.batchOf(m.output)
	m.setMasked(outputs, Masked)
	return outputs
}

func (m *MLP) setMasked(batch []float32, value float32) {
	if m.actions != nil {
		mask(batch, m.Outputs, m.ops.observations, m.actions, value)
	}
}

// Backward sets Grad = Jᵀu, where J is the Jacobian of the last Forward's outputs, which must
// have had at least one row. u has their shape, and counts for nothing where they are Masked.
func (m *MLP) Backward(u []float32) {
	simd.Flush(m.batchOf(m.seed), u)
	m.setMasked(m.batchOf(m.seed), 0)
	m.run(m.backward)
}

// OwnGrad promises, until it is called with false, that only Backward writes to Grad. A one-hot layer then
// clears just the rows that it last wrote, so whatever else is written to Grad would stay in the gradient.
func (m *MLP) OwnGrad(owns bool) { m.ops.ownsGrad, m.ops.written = owns, m.ops.written[:0] }

// Tangent returns J·v, how the last Forward's outputs change as Params move along v.
// Its first call compiles it.
func (m *MLP) Tangent(v []float32) []float32 {
	if m.direction == nil {
		m.compileTangent()
	}
	copy(m.direction, v)
	m.run(m.tangent)
	return m.batchOf(m.pushed)
}

// compileTangent applies the product rule to each layer: d(x·W + b) = x·dW + db + dx·W.
func (m *MLP) compileTangent() {
	gorgoniaLock.Lock()
	defer gorgoniaLock.Unlock()
	m.direction = simd.Alloc(m.Size())
	directions := m.leaves(m.direction)
	var change *gorgonia.Node
	for i, x := range m.layers[:len(m.layers)-1] {
		sum := m.layer(identity, x, directions[2*i], directions[2*i+1])
		if i > 0 {
			sum = m.ops.plusProduct(sum, change, m.weights[2*i])
		}
		change = m.ops.timesSlope(m.activation(i), sum, m.layers[i+1])
	}
	m.tangent = m.graph.compile(false, change)
	m.pushed = m.graph.buffers[change]
}

// ForwardAll implements Batched.
func (m *MLP) ForwardAll(count int, visit func(first int, outputs []float32)) {
	forwardAll(m, m.consecutive, count, visit)
}
