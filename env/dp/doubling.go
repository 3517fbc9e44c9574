package dp

import (
	"context"
	"math"
)

// maxDoubling is the most states whose transition matrix is worth squaring.
const maxDoubling = 1024

// doublingSteps returns how many single steps cost as much as double would for the given number.
func (c *chain) doublingSteps(steps int) float64 {
	n := float64(c.states())
	if n > maxDoubling {
		return math.Inf(1)
	}
	return n * n * n * math.Log2(float64(steps)) / (2 * (n + float64(len(c.to))))
}

// double is follow for a long time limit on a small chain. It squares the matrix of 1, 2, 4, ... steps,
// and moves the mass by those that make up the limit.
func (c *chain) double(ctx context.Context, mass []float64, steps int) (Episode, error) {
	// State n is the end. With it each row sums to 1, which is restored at each squaring:
	// otherwise a rounding would be raised to the power of the limit.
	n := c.states()
	width := n + 1
	matrix, square := make([]float64, width*width), make([]float64, width*width)
	from, doubled := make([]Episode, n), make([]Episode, n) // by state: what the matrix's steps add
	for s := range int32(n) {
		row := matrix[int(s)*width:][:width]
		row[s], row[n] = c.stay[s], c.leave[s]*c.end[s]
		for i, next := range c.from(s) {
			row[next] = c.leave[s] * c.weights(s)[i]
		}
		from[s] = Episode{c.reward[s], 1, c.goal[s]}
	}
	move := func(out, in []float64, sum *Episode) {
		clear(out)
		out[n] = in[n]
		for s, p := range in[:n] {
			if p >= negligible {
				addScaled(out, p, matrix[s*width:])
				sum.add(p, from[s])
			}
		}
		total := 0.0
		for _, p := range out {
			total += p
		}
		for s := range out {
			out[s] /= total
		}
	}
	here, next := append(mass[:n:n], 1), make([]float64, width)
	for _, p := range mass {
		here[n] -= p
	}
	var total Episode
	for ; steps > 0; steps /= 2 {
		if steps%2 == 1 {
			move(next, here, &total)
			here, next = next, here
		}
		for s := range n {
			if err := ctx.Err(); err != nil {
				return total, err
			}
			doubled[s] = from[s]
			move(square[s*width:][:width], matrix[s*width:][:width], &doubled[s])
		}
		matrix, square, from, doubled = square, matrix, doubled, from
	}
	return total, nil
}
