package agent_test

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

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
