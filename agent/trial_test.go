package agent_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"gonum.org/v1/gonum/floats"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/worlds"
)

// decode lays YAML over a struct, and fails on a key that it lacks.
func decode(t testing.TB, text string, into any) {
	t.Helper()
	decoder := yaml.NewDecoder(strings.NewReader("{" + text + "}"))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
}

// worldOf builds the world of an env section.
func worldOf(t testing.TB, section string) *env.World {
	t.Helper()
	var spec worlds.Spec
	decode(t, section, &spec)
	world, err := worlds.Build(spec)
	if err != nil {
		t.Fatal(err)
	}
	return world
}

// settingsOf lays each part of an agent section, in turn, over an algorithm's defaults.
func settingsOf(t testing.TB, name string, parts ...string) agent.Settings {
	t.Helper()
	algorithm, found := agent.Lookup(name)
	if !found {
		t.Fatalf("%s is not registered", name)
	}
	settings := algorithm.Defaults()
	for _, part := range parts {
		decode(t, part, settings)
	}
	return settings
}

// trial is one run, before its first step.
type trial struct {
	agent.Agent
	world     *env.World
	simulator *env.Simulator
	plan      agent.Plan
}

func newTrial(t testing.TB, settings agent.Settings, world *env.World, steps int64, seed uint64) trial {
	t.Helper()
	r := trial{world: world.ForSeed(seed)}
	r.simulator = env.NewSimulator(r.world, seed)
	task := agent.NewTask(world, world.Gamma, steps)
	var err error
	if r.plan, err = settings.Validate(task); err != nil {
		t.Fatal(err)
	}
	if r.Agent, err = settings.New(agent.Setup{Task: task, Simulator: r.simulator, Seed: seed}); err != nil {
		t.Fatal(err)
	}
	return r
}

// trained is one whole run.
func trained(t testing.TB, settings agent.Settings, world *env.World, steps int64, seed uint64) trial {
	t.Helper()
	r := newTrial(t, settings, world, steps, seed)
	r.Advance(steps)
	if err := r.Check(); err != nil {
		t.Fatal(err)
	}
	return r
}

// table is a world's outcomes by state and action. Episodes start in state 0.
type table [][][]env.Outcome

// world has a discount of 0.9.
func (rows table) world(t testing.TB, maxSteps int) *env.World {
	t.Helper()
	var builder env.Builder
	for _, actions := range rows {
		builder.AddState()
		for _, outcomes := range actions {
			builder.AddAction()
			for _, outcome := range outcomes {
				builder.Add(outcome)
			}
		}
	}
	start := make([]float64, len(rows))
	start[0] = 1
	mdp, err := builder.Build(start)
	if err != nil {
		t.Fatal(err)
	}
	world := env.NewWorld(mdp)
	world.Gamma, world.MaxSteps = 0.9, maxSteps
	return world
}

func moves(next int32, reward float64) []env.Outcome {
	return []env.Outcome{{Prob: 1, Next: next, Reward: reward}}
}

func ends(reward float64) []env.Outcome {
	return []env.Outcome{{Prob: 1, Reward: reward, Terminated: true}}
}

// truth returns the V and Q of a policy on one-hot observations, or V* and Q* for nil. It
// repeats the Bellman equation itself, and so shares no code with the agents or the scorer.
func truth(world *env.World, policy []float64) (v, q []float64) {
	m := world.MDP
	v, q = make([]float64, m.States()), make([]float64, m.States()*m.MaxActions)
	for sweep, change := 0, 1.0; change > 1e-13 && sweep < 10_000; sweep++ {
		change = 0
		for state, old := range v {
			row := q[state*m.MaxActions:][:m.Actions(state)]
			for action := range row {
				row[action] = 0
				for _, outcome := range m.Row(state, action) {
					row[action] += outcome.Prob * outcome.Reward
					if !outcome.Terminated {
						row[action] += outcome.Prob * world.Gamma * v[outcome.Next]
					}
				}
			}
			if v[state] = slices.Max(row); policy != nil {
				v[state] = floats.Dot(row, policy[state*m.MaxActions:][:len(row)])
			}
			change = max(change, math.Abs(v[state]-old))
		}
	}
	return v, q
}

// worth returns a policy's value from the start, or the optimum for nil.
func worth(world *env.World, policy []float64) float64 {
	v, _ := truth(world, policy)
	return floats.Dot(v, world.MDP.Start)
}

func requireNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.6g, want %.6g ± %g", what, got, want, tolerance)
	}
}
