// Package onpolicy holds the algorithms that learn from rollouts, and the parts that they are made of.
//
// A Loop collects a Rollout and estimates its advantages, and a Rule then updates the actor and the
// critic. Two rules come ready: Epochs descends an Objective in minibatches, as PPO does, and
// Natural has the pieces of a natural-gradient step, as TRPO takes. Any other is written on a Batch,
// as A2C is.
//
// A rule asks the loop which samples there are, and takes every mean over them through a Batch or
// Fisher. So it holds no opinion on where the samples come from or what each weighs.
package onpolicy

import (
	"cmp"
	"math/rand/v2"

	"github.com/gridtruth/gridtruth/agent"
	"github.com/gridtruth/gridtruth/agent/neural"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/internal/simd"
	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

// Rule is how an algorithm learns from a rollout. It embeds a *Loop, or a ready rule that does.
type Rule interface {
	// Update moves the actor and the critic, once for each rollout.
	Update()
	// State saves or restores what the rule carries from one update to the next. A Loop's is nothing.
	State(archive *state.Archive)

	loop() *Loop
}

// Trained says which networks the optimiser moves.
type Trained bool

// The choices.
const (
	ActorAndCritic Trained = true
	CriticOnly     Trained = false
)

// Loop is an actor and a critic with their latest rollout, their optimiser and their metrics.
type Loop struct {
	Log
	Actor   *Actor
	Critic  *nets.MLP
	Rollout Rollout

	settings   *Settings
	task       agent.Task
	clock      agent.Clock
	trained    Trained
	descent    *neural.Descent
	collector  *collector
	normalizer *neural.Normalizer
	updates    int64
	before     []float32 // the actor's weights before the update

	rate, criticRate, maxNorm float64 // of this update
	episode                   int64   // of this rollout's first step
	shuffle                   env.Stream
	order                     []int32
	gradient                  *rolloutGradient // nil without Setup.KeepGradient
	evidence                  *agent.Evidence  // nil without that or an oracle
	oracle                    *oracle          // or nil
}

// NewLoop starts a run in which no Batch holds more than batch samples.
func (s *Settings) NewLoop(setup agent.Setup, batch int, trained Trained) *Loop {
	shapes, envs := s.shapes(setup.Observations), setup.Simulator.Open(s.NEnvs)
	start, err := s.ReadStart(setup.Task, false, shapes...)
	if err != nil {
		panic("onpolicy: Validate has not accepted the settings: " + err.Error())
	}
	normalizer := s.NewNormalizer(setup.Observations, setup.Gamma, envs, start)
	actor, critic, params, grad := s.newNetworks(setup, normalizer.Inputs(), s.capacity(setup.Task, batch))
	if trained == CriticOnly {
		params, grad = critic.Params, critic.Grad
	}
	l := &Loop{
		Actor: actor, Critic: critic, Rollout: NewRollout(s.Size()),
		settings: s, task: setup.Task, trained: trained, descent: s.NewDescent(params, grad),
		clock: setup.Clock(), episode: 1, normalizer: normalizer,
		collector: newCollector(setup, envs, s.Size(), actor, critic), before: simd.Alloc(len(actor.Params)),
		shuffle: env.NewStream(setup.Seed, "shuffling"), order: make([]int32, s.Size()),
	}
	stream := env.NewStream(setup.Seed, "initialisation")
	if actor.MLP != nil {
		s.Initialize(actor.MLP, 0.01, rand.New(&stream))
		start.LoadActor(actor.MLP)
	}
	s.Of(s.Form).Initialize(critic, 1, rand.New(&stream))
	start.LoadCritic(critic, l.RewardScale())
	if s.oracle() != "" {
		l.oracle = newOracle(s.Oracle, setup)
	}
	if setup.KeepGradient || l.oracle != nil {
		l.keepEvidence()
	}
	if setup.KeepGradient {
		l.gradient = newRolloutGradient(l)
	}
	return l
}

func (l *Loop) loop() *Loop { return l }

// State implements Rule for one that keeps nothing of its own. The agent saves the loop.
func (l *Loop) State(*state.Archive) {}

func (l *Loop) steps() int64 { return l.updates * int64(l.settings.Size()) }

// At reads a schedule at the rollout's first step, with n the number of the update. A nil one is +Inf.
func (l *Loop) At(schedule *optim.Schedule) float64 {
	return l.clock.ReadIn(schedule, l.steps()+1, l.updates+1, l.episode)
}

// Samples returns the rollout's samples: in order, until Shuffled is called in an update. Under the gradient
// oracle they serve only to count minibatches, each of which is the whole Rollout.
func (l *Loop) Samples() []int32 { return l.order }

// Shuffled puts the rollout's samples in a new random order, and returns them.
func (l *Loop) Shuffled() []int32 {
	if l.settings.exact() {
		return l.order
	}
	order, stream := l.order, l.shuffle
	for i := len(order) - 1; i > 0; i-- {
		j := stream.IntN(i + 1)
		order[i], order[j] = order[j], order[i]
	}
	l.shuffle = stream
	return order
}

// Descend takes one step of the optimiser down the gradient of the last Backward.
func (l *Loop) Descend() {
	l.descent.StepParts(len(l.descent.Params)-len(l.Critic.Params), l.rate, l.criticRate, l.maxNorm)
}

// ownGradients is MLP.OwnGrad for both networks.
func (l *Loop) ownGradients(owns bool) {
	l.Critic.OwnGrad(owns)
	if l.Actor.MLP != nil {
		l.Actor.MLP.OwnGrad(owns)
	}
}

// RestoreActor gives the actor the weights that it had before this update.
func (l *Loop) RestoreActor() { copy(l.Actor.Params, l.before) }

// RewardScale returns what the rollout's rewards and the critic's values are the world's times.
func (l *Loop) RewardScale() float64 { return l.normalizer.RewardScale() }

func (l *Loop) newLoss(batch int) *nets.Loss {
	return nets.NewLoss(l.settings.capacity(l.task, batch), l.task.Observations.Count(), l.Actor.Network.Width())
}

// choose readies a loss for some samples, and returns those that it is to take.
func (l *Loop) choose(loss *nets.Loss, samples []int32) []int32 {
	if l.Rollout.Weights == nil {
		return samples
	}
	loss.Weigh(l.Rollout.Weights)
	return l.oracle.all[:len(l.Rollout.Weights)]
}

func (l *Loop) collect() {
	l.episode = l.clock.Episode(l.steps() + 1)
	l.collector.collect(&l.Rollout, l.settings.RewardScale)
	if l.oracle != nil {
		l.oracle.err = l.oracle.solve(l)
	}
	l.normalize()
	lambda := l.At(&l.settings.GAELambda)
	l.Rollout.EstimateAdvantages(l.settings.NEnvs, l.task.Gamma, lambda)
	if e := l.collector.evidence; e != nil {
		e.Lambda = lambda
		scale := l.RewardScale()
		for i, advantage := range l.Rollout.Advantages {
			e.Advantages[i] = float64(advantage) / scale
		}
	}
}

// train runs one update on the rollout.
func (l *Loop) train(rule Rule) {
	if l.oracle != nil {
		if l.oracle.err != nil { // Check reports it
			l.updates++
			return
		}
		sampled := l.Rollout
		defer func() { l.Rollout = sampled }()
		l.oracle.advise(l)
	}
	if l.gradient != nil {
		l.gradient.estimate(&l.Rollout, l.settings.NormalizeAdvantage)
	}
	copy(l.before, l.Actor.Params)
	for i := range l.order {
		l.order[i] = int32(min(i, len(l.Rollout.Actions)-1))
	}
	l.rate, l.maxNorm = l.At(&l.settings.LearningRate), l.At(l.settings.MaxGradNorm)
	l.criticRate = l.At(cmp.Or(l.settings.CriticLearningRate, &l.settings.LearningRate))
	if l.trained == CriticOnly {
		l.rate = l.criticRate
	}
	l.descent.Restart()
	rule.Update()

	simd.AddScaled(l.before, l.Actor.Params, l.before, -1)
	l.Set("train/step_norm", optim.Norm(l.before))
	if l.trained == ActorAndCritic {
		l.Set("train/grad_norm", l.descent.GradNorm())
	}
	l.Set("train/grad_clip_fraction", l.descent.ClipFraction())
	l.Set("train/explained_variance", ExplainedVariance(l.Rollout.Advantages, l.Rollout.Returns, l.Rollout.Weights))
	l.Set("train/learning_rate", l.rate)
	l.normalizer.Refresh()
	l.updates++
}
