package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAHeadHasTheBytesOfProducts(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(15, 15))
		for outputs, kernels := range active.heads {
			for rows := 1; rows < 60; rows++ {
				inputs := 32 * (1 + rows%3)
				matrix := func(rows, cols int) []float32 { return guarded(t, random, rows*cols) }
				x, weight, bias := matrix(rows, inputs), matrix(inputs, outputs), matrix(1, outputs)
				y, delta := matrix(rows, outputs), matrix(rows, outputs)
				ofX, ofWeight := matrix(rows, inputs), matrix(inputs, outputs)

				forward := Product{C: slices.Clone(y), A: x, B: weight, Start: bias}
				forward.Rows, forward.Cols, forward.Depth, forward.ARow, forward.ACol = rows, outputs, inputs, inputs, 1
				if rows >= kernels.leastRows {
					forward.Run()
				}
				back := Product{C: matrix(rows, inputs), A: delta, B: weight}
				back.Rows, back.Cols, back.Depth, back.ARow, back.ACol = rows, inputs, outputs, outputs, 1
				back.RunTransposed(Alloc(PanelSize(outputs)))
				cross := Product{C: matrix(inputs, outputs), A: x, B: delta, Start: ofWeight, StartStride: outputs}
				cross.Rows, cross.Cols, cross.Depth, cross.ARow, cross.ACol = inputs, outputs, rows, 1, inputs
				cross.Run()

				head := NewHead(inputs, outputs)
				head.Forward(y, x, weight, bias, rows)
				head.Gradients(ofWeight, ofX, weight, x, delta, rows)
				if !slices.Equal(slices.Concat(y, ofX, ofWeight), slices.Concat(forward.C, back.C, cross.C)) {
					t.Fatalf("%d rows of %d inputs and %d outputs differ", rows, inputs, outputs)
				}
			}
		}
	})
}
