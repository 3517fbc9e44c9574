package dp

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/worlds"
)

var inf = math.Inf(1)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func named(name string) *env.World { return must(worlds.Build(worlds.Spec{Name: name})) }

// field is a slippery open square with the start and the goal in opposite corners.
func field(side int, stepReward float64) *env.World {
	rows := slices.Repeat(worlds.Rows{strings.Repeat(".", side)}, side)
	rows[0], rows[side-1] = "S"+rows[0][1:], rows[0][1:]+"G"
	return must(worlds.Build(worlds.Spec{Map: rows, Slip: new(0.2), StepReward: &stepReward}))
}

type (
	action []env.Outcome
	choice []action
)

func to(next int32, p, reward float64) env.Outcome {
	return env.Outcome{Prob: p, Next: next, Reward: reward}
}

func end(p, reward float64) env.Outcome {
	return env.Outcome{Prob: p, Reward: reward, Terminated: true}
}

// table builds an MDP that starts in state 0.
func table(states ...choice) *env.MDP {
	var b env.Builder
	for _, actions := range states {
		b.AddState()
		for _, outcomes := range actions {
			b.AddAction()
			for _, o := range outcomes {
				b.Add(o)
			}
		}
	}
	start := make([]float64, len(states))
	start[0] = 1
	return must(b.Build(start))
}

// randomMDP has one to three actions a state, and as many outcomes. A share of those end.
func randomMDP(r *rand.Rand, n int, ending float64, reward func() float64) *env.MDP {
	states := make([]choice, n)
	for s := range states {
		for range 1 + r.IntN(3) {
			var outcomes action
			for _, p := range randomRow(r, 1+r.IntN(3)) {
				o := to(int32(r.IntN(n)), p, reward())
				o.Terminated = r.Float64() < ending
				o.Goal = r.IntN(8) == 0
				outcomes = append(outcomes, o)
			}
			states[s] = append(states[s], outcomes)
		}
	}
	return table(states...)
}

func randomRow(r *rand.Rand, n int) []float64 {
	row, sum := make([]float64, n), 0.0
	for i := range row {
		row[i] = 0.05 + r.ExpFloat64()
		sum += row[i]
	}
	for i := range row {
		row[i] /= sum
	}
	return row
}

func randomPolicy(r *rand.Rand, mdp *env.MDP) []float64 {
	policy := make([]float64, mdp.States()*mdp.MaxActions)
	for s := range mdp.States() {
		copy(policy[s*mdp.MaxActions:], randomRow(r, mdp.Actions(s)))
	}
	return policy
}

// dense returns a policy's γP and expected rewards.
func dense(mdp *env.MDP, gamma float64, policy []float64) (*mat.Dense, *mat.VecDense) {
	n := mdp.States()
	p, reward := mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
	for s := range n {
		for a := range mdp.Actions(s) {
			for _, o := range mdp.Row(s, a) {
				chance := policy[s*mdp.MaxActions+a] * o.Prob
				reward.SetVec(s, reward.AtVec(s)+chance*o.Reward)
				if !o.Terminated {
					p.Set(s, int(o.Next), p.At(s, int(o.Next))+gamma*chance)
				}
			}
		}
	}
	return p, reward
}

// byGonum returns a policy's values and occupancy from gonum's dense LU.
func byGonum(mdp *env.MDP, gamma float64, policy []float64) (values, occupancy []float64) {
	a, reward := dense(mdp, gamma, policy)
	a.Scale(-1, a)
	for s := range mdp.States() {
		a.Set(s, s, 1+a.At(s, s))
	}
	var v, d mat.VecDense
	must(0, v.SolveVec(a, reward))
	must(0, d.SolveVec(a.T(), mat.NewVecDense(mdp.States(), mdp.Start)))
	return v.RawVector().Data, d.RawVector().Data
}

func model(t testing.TB, mdp *env.MDP, gamma float64) *Model {
	return must(NewModel(t.Context(), mdp, gamma))
}

// traced runs a method to its end. A nil policy asks for the optimum.
func traced(t testing.TB, m *Model, method Method, policy []float64) *Trace {
	if policy == nil {
		return must(m.Trace(t.Context(), method, must(m.Optimal(t.Context())), 1_000_000, func(float64) {}))
	}
	return must(m.Trace(t.Context(), method, must(m.Evaluate(t.Context(), policy)), 1_000_000, func(float64) {}))
}

var optimizers = []Method{ValueIteration, AsyncValueIteration, PolicyIteration}

// near also holds for two equal infinities, and for two NaNs.
func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= tolerance) && !(math.IsNaN(got) && math.IsNaN(want)) {
		t.Fatalf("%s is %.15g, want %.15g within %g", what, got, want, tolerance)
	}
}

func allNear(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	for i := range want {
		near(t, what, got[i], want[i], tolerance)
	}
}
