package onpolicy

import (
	"cmp"
	"math"
	"slices"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/agent/neural"
	"github.com/gridtruth/gridtruth/internal/simd"
	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

// NaturalSettings are those of Natural: all of TRPO's but its radius and its line search.
type NaturalSettings struct {
	Settings       `yaml:",inline"`
	CGMaxSteps     int            `yaml:"cg_max_steps" doc:"Most steps of conjugate gradient."`
	CGDamping      optim.Schedule `yaml:"cg_damping" doc:"Added to the diagonal of the Fisher matrix."`
	SubSampling    int            `yaml:"sub_sampling_factor" doc:"The policy's step uses one sample in this many, drawn at random."`
	NCriticUpdates int            `yaml:"n_critic_updates" doc:"The critic's passes over each rollout."`
	BatchSize      int            `yaml:"batch_size" doc:"Samples in a minibatch of the critic."`
}

// NaturalDefaults returns those of sb3-contrib's TRPO.
func NaturalDefaults() NaturalSettings {
	return NaturalSettings{
		Settings: Defaults(1e-3), CGMaxSteps: 15, CGDamping: optim.Constant(0.1),
		SubSampling: 1, NCriticUpdates: 10, BatchSize: 128,
	}
}

// Validate implements agent.Settings for an algorithm that has no other settings to check.
func (s *NaturalSettings) Validate(task agent.Task) (agent.Plan, error) { return s.Plan(task) }

// Plan checks these settings, and then returns the first fault among the algorithm's own checks.
func (s *NaturalSettings) Plan(task agent.Task, own ...error) (agent.Plan, error) {
	plan, err := s.PlanLoop(task, s.Size(),
		agent.Within("cg_max_steps", s.CGMaxSteps, 1, maxPasses),
		s.CheckSchedule(task, "cg_damping", &s.CGDamping, agent.Unbounded),
		agent.Within("sub_sampling_factor", s.SubSampling, 1, MaxRollout),
		agent.Within("n_critic_updates", s.NCriticUpdates, 0, maxPasses),
		agent.Within("batch_size", s.BatchSize, 1, MaxRollout),
		cmp.Or(own...),
	)
	plan.Warning = "" // the policy learns without the optimiser
	return plan, err
}

// Natural is all of a natural-gradient Rule but its Update, which calls Linearize, NaturalGradient,
// Search and FitCritic in that order. The optimiser touches only the critic.
type Natural struct {
	*Loop
	Batch    *Batch
	Fisher   *Fisher
	Gradient []float32 // of the objective, as of Linearize

	settings  *NaturalSettings
	objective nets.Expr // with the entropy bonus
	solver    *optim.ConjugateGradient
	direction []float32

	criticLoss   *nets.Loss
	target       nets.Column
	valueLoss    nets.Expr
	observations []int32 // of the critic's minibatch
}

// NewNatural starts a run whose policy maximises an objective plus ent_coef·entropy. It declares
// the metrics that the rule will set itself.
func (s *NaturalSettings) NewNatural(setup agent.Setup, objective Objective, metrics ...string) *Natural {
	loop := s.NewLoop(setup, s.Size(), CriticOnly)
	loop.Declare("train/policy_objective", "train/kl_divergence_loss")
	loop.Declare(metrics...)
	loop.Declare("train/is_line_search_success", "train/backtracks", "train/skipped_updates",
		"train/cg_residual", "train/step_fisher_norm")

	weights, minibatch := len(loop.Actor.Params), s.capacity(setup.Task, min(s.BatchSize, s.Size()))
	b := loop.NewBatch(s.policySamples())
	n := &Natural{
		Loop: loop, Batch: b, Fisher: NewFisher(loop.Actor.Network, loop.Actor.Network.Capacity()),
		Gradient: simd.Alloc(weights), settings: s,
		solver: optim.NewConjugateGradient(weights), direction: simd.Alloc(weights),
		criticLoss: loop.newLoss(minibatch), observations: make([]int32, minibatch),
	}
	n.objective = objective(b).Add(b.Schedule(&s.EntCoef).Mul(b.Entropy))
	b.Compile(n.objective)

	n.target = n.criticLoss.Column()
	n.valueLoss = n.criticLoss.Output(loop.Critic).Gather().Sub(n.target.Expr).Square()
	n.criticLoss.Compile(n.valueLoss)
	return n
}

func (s *NaturalSettings) policySamples() int { return (s.Size() + s.SubSampling - 1) / s.SubSampling }

// Surrogate is the Objective r·Â, whose gradient at the old policy is the policy gradient.
func Surrogate(b *Batch) nets.Expr { return b.Ratio.Mul(b.Advantage) }

// Linearize takes the objective's Gradient and the Fisher matrix at the present policy, and returns
// the objective's value there.
func (n *Natural) Linearize() (objective float64) {
	b, samples := n.Batch, n.Samples()
	if n.settings.SubSampling > 1 {
		// A fixed stride would see only some copies of the world, or one colour of a grid's chessboard.
		samples = n.Shuffled()[:n.settings.policySamples()]
	}
	b.Forward(samples)
	b.Backward()
	copy(n.Gradient, n.Actor.Grad)
	n.Fisher.Centre(b.Values(b.LogProbs), b.Rows(), b.Weights())

	n.Add("train/n_updates", 1)
	n.Set("train/entropy_loss", -b.Mean(b.Entropy))
	n.Set("train/grad_norm", optim.Norm(n.Gradient))
	n.report(0, 0)
	return b.Mean(n.objective)
}

// report logs the policy as the batch last evaluated it.
func (n *Natural) report(kl, fisherNorm float64) {
	n.Batch.Tally()
	n.Batch.Report()
	n.Set("train/policy_objective", n.Batch.Mean(n.objective))
	n.Set("train/kl_divergence_loss", kl)
	n.Set("train/step_fisher_norm", fisherNorm)
}

// Direction is a way x for the actor's weights to move.
type Direction struct {
	Vector    []float32
	Curvature float64 // xᵀ(F + cg_damping·I)x: to second order, twice the damped KL of the step x

	undamped float64 // xᵀFx
}

// Along measures the curvature along a vector. Call it between Linearize and Search.
func (n *Natural) Along(x []float32) Direction {
	undamped := max(0, simd.Dot(x, n.Fisher.Product(x)))
	return Direction{x, undamped + n.At(&n.settings.CGDamping)*simd.Dot(x, x), undamped}
}

// NaturalGradient solves (F + cg_damping·I) x = Gradient by conjugate gradient.
func (n *Natural) NaturalGradient() Direction {
	damping := float32(n.At(&n.settings.CGDamping))
	damped := func(dst, v []float32) { simd.AddScaled(dst, n.Fisher.Product(v), v, damping) }
	n.Set("train/cg_residual", n.solver.Solve(n.direction, damped, n.Gradient, n.settings.CGMaxSteps))
	return n.Along(n.direction)
}

// Search moves the actor by length·x, and shrinks that step until accept agrees to its objective and its
// mean KL(old ‖ new). If no try passes, or the length is 0 or not finite, the policy stays as it was.
func (n *Natural) Search(
	search optim.LineSearch, x Direction, length float64, accept func(objective, kl float64) bool,
) {
	b, kl := n.Batch, 0.0
	backtracks, accepted := 0, false
	if length > 0 && length < math.MaxFloat32 { // there is a gradient, and curvature to measure a step by
		backtracks, accepted = search.Run(n.Actor.Params, n.before, x.Vector, length, func() bool {
			b.Repeat()
			kl = n.Fisher.KL(b.Values(b.LogProbs))
			return accept(b.Mean(n.objective), kl)
		})
	}
	success := 0.0
	if accepted {
		success = 1
		length *= math.Pow(search.Shrink, float64(backtracks))
		n.report(kl, length*length*x.undamped)
	}
	n.Set("train/is_line_search_success", success)
	n.Add("train/skipped_updates", 1-success)
	n.Set("train/backtracks", float64(backtracks))
}

// FitCritic descends (V − return)² for n_critic_updates passes of minibatches.
func (n *Natural) FitCritic() {
	n.ownGradients(true)
	defer n.ownGradients(false)
	var valueLoss neural.Mean
	for range n.settings.NCriticUpdates {
		for samples := range slices.Chunk(n.Shuffled(), n.settings.BatchSize) {
			samples = n.choose(n.criticLoss, samples)
			neural.Take(n.target.Data, n.Rollout.Returns, samples)
			n.criticLoss.Forward(neural.Take(n.observations, n.Rollout.Observations, samples), nil)
			n.criticLoss.Backward()
			n.Descend()
			valueLoss.Add(n.criticLoss.Mean(n.valueLoss))
		}
	}
	n.Set("train/value_loss", valueLoss.Value())
}
