// Package dp solves an MDP by dynamic programming: the value of a policy, the optimum, and
// the textbook iterations with their error at each sweep.
//
// At γ = 1 a value is the expected total reward. A loop that is never left is worth 0 if it
// pays nothing, −∞ or +∞ if it loses or gains on average, and NaN if the total has no limit.
//
// The arithmetic is plain Go in a fixed order, and no solve starts from an earlier one's
// result, so the same input always gives the same bytes.
package dp

import (
	"context"
	"math"
	"sync"

	"github.com/gridtruth/gridtruth/env"
)

// Tolerance bounds the error of a value, as a share of the largest finite one.
const Tolerance = 1e-9

const (
	roundoff = 0x1p-53       // of one float64 operation
	noise    = 16 * roundoff // of one Bellman backup, as a share of the values' scale
	tiny     = 1e-290        // below this a product may be denormal: slow, and short of digits

	smallComponent = 4096 // states; up to here, elimination is worth planning in advance
	typicalSweeps  = 300  // of one iterative solve, to weigh it against elimination
)

// Model is an MDP at one discount, with what its solvers share. It is safe for concurrent
// use. A drifting bandit's rewards may change between solves; transitions may not.
type Model struct {
	MDP   *env.MDP
	Gamma float64

	slack     float64 // bounds what rounding adds to an expected reward whose terms cancel
	eliminate bool    // elimination is cheaper than iteration
	mutex     sync.Mutex
	planned   bool
	pattern   *pattern // nil if its fill would not fit in memory
}

// NewModel prepares to solve an MDP. Its only error is the context's.
func NewModel(ctx context.Context, mdp *env.MDP, gamma float64) (*Model, error) {
	m := &Model{Gamma: gamma}
	m.MDP, m.slack = settleRewards(mdp)
	if largestComponent(mdp) > smallComponent {
		return m, nil
	}
	_, err := m.plan(ctx)
	m.eliminate = m.cheapPlan() != nil
	return m, err
}

// cheapPlan returns the order of elimination if it has been planned, and costs less than iteration.
func (m *Model) cheapPlan() *pattern {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.pattern == nil || m.pattern.work > typicalSweeps*float64(len(m.MDP.Outcomes)) {
		return nil
	}
	return m.pattern
}

// plan returns the order of elimination that serves every policy.
func (m *Model) plan(ctx context.Context) (*pattern, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if !m.planned {
		var err error
		if m.pattern, err = newPattern(ctx, successors(m.MDP)); err != nil {
			return nil, err
		}
		m.planned = true
	}
	return m.pattern, nil
}

// Iterates reports whether a policy's values may come from iteration. Then they are true to within the
// Tolerance of the largest, and a much smaller one may have no true digit.
func (m *Model) Iterates() bool { return !m.eliminate }

// Work estimates the multiplications in one evaluation of a policy.
func (m *Model) Work() float64 {
	if m.eliminate {
		return m.pattern.work + float64(len(m.MDP.Outcomes))
	}
	return typicalSweeps * float64(len(m.MDP.Outcomes)) / 2
}

// ActionValue returns Q(state, action), given the values of what follows.
func (m *Model) ActionValue(values []float64, state, action int) float64 {
	q := 0.0
	for _, o := range m.MDP.Row(state, action) {
		target := o.Reward
		if !o.Terminated {
			target += m.Gamma * values[o.Next]
		}
		q += o.Prob * target
	}
	return q
}

// ActionValues fills q, which is dense, with −∞ for the actions that a state lacks.
func (m *Model) ActionValues(values, q []float64) {
	width := m.MDP.MaxActions
	for s := range values {
		for a := range width {
			q[s*width+a] = math.Inf(-1)
			if a < m.MDP.Actions(s) {
				q[s*width+a] = m.ActionValue(values, s, a)
			}
		}
	}
}

// StartValue averages values over the start distribution. Other states may be infinite.
func (m *Model) StartValue(values []float64) float64 {
	sum := 0.0
	for s, p := range m.MDP.Start {
		if p > 0 {
			sum += p * values[s]
		}
	}
	return sum
}

// Uniform returns the policy that takes each of a state's actions equally often.
func Uniform(mdp *env.MDP) []float64 {
	policy := make([]float64, mdp.States()*mdp.MaxActions)
	for s := range mdp.States() {
		for a := range mdp.Actions(s) {
			policy[s*mdp.MaxActions+a] = 1 / float64(mdp.Actions(s))
		}
	}
	return policy
}

// Scale returns the largest magnitude among the finite values.
func Scale(values []float64) float64 {
	largest := 0.0
	for _, v := range values {
		if size := math.Abs(v); size > largest && env.Finite(v) {
			largest = size
		}
	}
	return largest
}

// distance returns the sup norm of a − b over the entries that are finite in both.
func distance(a, b []float64) float64 {
	largest := 0.0
	for i, v := range a {
		if gap := math.Abs(v - b[i]); gap > largest && env.Finite(gap) {
			largest = gap
		}
	}
	return largest
}

// sized returns buffer at length n, with whatever it held.
func sized[T any](buffer []T, n int) []T {
	if cap(buffer) < n {
		return make([]T, n)
	}
	return buffer[:n]
}
