package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestABandStepsTheSameBytesAsItsFormula(t *testing.T) {
	const rows, margin, floor = 5 * BandBlock, 21, 0.2
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(9, 9))
		draw := func(n int) []float64 {
			values := make([]float64, n)
			for i := range values {
				values[i] = random.Float64()
			}
			return values
		}
		for _, offsets := range [][]int32{{0}, {0, 3}, {-margin, -1, 0, 1, margin}} {
			for _, span := range [][2]int{{0, rows}, {BandBlock, 2 * BandBlock}, {2 * BandBlock, rows}} {
				b := Band{offsets, draw(rows * len(offsets))}
				dst, x, total := draw(rows+2*margin), draw(rows+2*margin), draw(rows)
				wantDst, wantTotal := slices.Clone(dst), slices.Clone(total)
				for row := span[0]; row < span[1]; row++ {
					sum := 0.0
					for d, offset := range offsets {
						sum += float64(*b.Entry(row, d) * x[margin+row+int(offset)])
					}
					wantDst[margin+row] = sum * indicator(sum >= floor)
					wantTotal[row] += x[margin+row]
				}
				b.Step(dst, x, total, margin, span[0], span[1], floor)
				if !slices.Equal(dst, wantDst) || !slices.Equal(total, wantTotal) {
					t.Fatalf("diagonals %v differ on rows %v", offsets, span)
				}
			}
		}
	})
}
