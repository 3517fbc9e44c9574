package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func sameBits(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }

func TestLogSoftmaxOfFourRoundsAsThePlainLoop(t *testing.T) {
	special := []float32{-1e30, float32(math.Inf(-1)), float32(math.Inf(1)), float32(math.NaN()), 0}
	onEachPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(14, 14))
		for trial := range 3000 {
			n := 4 * (1 + trial%40)
			got, logits := guarded(t, random, n), guarded(t, random, n)
			Scale(logits, logits, float32(math.Exp2(float64(trial%13-7))))
			if trial%3 == 0 {
				logits[random.IntN(n)] = special[random.IntN(len(special))]
			}
			want, scratch := make([]float32, n), make([]float32, n)
			plainLogSoftmax(want, logits, scratch, 4)
			LogSoftmax(got, logits, scratch, 4)
			LogSoftmax(logits, logits, scratch, 4)
			if !slices.EqualFunc(got, want, sameBits) || !slices.EqualFunc(logits, want, sameBits) {
				t.Fatalf("got %v, and in place %v; want %v", got, logits, want)
			}
		}
	})
}

// In each of these rows, the kernel's own logarithm rounds to another float32 than math.Log does.
func TestLogSoftmaxOfFourNoticesADoubtfulRounding(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		for place, row := range [][]float32{
			{0, -0.87840396, -11.74552, -100},
			{0, -0.8889298, -11.837796, -100},
			{0, -0.8844723, -8.978205, -100},
			{0, -0.8897864, -8.1517315, -100},
		} {
			logits, got, want, scratch := Alloc(16), Alloc(16), Alloc(16), Alloc(16)
			copy(logits[4*place:], row)
			plainLogSoftmax(want, logits, scratch, 4)
			LogSoftmax(got, logits, scratch, 4)
			if !slices.EqualFunc(got, want, sameBits) {
				t.Errorf("got %v, want %v", got, want)
			}
		}
	})
}
