package dp

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gridtruth/gridtruth/env/gridworld"
	"github.com/gridtruth/gridtruth/env/worlds"
)

// eliminating returns a model that takes the small-world path whatever its size.
func eliminating(t *testing.T, m *Model) *Model {
	forced := &Model{MDP: m.MDP, Gamma: m.Gamma, eliminate: true}
	must(forced.plan(t.Context()))
	return forced
}

func TestIterationAgreesWithEliminationOnALargeGrid(t *testing.T) {
	for stepReward, gammas := range map[float64][]float64{0: {0.99, 1}, -1: {0.99, 0.99999, 1}} {
		mdp := field(65, stepReward).MDP
		for _, gamma := range gammas {
			m := model(t, mdp, gamma)
			if m.eliminate {
				t.Fatal("the grid is too small to iterate")
			}
			small := eliminating(t, m)
			got, want := must(m.Optimal(t.Context())), must(small.Optimal(t.Context()))
			allNear(t, "V*", got.Values, want.Values, Tolerance*Scale(want.Values))
			// The last drifts away from the goal, and takes some 1e100 steps to get there.
			away := slices.Repeat([]float64{0.45, 0.05, 0.05, 0.45}, mdp.States())
			for _, policy := range [][]float64{got.Policy, randomPolicy(rand.New(rand.NewPCG(1, 1)), mdp), away} {
				got, want := must(m.Evaluate(t.Context(), policy)), must(small.Evaluate(t.Context(), policy))
				allNear(t, "V", got.Values, want.Values, min(got.Bound+want.Bound, Tolerance*Scale(want.Values)))
			}
		}
	}
}

func TestATinyStartValueHasDigitsOfItsOwn(t *testing.T) {
	m := model(t, field(65, 0).MDP, 0.85)
	want := must(eliminating(t, m).Optimal(t.Context())).Start
	if want > Tolerance/10 {
		t.Fatalf("%g is not tiny", want)
	}
	near(t, "the start value", must(m.Optimal(t.Context())).Start, want, 1e-7*want)
	near(t, "by value iteration", traced(t, m, ValueIteration, nil).Start, want, noise/(1-m.Gamma)) // it stops once only rounding is left
}

func TestSolversStopWhenCancelled(t *testing.T) {
	mdp := field(70, 0).MDP
	m := model(t, mdp, 0.99)
	answer, small := must(m.Optimal(t.Context())), eliminating(t, m)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	failure := func(_ any, err error) error { return err }
	_, _, radius := m.SpectralRadius(ctx, Uniform(mdp))
	for name, err := range map[string]error{
		"the optimum":       failure(m.Optimal(ctx)),
		"undiscounted":      failure(model(t, mdp, 1).Optimal(ctx)),
		"iteration":         failure(m.Evaluate(ctx, Uniform(mdp))),
		"elimination":       failure(small.Evaluate(ctx, Uniform(mdp))),
		"an episode":        failure(m.NewEvaluator().Episode(ctx, Uniform(mdp), 1000)),
		"value iteration":   failure(m.Trace(ctx, ValueIteration, answer, 1000, func(float64) {})),
		"policy iteration":  failure(m.Trace(ctx, PolicyIteration, answer, 1000, func(float64) {})),
		"a spectral radius": radius,
	} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestFastSweepsGiveThePlainOnesBytes(t *testing.T) {
	// One settles in part, and one is shared among cores.
	for _, c := range []struct{ side, sweeps int }{{40, 300}, {260, 4}} {
		for _, inPlace := range []bool{false, true} {
			m := model(t, field(c.side, -float64(c.side/100)).MDP, 0.9)
			op, n := newOperator(m, nil), m.MDP.States()
			plain, fast := make([]float64, n), newSweeper(op, make([]float64, n), nil)
			for sweep := range c.sweeps {
				var got, want float64
				switch {
				case inPlace && sweep%2 == 1:
					got, want = fast.inPlace(true), op.sweep(plain, plain, n-1, -1, -1)
				case inPlace:
					got, want = fast.inPlace(false), op.sweep(plain, plain, 0, n, 1)
				default:
					got, want = fast.synchronous(), op.apply(slices.Clone(plain), plain)
				}
				if got != want || !slices.Equal(fast.values, plain) {
					t.Fatalf("side %d, in place %v: sweep %d differs", c.side, inPlace, sweep)
				}
			}
		}
	}
}

func BenchmarkSolve1000x1000(b *testing.B) {
	mdp := field(1000, 0).MDP
	for b.Loop() {
		if !traced(b, model(b, mdp, 0.99), ValueIteration, nil).Converged {
			b.Fatal("not converged")
		}
	}
}

func TestAWalkTooLongToIterateIsNotTriedTwice(t *testing.T) {
	corridor := worlds.Rows{"S" + strings.Repeat(".", smallComponent) + "G"}
	m := model(t, must(worlds.Build(worlds.Spec{Map: corridor, StepReward: new(-1.0)})).MDP, 1)
	first := must(m.Evaluate(t.Context(), Uniform(m.MDP)))
	e, again := m.NewEvaluator(), make([]float64, m.MDP.States())
	must(0, e.Values(t.Context(), first.Policy, again))
	if iterated := e.krylov.r != nil; iterated || !slices.Equal(again, first.Values) {
		t.Errorf("the second solve gives %v for %v; it iterated: %v", again[0], first.Values[0], iterated)
	}
	const n = smallComponent + 1 // a lazy walk from a reflecting end takes 2n(n + 1) steps
	near(t, "the start", again[0]/(1-2*n*(n+1)), 1, 1e-9)
}

func TestPassingByBlocksOfALargeMazeChangesNoByte(t *testing.T) {
	maze := worlds.Spec{Generate: &gridworld.Generator{Family: "maze", Size: new(191)}, Slip: new(0.1)}
	mdp := must(worlds.Build(maze)).MDP
	op, n := newOperator(&Model{MDP: mdp, Gamma: 0.99}, nil), mdp.States()
	sweeps, plain := newSweeper(op, make([]float64, n), nil), make([]float64, n)
	if open := newOperator(&Model{MDP: field(20, 0).MDP}, nil); sweeps.blockStates >= open.blockStates() {
		t.Fatal("the maze has no shorter blocks than an open map")
	}
	for range 40 {
		sweeps.inPlace(true)
		sweeps.inPlace(false)
		op.sweep(plain, plain, n-1, -1, -1)
		op.sweep(plain, plain, 0, n, 1)
	}
	if Scale(plain) == 0 || !slices.Equal(sweeps.values, plain) {
		t.Error("the values are not those of whole sweeps")
	}
}
