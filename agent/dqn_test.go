package agent

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/worlds"
	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

func newTestDQN(t testing.TB, s *DQN, setup Setup) *dqn {
	t.Helper()
	if _, err := s.Validate(setup.Task); err != nil {
		t.Fatal(err)
	}
	a, err := s.New(setup)
	if err != nil {
		t.Fatal(err)
	}
	return a.(*dqn)
}

// packed lays each layer's weight and bias out as a network's flat vector.
func packed(shape nets.Shape, tensors [][]float32) []float32 {
	flat := make([]float32, shape.Size())
	for i, layer := range shape.Layers(flat) {
		copy(layer.Weight, tensors[2*i])
		copy(layer.Bias, tensors[2*i+1])
	}
	return flat
}

// The batch has ends, time limits, and errors on both sides of Huber's corner.
func TestDQNReproducesSB3(t *testing.T) {
	var r struct {
		Steps []struct {
			env.Step
			State, Action int32
		}
		Online, Target, OnlineAfter, TargetAfter [][]float32
		Losses                                   []float64
	}
	raw, err := os.ReadFile("testdata/updates/dqn_update.json")
	if err == nil {
		err = json.Unmarshal(raw, &r)
	}
	if err != nil {
		t.Fatal(err)
	}
	s := NewDQN()
	s.Hidden, s.BatchSize = []int{12, 7}, len(r.Steps)
	s.LearningRate, s.Tau, s.MaxGradNorm = optim.Constant(0.01), optim.Constant(0.3), new(optim.Constant(0.2))
	setup := armsSetup(t, 16, 0, 0, 0, 0)
	setup.Steps = 100
	a := newTestDQN(t, s, setup)
	online, target := a.online.network, a.target.network
	copy(online.Params, packed(online.Shape, r.Online))
	copy(target.Params, packed(online.Shape, r.Target))
	for i, step := range r.Steps {
		a.replay.add(&transition{Step: step.Step, observation: step.State, action: step.Action}, int64(i))
		a.batch[i] = int32(i)
	}

	for update, want := range r.Losses {
		if update == 3 {
			a.updateTarget()
		}
		if got := a.descend(); !(math.Abs(got-want) < 1e-5) {
			t.Errorf("loss %d is %v, want %v", update, got, want)
		}
	}
	if a.descent.clipped == 0 {
		t.Error("no gradient was clipped, so the reference does not test that")
	}
	requireClose(t, "online", online.Params, packed(online.Shape, r.OnlineAfter), 1e-5)
	requireClose(t, "target", target.Params, packed(online.Shape, r.TargetAfter), 1e-5)
}

func TestDoubleDQNValuesTheOnlineNetworksChoice(t *testing.T) {
	for double, want := range map[bool]float32{false: 7, true: 5} {
		s := NewDQN()
		s.Hidden, s.Double = []int{}, double
		a := newTestDQN(t, s, armsSetup(t, 1, 0, 0, 0))
		copy(a.online.network.Params, packed(a.online.network.Shape, [][]float32{{1, 3, 2}, nil}))
		copy(a.target.network.Params, packed(a.online.network.Shape, [][]float32{{7, 5, 6}, nil}))
		if got := a.valueOf(0); got != want {
			t.Errorf("double %v: the next state is worth %v, want %v", double, got, want)
		}
	}
}

func builtIn(t testing.TB, name string) *env.World {
	t.Helper()
	world, err := worlds.Build(worlds.Spec{Name: name})
	if err != nil {
		t.Fatal(err)
	}
	return world
}

func TestDQNsCachesChangeNothing(t *testing.T) {
	s := NewDQN()
	s.Hidden, s.Double, s.TargetUpdateInterval, s.BufferSize = []int{16}, true, 50, 300
	s.LearningRate = optim.Constant(0.01)
	world := builtIn(t, "gridworld-5x5")
	cached, plain := newTestDQN(t, s, setupOn(world, 7, 1000)), newTestDQN(t, s, setupOn(world, 7, 1000))
	cached.Advance(1000)
	for range 1000 {
		plain.Advance(1)
		plain.online.forget()
		plain.target.forget()
	}
	if !slices.Equal(cached.descent.params, plain.descent.params) {
		t.Error("the weights differ")
	}
	if len(cached.replay.next) != s.BufferSize {
		t.Errorf("the buffer holds %d transitions, want %d", len(cached.replay.next), s.BufferSize)
	}
}

// SB3 trains after each train_freq steps once more than learning_starts have been taken.
func TestDQNCountsUpdatesAsSB3Does(t *testing.T) {
	for gradientSteps, want := range map[int]float64{1: 25, 3: 75, -1: 100} {
		s := NewDQN()
		s.Hidden, s.GradientSteps = []int{}, gradientSteps
		a := newTestDQN(t, s, setupOn(builtIn(t, "frozenlake-4x4"), 0, 4000))
		a.Advance(201)
		requireMetrics(t, a, map[string]float64{"train/n_updates": want, "rollout/exploration_rate": 0.525}, 1e-9)
	}
}

func BenchmarkDQNStep(b *testing.B) {
	a := newTestDQN(b, NewDQN(), setupOn(builtIn(b, "frozenlake-8x8"), 0, 100_000))
	a.Advance(10_000)
	b.ReportAllocs()
	for b.Loop() {
		a.Advance(1)
	}
}
