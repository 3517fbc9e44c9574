package simd

import (
	"math"
	"slices"
)

// portable is the plain loop of every kernel.
var portable = path{
	name:        "portable",
	activations: plainActivations,
	exp: func(dst, x []float32) {
		for i := range dst {
			dst[i] = plainExp(x[i])
		}
	},
	flush: func(dst, x []float32) {
		for i := range dst {
			dst[i] = flushed(x[i], 0x1p-60)
		}
	},
	scale: func(dst, x []float32, factor float32) {
		for i := range dst {
			dst[i] = factor * x[i]
		}
	},
	addScaled: func(dst, x, y []float32, factor float32) {
		for i := range dst {
			dst[i] = x[i] + factor*y[i]
		}
	},
	adam: func(weights, grad, mean, square []float32, decay1, gain1, decay2, gain2, clip, rate, epsilon float32) {
		for i := range weights {
			g := clip * grad[i]
			mean[i] = flushed(decay1*mean[i]+gain1*g, 0x1p-126)
			square[i] = flushed(decay2*square[i]+gain2*(g*g), 0x1p-126)
			weights[i] -= rate * (mean[i] / (float32(math.Sqrt(float64(square[i]))) + epsilon))
		}
	},
	chain:     plainChain,
	clearRows: plainClearRows,
	addRows:   plainAddRows,
	hasNaN:    plainHasNaN,
	dot:       plainDot,
	project:   plainProject,
	combine:   plainCombine,
	transpose: func(dst, src []float32, rows, cols int) { plainTranspose(dst, src, rows, cols, 0, 0) },
	band: func(dst, x, total, entries []float64, offsets []int32, first int, floor float64) {
		for row := range dst {
			sum, entry := 0.0, row/BandBlock*BandBlock*(len(offsets)-1)+row
			for d, offset := range offsets {
				sum += float64(entries[entry+d*BandBlock] * x[first+row+int(offset)]) // the conversion forbids fusing
			}
			if sum < floor {
				sum = 0
			}
			dst[row] = sum
			total[row] += x[first+row]
		}
	},
}

func pick(condition bool, yes, no float32) float32 {
	if condition {
		return yes
	}
	return no
}

func flushed(x, floor float32) float32 {
	return pick(math.Float32bits(x)&^(1<<31) < math.Float32bits(floor), 0, x)
}

func plainExp(x float32) float32 { return pick(x < -87, 0, float32(math.Exp(float64(min(x, 88))))) }

func plainHasNaN(x []float32) bool {
	return slices.ContainsFunc(x, func(value float32) bool { return math.IsNaN(float64(value)) })
}

func plainDot(x, y []float32) float64 {
	sum := 0.0
	for i := range x {
		sum += float64(x[i]) * float64(y[i])
	}
	return sum
}

// plainTranspose transposes all but the top left doneRows × doneCols of src.
func plainTranspose(dst, src []float32, rows, cols, doneRows, doneCols int) {
	for col := doneCols; col < cols && doneRows > 0; col++ {
		for row, to := 0, dst[col*rows:][:doneRows]; row < len(to); row++ {
			to[row] = src[row*cols+col]
		}
	}
	for row := doneRows; row < rows; row++ {
		for col, value := range src[row*cols:][:cols] {
			dst[col*rows+row] = value
		}
	}
}

// plainColumns computes a product's columns from the given one on.
func (p *Product) plainColumns(from int) {
	for row := range p.Rows {
		c := p.C[row*p.cRow:][from:p.Cols]
		if p.Start == nil {
			clear(c)
		} else {
			copy(c, p.Start[row*p.StartStride+from:])
		}
		for k := range p.Depth {
			addMultiple(c, p.A[row*p.ARow+k*p.ACol], p.B[k*p.Cols+from:])
		}
	}
}

func addMultiple(sums []float32, factor float32, x []float32) {
	for i, value := range x[:len(sums)] {
		sums[i] += factor * value
	}
}
