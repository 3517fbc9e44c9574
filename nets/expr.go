package nets

import "gorgonia.org/gorgonia"

// Expr is a matrix in a loss. Its rows are either the batch's distinct observations or its
// samples. Combining expressions of different shapes panics.
type Expr struct {
	loss *Loss
	node *gorgonia.Node
	rows *axis
}

func (x Expr) derive(rows *axis, build func() *gorgonia.Node) Expr {
	gorgoniaLock.Lock()
	defer gorgoniaLock.Unlock()
	return Expr{x.loss, build(), rows}
}

func (x Expr) apply(op func(*gorgonia.Node) (*gorgonia.Node, error)) Expr {
	return x.derive(x.rows, func() *gorgonia.Node { return gorgonia.Must(op(x.node)) })
}

func (x Expr) combine(op func(a, b *gorgonia.Node) (*gorgonia.Node, error), y Expr) Expr {
	if x.rows != y.rows || width(x.node) != width(y.node) {
		panic("nets: the operands' shapes differ")
	}
	return x.derive(x.rows, func() *gorgonia.Node { return gorgonia.Must(op(x.node, y.node)) })
}

// Add is x + y.
func (x Expr) Add(y Expr) Expr { return x.combine(gorgonia.Add, y) }

// Sub is x − y.
func (x Expr) Sub(y Expr) Expr { return x.combine(gorgonia.Sub, y) }

// Mul is x·y, entry by entry.
func (x Expr) Mul(y Expr) Expr { return x.combine(gorgonia.HadamardProd, y) }

// Min is the smaller of x and y. At a tie the gradient goes to x.
func (x Expr) Min(y Expr) Expr { return x.combine(gorgonia.MinBetween, y) }

// Max is the larger of x and y. At a tie the gradient goes to x.
func (x Expr) Max(y Expr) Expr { return x.combine(gorgonia.MaxBetween, y) }

// Clip is x held between low and high.
func (x Expr) Clip(low, high Expr) Expr { return x.Max(low).Min(high) }

// Neg is −x.
func (x Expr) Neg() Expr { return x.apply(gorgonia.Neg) }

// Exp is eˣ.
func (x Expr) Exp() Expr { return x.apply(gorgonia.Exp) }

// Square is x².
func (x Expr) Square() Expr { return x.Mul(x) }

// LogSoftmax turns each row of logits into log-probabilities.
func (x Expr) LogSoftmax() Expr {
	return x.derive(x.rows, func() *gorgonia.Node { return logSoftmax(x.rows, x.node) })
}

// RowSums is a column with the sum of each row.
func (x Expr) RowSums() Expr {
	return x.derive(x.rows, func() *gorgonia.Node { return rowSums(x.rows, x.node) })
}

// Gather goes from a row for each observation to a number for each sample: the entry of the
// sample's action, or the only entry if x has one column.
func (x Expr) Gather() Expr {
	l := x.loss
	if cols := width(x.node); x.rows != l.rows || cols != 1 && cols != l.actions {
		panic("nets: Gather needs a row for each observation, with one entry or one an action")
	}
	return x.derive(l.samples, func() *gorgonia.Node { return l.gather(x.node) })
}

// Column is an input of a loss, with a number for each sample. No gradient flows into it.
type Column struct {
	Expr
	Data []float32 // fill it before Loss.Forward
}

// Fill makes the column a coefficient, with one value for every sample.
func (c Column) Fill(value float64) {
	for i := range c.Data {
		c.Data[i] = float32(value)
	}
}
