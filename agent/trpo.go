package agent

import (
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/internal/simd"
	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

// TRPO is trust region policy optimisation (Schulman et al., 2015), with sb3-contrib's settings.
// It bounds KL(old ‖ new), as the paper does and sb3-contrib does not, and starts conjugate
// gradient from zero. The optimiser, its learning rate and max_grad_norm touch only the critic.
type TRPO struct {
	RolloutSettings   `yaml:",inline"`
	TargetKL          optim.Schedule `yaml:"target_kl" doc:"The trust region's radius, in mean KL. This is TRPO's step size."`
	CGMaxSteps        int            `yaml:"cg_max_steps" doc:"Most steps of conjugate gradient."`
	CGDamping         optim.Schedule `yaml:"cg_damping" doc:"Added to the diagonal of the Fisher matrix."`
	ShrinkingFactor   float64        `yaml:"line_search_shrinking_factor" doc:"Each try of the line search is this share of the one before."`
	LineSearchMaxIter int            `yaml:"line_search_max_iter" doc:"Most tries of the line search. If all fail, the policy stays as it was."`
	SubSampling       int            `yaml:"sub_sampling_factor" doc:"The policy's step uses one sample in this many, drawn at random."`
	NCriticUpdates    int            `yaml:"n_critic_updates" doc:"The critic's passes over each rollout."`
	BatchSize         int            `yaml:"batch_size" doc:"Samples in a minibatch of the critic."`
}

// NewTRPO returns sb3-contrib's defaults.
func NewTRPO() *TRPO {
	return &TRPO{
		RolloutSettings: rolloutDefaults(1e-3), TargetKL: optim.Constant(0.01), CGMaxSteps: 15, CGDamping: optim.Constant(0.1),
		ShrinkingFactor: 0.8, LineSearchMaxIter: 10, SubSampling: 1, NCriticUpdates: 10, BatchSize: 128,
	}
}

// Validate implements Settings.
func (s *TRPO) Validate(task Task) (Plan, error) {
	return s.plan(task, s.size(),
		task.scheduleUpTo("target_kl", &s.TargetKL, unbounded),
		within("cg_max_steps", s.CGMaxSteps, 1, maxEpochs),
		task.scheduleUpTo("cg_damping", &s.CGDamping, unbounded),
		positive("line_search_shrinking_factor", s.ShrinkingFactor),
		within("line_search_shrinking_factor", s.ShrinkingFactor, 0, 1),
		within("line_search_max_iter", s.LineSearchMaxIter, 1, maxEpochs),
		within("sub_sampling_factor", s.SubSampling, 1, MaxRollout),
		within("n_critic_updates", s.NCriticUpdates, 0, maxEpochs),
		within("batch_size", s.BatchSize, 1, MaxRollout),
	)
}

// policyBatch is the number of samples that the policy's step uses.
func (s *TRPO) policyBatch() int { return (s.size() + s.SubSampling - 1) / s.SubSampling }

type trpo struct {
	*onPolicy
	*TRPO
	actorLoss, criticLoss                   *nets.Loss
	oldLogProb, advantage, entCoef, target  nets.Column
	logProbs, entropy, objective, valueLoss nets.Expr

	region            *trustRegion
	solver            *optim.ConjugateGradient
	ascent, direction []float32 // shaped like the actor's weights
}

// New implements Settings.
func (s *TRPO) New(setup Setup) (Agent, error) { return s.newAgent(setup).onPolicy, nil }

func (s *TRPO) newAgent(setup Setup) *trpo {
	a := &trpo{TRPO: s, onPolicy: newOnPolicy(&s.RolloutSettings, setup, s.size(),
		"train/policy_objective", "train/kl_divergence_loss", "train/target_kl", "train/is_line_search_success",
		"train/backtracks", "train/skipped_updates", "train/cg_residual", "train/step_fisher_norm")}
	a.descent, a.onPolicy.update = s.newDescent(a.critic.Params, a.critic.Grad), a.update
	size := len(a.actor.Params)
	a.region, a.solver = newTrustRegion(a.actor), optim.NewConjugateGradient(size)
	a.ascent, a.direction = simd.Alloc(size), simd.Alloc(size)

	a.actorLoss = a.newLoss(s.policyBatch())
	a.actorLoss.Columns(&a.oldLogProb, &a.advantage, &a.entCoef)
	var logProb nets.Expr
	a.logProbs, logProb, a.entropy = a.policyTerms(a.actorLoss)
	a.objective = logProb.Sub(a.oldLogProb.Expr).Exp().Mul(a.advantage.Expr).Add(a.entCoef.Mul(a.entropy))
	a.actorLoss.Compile(a.objective)

	a.criticLoss = a.newLoss(min(s.BatchSize, s.size()))
	a.criticLoss.Columns(&a.target)
	a.valueLoss = a.criticLoss.Output(a.critic).Gather().Sub(a.target.Expr).Square()
	a.criticLoss.Compile(a.valueLoss)
	return a
}

func (a *trpo) update() {
	a.stepPolicy()
	a.fitCritic()
	a.metrics.add("train/n_updates", 1)
}

// stepPolicy maximises the surrogate objective, subject to a mean KL below the radius.
func (a *trpo) stepPolicy() {
	radius, damping := a.at(&a.TargetKL), a.at(&a.CGDamping)
	a.entCoef.Fill(a.at(&a.EntCoef))
	samples := a.order
	if a.SubSampling > 1 { // a fixed stride would see only some copies of the world, or one colour of a grid's chessboard
		samples = a.shuffled()[:a.policyBatch()]
	}
	take(a.oldLogProb.Data, a.rollout.logProbs, samples)
	a.forward(a.actorLoss, a.advantage, samples)
	a.actorLoss.Backward()
	copy(a.ascent, a.actor.Grad)
	a.region.centre(a.actorLoss.Values(a.logProbs), a.actorLoss.Rows())
	oldObjective := a.actorLoss.Mean(a.objective)
	a.metrics.set("train/entropy_loss", -a.actorLoss.Mean(a.entropy))

	// The natural gradient, scaled to where the quadratic model of the KL meets the radius.
	residual := a.solver.Solve(a.direction, func(dst, v []float32) {
		simd.AddScaled(dst, a.region.fisherProduct(v), v, float32(damping))
	}, a.ascent, a.CGMaxSteps)
	fisherNorm := max(0, simd.Dot(a.direction, a.region.fisherProduct(a.direction)))
	length := math.Sqrt(2 * radius / (fisherNorm + damping*simd.Dot(a.direction, a.direction)))

	var objective, kl float64
	backtracks, accepted := 0, false
	if length > 0 && length < math.MaxFloat32 { // there is a gradient, and curvature to measure a step by
		search := optim.LineSearch{Shrink: a.ShrinkingFactor, MaxTries: a.LineSearchMaxIter}
		backtracks, accepted = search.Run(a.actor.Params, a.before, a.direction, length, func() bool {
			a.actorLoss.Repeat()
			objective, kl = a.actorLoss.Mean(a.objective), a.region.divergence(a.actorLoss.Values(a.logProbs))
			return kl < radius && objective > oldObjective
		})
	}
	success := 1.0
	length *= math.Pow(a.ShrinkingFactor, float64(backtracks))
	if !accepted {
		success, length, objective, kl = 0, 0, oldObjective, 0
	}

	a.metrics.set("train/policy_objective", objective)
	a.metrics.set("train/kl_divergence_loss", kl)
	a.metrics.set("train/target_kl", radius)
	a.metrics.set("train/is_line_search_success", success)
	a.metrics.add("train/skipped_updates", 1-success)
	a.metrics.set("train/backtracks", float64(backtracks))
	a.metrics.set("train/cg_residual", residual)
	a.metrics.set("train/step_fisher_norm", length*length*fisherNorm)
	a.metrics.set("train/grad_norm", optim.Norm(a.ascent))
}

func (a *trpo) fitCritic() {
	rate, maxNorm := a.at(&a.LearningRate), a.at(a.MaxGradNorm)
	var valueLoss mean
	for range a.NCriticUpdates {
		for samples := range slices.Chunk(a.shuffled(), a.BatchSize) {
			take(a.target.Data, a.rollout.returns, samples)
			a.criticLoss.Forward(take(a.observations, a.rollout.observations, samples), nil)
			a.criticLoss.Backward()
			a.descent.step(rate, maxNorm)
			valueLoss.add(a.criticLoss.Mean(a.valueLoss))
		}
	}
	a.metrics.set("train/value_loss", valueLoss.value())
}
