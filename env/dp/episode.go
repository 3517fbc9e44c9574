package dp

import (
	"context"
	"math"
)

const (
	// negligible is a chance of being in a state that is dropped. Over 2²² states and 2³¹ steps
	// the drops come to under 10⁻¹⁴.
	negligible = 1e-30
	settled    = Tolerance / 100
	checkEvery = 32 // steps between looks for a distribution that has settled
)

// Episode is what to expect of one episode within a time limit, undiscounted.
type Episode struct {
	Return, Length float64
	Success        float64 // the chance of reaching a goal; NaN in a world without one
}

func (e *Episode) add(times float64, other Episode) {
	e.Return += times * other.Return
	e.Length += times * other.Length
	e.Success += times * other.Success
}

// Episode follows a policy's distribution over states from the start, for at most maxSteps.
func (e *Evaluator) Episode(ctx context.Context, policy []float64, maxSteps int) (Episode, error) {
	e.chain.build(e.MDP, 1, policy, false)
	episode, err := e.follow(ctx, maxSteps)
	if err == nil && e.chain.goalGoesOn { // then only the first arrival counts
		var untilGoal Episode
		e.chain.build(e.MDP, 1, policy, true)
		untilGoal, err = e.follow(ctx, maxSteps)
		episode.Success = untilGoal.Success
	}
	episode.Length, episode.Success = min(episode.Length, float64(maxSteps)), min(episode.Success, 1)
	if !e.MDP.HasGoals {
		episode.Success = math.NaN()
	}
	return episode, err
}

// follow stops early once the rest is known. A step never increases the 1-norm of a difference, so
// a distribution that moved by δ in two steps moves by at most kδ in 2k more. Two, because grids alternate.
func (e *Evaluator) follow(ctx context.Context, steps int) (Episode, error) {
	n := e.MDP.States()
	e.mass, e.next, e.earlier = sized(e.mass, n), sized(e.next, n), sized(e.earlier, n)
	copy(e.mass, e.MDP.Start)
	clear(e.next)
	var total, last, beforeLast Episode
	limit := steps
	for low, high := 0, n; steps > 0 && low < high; {
		var block Episode // summed apart, so that rounding does not build up over a long limit
		taken := 0
		for ; taken < min(checkEvery, steps) && low < high; taken++ {
			if taken == checkEvery-2 {
				copy(e.earlier, e.mass)
			}
			if err := ctx.Err(); err != nil {
				return total, err
			}
			beforeLast = last
			last, low, high = e.step(low, high)
			block.add(1, last)
		}
		total.add(1, block)
		steps -= taken
		if taken < checkEvery {
			break
		}
		moved := 0.0
		for s, mass := range e.mass {
			moved += math.Abs(mass - e.earlier[s])
		}
		if last.Length*float64(steps) <= settled {
			break
		}
		if left := float64(steps); moved*left <= settled && moved*left*left <= settled*(total.Length+left*last.Length) {
			total.add(float64(steps-steps/2), beforeLast)
			total.add(float64(steps/2), last)
			break
		}
		if cost := e.chain.doublingSteps(limit); float64(limit-steps) > cost/4 && float64(steps) > cost {
			rest, err := e.chain.double(ctx, e.mass, steps)
			total.add(1, rest)
			return total, err
		}
	}
	return total, nil
}

// step moves the mass, which lies in states [low, high), one step on. It returns what that step
// adds to an episode, and the new range.
func (e *Evaluator) step(low, high int) (added Episode, newLow, newHigh int) {
	c, mass, next := &e.chain, e.mass, e.next
	to, weight := c.to, c.weight[:len(c.to)]
	lowest, highest := int32(len(mass)), int32(-1)
	for s := low; s < high; s++ {
		here := mass[s]
		mass[s] = 0
		if here < negligible {
			continue
		}
		added.Length += here
		added.Return += here * c.reward[s]
		added.Success += here * c.goal[s]
		if stay := c.stay[s]; stay > 0 {
			next[s] += here * stay
			lowest, highest = min(lowest, int32(s)), max(highest, int32(s))
		}
		here *= c.leave[s]
		for edge, last := c.first[s], c.first[s+1]; edge < last; edge++ {
			target := to[edge]
			next[target] += here * weight[edge]
			lowest, highest = min(lowest, target), max(highest, target)
		}
	}
	e.mass, e.next = next, mass
	return added, int(lowest), int(highest) + 1
}
