package nets

import (
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/gridtruth/gridtruth/internal/simd"
)

// The row counts in gorgonia's shapes. The compiled programs take any number up to a capacity.
const nominalObservations, nominalSamples = 5, 11

// Loss is the mean over a batch of an expression in networks' outputs. The networks run once
// for each distinct observation, and the rest once for each sample.
//
// Write the expression from Output and Column, call Compile once, and then Forward and
// Backward for each batch. Those two allocate nothing.
type Loss struct {
	graph         *graph
	rows, samples *axis
	actions       int
	distinct      *Distinct
	rowOf         []int32 // by sample: its observation's row
	entryOf       []int32 // by sample: row·actions + action

	networks          []lossNetwork
	forward, backward program
	share             Column // each sample's weight in the mean
	ones              []float32
}

type lossNetwork struct {
	*MLP
	node             *gorgonia.Node
	output, gradient *buffer
}

// NewLoss starts a loss for batches of up to capacity samples, in a world with this many
// observations and actions.
func NewLoss(capacity, observations, actions int) *Loss {
	rows := min(capacity, observations)
	l := &Loss{
		graph:    newGraph(),
		rows:     &axis{capacity: rows, block: rows, nominal: nominalObservations},
		samples:  &axis{capacity: capacity, block: capacity, nominal: nominalSamples},
		actions:  actions,
		distinct: NewDistinct(observations, capacity),
		rowOf:    make([]int32, capacity),
		entryOf:  make([]int32, capacity),
		ones:     slices.Repeat([]float32{1}, capacity),
	}
	l.share = l.Column()
	return l
}

// Output is a network's outputs, with a row for each distinct observation. Call it once for a
// network, whose capacity must hold the distinct observations of any batch.
func (l *Loss) Output(network *MLP) Expr {
	gorgoniaLock.Lock()
	defer gorgoniaLock.Unlock()
	node, b := l.graph.input(l.rows, network.Outputs)
	l.networks = append(l.networks, lossNetwork{MLP: network, node: node, output: b})
	return Expr{l, node, l.rows}
}

// Column adds an input.
func (l *Loss) Column() Column {
	gorgoniaLock.Lock()
	defer gorgoniaLock.Unlock()
	node, b := l.graph.allocated(l.samples, 1)
	return Column{Expr{l, node, l.samples}, b.data}
}

// Columns adds an input for each of its arguments.
func (l *Loss) Columns(columns ...*Column) {
	for _, column := range columns {
		*column = l.Column()
	}
}

// Compile has gorgonia differentiate the mean of bySample. Values and Mean can then read it,
// any expression that it is built from, and those that are also listed.
func (l *Loss) Compile(bySample Expr, also ...Expr) {
	if bySample.rows != l.samples {
		panic("nets: a loss has a number for each sample")
	}
	gorgoniaLock.Lock()
	defer gorgoniaLock.Unlock()
	var outputs gorgonia.Nodes
	for _, network := range l.networks {
		outputs = append(outputs, network.node)
	}
	l.forward = l.graph.compile(true, bySample.node)
	for _, x := range also {
		l.forward = append(l.forward, l.graph.compile(true, x.node)...)
	}
	gradients := pullBack(bySample.node, l.share.node, outputs)
	l.backward = l.graph.compile(true, gradients...)
	for i, gradient := range gradients {
		l.networks[i].gradient = l.graph.buffers[gradient]
	}
}

// Forward evaluates the loss on a batch of at least one sample. actions is nil if no Gather
// needs them.
func (l *Loss) Forward(observations, actions []int32) {
	l.distinct.Reset()
	rowOf := l.rowOf[:len(observations)]
	l.distinct.Rows(rowOf, observations)
	for sample, action := range actions {
		l.entryOf[sample] = rowOf[sample]*int32(l.actions) + action
	}
	if l.samples.count != len(observations) {
		l.share.Fill(1 / float64(len(observations)))
	}
	l.rows.count, l.samples.count = len(l.distinct.seen), len(observations)
	l.Repeat()
}

// Repeat evaluates the last batch again, after parameters or columns have changed.
func (l *Loss) Repeat() {
	for _, network := range l.networks {
		network.output.data = network.Forward(l.distinct.seen)
	}
	l.forward.run()
}

// Backward sets each network's Grad to the gradient of the loss as last evaluated.
func (l *Loss) Backward() {
	l.backward.run()
	for _, network := range l.networks {
		network.Backward(network.gradient.window())
	}
}

// Rows returns each sample's row among the distinct observations of the last batch.
func (l *Loss) Rows() []int32 { return l.rowOf[:l.samples.count] }

// Values returns an expression's entries as last evaluated. The loss owns them.
func (l *Loss) Values(x Expr) []float32 { return l.graph.buffers[x.node].window() }

// Mean returns the mean of an expression that has a number for each sample.
func (l *Loss) Mean(x Expr) float64 {
	return simd.Dot(l.Values(x), l.ones) / float64(l.samples.count)
}
