// Package nets runs networks and their losses over one flat []float32.
//
// A network or a loss is written as a gorgonia graph, and gorgonia derives its gradient. The
// differentiated graph is compiled once into a list of kernel calls on preallocated buffers.
// Only operations that gorgonia differentiates correctly are exposed.
package nets

import (
	"fmt"
	"sync"

	"gorgonia.org/gorgonia"

	"github.com/gridtruth/gridtruth/internal/simd"
)

// gorgoniaLock guards gorgonia's package-level pools and counters while a graph is built.
var gorgoniaLock sync.Mutex

// axis is what the rows of a buffer stand for: observations, samples, or a weight's inputs.
// Kernels see the window of count rows that begins at from.
type axis struct {
	from, count int
	capacity    int
	nominal     int // the row count in gorgonia's shapes, which cannot vary
	block       int // the widest window

	weights []float32 // each row's share of a mean; nil if all are equal
}

// fixedAxis returns the axis of a parameter, whose window is always all of it.
func fixedAxis(rows int) *axis {
	return &axis{count: rows, capacity: rows, nominal: rows, block: rows}
}

// buffer is the value of a node: a row-major matrix.
type buffer struct {
	data   []float32
	rows   *axis
	cols   int
	stride int // cols, or 0 for scratch space that holds only the current window

	byproducts [2]*buffer // what its instruction also computes
}

func (b *buffer) window() []float32 { return b.data[b.rows.from*b.stride:][:b.rows.count*b.cols] }

// graph is a gorgonia graph, with a buffer for each input and for each node compiled so far.
type graph struct {
	expressions *gorgonia.ExprGraph
	buffers     map[*gorgonia.Node]*buffer
}

func newGraph() *graph {
	return &graph{gorgonia.NewGraph(), map[*gorgonia.Node]*buffer{}}
}

// input adds a leaf whose buffer has no data yet. gorgonia merges leaves that share a name.
func (g *graph) input(rows *axis, cols int) (*gorgonia.Node, *buffer) {
	node := gorgonia.NewMatrix(g.expressions, gorgonia.Float32,
		gorgonia.WithShape(rows.nominal, cols), gorgonia.WithName(fmt.Sprint("input", len(g.buffers))))
	g.buffers[node] = &buffer{rows: rows, cols: cols, stride: cols}
	return node, g.buffers[node]
}

// allocated adds a leaf that owns its data.
func (g *graph) allocated(rows *axis, cols int) (*gorgonia.Node, *buffer) {
	node, b := g.input(rows, cols)
	b.data = simd.Alloc(rows.capacity * cols)
	return node, b
}

func (g *graph) operands(node *gorgonia.Node) (operands gorgonia.Nodes) {
	for each := g.expressions.From(node.ID()); each.Next(); {
		operands = append(operands, each.Node().(*gorgonia.Node))
	}
	return operands
}

// markReached adds to reached the nodes that the gradient of node flows into, itself included.
func (g *graph) markReached(node *gorgonia.Node, reached map[*gorgonia.Node]bool) {
	if reached[node] {
		return
	}
	reached[node] = true
	if op, differentiable := node.Op().(gorgonia.SDOp); differentiable {
		operands := g.operands(node)
		for i, flows := range op.DiffWRT(len(operands)) {
			if flows {
				g.markReached(operands[i], reached)
			}
		}
	}
}

// pullBack has gorgonia derive seedᵀ·∂output/∂input for each input. A second differentiation
// of one graph would silently return the first one's nodes.
func pullBack(output, seed *gorgonia.Node, inputs gorgonia.Nodes) gorgonia.Nodes {
	gradients, err := gorgonia.Backpropagate(gorgonia.Nodes{output}, gorgonia.Nodes{seed}, inputs)
	if err != nil {
		panic(fmt.Errorf("nets: %w", err))
	}
	return gradients
}
