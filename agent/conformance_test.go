package agent_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
)

type family int

const (
	controls family = iota
	predicts
	pulls
)

// subject is one form of an algorithm. A new algorithm adds a line to subjects, and takes every check below.
type subject struct {
	name     string // the algorithm, and after a slash its form
	family   family
	steps    int64  // enough to learn a small world
	settings string // with schedules, so that their counts are under test too
}

const (
	exploring = "learning_rate: 1/n^0.7, epsilon: linear 1 to 0.3"
	rollouts  = "hidden: [16], n_envs: 2, gae_lambda: 0.8, learning_rate: linear 0.02 to 0, "
	network   = "hidden: [16], learning_rate: linear 0.01 to 0"
	replaying = network + ", epsilon: 1/n^0.1, buffer_size: 1000, batch_size: 16, target_update_interval: 50"
)

var subjects = []subject{
	{"q_learning", controls, 40_000, exploring},
	{"double_q", controls, 60_000, exploring},
	{"sarsa", controls, 100_000, "learning_rate: 1/n^0.7, epsilon: 1/n^0.05"},
	{"expected_sarsa", controls, 100_000, "learning_rate: 1/n^0.7, epsilon: 1/n^0.05"},
	{"dyna_q", controls, 20_000, exploring},
	{"model_based", controls, 20_000, "epsilon: 1/n^0.1"},

	{"epsilon_greedy", pulls, 20_000, "epsilon: 1/n^0.1"},
	{"ucb", pulls, 20_000, "c: linear 20 to 10"},
	{"gradient_bandit", pulls, 20_000, "learning_rate: 0.2/n^0.1"},
	{"thompson/beta", pulls, 20_000, ""},
	{"thompson/gaussian", pulls, 20_000, "posterior: gaussian, noise: 5, prior_spread: 10"},

	{"td0/table", predicts, 100_000, "learning_rate: 1/n^0.7"},
	{"td0/linear", predicts, 40_000, "hidden: [], learning_rate: linear 0.02 to 0"},
	{"td0/network", predicts, 40_000, network},
	{"monte_carlo/table", predicts, 100_000, "learning_rate: 1/n^0.7"},
	{"monte_carlo/first visit", predicts, 100_000, "learning_rate: 1/n^0.7, first_visit: true"},
	{"monte_carlo/network", predicts, 40_000, network},

	{"reinforce/table", controls, 40_000, "learning_rate: linear 0.1 to 0"},
	{"reinforce/no baseline", controls, 40_000, "learning_rate: linear 0.1 to 0, baseline: false"},
	{"reinforce/normalised", controls, 40_000, ""},
	{"reinforce/network", controls, 20_000, network},
	{"actor_critic/table", controls, 40_000, "learning_rate: linear 0.1 to 0"},
	{"actor_critic/linear", controls, 40_000, "hidden: [], learning_rate: linear 0.1 to 0"},
	{"actor_critic/network", controls, 20_000, "hidden: [16], learning_rate: linear 5e-4 to 0, critic_learning_rate: linear 0.01 to 0"},
	{"dqn", controls, 20_000, replaying},
	{"dqn/double", controls, 20_000, replaying + ", double: true, tau: 0.5"},

	{"a2c", controls, 20_000, rollouts + "n_steps: 10"},
	{"ppo", controls, 20_000, rollouts + "n_steps: 100, batch_size: 64, n_epochs: 4"},
	{"trpo", controls, 20_000, rollouts + "n_steps: 100, n_critic_updates: 4, target_kl: 0.05/n^0.3"},
}

func (s subject) algorithm() string {
	name, _, _ := strings.Cut(s.name, "/")
	return name
}

// world returns the small world that the subject must learn. For all but bandit agents, its
// states differ in their number of actions, its time limit cuts some episodes off, a quick
// reward tempts at the start, and the last state's actions all cost something, so that a
// missing action's 0 would win there.
func (s subject) world(t *testing.T) *env.World {
	if s.family == pulls {
		return worldOf(t, "bandit: {distribution: bernoulli, means: [0.3, 0.8, 0.5]}")
	}
	return table{
		{ends(0.2), {{Prob: 0.8, Next: 1}, {Prob: 0.2, Next: 0}}},
		{moves(0, 0), moves(2, 0), ends(-0.5)},
		{{{Prob: 0.7, Next: 3, Reward: 2}, {Prob: 0.3, Next: 2}}},
		{ends(-1), ends(-0.5)},
	}.world(t, 6)
}

// begin returns a run of the subject, with more settings laid over its own.
func (s subject) begin(t *testing.T, world *env.World, steps int64, seed uint64, more ...string) trial {
	t.Helper()
	return newTrial(t, settingsOf(t, s.algorithm(), append([]string{s.settings}, more...)...), world, steps, seed)
}

// conform runs a check on every subject.
func conform(t *testing.T, check func(*testing.T, subject)) {
	for _, s := range subjects {
		t.Run(s.name, func(t *testing.T) { check(t, s) })
	}
}

// shortRun is a whole number of every subject's updates, and wraps a replay buffer.
const shortRun = 2000

func (r trial) visit(archive *state.Archive) {
	r.simulator.State(archive.Sub("simulator"))
	r.State(archive.Sub("agent"))
}

// shown returns all that a run saves or reports.
func (r trial) shown() state.Entries {
	return state.Save(func(archive *state.Archive) {
		r.visit(archive)
		estimates := r.Estimates()
		state.Slice(archive, "policy", estimates.Policy)
		state.Slice(archive, "behavior", estimates.Behavior)
		state.Slice(archive, "values", estimates.Values)
		r.Metrics(func(name string, value float64) { state.Value(archive, name, &value) })
	})
}

// differences names the fields of got that are not those of want.
func differences(got, want state.Entries) (names []string) {
	for name := range want {
		if !bytes.Equal(got[name], want[name]) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func TestConformanceCoversEveryAlgorithm(t *testing.T) {
	for _, algorithm := range agent.Algorithms() {
		if !slices.ContainsFunc(subjects, func(s subject) bool { return s.algorithm() == algorithm.Name }) {
			t.Errorf("%s has no line in subjects", algorithm.Name)
		}
	}
}

func TestConformanceLearnsTheExactAnswer(t *testing.T) {
	conform(t, func(t *testing.T, s subject) {
		world := s.world(t)
		r := s.begin(t, world, s.steps, 1)
		r.Advance(s.steps)
		estimates := r.Estimates()
		if s.family != predicts {
			requireNear(t, "the policy's value", worth(world, estimates.Policy), worth(world, nil), 0.03)
		}
		var want []float64
		switch estimates.Target {
		case agent.NoTarget:
		case agent.VOfPolicy:
			want, _ = truth(world, estimates.Policy)
		case agent.QOfBehavior:
			_, want = truth(world, estimates.Behavior)
		case agent.QOptimal:
			_, want = truth(world, nil)
		}
		if len(estimates.Values) != len(want) {
			t.Fatalf("%d values, want %d", len(estimates.Values), len(want))
		}
		for i := range want {
			if s.name != "thompson/beta" || i == 1 { // it soon stops pulling the other arms
				requireNear(t, fmt.Sprint("value ", i), estimates.Values[i], want[i], 0.06)
			}
		}
	})
}

func TestConformanceRepeatsFromASeed(t *testing.T) {
	conform(t, func(t *testing.T, s subject) {
		world, settings := s.world(t), settingsOf(t, s.algorithm(), s.settings) // runs share both
		first := trained(t, settings, world, shortRun, 7).shown()
		if changed := differences(trained(t, settings, world, shortRun, 7).shown(), first); changed != nil {
			t.Errorf("the same seed changed %v", changed)
		}
		changed := differences(trained(t, settings, world, shortRun, 8).shown(), first)
		if !slices.Contains(changed, "values") && !slices.Contains(changed, "policy") {
			t.Errorf("another seed changed only %v", changed)
		}
	})
}

// Each piece ends with a scoring, and in the second pass with a move to a new agent, mostly in mid-episode.
func TestConformanceGivesTheSameBytesHoweverARunIsCut(t *testing.T) {
	conform(t, func(t *testing.T, s subject) {
		world := s.world(t)
		whole := s.begin(t, world, shortRun, 3)
		whole.Advance(shortRun)
		for _, resume := range []bool{false, true} {
			r, cuts := s.begin(t, world, shortRun, 3), env.NewStream(0, "cuts")
			for piece := int64(1); r.Steps() < shortRun; piece = min(int64(1+cuts.IntN(250)), shortRun-r.Steps()) {
				unit := r.plan.StepsPerUpdate
				want := (r.Steps() + piece + unit - 1) / unit * unit
				if r.Advance(piece); r.Steps() != want {
					t.Fatalf("Advance(%d) stopped at %d, not %d", piece, r.Steps(), want)
				}
				before := r.shown()
				if !resume {
					continue
				}
				r = s.begin(t, world, shortRun, 3)
				if err := state.Restore(before, r.visit); err != nil {
					t.Fatal(err)
				}
				if changed := differences(r.shown(), before); changed != nil {
					t.Fatalf("restoring step %d changed %v", want, changed)
				}
			}
			if changed := differences(r.shown(), whole.shown()); changed != nil {
				t.Errorf("cutting the run (resumed: %v) changed %v", resume, changed)
			}
		}
	})
}

// The loop pays 1 a step, so it is worth 10. An agent that takes the limit for an end gets
// about 3, and one that bootstraps from the next episode's start gets 8.2.
func TestConformanceBootstrapsThroughATimeLimit(t *testing.T) {
	conform(t, func(t *testing.T, s subject) {
		if s.family == pulls {
			t.Skip("a pull is a whole episode")
		}
		r := s.begin(t, table{{moves(1, 0)}, {moves(1, 1)}}.world(t, 5), s.steps, 1)
		r.Advance(s.steps)
		values := r.Estimates().Values
		requireNear(t, "the start's value", values[0], 9, 0.2)
		requireNear(t, "the loop's value", values[1], 10, 0.2)
	})
}

func TestConformanceFreezesAtAStepSizeOfZero(t *testing.T) {
	conform(t, func(t *testing.T, s subject) {
		stop := "learning_rate: 0.01 over 50% then 0"
		switch s.algorithm() {
		case "thompson":
			t.Skip("it has no step size")
		case "trpo":
			stop += ", target_kl: 0.01 over 50% then 0"
		}
		r := s.begin(t, s.world(t), shortRun, 1, stop)
		moved := func() bool {
			before := r.shown()
			r.Advance(shortRun / 2)
			changed := differences(r.shown(), before)
			return slices.Contains(changed, "policy") || slices.Contains(changed, "values")
		}
		if first, second := moved(), moved(); !first || second {
			t.Errorf("moved before the drop: %v; after it: %v", first, second)
		}
	})
}

// The simulator panics on an action that a state lacks, so training checks the choices.
func TestConformanceSpreadsProbabilityOverAStatesOwnActions(t *testing.T) {
	conform(t, func(t *testing.T, s subject) {
		world := s.world(t)
		r, width := s.begin(t, world, shortRun, 1), world.Observations.MaxActions
		for range 2 {
			estimates := r.Estimates()
			for i, row := range slices.Collect(slices.Chunk(slices.Concat(estimates.Policy, estimates.Behavior), width)) {
				own := row[:world.Observations.Actions[i%world.Observations.Count()]]
				if !(math.Abs(floats.Sum(own)-1) < 1e-14 && slices.Min(own) >= 0 && floats.Norm(row[len(own):], 1) == 0) {
					t.Errorf("at step %d, a state with %d actions has the probabilities %v", r.Steps(), len(own), row)
				}
			}
			r.Advance(shortRun)
		}
	})
}

func TestConformanceReportsDivergence(t *testing.T) {
	conform(t, func(t *testing.T, s subject) {
		// No step size can make these two overflow, so a NaN is planted in what they saved.
		planted := map[string]string{"gradient_bandit": "agent/preferences", "thompson": "agent/weights"}[s.algorithm()]
		var wild []string
		switch {
		case strings.Contains(s.settings, "hidden"):
			wild = []string{"learning_rate: 1e38, optimizer: sgd, max_grad_norm: null"}
		case planted == "":
			wild = []string{"learning_rate: 1e38"}
		case s.name == "thompson/beta":
			t.Skip("its posterior is two counts")
		}
		r := s.begin(t, s.world(t), shortRun, 1, wild...)
		if err := r.Check(); err != nil {
			t.Fatalf("before the first step: %v", err)
		}
		if saved := r.shown(); planted != "" {
			binary.LittleEndian.PutUint64(saved[planted], math.Float64bits(math.NaN()))
			if err := state.Restore(saved, r.visit); err != nil {
				t.Fatal(err)
			}
		}
		r.Advance(shortRun) // it must go on acting until it is checked
		if r.shown(); r.Check() == nil {
			t.Errorf("Check found nothing wrong with %v", r.Estimates())
		}
	})
}

// AllocsPerRun counts the whole process, where the runtime's own goroutines allocate now and then.
// An allocation of the agent's recurs in every run from one seed, so the least count is the agent's.
func TestConformanceAllocatesNothingInTheSteadyState(t *testing.T) {
	conform(t, func(t *testing.T, s subject) {
		least := math.Inf(1)
		for repeat := 0; repeat < 10 && least > 0; repeat++ {
			r := s.begin(t, s.world(t), 3*shortRun, 1)
			r.Advance(shortRun)
			least = min(least, testing.AllocsPerRun(1, func() { r.Advance(shortRun) }))
		}
		if least > 0 {
			t.Errorf("%d steps made %v allocations", shortRun, least)
		}
	})
}

func TestConformanceKeepsItsMetricsNames(t *testing.T) {
	conform(t, func(t *testing.T, s subject) {
		r := s.begin(t, s.world(t), shortRun, 1)
		names := func() (all []string) {
			r.Metrics(func(name string, _ float64) { all = append(all, name) })
			return all
		}
		before := names()
		if r.Advance(shortRun); !slices.Equal(names(), before) {
			t.Errorf("the metrics went from %v to %v", before, names())
		}
	})
}
