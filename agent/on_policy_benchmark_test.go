package agent

import (
	"slices"
	"strings"
	"testing"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/worlds"
)

func benchmarkWorld(b *testing.B, spec worlds.Spec) *env.World {
	world, err := worlds.Build(spec)
	if err != nil {
		b.Fatal(err)
	}
	return world
}

func lakeSetup(b *testing.B) Setup {
	return setupOn(benchmarkWorld(b, worlds.Spec{Name: "frozenlake-8x8"}), 0, 1<<40)
}

func fieldSetup(b *testing.B) Setup {
	rows := append(slices.Repeat([]string{strings.Repeat("S", 128)}, 127), strings.Repeat("S", 127)+"G")
	return setupOn(benchmarkWorld(b, worlds.Spec{Map: rows, Slip: new(0.2), MaxSteps: new(64), Observation: "coords"}), 0, 1<<40)
}

// BenchmarkOnPolicyUpdate times a rollout with its training, in the shapes of experiments/benchmark/workloads.
func BenchmarkOnPolicyUpdate(b *testing.B) {
	field := NewPPO()
	field.Hidden, field.NEnvs, field.NSteps, field.BatchSize, field.NEpochs = []int{128, 128}, 256, 16, 512, 4
	for _, c := range []struct {
		name     string
		settings Settings
		setup    func(*testing.B) Setup
	}{{"ppo-lake", NewPPO(), lakeSetup}, {"trpo-lake", NewTRPO(), lakeSetup}, {"a2c-lake", NewA2C(), lakeSetup}, {"ppo-field", field, fieldSetup}} {
		b.Run(c.name, func(b *testing.B) {
			a, err := c.settings.New(c.setup(b))
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				a.Advance(1)
			}
			b.ReportMetric(float64(a.Steps())/b.Elapsed().Seconds(), "steps/s")
		})
	}
}

func BenchmarkRollout(b *testing.B) {
	a := NewPPO().newAgent(lakeSetup(b))
	for b.Loop() {
		a.collector.collect(&a.rollout, 1)
		a.rollout.estimateAdvantages(1, 0.99, 0.95)
	}
}

// BenchmarkMinibatch times one step of default PPO on the lake, once its policy crosses the map.
func BenchmarkMinibatch(b *testing.B) {
	a := NewPPO().newAgent(lakeSetup(b))
	a.Advance(200_000)
	for b.Loop() {
		a.forward(a.loss, a.advantage, a.order[:a.BatchSize])
		a.loss.Backward()
		a.descent.step(0, 0.5)
	}
}
