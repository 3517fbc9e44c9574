package nets

import (
	"fmt"
	"hash"
	"hash/fnv"
	"slices"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// fusedOp is an operation of our own in a gorgonia graph. Like any gorgonia operation, it gives
// its derivative as more nodes of the graph.
type fusedOp struct {
	name      string // with the operands and the shape, it must tell this operation from every other
	rows      *axis
	cols      int
	run       kernel // nil for a byproduct
	byproduct int    // which of its operand's it is
	// inPlace has the result overwrite the first operand, which nothing else may read. It is never an output.
	inPlace bool
	// derivative returns a node for each operand. It is nil where only gradients use the operation.
	derivative func(in gorgonia.Nodes, out, grad *gorgonia.Node) gorgonia.Nodes
	arity      int
}

// on adds the operation to the graph of its operands.
func (op fusedOp) on(operands ...*gorgonia.Node) *gorgonia.Node {
	op.arity = len(operands)
	return gorgonia.Must(gorgonia.ApplyOp(&op, operands...))
}

// byproduct is a further result of an operation, whose kernel finds the buffer among its output's byproducts.
func byproduct(of *gorgonia.Node, index int, rows *axis, cols int) *gorgonia.Node {
	return fusedOp{name: fmt.Sprint("byproduct ", index), rows: rows, cols: cols, byproduct: index}.on(of)
}

func width(node *gorgonia.Node) int { return node.Shape()[1] }

func (op *fusedOp) Arity() int           { return op.arity }
func (op *fusedOp) ReturnsPtr() bool     { return false }
func (op *fusedOp) CallsExtern() bool    { return false }
func (op *fusedOp) OverwritesInput() int { return -1 }
func (op *fusedOp) String() string       { return op.name }

// Type says that every operand, and the result, is a float32 matrix.
func (op *fusedOp) Type() hm.Type {
	return hm.NewFnType(slices.Repeat([]hm.Type{hm.TypeVariable('a')}, op.arity+1)...)
}

func (op *fusedOp) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) {
	return tensor.Shape{op.rows.nominal, op.cols}, nil
}

func (op *fusedOp) WriteHash(h hash.Hash) { fmt.Fprint(h, op.name, op.rows.nominal, op.cols) }

func (op *fusedOp) Hashcode() uint32 {
	h := fnv.New32a()
	op.WriteHash(h)
	return h.Sum32()
}

func (op *fusedOp) DiffWRT(operands int) []bool {
	return slices.Repeat([]bool{op.derivative != nil}, operands)
}

func (op *fusedOp) SymDiff(in gorgonia.Nodes, out, grad *gorgonia.Node) (gorgonia.Nodes, error) {
	return op.derivative(in, out, grad), nil
}

// Do lets gorgonia's own machines run an operation that has no byproducts, on the nominal number of rows.
func (op *fusedOp) Do(operands ...gorgonia.Value) (gorgonia.Value, error) {
	whole := func(data []float32, shape tensor.Shape) *buffer {
		return &buffer{data: data, rows: fixedAxis(shape[0]), cols: shape[1]}
	}
	var in []*buffer
	for _, operand := range operands {
		in = append(in, whole(operand.(*tensor.Dense).Float32s(), operand.Shape()))
	}
	result := tensor.New(tensor.Of(tensor.Float32), tensor.WithShape(op.rows.nominal, op.cols))
	op.run(whole(result.Float32s(), result.Shape()), in)
	return result, nil
}
