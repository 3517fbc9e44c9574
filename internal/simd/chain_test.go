package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAChainFeedsEachStepWithTheEarlierOnes(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(11, 11))
		for _, n := range []int{1, 7, 64, chainBlock, 2*chainBlock + 13} {
			x, y := guarded(t, random, n), guarded(t, random, n)
			sum, result := guarded(t, random, n), guarded(t, random, n)
			var chain Chain
			chain.Append(Add, sum, x, y)
			chain.Append(Mul, result, sum, x)
			chain.Append(Div, result, result, y)
			if chain.Run(n) {
				t.Errorf("a chain of %d entries found a NaN", n)
			}
			for i, got := range result {
				if want := float32(float32(x[i]+y[i])*x[i]) / y[i]; got != want {
					t.Fatalf("[%d] of %d = %v, want %v", i, n, got, want)
				}
			}
		}
	})
}

func TestAChainReportsANaNThatALaterStepHides(t *testing.T) {
	const n = chainBlock + 43
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(12, 12))
		for _, operation := range []Operation{Sub, Mul, Div} {
			x, y, result := guarded(t, random, n), guarded(t, random, n), guarded(t, random, n)
			var chain Chain
			chain.Append(operation, result, x, y)
			chain.Append(Less, result, result, y)
			for i := range x {
				x[i] = float32(math.NaN())
				found, foundBefore := chain.Run(n), chain.Run(i)
				if x[i] = 1; !found || foundBefore {
					t.Fatalf("operation %d is wrong at entry %d", operation, i)
				}
			}
		}
	})
}
