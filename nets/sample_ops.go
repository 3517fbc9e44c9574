package nets

import (
	"gorgonia.org/gorgonia"

	"github.com/gridtruth/gridtruth/internal/simd"
)

// LogSoftmax sets each row of dst to the log-probabilities of that row of logits, by the same
// arithmetic as Expr.LogSoftmax. scratch is as long as dst.
func LogSoftmax(dst, logits, scratch []float32, cols int) {
	simd.LogSoftmax(dst, logits, scratch, cols)
}

func logSoftmax(rows *axis, logits *gorgonia.Node) *gorgonia.Node {
	cols := width(logits)
	scratch := simd.Alloc(max(rows.capacity, rows.nominal) * cols)
	return fusedOp{
		name: "logSoftmax", rows: rows, cols: cols,
		run: func(out *buffer, in []*buffer) { LogSoftmax(out.window(), in[0].window(), scratch, cols) },
		derivative: func(_ gorgonia.Nodes, out, grad *gorgonia.Node) gorgonia.Nodes {
			total := repeatColumn(rows, rowSums(rows, grad), cols)
			share := gorgonia.Must(gorgonia.HadamardProd(gorgonia.Must(gorgonia.Exp(out)), total))
			return gorgonia.Nodes{gorgonia.Must(gorgonia.Sub(grad, share))}
		},
	}.on(logits)
}

// rowSums is a column that holds the sum of each row of x.
func rowSums(rows *axis, x *gorgonia.Node) *gorgonia.Node {
	cols := width(x)
	return fusedOp{
		name: "rowSums", rows: rows, cols: 1,
		run: func(out *buffer, in []*buffer) {
			sums, x := out.window(), in[0].window()
			for row := range sums {
				var sum float32
				if cols == 4 {
					four := (*[4]float32)(x[4*row:])
					sums[row] = sum + four[0] + four[1] + four[2] + four[3]
					continue
				}
				for _, value := range x[row*cols:][:cols] {
					sum += value
				}
				sums[row] = sum
			}
		},
		derivative: func(_ gorgonia.Nodes, _, grad *gorgonia.Node) gorgonia.Nodes {
			return gorgonia.Nodes{repeatColumn(rows, grad, cols)}
		},
	}.on(x)
}

func repeatColumn(rows *axis, column *gorgonia.Node, cols int) *gorgonia.Node {
	return fusedOp{
		name: "repeatColumn", rows: rows, cols: cols,
		run: func(out *buffer, in []*buffer) {
			y := out.window()
			for row, value := range in[0].window() {
				if cols == 4 {
					four := (*[4]float32)(y[4*row:])
					four[0], four[1], four[2], four[3] = value, value, value, value
					continue
				}
				fill(y[row*cols:][:cols], value)
			}
		},
		derivative: func(_ gorgonia.Nodes, _, grad *gorgonia.Node) gorgonia.Nodes {
			return gorgonia.Nodes{rowSums(rows, grad)}
		},
	}.on(column)
}

// batchMean puts the mean of the rows of x in every row. Without weights it is its own transpose.
func batchMean(rows *axis, x *gorgonia.Node, transposed bool) *gorgonia.Node {
	cols, name := width(x), "batchMean"
	if transposed {
		name = "batchMeanTransposed"
	}
	return fusedOp{
		name: name, rows: rows, cols: cols,
		run: func(out *buffer, in []*buffer) {
			y, x := out.window(), in[0].window()
			if rows.weights != nil {
				weightedMean(y, x, rows.weights, cols, transposed)
				return
			}
			for col := range cols {
				sum := 0.0
				for at := col; at < len(x); at += cols {
					sum += float64(x[at])
				}
				y[col] = float32(sum / float64(out.rows.count))
			}
			for done := cols; done < len(y); done *= 2 {
				copy(y[done:], y[:done])
			}
		},
		derivative: func(_ gorgonia.Nodes, _, grad *gorgonia.Node) gorgonia.Nodes {
			return gorgonia.Nodes{batchMean(rows, grad, !transposed)}
		},
	}.on(x)
}

// weightedMean sets y to 1·wᵀ·x, or if transposed to w·1ᵀ·x.
func weightedMean(y, x, weights []float32, cols int, transposed bool) {
	for col := range cols {
		sum := 0.0
		for row, weight := range weights {
			if transposed {
				weight = 1
			}
			sum += float64(weight) * float64(x[row*cols+col])
		}
		for row, weight := range weights {
			if !transposed {
				weight = 1
			}
			y[row*cols+col] = float32(float64(weight) * sum)
		}
	}
}

// rowsBySample gives each sample its observation's row of x.
func (l *Loss) rowsBySample(x *gorgonia.Node) *gorgonia.Node {
	cols := width(x)
	addRows := fusedOp{name: "addSampleRows", rows: l.rows, cols: cols, run: func(out *buffer, in []*buffer) {
		clear(out.window())
		simd.AddRows(out.window(), in[0].window(), l.Rows(), cols)
	}}
	return fusedOp{
		name: "rowsBySample", rows: l.samples, cols: cols,
		run: func(out *buffer, in []*buffer) { gatherRows(out.window(), in[0].window(), l.Rows(), cols) },
		derivative: func(_ gorgonia.Nodes, _, grad *gorgonia.Node) gorgonia.Nodes {
			return gorgonia.Nodes{addRows.on(grad)}
		},
	}.on(x)
}

// gather is a column with an entry of x for each sample. From several columns it takes the sample's action.
func (l *Loss) gather(rows *axis, x *gorgonia.Node) *gorgonia.Node {
	cols, index := width(x), l.entryOf
	switch {
	case rows == l.samples:
		if l.ownEntryOf == nil {
			l.ownEntryOf = make([]int32, rows.capacity)
		}
		index = l.ownEntryOf
	case cols == 1:
		index = l.rowOf
	}
	scatterAdd := fusedOp{name: "scatterAdd", rows: rows, cols: cols, run: func(out *buffer, in []*buffer) {
		sums, x := out.window(), in[0].window()
		clear(sums)
		for sample, at := range index[:len(x)] {
			sums[at] += x[sample]
		}
	}}
	return fusedOp{
		name: "gather", rows: l.samples, cols: 1,
		run: func(out *buffer, in []*buffer) {
			y, x := out.window(), in[0].window()
			for sample, at := range index[:len(y)] {
				y[sample] = x[at]
			}
		},
		derivative: func(_ gorgonia.Nodes, _, grad *gorgonia.Node) gorgonia.Nodes {
			return gorgonia.Nodes{scatterAdd.on(grad)}
		},
	}.on(x)
}
