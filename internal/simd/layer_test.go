package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestALayersFusedKernelsEqualTheirSteps(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		random, rows := rand.New(rand.NewPCG(13, 13)), []int32{2, 0, 2, 1}
		for _, f := range []Activation{Identity, Tanh, ReLU} {
			for cols := 1; cols < 100; cols++ {
				table, bias := guarded(t, random, 3*cols), guarded(t, random, cols)
				y, wantY := guarded(t, random, len(rows)*cols), make([]float32, len(rows)*cols)
				f.LookUp(y, table, bias, rows)
				Identity.LookUp(wantY, table, bias, rows)
				f.Apply(wantY, wantY)

				grad, sums := guarded(t, random, len(y)), guarded(t, random, cols)
				delta, slopeSums := slices.Clone(grad), slices.Clone(sums)
				wantSums, wantTable := slices.Clone(sums), slices.Clone(table)
				f.AddSlopes(table, grad, y, sums, rows)
				f.Slope(delta, y, slopeSums, len(rows))
				for at, entry := range delta {
					wantSums[at%cols] += entry
					wantTable[int(rows[at/cols])*cols+at%cols] += entry
				}
				ClearRows(table, rows[1:2], cols)
				clear(wantTable[:cols])
				got := slices.Concat(y, sums, slopeSums, table)
				want := slices.Concat(wantY, wantSums, wantSums, wantTable)
				if !slices.Equal(got, want) {
					t.Fatalf("activation %d on %d columns: got %v, want %v", f, cols, got, want)
				}
			}
		}
	})
}
