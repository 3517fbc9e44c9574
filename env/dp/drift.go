package dp

import (
	"context"
	"math"
)

// Success returns Episode's. In a large world it first tries to prove that the goal is certain, which takes
// a few passes where following the policy takes one for each step.
func (e *Evaluator) Success(ctx context.Context, policy []float64, maxSteps int) (float64, error) {
	if e.Iterates() && e.MDP.HasGoals {
		if e.chain.build(e.MDP, 1, policy, true); e.chain.surelyArrives(e.MDP.Start, maxSteps) {
			return 1, nil
		}
	}
	episode, err := e.Episode(ctx, policy, maxSteps)
	return episode.Success, err
}

// surelyArrives reports a proof that the chance of reaching no goal within the limit is below rounding.
//
// It is Chernoff's bound. Let d be a state's fewest steps to a goal. If no step raises the mean of exp(θd)
// by more than a factor ρ, the chance of still being under way after n steps is at most ρⁿ exp(θ max d).
func (c *chain) surelyArrives(start []float64, limit int) bool {
	var starts, arrivals []int32
	for s := range int32(len(start)) {
		if start[s] > 0 {
			starts = append(starts, s)
		}
		if c.goal[s] > 0 {
			arrivals = append(arrivals, s)
		}
	}
	reached, _ := c.spread(starts)
	_, distance := (&graph{first: c.first, to: c.to}).reversed().spread(arrivals)
	farthest := int32(0)
	for _, s := range reached {
		endsElsewhere := c.end[s]*c.leave[s] > c.goal[s]*(1+noise)
		if farthest = max(farthest, distance[s]); distance[s] == 0 || endsElsewhere {
			return false
		}
	}
	for _, theta := range []float64{0.3, 0.03} {
		rho := c.growth(reached, distance, theta) * (1 + noise)
		if float64(limit)*math.Log(rho)+theta*float64(farthest) < math.Log(roundoff) {
			return true
		}
	}
	return false
}

// growth returns the most by which a step from one of the states multiplies the mean of exp(θ × distance).
func (c *chain) growth(states, distance []int32, theta float64) float64 {
	largest := 0.0
	for _, s := range states {
		mean, weights := c.stay[s], c.weights(s)
		for edge, next := range c.from(s) {
			mean += c.leave[s] * weights[edge] * math.Exp(theta*float64(distance[next]-distance[s]))
		}
		largest = max(largest, mean)
	}
	return largest
}

// spread returns the states that the roots lead to, ascending, and each state's depth: 1 at a root, one more
// for each edge from there, and 0 if there is no way.
func (g *graph) spread(roots []int32) (reached, depth []int32) {
	queue := append(make([]int32, 0, g.states()), roots...)
	depth = make([]int32, g.states())
	for _, s := range roots {
		depth[s] = 1
	}
	for head := 0; head < len(queue); head++ {
		for _, next := range g.from(queue[head]) {
			if depth[next] == 0 {
				depth[next], queue = depth[queue[head]]+1, append(queue, next)
			}
		}
	}
	reached = queue[:0] // in order, so that a pass over them stays in the cache
	for s, d := range depth {
		if d > 0 {
			reached = append(reached, int32(s))
		}
	}
	return reached, depth
}
