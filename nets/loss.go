package nets

import (
	"math"
	"slices"

	"gorgonia.org/gorgonia"

	"github.com/gridtruth/gridtruth/internal/simd"
)

// The row counts in gorgonia's shapes. The compiled programs take any number up to a capacity.
const nominalObservations, nominalSamples = 5, 11

// Loss is the mean over a batch of an expression in networks' outputs. The networks run once
// for each distinct observation, and the rest once for each sample.
//
// Write the expression from Output, Column, Matrix, Table and scalars, call Compile once, and then
// Forward and Backward for each batch. Those two allocate nothing.
type Loss struct {
	graph         *graph
	rows, samples *axis
	actions       int
	distinct      *Distinct
	rowOf         []int32 // by sample: its observation's row
	entryOf       []int32 // by sample: row·actions + action
	ownEntryOf    []int32 // by sample: sample·actions + action; nil unless a Gather needs it

	networks          []lossNetwork
	pair              *Pair // nil if the networks always run in turn
	paired            [2]*lossNetwork
	leaves            []*buffer // every other input
	scalars           []spreadScalar
	results           []*buffer // what Compile was given
	forward, backward program
	share             Column // each sample's weight in the mean
	ones              []float32
}

type lossNetwork struct {
	Network
	node             *gorgonia.Node
	output, gradient *buffer // gradient is nil if none reaches the network
	paired           bool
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

// Compile has gorgonia differentiate the mean of a loss that has one column. Values and Mean can then read
// it, any expression that it is built from, and those that are also listed.
func (l *Loss) Compile(loss Expr, also ...Expr) {
	if loss.scalar == nil && (loss.loss != l || width(loss.node) != 1) {
		panic("nets: a loss has one number for each sample; Gather or RowSums makes one of a row")
	}
	bySample := loss.stretchTo(l, l.samples, 1).node
	gorgoniaLock.Lock()
	defer gorgoniaLock.Unlock()
	for _, x := range append([]Expr{{node: bySample}}, also...) {
		if x.scalar == nil {
			l.forward = append(l.forward, l.graph.compile(true, x.node)...)
			l.results = append(l.results, l.graph.buffers[x.node])
		}
	}

	l.forward = l.forward.fused()

	reached := map[*gorgonia.Node]bool{}
	l.graph.markReached(bySample, reached)
	var trained []*lossNetwork
	var outputs gorgonia.Nodes
	for i, network := range l.networks {
		if _, grad := network.Parameters(); grad != nil && reached[network.node] {
			trained, outputs = append(trained, &l.networks[i]), append(outputs, network.node)
		}
	}
	if len(trained) == 0 {
		return
	}
	gradients := pullBack(bySample, l.share.node, outputs)
	l.backward = l.graph.compile(true, gradients...).fused()
	for i, gradient := range gradients {
		trained[i].gradient = l.graph.buffers[gradient]
	}
}

// Uses reports whether the compiled loss computes or reads x, so that an input nobody reads need not be filled.
func (l *Loss) Uses(x Expr) bool {
	b := l.graph.buffers[x.node]
	return slices.Contains(l.results, b) || l.forward.uses(b)
}

// Forward evaluates the loss on a batch of at least one sample. actions is nil if no Gather
// needs them.
func (l *Loss) Forward(observations, actions []int32) {
	l.distinct.Reset()
	rowOf := l.rowOf[:len(observations)]
	l.distinct.Rows(rowOf, observations)
	entryOf, width := l.entryOf[:len(actions)], int32(l.actions)
	for sample, action := range actions {
		entryOf[sample] = rowOf[sample]*width + action
	}
	if l.ownEntryOf != nil {
		for sample, action := range actions {
			l.ownEntryOf[sample] = int32(sample*l.actions) + action
		}
	}
	if l.samples.weights != nil {
		copy(l.share.Data, l.samples.weights[:len(observations)])
	} else if l.samples.count != len(observations) {
		fill(l.share.Data, float32(1/float64(len(observations))))
	}
	l.rows.count, l.samples.count = len(l.distinct.seen), len(observations)
	l.Repeat()
}

// Weigh makes every mean over the samples of later batches a weighted one. The weights sum to 1, and
// the caller keeps them. With nil, all are equal again.
func (l *Loss) Weigh(weights []float32) {
	if weights == nil && l.samples.weights != nil {
		l.samples.count = 0 // so that Forward shares out afresh
	}
	l.samples.weights = weights
}

// Weights returns what Weigh was given.
func (l *Loss) Weights() []float32 { return l.samples.weights }

// Repeat evaluates the last batch again, after parameters or inputs have changed.
func (l *Loss) Repeat() {
	seen, together := l.distinct.seen, l.pair.Gains(l.rows.count)
	if together {
		first, second := l.pair.Forward(seen, seen)
		copy(l.paired[0].output.data, first)
		copy(l.paired[1].output.data, second)
	}
	for _, network := range l.networks {
		if !together || !network.paired {
			copy(network.output.data, network.Forward(seen)[:len(seen)*network.output.cols])
		}
	}
	for _, scalar := range l.scalars {
		scalar.refresh()
	}
	if l.forward.run() && l.inputsAreSound() {
		l.forward.runWithZeroRules()
	}
}

// inputsAreSound is false once a run has diverged. The rules for 0 must not hide that.
func (l *Loss) inputsAreSound() bool {
	for _, network := range l.networks {
		if outputs := network.output.window(); simd.HasNaN(outputs) || slices.Contains(outputs, float32(math.Inf(1))) {
			return false
		}
	}
	return !slices.ContainsFunc(l.leaves, func(leaf *buffer) bool { return simd.HasNaN(leaf.window()) })
}

// Backward sets each network's gradient to that of the loss as last evaluated, which is 0 for a network that
// the loss reads only through StopGradient or not at all.
func (l *Loss) Backward() {
	if l.backward.run() && l.inputsAreSound() {
		l.backward.runWithZeroRules()
	}
	together := l.pair.Gains(l.rows.count)
	if together {
		l.pair.Backward(l.paired[0].gradient.window(), l.paired[1].gradient.window())
	}
	for _, network := range slices.Backward(l.networks) { // the last to run is still in cache
		if network.gradient == nil {
			_, grad := network.Parameters()
			clear(grad)
		} else if !together || !network.paired {
			network.Backward(network.gradient.window())
		}
	}
}

// Rows returns each sample's row among the distinct observations of the last batch.
func (l *Loss) Rows() []int32 { return l.rowOf[:l.samples.count] }

// Values returns the entries of an expression that is not a scalar, as last evaluated. The loss owns them.
func (l *Loss) Values(x Expr) []float32 {
	b := l.graph.buffers[x.node]
	if b == nil {
		panic("nets: the expression is a scalar, or was not given to Compile")
	}
	return b.window()
}

// Mean returns the mean over the samples of a scalar, or of an expression that has one column.
func (l *Loss) Mean(x Expr) float64 {
	if x.scalar != nil {
		return x.scalar()
	}
	values, sum := l.Values(x), 0.0
	if len(values) != x.rows.count {
		panic("nets: Mean needs one column")
	}
	if weights := l.samples.weights; weights != nil {
		for sample, row := range l.Rows() {
			if x.rows == l.samples {
				row = int32(sample)
			}
			sum += float64(weights[sample]) * float64(values[row])
		}
		return sum
	}
	if x.rows == l.samples {
		return simd.Dot(values, l.ones) / float64(l.samples.count)
	}
	for _, row := range l.Rows() {
		sum += float64(values[row])
	}
	return sum / float64(l.samples.count)
}
