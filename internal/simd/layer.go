package simd

import "math"

// Activation is a layer's nonlinearity f. Its kernels do in one pass what a layer needs around f.
// Matrices are row-major, as wide as bias or sums, and have at least one row.
type Activation int

// The activations.
const (
	Identity Activation = iota
	Tanh                // to within 4e-7 of its size
	ReLU
)

// activationKernels has nil where the identity needs no kernel of its own.
type activationKernels struct {
	apply     func(dst, x []float32)
	lookUp    func(matrix, table, bias []float32, rows []int32, cols int)
	slope     func(matrix, y, sums []float32, rows, cols int)
	addSlopes func(table, matrix, y, sums []float32, rows []int32, cols int)
}

// Apply sets dst[i] = f(x[i]).
func (a Activation) Apply(dst, x []float32) {
	if a != Identity {
		active.activations[a].apply(dst, x[:len(dst)])
	} else if len(dst) > 0 && &dst[0] != &x[0] {
		copy(dst, x)
	}
}

// LookUp sets row i of matrix to f(bias + row rows[i] of table).
func (a Activation) LookUp(matrix, table, bias []float32, rows []int32) {
	cols := len(bias)
	active.activations[a].lookUp(matrix[:len(rows)*cols], holding(table, rows, cols), bias, rows, cols)
}

// Slope multiplies each entry of matrix by the slope of f where its output is y. It adds the rows of the
// result to sums, in order.
func (a Activation) Slope(matrix, y, sums []float32, rows int) {
	cols := len(sums)
	switch matrix = matrix[:rows*cols]; {
	case a != Identity:
		active.activations[a].slope(matrix, y[:len(matrix)], sums, rows, cols)
	case cols == 4:
		a, b, c, d := sums[0], sums[1], sums[2], sums[3]
		for ; len(matrix) >= 4; matrix = matrix[4:] {
			a, b, c, d = a+matrix[0], b+matrix[1], c+matrix[2], d+matrix[3]
		}
		sums[0], sums[1], sums[2], sums[3] = a, b, c, d
	case cols > 4:
		p := Product{C: sums, A: one[:], B: matrix, Start: sums, Rows: 1, Cols: cols, Depth: rows}
		p.Run()
	default:
		for col, sum := range sums {
			for at := col; at < len(matrix); at += cols {
				sum += matrix[at]
			}
			sums[col] = sum
		}
	}
}

var one = [1]float32{1}

// AddSlopes is Slope and then AddRows, but need not leave the products in matrix.
func (a Activation) AddSlopes(table, matrix, y, sums []float32, rows []int32) {
	cols := len(sums)
	if a == Identity {
		a.Slope(matrix, y, sums, len(rows))
		AddRows(table, matrix, rows, cols)
		return
	}
	entries := len(rows) * cols
	active.activations[a].addSlopes(holding(table, rows, cols), matrix[:entries], y[:entries], sums, rows, cols)
}

// AddRows adds row i of matrix to row rows[i] of table, in order. There must be at least one row.
func AddRows(table, matrix []float32, rows []int32, cols int) {
	active.addRows(holding(table, rows, cols), matrix[:len(rows)*cols], rows, cols)
}

// ClearRows sets some rows of table to 0. There must be at least one.
func ClearRows(table []float32, rows []int32, cols int) {
	active.clearRows(holding(table, rows, cols), rows, cols)
}

// holding returns table, and panics unless it has all the rows.
func holding(table []float32, rows []int32, cols int) []float32 {
	return table[:(highest(rows)+1)*cols]
}

// highest returns the last row, or for a negative one a row that no table has.
func highest(rows []int32) int {
	last := uint32(rows[0])
	for _, row := range rows {
		last = max(last, uint32(row))
	}
	return int(last)
}

var plainActivations = [...]activationKernels{
	Identity: {lookUp: plainLookUp},
	Tanh: plainActivation(
		func(dst, x []float32) {
			for i := range dst {
				dst[i] = float32(math.Tanh(float64(x[i])))
			}
		},
		func(x, y []float32) {
			for i := range x {
				x[i] *= 1 - y[i]*y[i]
			}
		}),
	ReLU: plainActivation(
		func(dst, x []float32) {
			for i := range dst {
				dst[i] = max(x[i], 0)
			}
		},
		func(x, y []float32) {
			for i := range x {
				x[i] = pick(y[i] <= 0, 0, x[i])
			}
		}),
}

// plainActivation makes the kernels from a loop that applies f and one that multiplies by its slope.
func plainActivation(apply, timesSlope func(_, _ []float32)) activationKernels {
	slope := func(matrix, y, sums []float32, rows, cols int) {
		timesSlope(matrix, y)
		for row := range rows {
			addMultiple(sums, 1, matrix[row*cols:])
		}
	}
	return activationKernels{
		apply: apply, slope: slope,
		lookUp: func(matrix, table, bias []float32, rows []int32, cols int) {
			plainLookUp(matrix, table, bias, rows, cols)
			apply(matrix, matrix)
		},
		addSlopes: func(table, matrix, y, sums []float32, rows []int32, cols int) {
			slope(matrix, y, sums, len(rows), cols)
			plainAddRows(table, matrix, rows, cols)
		},
	}
}

func plainLookUp(matrix, table, bias []float32, rows []int32, cols int) {
	for i, row := range rows {
		for col, entry := range table[int(row)*cols:][:cols] {
			matrix[i*cols+col] = entry + bias[col]
		}
	}
}

func plainClearRows(table []float32, rows []int32, cols int) {
	for _, row := range rows {
		clear(table[int(row)*cols:][:cols])
	}
}

func plainAddRows(table, matrix []float32, rows []int32, cols int) {
	for i, row := range rows {
		addMultiple(table[int(row)*cols:][:cols], 1, matrix[i*cols:])
	}
}
