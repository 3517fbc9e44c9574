package agent

import (
	"math"
	"slices"
	"testing"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/optim"
)

func TestAdvantagesStayWithinTheirEpisode(t *testing.T) {
	r := newRollout(3)
	r.steps = []env.Step{{}, {Truncated: true}, {Reward: 100, Terminated: true}}
	r.estimateAdvantages(1, 1, 1)
	requireClose(t, "advantages", r.advantages, []float32{0, 0, 100}, 0)

	r.nextValues = []float32{0, 7, 1000} // only the state reached at the cut counts
	r.estimateAdvantages(1, 1, 1)
	requireClose(t, "advantages", r.advantages, []float32{7, 7, 100}, 0)
}

func TestAdvantagesAtTheEndsOfLambda(t *testing.T) {
	r := newRollout(4) // two copies of two steps
	r.steps = []env.Step{{Reward: 1}, {Reward: 10}, {Reward: 2}, {Reward: 20}}
	r.values, r.nextValues = []float32{3, 30, 4, 40}, []float32{4, 40, 8, 80}
	r.estimateAdvantages(2, 0.5, 0)
	requireClose(t, "one-step targets", r.returns, []float32{1 + 2, 10 + 20, 2 + 4, 20 + 40}, 0)
	r.estimateAdvantages(2, 0.5, 1)
	requireClose(t, "full returns", r.returns, []float32{1 + 1 + 2, 10 + 10 + 20, 2 + 4, 20 + 40}, 0)
}

// twoArms returns a linear TRPO without damping, on two arms whose logits are ±logit.
func twoArms(t *testing.T, logit float32, rewards [2]float64, change func(*TRPO)) *trpo {
	s := NewTRPO()
	s.Hidden, s.NSteps, s.CGDamping = []int{}, 256, optim.Constant(0)
	change(s)
	a := s.newAgent(armsSetup(t, 1, rewards[:]...))
	clear(a.params)
	copy(a.actor.Layers(a.actor.Params)[0].Bias, []float32{logit, -logit})
	return a
}

func TestTRPOStepLength(t *testing.T) {
	a := twoArms(t, 0, [2]float64{1, 0}, func(*TRPO) {})
	a.Advance(1)
	p := a.Estimates().Policy
	if gap := math.Log(p[0] / p[1]); math.Abs(gap-0.28284) > 1e-5 {
		t.Errorf("the logits differ by %v", gap)
	}
	requireMetrics(t, a, map[string]float64{
		"train/kl_divergence_loss": 0.009967, "train/step_fisher_norm": 0.02, "train/backtracks": 0, "train/step_norm": 0.141421,
	}, 1e-6)
}

func TestTRPOLeavesThePolicyAloneWhenItCannotStep(t *testing.T) {
	for name, a := range map[string]*trpo{
		"zero gradient": twoArms(t, 0, [2]float64{0, 0}, func(*TRPO) {}),
		"no curvature":  twoArms(t, 40, [2]float64{0, 1}, func(*TRPO) {}),
		"failed search": twoArms(t, 1.5, [2]float64{0, 1}, func(s *TRPO) { s.TargetKL, s.LineSearchMaxIter = optim.Constant(5), 1 }),
	} {
		before := slices.Clone(a.actor.Params)
		a.Advance(1)
		if !slices.Equal(a.actor.Params, before) || a.Check() != nil {
			t.Errorf("%s: the policy changed", name)
		}
		requireMetrics(t, a, map[string]float64{"train/skipped_updates": 1, "train/is_line_search_success": 0, "train/step_norm": 0}, 0)
		for metric, value := range metricsOf(a) {
			if math.IsNaN(value) && metric != "train/explained_variance" { // that is 0/0 for equal returns
				t.Errorf("%s: %s has no value", name, metric)
			}
		}
	}
}

func TestTheKLCoversActionsThatWereNotSampled(t *testing.T) {
	region := twoArms(t, 0, [2]float64{}, func(*TRPO) {}).region
	region.centre([]float32{-math.Ln2, -math.Ln2}, []int32{0})
	if kl := region.divergence([]float32{float32(math.Log(0.9)), float32(math.Log(0.1))}); math.Abs(kl-0.5108) > 1e-4 {
		t.Errorf("KL = %v", kl)
	}
}

func TestTRPOEntropyBonusFlattensThePolicy(t *testing.T) {
	a := twoArms(t, 1, [2]float64{0, 0}, func(s *TRPO) { s.EntCoef = optim.Constant(0.1) })
	a.Advance(20 * 256)
	if p := a.Estimates().Policy[0]; math.Abs(p-0.5) > 0.05 {
		t.Errorf("the first arm's probability is %v", p)
	}
}

// Every second step of this world is in the state whose action matters, so a fixed stride would never see it.
func TestTRPOSubSamplesAtRandom(t *testing.T) {
	var builder env.Builder
	builder.AddState()
	builder.AddAction()
	builder.Add(env.Outcome{Prob: 1, Next: 1})
	builder.AddState()
	for reward := range 2 {
		builder.AddAction()
		builder.Add(env.Outcome{Prob: 1, Reward: float64(reward), Terminated: true})
	}
	mdp, err := builder.Build([]float64{1, 0})
	if err != nil {
		t.Fatal(err)
	}
	world, s := env.NewWorld(mdp), NewTRPO()
	s.Hidden, s.NSteps, s.SubSampling = []int{}, 256, 2
	a := s.newAgent(Setup{Task: NewTask(world, 1, 20*256), Simulator: env.NewSimulator(world, 0)})
	a.Advance(20 * 256)
	if p := a.Estimates().Policy[3]; p < 0.9 {
		t.Errorf("the paying action's probability is %v", p)
	}
}

func smallPPO(t *testing.T, change func(*PPO)) *ppo {
	s := NewPPO()
	s.Hidden, s.NSteps, s.LearningRate = []int{8}, 128, optim.Constant(0.02)
	change(s)
	return s.newAgent(armsSetup(t, 3, 0, 10))
}

func TestPPOWithAMinibatchOfOne(t *testing.T) {
	a := smallPPO(t, func(s *PPO) { s.NSteps = 65 })
	a.Advance(650)
	if err := a.Check(); err != nil || a.Estimates().Policy[1] < 0.9 {
		t.Errorf("%v; policy %v", err, a.Estimates().Policy)
	}
}

func TestPPOLimitsShortenTheUpdate(t *testing.T) {
	first := func(change func(*PPO)) (prob, value, epochs float64) {
		a := smallPPO(t, change)
		a.LearningRate, a.NEpochs = optim.Constant(0.001), 200 // small steps, which overshoot little
		before := a.Estimates().Values[0]
		a.Advance(1)
		return a.Estimates().Policy[1], a.Estimates().Values[0] - before, metricsOf(a)["train/n_updates"]
	}
	clipped, value, _ := first(func(*PPO) {})
	if unclipped, _, _ := first(func(s *PPO) { s.ClipRange = nil }); unclipped < 0.9 || clipped > 0.66 || clipped < 0.59 {
		t.Errorf("the better arm's probability is %v with clipping and %v without", clipped, unclipped)
	}
	if prob, _, epochs := first(func(s *PPO) { s.ClipRange, s.TargetKL = nil, new(optim.Constant(0.01)) }); prob > 0.7 || epochs > 50 {
		t.Errorf("with target_kl: probability %v after %v epochs", prob, epochs)
	}
	if _, held, _ := first(func(s *PPO) { s.ClipRangeVF = new(optim.Constant(0.05)) }); held < 0.05 || held > value/2 {
		t.Errorf("the value rose by %v with clip_range_vf and by %v without", held, value)
	}
}

func TestSchedulesAreReadAtTheRolloutsFirstStep(t *testing.T) {
	a := smallPPO(t, func(s *PPO) { s.NSteps, s.NEpochs, s.LearningRate = 2048, 1, optim.MustSchedule("linear 1e-3 to 0") })
	for update := range 5 { // 10,000 steps round up to five rollouts
		a.Advance(1)
		requireMetrics(t, a, map[string]float64{"train/learning_rate": 1e-3 * (1 - float64(update)*2048/10_000)}, 2e-7)
	}
}

func TestValuesAreReportedInTheWorldsUnits(t *testing.T) {
	a := smallPPO(t, func(s *PPO) { s.RewardScale, s.LearningRate = 0.01, optim.MustSchedule("linear 0.02 to 0") })
	a.Advance(10_000)
	if value := a.Estimates().Values[0]; math.Abs(value-10) > 0.1 || math.Abs(float64(a.rollout.values[0])-0.1) > 1e-3 {
		t.Errorf("reported %v for a critic's %v", value, a.rollout.values[0])
	}
}
