package experiments_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/configs"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/env/worlds"
	"github.com/gridtruth/gridtruth/experiments"
	"github.com/gridtruth/gridtruth/experiments/report"
)

// newLadder builds three rungs. On each, action 0 gives up and action 1 climbs; the top pays 1.
func newLadder() (*env.World, error) {
	var b env.Builder
	for rung := range int32(3) {
		b.AddState()
		b.AddAction()
		b.Add(env.Outcome{Prob: 1, Next: rung, Terminated: true})
		b.AddAction()
		if rung < 2 {
			b.Add(env.Outcome{Prob: 1, Next: rung + 1})
		} else {
			b.Add(env.Outcome{Prob: 1, Next: rung, Reward: 1, Terminated: true, Goal: true})
		}
	}
	mdp, err := b.Build([]float64{1, 0, 0})
	if err != nil {
		return nil, err
	}
	return env.NewWorld(mdp), nil
}

// imitatorSettings become the keys of a config's agent section.
type imitatorSettings struct {
	Memory int `yaml:"memory" doc:"How many of the last actions before a reward it copies"`
}

func (s *imitatorSettings) Validate(agent.Task) (agent.Plan, error) {
	if s.Memory < 1 {
		return agent.Plan{}, env.Invalid("memory", "must be at least 1")
	}
	return agent.Plan{StepsPerUpdate: 1}, nil
}

func (s *imitatorSettings) New(setup agent.Setup) (agent.Agent, error) {
	a := &imitator{memory: s.Memory, env: setup.Simulator.Open(1)[0], random: env.NewStream(setup.Seed, "policy")}
	for range setup.Observations.Count() {
		a.policy = append(a.policy, 0.5, 0.5)
	}
	return a, nil
}

// imitator acts at random between two actions, and its policy copies what led to a reward.
type imitator struct {
	memory  int
	env     *env.Env
	random  env.Stream
	steps   int64
	policy  []float64 // [observation][action]
	episode []int32   // the entries of policy taken so far
}

func (a *imitator) Advance(steps int64) {
	for range steps {
		action := a.random.IntN(2)
		a.episode = append(a.episode, 2*a.env.Observation()+int32(action))
		step := a.env.Step(action)
		if step.Reward > 0 {
			for _, entry := range a.episode[max(len(a.episode)-a.memory, 0):] {
				a.policy[entry], a.policy[entry^1] = 1, 0
			}
		}
		if step.Terminated || step.Truncated {
			a.episode = a.episode[:0]
		}
	}
	a.steps += steps
}

func (a *imitator) Steps() int64 { return a.steps }
func (a *imitator) Check() error { return nil }
func (a *imitator) Estimates() agent.Estimates {
	return agent.Estimates{Policy: a.policy, BehaviorUnknown: true}
}
func (a *imitator) Metrics(func(string, float64)) {}

// State names each field once, which is all that checkpoints need.
func (a *imitator) State(archive *state.Archive) {
	state.Value(archive, "random", &a.random)
	state.Value(archive, "steps", &a.steps)
	state.Slice(archive, "policy", a.policy)
	state.Growing(archive, "episode", &a.episode)
}

func init() {
	worlds.Register(worlds.Definition{Name: "ladder", Summary: "Climb three rungs, or give up", New: newLadder})
	agent.Register(agent.Algorithm{Name: "imitator", Summary: "Copies what paid", Defaults: func() agent.Settings {
		return &imitatorSettings{Memory: 1}
	}})
}

// A registered world and algorithm get configs, sweeps, exact scores, resuming and reports.
func Example_register() {
	study, err := configs.Parse("ladder.yaml", []byte(`
env: {name: ladder}
gamma: 1
steps: 500
seeds: 5
agent: {algo: imitator}
sweep: {agent.memory: [1, 2, 3]}`), nil)
	if err != nil {
		log.Fatal(err)
	}
	dir, _ := os.MkdirTemp("", "ladder")
	defer func() { _ = os.RemoveAll(dir) }()
	saved, err := experiments.Train(context.Background(), study, experiments.Options{Dir: dir})
	if err == nil {
		_, err = report.Write(context.Background(), dir, saved) // dir/report.html
	}
	if err != nil {
		log.Print(err)
		return
	}
	for i, group := range saved.Summary().Groups {
		fmt.Printf("%s: %.2f\n", saved.Groups[i].Label(), group.Metrics["exact/value"].IQM)
	}
	// Output:
	// imitator memory=1: 0.25
	// imitator memory=2: 0.50
	// imitator memory=3: 1.00
}
