package dp

import (
	"context"
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/env"
)

// Method is a textbook way to solve an MDP.
type Method string

// The first three find the optimum, the next two evaluate a policy, and the last does either.
const (
	ValueIteration      Method = "value_iteration"
	AsyncValueIteration Method = "async_value_iteration" // in place, in the order of the states
	PolicyIteration     Method = "policy_iteration"
	Linear              Method = "linear"
	Iterative           Method = "iterative"
	QIteration          Method = "q_iteration"
)

// Trace is where a method arrived, and how. Norms are sup norms over the states of finite value or,
// for QIteration, over the finite entries of Q.
type Trace struct {
	*Solution
	Converged    bool
	InitialError float64   // before the first sweep; NaN for a method that starts from no values
	Errors       []float64 // after each sweep or evaluation: the distance from the answer
	Residuals    []float64 // how far each sweep moved the values; for an evaluation, how far one would
}

// Iteration says how to run a method.
type Iteration struct {
	Method   Method
	Limit    int       // on sweeps
	OfPolicy bool      // QIteration applies the operator of the answer's policy, and not the optimal one
	StartQ   []float64 // where QIteration starts, dense; nil for the default

	Progress func(share float64) // if not nil, told after each sweep roughly what share of the work is done
	Watch    func(Sweep)         // if not nil, shown any first values, and those after each sweep
}

// Trace is Iterate with no start of one's own and nobody watching.
func (m *Model) Trace(
	ctx context.Context, method Method, answer *Solution, limit int, progress func(share float64),
) (*Trace, error) {
	return m.Iterate(ctx, answer, Iteration{Method: method, Limit: limit, Progress: progress})
}

// Iterate runs a method. The answer, from Optimal or Evaluate, is what its errors are measured against.
func (m *Model) Iterate(ctx context.Context, answer *Solution, how Iteration) (*Trace, error) {
	t, method, limit := &Trace{Solution: answer, InitialError: math.NaN()}, how.Method, how.Limit
	var policy []float64
	if method == Linear || method == Iterative || method == QIteration && how.OfPolicy {
		policy = answer.Policy
	}
	backup, scratch, scale := newOperator(m, policy), make([]float64, len(answer.Values)), Scale(answer.Values)
	if method == QIteration {
		// From elsewhere, an answer of 0 is never quite reached.
		scale = max(Scale(answer.Q), Tolerance*Scale(how.StartQ))
	}
	// Large values are taken to nine decimals too, as far as float64 goes.
	wanted, peak, done := max(Tolerance*min(scale, 1), Tolerance/1000*scale), 0.0, 0.0
	watch := func(now Sweep) {
		if now.K, now.model = len(t.Errors), m; how.Watch != nil {
			how.Watch(now)
		}
	}
	record := func(off, residual float64) {
		t.Errors, t.Residuals, peak = append(t.Errors, off), append(t.Residuals, residual), max(peak, off)
		share := float64(len(t.Errors)) / float64(limit)
		if off > wanted {
			share = max(share, math.Log(peak/off)/math.Log(peak/wanted))
		}
		if done = max(done, share); how.Progress != nil {
			how.Progress(done)
		}
	}
	switch method {
	case Linear:
		record(0, backup.apply(answer.Values, scratch))
		t.Converged = true
		return t, nil
	case PolicyIteration:
		p, err := m.startImprover(ctx)
		if err != nil {
			return nil, err
		}
		t.Solution, err = p.optimize(ctx, 0, func(values []float64) bool {
			off := distance(values, answer.Values)
			record(off, backup.apply(values, scratch))
			watch(Sweep{Values: values, Error: off})
			return len(t.Errors) < limit
		})
		if err != nil {
			return nil, err
		}
		off := t.Errors[len(t.Errors)-1]
		t.Converged = len(t.Errors) < limit || !p.improve(false, false)
		if t.Converged {
			t.Policy = m.BreakTies(answer)
		} else {
			t.Bound = off + answer.Bound
		}
		return t, nil
	}

	values, err := m.firstValues(ctx, answer, policy == nil)
	if err != nil {
		return nil, err
	}
	now, sweep := m.sweeps(how, backup, answer, policy, values)
	t.InitialError = now.Error
	watch(now)
	mixing := 0.0 // the slack of the policy's mix of actions
	if policy != nil {
		var c chain
		c.build(m.MDP, m.Gamma, policy, false)
		mixing = c.slack
	}
	bound := 0.0
	for stuck := false; !t.Converged && !stuck && len(t.Errors) < limit; {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var residual float64
		now, residual = sweep()
		off := now.Error
		record(off, residual)
		watch(now)
		bound, stuck = off+answer.Bound, residual == 0
		ahead := residual // how far the values may yet move
		if m.Gamma < 1 {
			ahead *= m.Gamma / (1 - m.Gamma)
			bound = min(bound, ahead+(noise*scale+m.slack+mixing)/(1-m.Gamma))
		}
		// As in climb, a tiny start value is taken to digits of its own.
		near := max(ahead, min(off, bound)) <= wanted &&
			!(math.Abs(m.StartValue(now.Values)-answer.Start) > 1e-7*math.Abs(answer.Start))
		t.Converged = off <= Tolerance*scale && (near || residual <= noise*scale)
	}
	switch {
	case policy != nil:
	case t.Converged:
		policy = m.BreakTies(answer) // greedy to within the bound, and the same by every method
	case method == QIteration:
		policy = now.Greedy()
	default:
		policy = m.deterministic(m.greedy(now.Values), make([]float64, len(answer.Policy)))
	}
	if t.Solution = m.solution(now.Values, policy, bound); method == QIteration {
		t.Q = now.q
	}
	return t, nil
}

// sweeps returns where a method starts, and a function that makes one sweep and also returns its largest change.
func (m *Model) sweeps(
	how Iteration, backup *operator, answer *Solution, policy, values []float64,
) (first Sweep, next func() (Sweep, float64)) {
	if how.Method == QIteration {
		start := how.StartQ
		if start == nil {
			start = make([]float64, len(answer.Q))
			for entry := range start {
				start[entry] = values[entry/m.MDP.MaxActions]
			}
		}
		w := newQSweeper(m, answer, policy, start)
		now := func() Sweep { return Sweep{Values: w.values, Error: distance(w.q, answer.Q), model: m, q: w.q} }
		return now(), func() (Sweep, float64) {
			residual := w.sweep()
			return now(), residual
		}
	}
	w := newSweeper(backup, values, answer.Values)
	return Sweep{Values: values, Error: distance(values, answer.Values)}, func() (Sweep, float64) {
		var residual float64
		if how.Method == AsyncValueIteration {
			residual = w.inPlace(false)
		} else {
			residual = w.synchronous()
		}
		return Sweep{Values: w.values, Error: slices.Max(w.errors)}, residual
	}
}

// firstValues returns zeros, with the answer's own values where those are not finite: no number
// of sweeps would reach them.
//
// At γ = 1, value iteration from 0 can settle above V*: it waits in a free loop, takes a reward on its last
// step and never pays what follows. Where the rewards allow that, it starts from a policy's values instead.
func (m *Model) firstValues(ctx context.Context, answer *Solution, optimizing bool) ([]float64, error) {
	values := make([]float64, len(answer.Values))
	var positive, negative, freeLoop bool
	for s := range values {
		for a := 0; m.Gamma == 1 && optimizing && a < m.MDP.Actions(s); a++ {
			reward := meanReward(m.MDP.Row(s, a))
			positive, negative = positive || reward > 0, negative || reward < 0
			freeLoop = freeLoop || reward >= 0 && !slices.ContainsFunc(m.MDP.Row(s, a), ends)
		}
	}
	if positive && negative && freeLoop {
		p, err := m.startImprover(ctx)
		if err == nil {
			err = p.Values(ctx, p.policy(), values)
		}
		if err != nil {
			return nil, err
		}
	}
	for s, v := range answer.Values {
		if !env.Finite(v) {
			values[s] = v
		}
	}
	return values, nil
}

// Rate returns the mean factor by which the residual shrank in a sweep, over the last ten that were
// well above rounding. It is NaN for a method without sweeps, or with fewer than two such.
func (t *Trace) Rate() float64 {
	floor, last := 1000*noise*Scale(t.Values), len(t.Residuals)-1
	for last >= 0 && t.Residuals[last] <= floor {
		last--
	}
	if math.IsNaN(t.InitialError) || last < 1 {
		return math.NaN()
	}
	span := min(last, 10)
	return math.Pow(t.Residuals[last]/t.Residuals[last-span], 1/float64(span))
}
