package dp

import (
	"context"
	"errors"
	"math"

	"github.com/gridtruth/gridtruth/env"
)

// ErrTooSlow reports a chain that is too large to eliminate and too slow to iterate.
var ErrTooSlow = errors.New("the policy takes too long to end for a world this large to be solved exactly; lower gamma")

const (
	lastResort   = 200_000 // sweeps, where elimination would not fit in memory
	shortHorizon = 1e4     // steps; up to here 1/(1 − γ) is a usable bound on an episode's length
	// longestHorizon is the steps past which rounding keeps iteration from the tolerance.
	longestHorizon = Tolerance / (3 * noise)
)

// Evaluator computes what policies are worth. One goroutine owns it. On a world that it
// eliminates, it allocates nothing once its buffers have grown.
type Evaluator struct {
	*Model
	accuracy float64 // what iteration aims for, as a share of the values' scale

	chain   chain
	endless endless
	factors factors
	krylov  krylov
	walk    walk
	b       []float64

	factored bool    // factors belong to chain
	horizon  float64 // bounds the discounted length of an episode from any state; 0 if not yet known
	residual float64 // the sup norm of the last values' Bellman residual; 0 after elimination
}

// NewEvaluator returns an evaluator with buffers of its own.
func (m *Model) NewEvaluator() *Evaluator {
	return &Evaluator{Model: m, accuracy: Tolerance / 4, b: make([]float64, m.MDP.States())}
}

// Values fills values with the solution of a policy's Bellman equation.
func (e *Evaluator) Values(ctx context.Context, policy, values []float64) error {
	clear(values)
	return e.refine(ctx, policy, values)
}

// refine is Values, starting from the guess that values holds.
func (e *Evaluator) refine(ctx context.Context, policy, values []float64) error {
	c := &e.chain
	c.build(e.MDP, e.Gamma, policy, false)
	e.factored, e.horizon, e.residual = false, 0, 0
	if e.Gamma == 1 {
		e.endless.cut(c)
	}
	for s, v := range values {
		e.b[s] = c.reward[s] / c.leave[s]
		if !env.Finite(v) {
			values[s] = 0
		}
	}
	err := e.solve(ctx, values, false)
	if err == nil && e.Gamma == 1 {
		e.endless.mark(e.Model, c, policy, values)
	}
	return err
}

// Occupancy fills d with μᵀ(I − γP)⁻¹, for the policy of the call to Values just before, and
// reports whether it is finite.
func (e *Evaluator) Occupancy(ctx context.Context, d []float64) (bool, error) {
	if e.Gamma == 1 && e.endless.reachedFrom(e.MDP.Start) {
		return false, nil
	}
	copy(e.b, e.MDP.Start)
	clear(d)
	err := e.solve(ctx, d, true)
	total := 0.0
	for s := range d {
		d[s] = max(0, d[s]/e.chain.leave[s])
		total += d[s]
	}
	return env.Finite(total), err
}

// solve finds x = b + Wx, or the same with Wᵀ. A large world iterates for about as long as
// elimination would take on a grid, and then eliminates after all.
func (e *Evaluator) solve(ctx context.Context, x []float64, transposed bool) error {
	if err := e.factorIfTooLong(ctx); err != nil {
		return err
	}
	if !e.factored {
		var p *pattern
		if e.eliminate {
			p = e.pattern
		} else {
			done, err := e.iterate(ctx, x, transposed, 8*int(math.Sqrt(float64(len(x)))))
			if done || err != nil {
				return err
			}
			if p, err = e.plan(ctx); err != nil {
				return err
			}
		}
		if p == nil {
			done, err := e.iterate(ctx, x, transposed, lastResort)
			if done || err != nil {
				return err
			}
			return ErrTooSlow
		}
		if err := e.factor(ctx, p); err != nil {
			return err
		}
		e.factored, e.residual = true, 0
	}
	copy(x, e.b)
	e.factors.solve(x, transposed)
	return nil
}

func (e *Evaluator) factor(ctx context.Context, p *pattern) error {
	if e.factors.pattern != p {
		if err := env.CheckMemory("solving "+env.Count(p.states(), "state"), p.factorBytes()); err != nil {
			return err
		}
	}
	return e.factors.factor(ctx, p, &e.chain)
}

// factorIfTooLong spares iteration a chain that it would give up on, such as a walk at random in a maze at γ = 1.
// It looks only where elimination has already proved cheap, and changes no result.
func (e *Evaluator) factorIfTooLong(ctx context.Context) error {
	if e.factored || e.eliminate || e.horizon > 0 || 1/(1-e.Gamma) <= shortHorizon {
		return nil
	}
	p := e.cheapPlan()
	if p == nil {
		return nil
	}
	if err := e.factor(ctx, p); err != nil {
		return err
	}
	length := make([]float64, len(e.b))
	for s := range length {
		length[s] = 1 / e.chain.leave[s]
	}
	e.factors.solve(length, false)
	e.factored = Scale(length) > 1.01*longestHorizon
	return nil
}

// iterate solves to a proven bound. The error is (I − γP)⁻¹ times the residual, and the rows of
// that matrix sum to at most the horizon. This bounds values in the sup norm, and occupancies in the 1-norm.
func (e *Evaluator) iterate(ctx context.Context, x []float64, transposed bool, sweeps int) (bool, error) {
	if err := e.boundHorizon(ctx, sweeps); err != nil || e.horizon == 0 || e.horizon > longestHorizon {
		return false, err
	}
	c, allowed := &e.chain, max(e.accuracy/e.horizon, 2*noise)
	if !transposed {
		return e.krylov.solve(ctx, &c.graph, e.b, x, func(x []float64) float64 {
			e.residual = c.residual(e.b, x)
			return e.residual / (allowed*Scale(x) + tiny)
		}, sweeps)
	}
	back := c.reversed()
	return e.krylov.solve(ctx, back, e.b, x, func(x []float64) float64 {
		residual, total := 0.0, 0.0
		for s := range x {
			residual += back.defect(e.b, x, s)
			total += math.Abs(x[s]) / c.leave[s]
		}
		return residual / (allowed * total)
	}, sweeps)
}

// boundHorizon sets the horizon if it can within the given sweeps. Lengths T that meet their own
// Bellman equation to within ε < 1 prove that no true length is above max T/(1 − ε).
func (e *Evaluator) boundHorizon(ctx context.Context, sweeps int) error {
	if plain := 1 / (1 - e.Gamma); plain <= shortHorizon {
		e.horizon = plain
	}
	if e.horizon > 0 {
		return nil
	}
	const epsilon = 0.1
	c := &e.chain
	step, length := make([]float64, len(e.b)), make([]float64, len(e.b))
	for s := range step {
		step[s] = 1 / c.leave[s]
	}
	done, err := e.krylov.solve(ctx, &c.graph, step, length, func(x []float64) float64 {
		return c.residual(step, x) / epsilon
	}, sweeps)
	if done {
		e.horizon = Scale(length) / (1 - epsilon)
	}
	return err
}

// residual returns the sup norm of the Bellman residual.
func (c *chain) residual(b, x []float64) float64 {
	largest := 0.0
	for s := range x {
		largest = max(largest, c.leave[s]*c.defect(b, x, s))
	}
	return largest
}

// bound returns a proven bound on the error of the values that refine has just given.
func (e *Evaluator) bound(values []float64) float64 {
	slack := e.slack + e.chain.slack
	if !e.factored {
		return (e.residual + noise*Scale(values) + slack) * e.horizon
	}
	// Changing one state's weights by a factor 1 ± ε changes no entry of (I − W)⁻¹ by more than about
	// 1 ± 2ε, and eliminating a state with c links so changes c others, with ε at most c + 4 roundings.
	c := &e.chain
	x, size, length := make([]float64, len(values)), make([]float64, len(values)), make([]float64, len(values))
	copy(x, e.b)
	for s := range values {
		size[s], length[s] = math.Abs(e.b[s]), 1/c.leave[s]
	}
	for _, b := range [][]float64{x, size, length} {
		e.factors.solve(b, false)
	}
	inAdvance := 2 * roundoff * (e.factors.work + 2*float64(len(e.MDP.Outcomes))) * Scale(size)
	if afterwards := (c.residual(e.b, x) + noise*Scale(x)) * Scale(length); afterwards < inAdvance {
		return afterwards + slack*Scale(length)
	}
	return inAdvance + slack*Scale(length)
}
