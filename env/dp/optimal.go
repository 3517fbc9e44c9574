package dp

import (
	"context"
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/env"
)

const (
	lookAhead  = 50 // the most sweeps of improvement between two of Optimal's evaluations
	pruneEvery = 64 // sweeps of value iteration; pruning costs a few
)

// Solution is a policy and its values.
type Solution struct {
	Values []float64 // by state
	Q      []float64 // dense, with −∞ for the actions that a state lacks
	Policy []float64 // dense; an optimal one has a single action in each state
	Start  float64   // the value of the start distribution
	Bound  float64   // no finite value is further than this from the truth
}

func (m *Model) solution(values, policy []float64, bound float64) *Solution {
	s := &Solution{Values: values, Policy: policy, Start: m.StartValue(values), Bound: bound}
	s.Q = make([]float64, len(policy))
	m.ActionValues(values, s.Q)
	return s
}

// Solve returns the optimum of an MDP that is solved only once.
func Solve(ctx context.Context, mdp *env.MDP, gamma float64) (*Solution, error) {
	m, err := NewModel(ctx, mdp, gamma)
	if err != nil {
		return nil, err
	}
	return m.Optimal(ctx)
}

// Evaluate returns a policy's values by a linear solve.
func (m *Model) Evaluate(ctx context.Context, policy []float64) (*Solution, error) {
	e, values := m.NewEvaluator(), make([]float64, m.MDP.States())
	if err := e.Values(ctx, policy, values); err != nil {
		return nil, err
	}
	return m.solution(values, policy, e.bound(values)), nil
}

// Optimal returns V*, Q* and a policy that earns them. Stored results depend on its last digits.
func (m *Model) Optimal(ctx context.Context) (*Solution, error) { return m.optimal(ctx, false) }

// QuickOptimal is Optimal to the same tolerance, but a value below that may have no true digit.
// It is much quicker on a large world where the best policy never ends.
func (m *Model) QuickOptimal(ctx context.Context) (*Solution, error) { return m.optimal(ctx, true) }

func (m *Model) optimal(ctx context.Context, leaps bool) (*Solution, error) {
	if !m.eliminate && 1/(1-m.Gamma) <= shortHorizon {
		values, converged, err := m.climb(ctx, leaps)
		if err != nil {
			return nil, err
		}
		p := m.newImprover(m.greedy(values))
		if converged {
			return m.solution(values, p.policy(), m.optimalityBound(values)), nil
		}
		p.values = values
		return p.optimize(ctx, lookAhead, nil)
	}
	p, err := m.startImprover(ctx)
	if err != nil {
		return nil, err
	}
	return p.optimize(ctx, lookAhead, nil)
}

// climb runs Gauss–Seidel value iteration up from a lower bound, so that news of a goal crosses
// the world in a sweep. It gives up where policy iteration would be quicker.
func (m *Model) climb(ctx context.Context, leaps bool) (values []float64, converged bool, err error) {
	floor := 0.0
	for s := range m.MDP.States() {
		best := math.Inf(-1)
		for a := range m.MDP.Actions(s) {
			best = max(best, meanReward(m.MDP.Row(s, a)))
		}
		floor = min(floor, best)
	}
	values = slices.Repeat([]float64{floor / (1 - m.Gamma)}, m.MDP.States())
	sweeps := newSweeper(newOperator(m, nil), values, nil)
	leapt := false
	for start, earlier := math.NaN(), math.Inf(1); sweeps.count < 3000 && ctx.Err() == nil; {
		change := max(sweeps.inPlace(true), sweeps.inPlace(false))
		if sweeps.count%pruneEvery == 0 {
			sweeps.op.prune(values, change/(1-m.Gamma))
			// A change that shrinks little faster than the discount makes it would take thousands of sweeps.
			if leaps && change > earlier*math.Pow(m.Gamma, 4*pruneEvery) {
				if err := m.leap(ctx, values); err != nil {
					return nil, false, err
				}
				sweeps.touchAll()
				leapt, change = true, math.Inf(1)
			}
			earlier = change
		}
		if converged = change <= Tolerance/10*(1-m.Gamma)*Scale(values); !converged {
			continue
		}
		// Far from any reward the start's value is below the tolerance, and its own digits are still wanted.
		// A leap leaves it none.
		before := start
		start = m.StartValue(values)
		if leapt || change == 0 || math.Abs(start-before) < Tolerance*math.Abs(start) {
			break
		}
	}
	return values, converged, ctx.Err()
}

// leap raises a lower bound on V* to the values of its greedy policy, which are one too.
func (m *Model) leap(ctx context.Context, values []float64) error {
	p := m.newImprover(m.greedy(values))
	copy(p.values, values)
	if err := p.refine(ctx, p.policy(), p.values); err != nil {
		return err
	}
	for s, v := range p.values {
		values[s] = max(values[s], v)
	}
	return nil
}

// greedy returns each state's first best action.
func (m *Model) greedy(values []float64) []int32 {
	actions := make([]int32, len(values))
	for s := range values {
		best := math.Inf(-1)
		for a := range m.MDP.Actions(s) {
			if q := m.ActionValue(values, s, a); q > best {
				actions[s], best = int32(a), q
			}
		}
	}
	return actions
}

// optimalityBound returns ‖TV − V‖/(1 − γ), which bounds ‖V* − V‖ for γ < 1.
func (m *Model) optimalityBound(values []float64) float64 {
	residual := 0.0
	for s, action := range m.greedy(values) {
		residual = max(residual, math.Abs(m.ActionValue(values, s, int(action))-values[s]))
	}
	return (residual + noise*Scale(values) + m.slack) / (1 - m.Gamma)
}

// improver is policy iteration.
type improver struct {
	*Evaluator
	actions       []int32
	values, dense []float64
	margin        float64 // an action replaces another only if better by this share of the terms compared
}

func (m *Model) newImprover(actions []int32) *improver {
	e := m.NewEvaluator()
	e.accuracy = Tolerance / 40 // improvement ignores gains of twice the residual
	return &improver{
		e, actions, make([]float64, len(actions)), make([]float64, len(actions)*m.MDP.MaxActions), 2 * noise,
	}
}

// startImprover begins from a policy that heads for an end.
func (m *Model) startImprover(ctx context.Context) (*improver, error) {
	actions, err := properActions(ctx, m.MDP, m.Gamma == 1)
	if err != nil {
		return nil, err
	}
	if m.Gamma == 1 && slices.Contains(actions, stop) && m.pays(1) {
		// From −∞ no single switch shows a gain. A player who may stop at will finds the loops that pay.
		free := m.newImprover(slices.Repeat([]int32{stop}, len(actions)))
		if _, err := free.optimize(ctx, lookAhead, nil); err != nil {
			return nil, err
		}
		for s, action := range actions {
			if action == stop {
				actions[s] = free.actions[s]
			}
		}
	}
	for s, action := range actions {
		actions[s] = max(action, 0)
	}
	return m.newImprover(actions), nil
}

func (p *improver) policy() []float64 { return p.deterministic(p.actions, p.dense) }

// deterministic fills a dense policy from an action for each state, and returns it.
func (m *Model) deterministic(actions []int32, policy []float64) []float64 {
	clear(policy)
	for s, action := range actions {
		if action != stop {
			policy[s*m.MDP.MaxActions+int(action)] = 1
		}
	}
	return policy
}

// optimize evaluates and improves until nothing changes, with up to ahead sweeps of further improvement
// in between. It shows observe each policy's values, and stops early if that returns false.
func (p *improver) optimize(ctx context.Context, ahead int, observe func(values []float64) bool) (*Solution, error) {
	previous := slices.Repeat([]float64{math.Inf(-1)}, len(p.values))
	for {
		if err := p.refine(ctx, p.policy(), p.values); err != nil {
			return nil, err
		}
		if !rose(previous, p.values) {
			p.margin *= 4 // the last switches were rounding, which could go round for ever
		}
		copy(previous, p.values)
		if observe != nil && !observe(p.values) || !p.improve(false, false) {
			break
		}
		for sweep := 0; sweep < ahead && ctx.Err() == nil; sweep++ {
			if !p.improve(true, sweep%2 == 0) && sweep > 1 {
				break
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if p.Gamma < 1 {
		return p.solution(p.values, p.dense, p.optimalityBound(p.values)), nil
	}
	return p.solution(p.values, p.dense, p.bound(p.values)), nil
}

// rose reports whether some value is clearly higher than before, and none clearly lower.
func rose(before, after []float64) bool {
	higher, fall := false, Tolerance*Scale(before)
	for s, v := range after {
		if v < before[s]-fall {
			return false
		}
		higher = higher || v > before[s] && !(v-before[s] < 1e-12*math.Abs(v))
	}
	return higher
}

// improve switches each state to a clearly better action, and reports whether any had one.
// With update it also backs up each value as it goes.
func (p *improver) improve(update, backwards bool) (switched bool) {
	for i := range p.actions {
		s := i
		if backwards {
			s = len(p.actions) - 1 - i
		}
		if !env.Finite(p.values[s]) {
			switched = p.escape(s) || switched
			continue
		}
		held := p.actions[s]
		best := p.advantage(s, held)
		for a := range int32(p.MDP.Actions(s)) {
			if a == held {
				continue
			}
			other, bar := p.advantage(s, a), best.gain+p.margin*best.size
			if !update && p.actions[s] == held && other.leave < best.leave {
				bar *= other.leave / best.leave // an action that rarely leaves is judged by where it leads
			}
			if other.gain > bar+p.margin*other.size+2*p.residual || other.gain > bar && math.IsInf(other.gain, 1) {
				p.actions[s], best, switched = a, other, true
			}
		}
		if update && env.Finite(best.gain) {
			p.values[s] += best.gain
		}
	}
	return switched
}

// escape switches a state that is worth −∞, or has no value, to an action that is worth more.
func (p *improver) escape(s int) bool {
	if math.IsInf(p.values[s], 1) {
		return false
	}
	for a := range p.MDP.Actions(s) {
		if int32(a) != p.actions[s] && p.ActionValue(p.values, s, a) > math.Inf(-1) {
			p.actions[s] = int32(a)
			return true
		}
	}
	return false
}

// advantage is an action's Q − V, with the size of the terms that it sums and the chance of leaving the state.
type advantage struct{ gain, size, leave float64 }

// advantage adds nothing for staying put, which would swamp the rest with rounding.
func (p *improver) advantage(s int, action int32) (sum advantage) {
	here := p.values[s]
	if action == stop {
		return advantage{gain: -here, leave: 1}
	}
	for _, o := range p.MDP.Row(s, int(action)) {
		change, terms, leave := -here, math.Abs(here), 1.0
		switch {
		case o.Terminated:
		case int(o.Next) == s:
			leave = 1 - p.Gamma
			change, terms = leave*change, leave*terms
		default:
			change += p.Gamma * p.values[o.Next]
			terms += math.Abs(p.values[o.Next])
		}
		sum.gain += o.Prob * (o.Reward + change)
		sum.size += o.Prob * (math.Abs(o.Reward) + terms)
		sum.leave += o.Prob * leave
	}
	return sum
}
