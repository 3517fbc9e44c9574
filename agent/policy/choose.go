package policy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Softmax sets probabilities to the softmax of logits. The two may be one slice.
func Softmax(probabilities, logits []float64) {
	highest, sum := slices.Max(logits), 0.0
	for action, logit := range logits {
		probabilities[action] = math.Exp(logit - highest)
		sum += probabilities[action]
	}
	floats.Scale(1/sum, probabilities)
}

// Greedy shares probability 1 evenly among the highest values. The two may be one slice.
func Greedy(probabilities, values []float64) {
	highest, ties := slices.Max(values), 0.0
	for action, value := range values {
		probabilities[action] = 0
		if value == highest {
			probabilities[action] = 1
			ties++
		}
	}
	floats.Scale(1/ties, probabilities)
}

// Sample returns the action on which a uniform number in [0, 1) falls. It is never one of
// probability 0, and it is 0 for a row of NaN, so that a diverged run can act until it is checked.
func Sample(probabilities []float64, uniform float64) int {
	chosen := 0
	for action, probability := range probabilities {
		if probability > 0 {
			chosen = action
			if uniform -= probability; uniform < 0 {
				break
			}
		}
	}
	return chosen
}
