package onpolicy

import (
	"cmp"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/agent/neural"
	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

// EpochSettings are those of the rule Epochs: all of PPO's but its clip_range.
type EpochSettings struct {
	Settings    `yaml:",inline"`
	BatchSize   int             `yaml:"batch_size" doc:"Samples in a minibatch."`
	NEpochs     int             `yaml:"n_epochs" doc:"Passes over each rollout."`
	ClipRangeVF *optim.Schedule `yaml:"clip_range_vf" doc:"Clips the change in each value, in scaled rewards; null for no clipping."`
	VFCoef      optim.Schedule  `yaml:"vf_coef" doc:"Weight of the value loss."`
	TargetKL    *optim.Schedule `yaml:"target_kl" doc:"An update ends early once a minibatch's approx_kl passes 1.5 times this; null for never. In ppo_kl, the KL that the penalty aims for."`
}

// EpochDefaults returns those of SB3's PPO.
func EpochDefaults() EpochSettings {
	s := EpochSettings{Settings: Defaults(3e-4), BatchSize: 64, NEpochs: 10, VFCoef: optim.Constant(0.5)}
	s.MaxGradNorm = new(optim.Constant(0.5))
	return s
}

// Validate implements agent.Settings for an algorithm that has no other settings to check.
func (s *EpochSettings) Validate(task agent.Task) (agent.Plan, error) { return s.Plan(task) }

// Plan checks these settings, and then returns the first fault among the algorithm's own checks.
func (s *EpochSettings) Plan(task agent.Task, own ...error) (agent.Plan, error) {
	return s.PlanLoop(task, s.BatchSize,
		agent.Within("batch_size", s.BatchSize, 1, MaxRollout),
		agent.Within("n_epochs", s.NEpochs, 1, maxPasses),
		s.CheckSchedule(task, "clip_range_vf", s.ClipRangeVF, agent.Unbounded),
		s.CheckSchedule(task, "vf_coef", &s.VFCoef, agent.Unbounded),
		s.CheckSchedule(task, "target_kl", s.TargetKL, agent.Unbounded),
		cmp.Or(own...),
	)
}

// Epochs is the Rule that passes over a rollout several times, and on each minibatch descends
//
//	vf_coef·(V − return)² − objective − ent_coef·entropy
type Epochs struct {
	*Loop
	Batch    *Batch
	StopAtKL *optim.Schedule // an update ends once approx_kl passes 1.5 times this: at first, target_kl

	settings                    *EpochSettings
	objective, valueLoss, total nets.Expr
}

// NewEpochs starts a run whose policy maximises an objective.
func (s *EpochSettings) NewEpochs(setup agent.Setup, objective Objective) *Epochs {
	size := min(s.BatchSize, s.Size())
	loop := s.NewLoop(setup, size, ActorAndCritic)
	loop.Declare("train/loss", "train/policy_gradient_loss", "train/approx_kl")
	b := loop.NewBatch(size)
	e := &Epochs{Loop: loop, Batch: b, StopAtKL: s.TargetKL, settings: s, objective: objective(b)}

	value := b.Value()
	b.LogSchedule("train/clip_range_vf", s.ClipRangeVF)
	if s.ClipRangeVF != nil {
		limit := b.Schedule(s.ClipRangeVF)
		value = b.OldValue.Add(value.Sub(b.OldValue).Clip(limit.Neg(), limit))
	}
	e.valueLoss = value.Sub(b.Return).Square()

	e.total = b.Schedule(&s.VFCoef).Mul(e.valueLoss).Sub(e.objective)
	if bonus, fixed := s.EntCoef.Fixed(); bonus != 0 || !fixed {
		e.total = e.total.Sub(b.Schedule(&s.EntCoef).Mul(b.Entropy))
	}
	b.Compile(e.total, b.Entropy, b.Ratio)
	return e
}

// Update implements Rule.
func (e *Epochs) Update() {
	b, klLimit := e.Batch, 1.5*e.At(e.StopAtKL)
	e.ownGradients(true)
	defer e.ownGradients(false)
	var objective, entropy, valueLoss, approxKL neural.Mean
	for epoch, stopped := 0, false; epoch < e.settings.NEpochs && !stopped; epoch++ {
		approxKL = neural.Mean{} // SB3 logs the last epoch's
		for range b.minibatches(e.Shuffled(), e.settings.BatchSize) {
			b.Tally()
			kl := ApproxKL(b.Values(b.Ratio), b.Values(b.LogRatio), b.Weights())
			approxKL.Add(kl)
			objective.Add(b.Mean(e.objective))
			entropy.Add(b.Mean(b.Entropy))
			valueLoss.Add(b.Mean(e.valueLoss))
			if stopped = kl > klLimit; stopped {
				break
			}
			b.Backward()
			e.Descend()
		}
		e.Add("train/n_updates", 1)
	}

	b.Report()
	e.Set("train/loss", b.Mean(e.total))
	e.Set("train/policy_gradient_loss", -objective.Value())
	e.Set("train/entropy_loss", -entropy.Value())
	e.Set("train/value_loss", valueLoss.Value())
	e.Set("train/approx_kl", approxKL.Value())
}

// RolloutMean returns the mean of one of the batch's terms over the whole rollout, at the present weights.
func (e *Epochs) RolloutMean(term nets.Expr) float64 {
	sum := 0.0
	for count := range e.Batch.minibatches(e.Samples(), e.settings.BatchSize) {
		sum += e.Batch.Mean(term) * float64(count)
	}
	return sum / float64(len(e.Samples()))
}
