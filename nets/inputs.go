package nets

import "slices"

// Column is an input of a loss, with a number for each sample. No gradient flows into it.
type Column struct {
	Expr
	Data []float32 // fill it before Loss.Forward
}

// Matrix is an input of a loss, with a number for each sample and action. No gradient flows into it.
type Matrix struct {
	Expr
	Data []float32 // [sample][action]; fill it before Loss.Forward
}

// Output is a network's outputs, with a row for each distinct observation. The network must take as many
// rows as a batch has distinct observations. It may be frozen.
func (l *Loss) Output(network Network) Expr {
	at := slices.IndexFunc(l.networks, func(known lossNetwork) bool { return known.Network == network })
	if at < 0 {
		gorgoniaLock.Lock()
		defer gorgoniaLock.Unlock()
		node, b := l.graph.allocated(l.rows, network.Width())
		at, l.networks = len(l.networks), append(l.networks, lossNetwork{Network: network, node: node, output: b})
	}
	return Expr{loss: l, node: l.networks[at].node, rows: l.rows}
}

// Table adds an input with a row of cols numbers for every observation of the world. The caller owns
// entries, and may change them between evaluations. No gradient flows into it.
func (l *Loss) Table(entries []float32, cols int) Expr {
	return l.Output(&table{width: cols, entries: entries, rows: make([]float32, l.rows.capacity*cols)})
}

// Column adds an input.
func (l *Loss) Column() Column {
	x, data := l.leaf(l.samples, 1)
	return Column{x, data}
}

// Matrix adds an input.
func (l *Loss) Matrix() Matrix {
	x, data := l.leaf(l.samples, l.actions)
	return Matrix{x, data}
}

func (l *Loss) leaf(rows *axis, cols int) (Expr, []float32) {
	gorgoniaLock.Lock()
	defer gorgoniaLock.Unlock()
	node, b := l.graph.allocated(rows, cols)
	l.leaves = append(l.leaves, b)
	return Expr{loss: l, node: node, rows: rows}, b.data
}

// spreadScalar is a scalar written out as a matrix, so that vector kernels can read it.
type spreadScalar struct {
	value func() float64
	data  []float32
}

func (l *Loss) spread(value func() float64, rows *axis, cols int) Expr {
	x, data := l.leaf(rows, cols)
	l.scalars = append(l.scalars, spreadScalar{value, data})
	return x
}

func (s spreadScalar) refresh() {
	if value := float32(s.value()); value != s.data[0] {
		fill(s.data, value)
	}
}

func fill(data []float32, value float32) {
	for i := range data {
		data[i] = value
	}
}
