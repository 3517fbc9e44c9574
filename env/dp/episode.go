package dp

import (
	"context"
	"math"

	"github.com/gridtruth/gridtruth/internal/simd"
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

// follow takes the chain one component at a time: a range of states that no edge enters or leaves,
// such as one level of many. A component stays in the cache, and stops as soon as it is done.
func (e *Evaluator) follow(ctx context.Context, steps int) (total Episode, err error) {
	c, n := &e.chain, e.MDP.States()
	w, k := &e.walk, &e.krylov
	k.r, k.p, k.v = sized(k.r, n), sized(k.p, n), sized(k.v, n) // they hold nothing between solves
	w.mass, w.next, w.earlier = k.r, k.p, k.v
	w.visits = sized(w.visits, n+simd.BandBlock)
	w.chain, w.reach, w.lowest = c, 0, sized(w.lowest, n+1)
	w.lowest[n] = int32(n)
	for s := int32(n) - 1; s >= 0; s-- {
		w.lowest[s] = min(s, w.lowest[s+1])
		for i, next := range c.from(s) {
			c.weights(s)[i] *= c.leave[s]
			w.lowest[s], w.reach = min(w.lowest[s], next), max(w.reach, int(next-s), int(s-next))
		}
	}
	var low, highest int32
	for s := int32(0); int(s) < n && err == nil; s++ {
		for _, next := range c.from(s) {
			highest = max(highest, next)
		}
		if highest <= s && w.lowest[s+1] > s {
			w.low, w.high, low = int(low), int(s+1), s+1
			if e.MDP.Decay != 0 {
				err = w.runDecaying(ctx, e.MDP, steps, &total)
			} else {
				err = w.run(ctx, e.MDP.Start, steps, &total)
			}
		}
	}
	return total, err
}

// walk moves a distribution over one component of a chain whose weights are plain probabilities.
type walk struct {
	*chain
	low, high int     // the component
	reach     int     // no edge spans more states than this
	lowest    []int32 // by state: the lowest that it or a later one leads to
	live      []int32 // see liveStates; empty until that is called
	banded    bool    // band holds the component
	band      band
	decaying  decaying

	mass, next, earlier, visits []float64 // by state
}

// run adds the component's share of an episode to total, and stops early once the rest is known. A step
// never increases the 1-norm of a difference, so a distribution that moved by δ in two steps moves
// by at most kδ in 2k more. Two, because grids alternate.
func (w *walk) run(ctx context.Context, start []float64, limit int, total *Episode) error {
	copy(w.mass[w.low:w.high], start[w.low:])
	clear(w.next[w.low:w.high])
	clear(w.visits[w.low:w.high])
	w.live = w.live[:0]
	allowed, length := settled*w.worth(w.mass).Length, 0.0
	low, high := w.trim(w.low, w.high)
	w.banded = low < high && w.band.fit(w.chain, int32(w.low), int32(w.high))
	for steps := limit; low < high && ctx.Err() == nil; {
		taken := min(steps, checkEvery)
		low, high = w.advance(ctx, low, high, max(taken-2, 0))
		copy(w.earlier[w.low:w.high], w.mass[w.low:])
		low, high = w.advance(ctx, low, high, min(taken, 2))
		steps -= taken
		block := w.worth(w.visits) // summed apart, so that rounding does not build up over a long limit
		clear(w.visits[w.low:w.high])
		total.add(1, block)
		length += block.Length
		now, left, moved := w.worth(w.mass), float64(steps), 0.0
		if now.Length*left <= allowed {
			break
		}
		for s := w.low; s < w.high && moved*left <= allowed; s++ {
			moved += math.Abs(w.mass[s] - w.earlier[s])
		}
		if moved*left <= allowed && moved*left*left <= settled*(length+left*now.Length) {
			w.advance(ctx, low, high, 1)
			total.add(float64(steps-steps/2), now)
			total.add(float64(steps/2), w.worth(w.mass))
			break
		}
		if w.shouldDouble(limit, steps) {
			return w.double(ctx, steps, total)
		}
	}
	return ctx.Err()
}

// worth returns what one step from each state adds, weighted by mass.
func (w *walk) worth(mass []float64) Episode {
	mass = mass[w.low:w.high]
	reward, goal := w.reward[w.low:][:len(mass)], w.goal[w.low:][:len(mass)]
	var paid, length, success float64
	for i, here := range mass {
		paid += here * reward[i]
		length += here
		success += here * goal[i]
	}
	return Episode{paid, length, success}
}

// trim narrows a range to the states that hold mass.
func (w *walk) trim(low, high int) (int, int) {
	for low < high && w.mass[low] == 0 {
		low++
	}
	for low < high && w.mass[high-1] == 0 {
		high--
	}
	return low, high
}

// advance moves the mass, which lies in states [low, high), some steps on, and returns where it then lies.
func (w *walk) advance(ctx context.Context, low, high, steps int) (int, int) {
	for steps > 0 && low < high && ctx.Err() == nil {
		taken := 1
		if w.banded {
			taken = steps
			w.band.advance(w.mass[w.low:w.high], w.visits[w.low:], low-w.low, high-w.low, steps)
		} else {
			w.step(low, high)
		}
		low, high = w.trim(max(low-taken*w.reach, w.low), min(high+taken*w.reach, w.high))
		steps -= taken
	}
	return low, high
}

// step moves the mass one step on, edge by edge.
func (w *walk) step(low, high int) {
	mass, next, to, weight := w.mass[low:high], w.next, w.to, w.weight[:len(w.to)]
	visits, stay, staying := w.visits[low:][:len(mass)], w.stay[low:][:len(mass)], next[low:][:len(mass)]
	first, last := w.first[low:][:len(mass)], w.first[low+1:][:len(mass)]
	for i, here := range mass {
		if here < negligible {
			continue
		}
		visits[i] += here
		staying[i] += here * stay[i]
		for edge, end := int(first[i]), int(last[i]); edge < end; edge++ {
			next[to[edge]] += here * weight[edge]
		}
	}
	clear(mass)
	w.mass, w.next = w.next, w.mass
}
