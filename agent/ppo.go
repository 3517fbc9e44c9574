package agent

import (
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

// PPO is proximal policy optimisation with a clipped ratio (Schulman et al., 2017). Like SB3's,
// it has separate actor and critic networks under one optimiser, and standardises the advantages
// of each minibatch. Unlike SB3's, it reads schedules at the rollout's first step.
type PPO struct {
	RolloutSettings `yaml:",inline"`
	BatchSize       int             `yaml:"batch_size" doc:"Samples in a minibatch."`
	NEpochs         int             `yaml:"n_epochs" doc:"Passes over each rollout."`
	ClipRange       *optim.Schedule `yaml:"clip_range" doc:"The ratio is clipped to 1 ± this; null for no clipping."`
	ClipRangeVF     *optim.Schedule `yaml:"clip_range_vf" doc:"Clips the change in each value, in scaled rewards; null for no clipping."`
	VFCoef          optim.Schedule  `yaml:"vf_coef" doc:"Weight of the value loss."`
	TargetKL        *optim.Schedule `yaml:"target_kl" doc:"An update ends early once a minibatch's approx_kl passes 1.5 times this; null for never."`
}

// NewPPO returns SB3's defaults.
func NewPPO() *PPO {
	s := &PPO{RolloutSettings: rolloutDefaults(3e-4), BatchSize: 64, NEpochs: 10, ClipRange: new(optim.Constant(0.2)), VFCoef: optim.Constant(0.5)}
	s.MaxGradNorm = new(optim.Constant(0.5))
	return s
}

// Validate implements Settings.
func (s *PPO) Validate(task Task) (Plan, error) {
	return s.plan(task, s.BatchSize,
		within("batch_size", s.BatchSize, 1, MaxRollout),
		within("n_epochs", s.NEpochs, 1, maxEpochs),
		task.scheduleUpTo("clip_range", s.ClipRange, unbounded),
		task.scheduleUpTo("clip_range_vf", s.ClipRangeVF, unbounded),
		task.scheduleUpTo("vf_coef", &s.VFCoef, unbounded),
		task.scheduleUpTo("target_kl", s.TargetKL, unbounded),
	)
}

type ppo struct {
	*onPolicy
	*PPO
	loss                                                  *nets.Loss
	oldLogProb, advantage, oldValue, target               nets.Column // by sample
	lowRatio, highRatio, valueRange, entCoef, vfCoef      nets.Column // coefficients
	ratio, logRatio, surrogate, entropy, valueLoss, total nets.Expr
}

// New implements Settings.
func (s *PPO) New(setup Setup) (Agent, error) { return s.newAgent(setup).onPolicy, nil }

func (s *PPO) newAgent(setup Setup) *ppo {
	batch := min(s.BatchSize, s.size())
	a := &ppo{PPO: s, onPolicy: newOnPolicy(&s.RolloutSettings, setup, batch,
		"train/loss", "train/policy_gradient_loss", "train/approx_kl", "train/clip_fraction", "train/clip_range", "train/clip_range_vf")}
	a.descent, a.onPolicy.update = s.newDescent(a.params, a.grad), a.update
	a.loss = a.newLoss(batch)
	a.loss.Columns(&a.oldLogProb, &a.advantage, &a.oldValue, &a.target, &a.lowRatio, &a.highRatio, &a.valueRange, &a.entCoef, &a.vfCoef)

	var logProb nets.Expr
	_, logProb, a.entropy = a.policyTerms(a.loss)
	a.logRatio = logProb.Sub(a.oldLogProb.Expr)
	a.ratio = a.logRatio.Exp()
	clipped := a.ratio.Clip(a.lowRatio.Expr, a.highRatio.Expr)
	a.surrogate = a.ratio.Mul(a.advantage.Expr).Min(clipped.Mul(a.advantage.Expr))

	value := a.loss.Output(a.critic).Gather()
	if s.ClipRangeVF != nil {
		value = a.oldValue.Add(value.Sub(a.oldValue.Expr).Clip(a.valueRange.Neg(), a.valueRange.Expr))
	}
	a.valueLoss = value.Sub(a.target.Expr).Square()

	a.total = a.vfCoef.Mul(a.valueLoss).Sub(a.surrogate)
	if bonus, fixed := s.EntCoef.Fixed(); bonus != 0 || !fixed {
		a.total = a.total.Sub(a.entCoef.Mul(a.entropy))
	}
	a.loss.Compile(a.total, a.entropy)
	return a
}

func (a *ppo) update() {
	rate, maxNorm, clip, klLimit := a.at(&a.LearningRate), a.at(a.MaxGradNorm), a.at(a.ClipRange), 1.5*a.at(a.TargetKL)
	a.lowRatio.Fill(1 - clip)
	a.highRatio.Fill(1 + clip)
	a.valueRange.Fill(a.at(a.ClipRangeVF))
	a.entCoef.Fill(a.at(&a.EntCoef))
	a.vfCoef.Fill(a.at(&a.VFCoef))

	var surrogate, entropy, valueLoss, clipFraction, approxKL mean
	for epoch, stopped := 0, false; epoch < a.NEpochs && !stopped; epoch++ {
		approxKL = mean{} // SB3 logs the last epoch's
		for samples := range slices.Chunk(a.shuffled(), a.BatchSize) {
			take(a.oldLogProb.Data, a.rollout.logProbs, samples)
			if a.ClipRangeVF != nil {
				take(a.oldValue.Data, a.rollout.values, samples)
			}
			take(a.target.Data, a.rollout.returns, samples)
			a.forward(a.loss, a.advantage, samples)

			kl, clipped := ratioStatistics(a.loss.Values(a.ratio), a.loss.Values(a.logRatio), float32(clip))
			approxKL.add(kl)
			clipFraction.add(clipped)
			surrogate.add(a.loss.Mean(a.surrogate))
			entropy.add(a.loss.Mean(a.entropy))
			valueLoss.add(a.loss.Mean(a.valueLoss))
			if stopped = kl > klLimit; stopped {
				break
			}
			a.loss.Backward()
			a.descent.step(rate, maxNorm)
		}
		a.metrics.add("train/n_updates", 1)
	}

	a.metrics.set("train/loss", a.loss.Mean(a.total))
	a.metrics.set("train/policy_gradient_loss", -surrogate.value())
	a.metrics.set("train/entropy_loss", -entropy.value())
	a.metrics.set("train/value_loss", valueLoss.value())
	a.metrics.set("train/approx_kl", approxKL.value())
	a.metrics.set("train/clip_fraction", clipFraction.value())
	a.metrics.set("train/grad_norm", a.descent.gradNorm())
	if a.ClipRange != nil {
		a.metrics.set("train/clip_range", clip)
	}
	if a.ClipRangeVF != nil {
		a.metrics.set("train/clip_range_vf", a.at(a.ClipRangeVF))
	}
}

// ratioStatistics returns the estimate of KL(old ‖ new) that is never negative, the mean of
// r − 1 − log r, and the share of ratios r that lie more than clip from 1.
func ratioStatistics(ratios, logRatios []float32, clip float32) (kl, clipFraction float64) {
	clipped := 0
	for i, ratio := range ratios {
		kl += float64(ratio - 1 - logRatios[i])
		if math.Abs(float64(ratio-1)) > float64(clip) {
			clipped++
		}
	}
	return max(0, kl) / float64(len(ratios)), float64(clipped) / float64(len(ratios))
}
