package agent

import (
	"cmp"
	"fmt"
	"math/rand/v2"

	"github.com/gridtruth/gridtruth/agent/policy"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/internal/simd"
	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

// Limits on a rollout.
const (
	MaxRollout = 1 << 24 // n_envs × n_steps
	maxEnvs    = 1 << 16
	maxEpochs  = 10_000 // passes over one rollout
)

// RolloutSettings are what PPO, TRPO and A2C share.
type RolloutSettings struct {
	NetworkSettings    `yaml:",inline"`
	LearningRate       optim.Schedule `yaml:"learning_rate" doc:"The optimiser's step size. In TRPO it trains only the critic."`
	NEnvs              int            `yaml:"n_envs" doc:"Copies of the world that run side by side."`
	NSteps             int            `yaml:"n_steps" doc:"Steps of each copy in one rollout."`
	GAELambda          optim.Schedule `yaml:"gae_lambda" doc:"The λ of generalised advantage estimation."`
	NormalizeAdvantage bool           `yaml:"normalize_advantage" doc:"Standardise the advantages of each batch."`
	EntCoef            optim.Schedule `yaml:"ent_coef" doc:"Weight of the entropy bonus."`
}

func rolloutDefaults(learningRate float64) RolloutSettings {
	return RolloutSettings{
		NetworkSettings: networkDefaults(), LearningRate: optim.Constant(learningRate),
		NEnvs: 1, NSteps: 2048, GAELambda: optim.Constant(0.95), NormalizeAdvantage: true,
	}
}

func (s RolloutSettings) size() int { return s.NEnvs * s.NSteps }

// plan checks these settings, then the algorithm's own. No network sees more than batch samples at once.
func (s RolloutSettings) plan(task Task, batch int, own ...error) (Plan, error) {
	if err := cmp.Or(
		task.scheduleUpTo("learning_rate", &s.LearningRate, unbounded),
		within("n_envs", s.NEnvs, 1, maxEnvs),
		within("n_steps", s.NSteps, 1, MaxRollout),
		task.scheduleUpTo("gae_lambda", &s.GAELambda, 1),
		task.scheduleUpTo("ent_coef", &s.EntCoef, unbounded),
		cmp.Or(own...),
	); err != nil {
		return Plan{}, err
	}
	switch {
	case s.size() > MaxRollout:
		return Plan{}, env.Invalid("n_steps", fmt.Sprintf("n_envs × n_steps is %d, and the limit for a rollout is %d", s.size(), MaxRollout))
	case s.Hidden == nil:
		return Plan{}, env.Invalid("hidden", "this algorithm needs a network; [] is a linear one, which on onehot observations acts as a table")
	}
	batch = min(batch, s.size())
	bytes, err := s.validate(task, batch, task.Observations.MaxActions, 1)
	rows := min(s.size(), task.Observations.Count()) * task.Observations.MaxActions
	return Plan{StepsPerUpdate: int64(s.size()), Bytes: bytes + 64*int64(s.size()+rows) + 256*int64(batch)}, err
}

// onPolicy is an actor and a critic that learn from rollouts. An algorithm adds its update.
type onPolicy struct {
	settings      *RolloutSettings
	task          Task
	actor, critic *nets.MLP
	params, grad  []float32 // the actor's, then the critic's
	descent       *descent  // the algorithm sets it
	update        func()    // and this

	collector *collector
	rollout   rollout
	updates   int64
	before    []float32 // the actor's weights before the update
	metrics   metrics

	shuffle               env.Stream
	order                 []int32
	observations, actions []int32 // of the present batch

	gradient  *rolloutGradient // nil without Setup.KeepGradient
	estimates Estimates
}

func newOnPolicy(s *RolloutSettings, setup Setup, batch int, ownMetrics ...string) *onPolicy {
	networks, params, grad := s.newNetworks(setup.Observations, batch, setup.Observations.MaxActions, 1)
	a := &onPolicy{
		settings: s, task: setup.Task, actor: networks[0], critic: networks[1], params: params, grad: grad,
		collector: newCollector(setup, s.NEnvs, s.size(), networks[0], networks[1]), rollout: newRollout(s.size()),
		before: simd.Alloc(len(networks[0].Params)),
		metrics: newMetrics(append(ownMetrics, "train/value_loss", "train/entropy_loss", "train/explained_variance",
			"train/learning_rate", "train/n_updates", "train/grad_norm", "train/grad_clip_fraction", "train/step_norm")),
		shuffle: env.NewStream(setup.Seed, "shuffling"), order: make([]int32, s.size()),
		observations: make([]int32, batch), actions: make([]int32, batch),
	}
	stream := env.NewStream(setup.Seed, "initialisation")
	a.actor.Orthogonal(a.actor.Params, 0.01, rand.New(&stream))
	a.critic.Orthogonal(a.critic.Params, 1, rand.New(&stream))
	if setup.KeepGradient {
		a.gradient = newRolloutGradient(a)
	}
	return a
}

func (a *onPolicy) newLoss(batch int) *nets.Loss {
	return nets.NewLoss(batch, a.task.Observations.Count(), a.actor.Outputs)
}

// policyTerms returns the actor's log-probabilities by observation, and by sample the
// log-probability of its action and the policy's entropy.
func (a *onPolicy) policyTerms(loss *nets.Loss) (logProbs, logProb, entropy nets.Expr) {
	logProbs = loss.Output(a.actor).LogSoftmax()
	return logProbs, logProbs.Gather(), logProbs.Exp().Mul(logProbs).RowSums().Neg().Gather()
}

// at reads a schedule at the rollout's first step. One that is off is +Inf.
func (a *onPolicy) at(schedule *optim.Schedule) float64 {
	return limitAt(schedule, a.Steps()+1, a.updates+1, a.task.Steps)
}

func (a *onPolicy) Steps() int64 { return a.updates * int64(a.settings.size()) }

func (a *onPolicy) Advance(steps int64) {
	for end := a.Steps() + steps; a.Steps() < end; {
		a.collector.collect(&a.rollout, a.settings.RewardScale)
		a.rollout.estimateAdvantages(a.settings.NEnvs, a.task.Gamma, a.at(&a.settings.GAELambda))
		a.train()
	}
}

// train runs one update on the rollout.
func (a *onPolicy) train() {
	if a.gradient != nil {
		a.gradient.estimate(&a.rollout, a.settings.NormalizeAdvantage)
	}
	copy(a.before, a.actor.Params)
	for i := range a.order {
		a.order[i] = int32(i)
	}
	a.descent.restart()
	a.update()

	simd.Sub(a.before, a.actor.Params, a.before)
	a.metrics.set("train/step_norm", optim.Norm(a.before))
	a.metrics.set("train/grad_clip_fraction", a.descent.clipFraction())
	a.metrics.set("train/explained_variance", a.rollout.explainedVariance())
	a.metrics.set("train/learning_rate", a.at(&a.settings.LearningRate))
	a.updates++
}

// shuffled puts the rollout's samples in a new random order.
func (a *onPolicy) shuffled() []int32 {
	order, stream := a.order, a.shuffle
	for i := len(order) - 1; i > 0; i-- {
		j := stream.IntN(i + 1)
		order[i], order[j] = order[j], order[i]
	}
	a.shuffle = stream
	return order
}

// forward evaluates a loss on the chosen samples, and fills its advantage column first.
func (a *onPolicy) forward(loss *nets.Loss, advantage nets.Column, samples []int32) {
	advantages := take(advantage.Data, a.rollout.advantages, samples)
	if a.settings.NormalizeAdvantage {
		standardize(advantages)
	}
	loss.Forward(take(a.observations, a.rollout.observations, samples), take(a.actions, a.rollout.actions, samples))
}

func (a *onPolicy) Check() error { return a.descent.check() }

func (a *onPolicy) Estimates() Estimates {
	if count := a.task.Observations.Count(); a.estimates.Policy == nil {
		a.estimates = Estimates{Policy: make([]float64, count*a.actor.Outputs), Values: make([]float64, count), Target: VOfPolicy}
	}
	softmaxOf(a.estimates.Policy, a.actor, a.task.Observations)
	outputsOf(a.estimates.Values, a.critic, a.settings.RewardScale)
	return a.estimates
}

func (a *onPolicy) Metrics(report func(name string, value float64)) {
	for i, name := range a.metrics.names {
		report(name, a.metrics.values[i])
	}
}

func (a *onPolicy) PullBack(u []float64) []float64 { return pullBack(a.actor, u) }

func (a *onPolicy) LastGradient() []float64 { return a.gradient.sum }

func (a *onPolicy) Export() policy.File {
	return policy.ActorCritic(a.task.Observations, exportLayers(a.actor.Shape, a.actor.Params),
		exportLayers(a.critic.Shape, a.critic.Params), string(a.settings.Activation), a.settings.RewardScale)
}

func (a *onPolicy) State(archive *state.Archive) {
	if len(a.descent.params) < len(a.params) { // the optimiser trains only the critic
		state.Slice(archive, "actor", a.actor.Params)
	}
	a.descent.State(archive.Sub("descent"))
	state.Value(archive, "updates", &a.updates)
	archive.Require("updates", a.updates >= 0)
	state.Value(archive, "policy_stream", &a.collector.stream)
	state.Value(archive, "shuffling_stream", &a.shuffle)
	a.metrics.State(archive)
}
