package agent

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

// stateDict holds PyTorch tensors by name.
type stateDict map[string]json.RawMessage

type referenceUpdate struct {
	Settings, Logged map[string]float64
	Batch            struct {
		State, Action     []int32
		OldLogProb        []float32 `json:"old_log_prob"`
		Advantage, Return []float32
	}
	Before, After, Gradient, Probe, Direction stateDict
	FisherTimesProbe                          stateDict `json:"fisher_times_probe"`
	Backtracks, KL, Surrogate                 float64
}

func decodeJSON[T referenceUpdate | []float32 | [][]float32](t *testing.T, raw []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(raw, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func loadReference(t *testing.T, name string) referenceUpdate {
	raw, err := os.ReadFile("testdata/updates/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return decodeJSON[referenceUpdate](t, raw)
}

// flat returns the actor's or the critic's tensors in the network's own layout.
func (d stateDict) flat(t *testing.T, network *nets.MLP) []float32 {
	stack, head := "policy_net", "action_net"
	if network.Outputs == 1 {
		stack, head = "value_net", "value_net"
	}
	flat := make([]float32, network.Size())
	for i, layer := range network.Layers(flat) {
		name := fmt.Sprintf("mlp_extractor.%s.%d", stack, 2*i)
		if i == len(network.Hidden) {
			name = head
		}
		for out, row := range decodeJSON[[][]float32](t, d[name+".weight"]) {
			for in, weight := range row {
				layer.Weight[in*layer.Out+out] = weight
			}
		}
		copy(layer.Bias, decodeJSON[[]float32](t, d[name+".bias"]))
	}
	return flat
}

func (r referenceUpdate) prepare(t *testing.T, a *onPolicy) {
	copy(a.actor.Params, r.Before.flat(t, a.actor))
	copy(a.rollout.observations, r.Batch.State)
	copy(a.rollout.actions, r.Batch.Action)
	copy(a.rollout.logProbs, r.Batch.OldLogProb)
	copy(a.rollout.advantages, r.Batch.Advantage)
	copy(a.rollout.returns, r.Batch.Return)
}

// armsSetup is a world of separate states, in which each action ends the episode with its reward.
func armsSetup(t testing.TB, states int, rewards ...float64) Setup {
	var b env.Builder
	for s := range states {
		b.AddState()
		for _, reward := range rewards {
			b.AddAction()
			b.Add(env.Outcome{Prob: 1, Reward: reward, Next: int32(s), Terminated: true})
		}
	}
	mdp, err := b.Build(slices.Repeat([]float64{1 / float64(states)}, states))
	if err != nil {
		t.Fatal(err)
	}
	return setupOn(env.NewWorld(mdp), 0, 10_000)
}

func setupOn(world *env.World, seed uint64, steps int64) Setup {
	return Setup{Task: Task{Observations: world.Observations, Gamma: 0.99, Steps: steps}, Simulator: env.NewSimulator(world, seed), Seed: seed}
}

func requireClose(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance) {
			t.Fatalf("%s[%d] = %v, want %v", what, i, got[i], want[i])
		}
	}
}

func requireMetrics(t *testing.T, a Agent, want map[string]float64, tolerance float64) {
	t.Helper()
	got := metricsOf(a)
	for name, value := range want {
		if actual, found := got[name]; !found || !(math.Abs(actual-value) <= tolerance) {
			t.Errorf("%s = %v, want %v", name, actual, value)
		}
	}
}

func metricsOf(a Agent) map[string]float64 {
	all := map[string]float64{}
	a.Metrics(func(name string, value float64) { all[name] = value })
	return all
}

func TestPPOReproducesSB3(t *testing.T) {
	r := loadReference(t, "ppo_update")
	s := NewPPO()
	s.Hidden, s.NSteps, s.BatchSize, s.NEpochs = []int{12, 7}, 96, 96, int(r.Settings["n_epochs"])
	s.LearningRate, s.EntCoef = optim.Constant(r.Settings["learning_rate"]), optim.Constant(r.Settings["ent_coef"])
	a := s.newAgent(armsSetup(t, 16, 0, 0, 0, 0))
	r.prepare(t, a.onPolicy)
	copy(a.critic.Params, r.Before.flat(t, a.critic))

	a.train()
	requireClose(t, "actor", a.actor.Params, r.After.flat(t, a.actor), 1e-5)
	requireClose(t, "critic", a.critic.Params, r.After.flat(t, a.critic), 1e-5)
	requireMetrics(t, a, r.Logged, 1e-5)
}

func TestTRPOReproducesAnExplicitFisherSolve(t *testing.T) {
	for _, name := range []string{"trpo_update", "trpo_backtrack"} {
		t.Run(name, func(t *testing.T) {
			r := loadReference(t, name)
			s := NewTRPO()
			s.Hidden, s.NSteps, s.CGMaxSteps = []int{12, 7}, 96, int(r.Settings["cg_max_steps"])
			s.TargetKL, s.CGDamping = optim.Constant(r.Settings["target_kl"]), optim.Constant(r.Settings["cg_damping"])
			setup := armsSetup(t, 16, 0, 0, 0, 0)
			setup.KeepGradient = true
			a := s.newAgent(setup)
			r.prepare(t, a.onPolicy)

			a.train()
			requireClose(t, "gradient", a.ascent, r.Gradient.flat(t, a.actor), 1e-6)
			requireClose(t, "direction", a.direction, r.Direction.flat(t, a.actor), 1e-4)
			requireClose(t, "weights", a.actor.Params, r.After.flat(t, a.actor), 1e-4)
			requireMetrics(t, a, map[string]float64{
				"train/backtracks": r.Backtracks, "train/kl_divergence_loss": r.KL, "train/policy_objective": r.Surrogate,
			}, 1e-4)
			for i, want := range r.Gradient.flat(t, a.actor) {
				if got := a.LastGradient()[i]; math.Abs(got-float64(want)) > 1e-6 {
					t.Fatalf("LastGradient[%d] = %v, want %v", i, got, want)
				}
			}

			r.prepare(t, a.onPolicy)
			a.actorLoss.Repeat()
			requireClose(t, "Fisher product", a.region.fisherProduct(r.Probe.flat(t, a.actor)), r.FisherTimesProbe.flat(t, a.actor), 1e-5)
		})
	}
}
