package dp

import (
	"context"
	"math"

	"github.com/gridtruth/gridtruth/env"
)

const (
	radiusWork  = 6e9     // multiplications that a spectral radius may cost
	radiusClass = 100_000 // states; a larger class would cost more than that
	bisections  = 44
)

// SpectralRadius brackets that of γP under a policy, with terminating transitions left out. The
// two ends agree to about 13 digits, unless some tens of thousands of states all lead to one another.
//
// It bisects on the fact that λ > ρ(P) exactly if eliminating λI − P meets only positive pivots. A chain that
// drifts is so far from normal that an eigenvalue routine or the power method would miss by whole digits.
func (m *Model) SpectralRadius(ctx context.Context, policy []float64) (low, high float64, err error) {
	var c chain
	var parts classes
	c.build(m.MDP, 1, policy, false)
	parts.find(&c.graph)
	// The radius is the largest of any class, and a class's lies between its least and greatest row sums.
	largest := 0
	for class := range int32(parts.states()) {
		least := math.Inf(1)
		for _, s := range parts.from(class) {
			sum, weights := c.stay[s], c.weights(s)
			for i, next := range c.from(s) {
				if weights[i] *= c.leave[s]; parts.of[next] != class {
					weights[i] = 0
				}
				sum += weights[i]
			}
			least, low, high = min(least, sum), max(low, c.stay[s]), max(high, sum)
		}
		low, largest = max(low, least), max(largest, len(parts.from(class)))
	}
	low, high = min(low, 1), min(high, 1)
	if high-low > noise && largest <= radiusClass {
		c.dropZeros()
		low, high, err = bisect(ctx, &c, low, high)
	}
	return m.Gamma * low, m.Gamma * high, err
}

func (g *graph) dropZeros() {
	kept, edge := int32(0), int32(0)
	for s := range g.states() {
		for ; edge < g.first[s+1]; edge++ {
			if g.weight[edge] != 0 {
				g.to[kept], g.weight[kept] = g.to[edge], g.weight[edge]
				kept++
			}
		}
		g.first[s+1] = kept
	}
	g.to, g.weight = g.to[:kept], g.weight[:kept]
}

// bisect narrows a bracket on the radius of the matrix with c's weights, and its stay on the diagonal.
func bisect(ctx context.Context, c *chain, low, high float64) (float64, float64, error) {
	p, err := newPattern(ctx, &c.graph)
	if p == nil {
		return low, high, err
	}
	var f factors
	for range min(bisections, int(radiusWork/p.work)) {
		lambda, pivot := (low+high)/2, 1.0
		f.load(p, &c.graph)
		for k := 0; k < len(p.order) && pivot > 0; k++ {
			_, returned := f.gather(int32(k))
			pivot = lambda - c.stay[p.order[k]] - returned
			if !env.Finite(pivot) || ctx.Err() != nil { // after an overflow the bracket so far still holds
				return low, high, ctx.Err()
			}
			f.store(int32(k), pivot)
		}
		if pivot > 0 {
			high = lambda
		} else {
			low = lambda
		}
	}
	return low, high, nil
}
