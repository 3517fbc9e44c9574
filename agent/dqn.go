package agent

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gridtruth/gridtruth/agent/policy"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/internal/simd"
	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

// Limits on one of DQN's updates.
const (
	maxReplayBatch   = 1 << 20
	maxGradientSteps = 100_000
)

// DQN is deep Q-learning (Mnih et al., 2015) as in SB3. Every train_freq steps it draws a
// batch from the replay buffer and descends the Huber loss of
//
//	Q(s, a) − (r + γ·max Q_target(s′, ·))
//
// With double, the online network picks the action at s′ and the target network values it
// (van Hasselt et al., 2016). The term for s′ is 0 after an end, but not after a time limit.
// Deviations from SB3: ties break at random; there is one copy of the world and targets are of
// one step, so no n_envs or n_steps; train_freq counts steps, never episodes.
type DQN struct {
	NetworkSettings      `yaml:",inline"`
	LearningRate         optim.Schedule `yaml:"learning_rate" doc:"The optimiser's step size; n counts gradient steps."`
	Epsilon              optim.Schedule `yaml:"epsilon" doc:"Chance of a random action; n counts visits to the observation."`
	BufferSize           int            `yaml:"buffer_size" doc:"The latest transitions that are kept for replay."`
	LearningStarts       int64          `yaml:"learning_starts" doc:"Steps of random actions before the first update."`
	BatchSize            int            `yaml:"batch_size" doc:"Transitions in one gradient step."`
	TrainFreq            int            `yaml:"train_freq" doc:"Environment steps between updates."`
	GradientSteps        int            `yaml:"gradient_steps" doc:"Gradient steps in one update; -1 is train_freq."`
	TargetUpdateInterval int64          `yaml:"target_update_interval" doc:"Environment steps between updates of the target network."`
	Tau                  optim.Schedule `yaml:"tau" doc:"How far such an update moves the target to the online network; 1 copies it."`
	Double               bool           `yaml:"double" doc:"Use double Q-learning's targets."`
}

// NewDQN returns SB3's defaults.
func NewDQN() *DQN {
	s := &DQN{
		NetworkSettings: networkDefaults(), LearningRate: optim.Constant(1e-4), Epsilon: optim.MustSchedule("linear 1 to 0.05 over 10%"),
		BufferSize: 1_000_000, LearningStarts: 100, BatchSize: 32, TrainFreq: 4, GradientSteps: 1,
		TargetUpdateInterval: 10_000, Tau: optim.Constant(1),
	}
	s.Activation, s.OptimizerEps, s.MaxGradNorm = nets.ReLU, 1e-8, new(optim.Constant(10))
	return s
}

// capacity is that of the replay buffer, which never needs more room than the run has steps.
func (s *DQN) capacity(task Task) int { return int(min(int64(s.BufferSize), max(task.Steps, 1))) }

func (s *DQN) gradientSteps() int {
	if s.GradientSteps == -1 {
		return s.TrainFreq
	}
	return s.GradientSteps
}

// Validate implements Settings.
func (s *DQN) Validate(task Task) (Plan, error) {
	if err := cmp.Or(
		task.scheduleUpTo("learning_rate", &s.LearningRate, unbounded),
		task.scheduleUpTo("epsilon", &s.Epsilon, 1),
		task.scheduleUpTo("tau", &s.Tau, 1),
		within("buffer_size", s.BufferSize, 1, MaxReplay),
		within("learning_starts", s.LearningStarts, 0, 1e15),
		within("batch_size", s.BatchSize, 1, maxReplayBatch),
		within("train_freq", s.TrainFreq, 1, MaxRollout),
		within("target_update_interval", s.TargetUpdateInterval, 1, 1e15),
	); err != nil {
		return Plan{}, err
	}
	switch steps := s.gradientSteps(); {
	case steps < 1 || steps > maxGradientSteps:
		return Plan{}, env.Invalid("gradient_steps", fmt.Sprintf("must be between 1 and %d, or -1 for as many as train_freq; it comes to %d", maxGradientSteps, steps))
	case s.Hidden == nil:
		return Plan{}, env.Invalid("hidden", "dqn needs a network; [] is a linear one, and q_learning has a table")
	}
	width := task.Observations.MaxActions
	bytes, err := s.validate(task, s.BatchSize, width)
	tables := int64(task.Observations.Count()) * int64(24*width+24)
	return Plan{StepsPerUpdate: 1, Bytes: 2*bytes + tables + replayBytes*int64(s.capacity(task)) + 128*int64(s.BatchSize)}, err
}

type dqn struct {
	walker
	updateCount
	settings       *DQN
	total          int64 // the run's steps
	epsilon        coefficient
	online, target *outputCache
	descent        *descent
	replay         replay
	replayStream   env.Stream

	loss                           *nets.Loss
	huber                          nets.Expr
	targets                        nets.Column
	batch, observed, actions, next []int32 // batch indexes the replay buffer

	lastEpsilon, lastLoss float64
	estimates             Estimates
}

// New implements Settings.
func (s *DQN) New(setup Setup) (Agent, error) {
	observations, size := setup.Observations, s.BatchSize
	networks, params, grad := s.newNetworks(observations, size, observations.MaxActions)
	online := networks[0]
	stream := env.NewStream(setup.Seed, "initialisation")
	online.Uniform(params, rand.New(&stream))
	inputs := nets.Inputs{Features: observations.Features, Actions: observations.Actions}
	target := nets.NewMLP(online.Shape, inputs, simd.Alloc(len(params)), nil, online.Capacity())
	copy(target.Params, params)

	a := &dqn{
		walker: newWalker(setup, s.RewardScale), settings: s, total: setup.Steps,
		epsilon: newCoefficient(s.Epsilon, observations.Count(), setup.Steps),
		online:  newOutputCache(online, observations.Actions), target: newOutputCache(target, observations.Actions),
		descent: s.newDescent(params, grad), replay: newReplay(s.capacity(setup.Task)), replayStream: env.NewStream(setup.Seed, "replay"),
		loss:  nets.NewLoss(size, observations.Count(), observations.MaxActions),
		batch: make([]int32, size), observed: make([]int32, size), actions: make([]int32, size), next: make([]int32, size),
		lastEpsilon: math.NaN(), lastLoss: math.NaN(),
	}
	var one, half nets.Column
	a.loss.Columns(&a.targets, &one, &half)
	one.Fill(1)
	half.Fill(0.5)
	miss := a.loss.Output(online).Gather().Sub(a.targets.Expr)
	distance := miss.Max(miss.Neg())
	near := distance.Min(one.Expr)
	a.huber = near.Square().Mul(half.Expr).Add(distance.Sub(near)) // ½x² up to |x| = 1, and |x| − ½ beyond
	a.loss.Compile(a.huber)
	return a, nil
}

func (a *dqn) Advance(steps int64) {
	s := a.settings
	for range steps {
		t := a.take(a.choose(a.env.Observation()))
		a.replay.add(&t, a.steps-1)
		if a.steps%s.TargetUpdateInterval == 0 {
			a.updateTarget()
		}
		if a.steps%int64(s.TrainFreq) == 0 && a.steps > s.LearningStarts {
			a.train()
		}
	}
}

// choose is ε-greedy. It runs the network only for a greedy action.
func (a *dqn) choose(observation int32) int {
	a.lastEpsilon = a.epsilon.use(int(observation), a.steps+1)
	draw := a.stream.Uint64()
	if a.steps < a.settings.LearningStarts || explores(a.lastEpsilon, draw) {
		return oneOf(int(a.observations.Actions[observation]), draw)
	}
	return greedyAction(a.online.at(observation), draw)
}

func (a *dqn) train() {
	var loss mean
	a.descent.restart()
	for range a.settings.gradientSteps() {
		for i := range a.batch {
			a.batch[i] = int32(a.replayStream.IntN(len(a.replay.next)))
		}
		loss.add(a.descend())
	}
	a.lastLoss = loss.value()
}

// descend takes one gradient step on the batch, and returns its loss.
func (a *dqn) descend() float64 {
	s, r := a.settings, &a.replay
	for _, next := range take(a.next, r.next, a.batch) {
		if next >= 0 {
			a.target.request(next)
			if s.Double {
				a.online.request(next)
			}
		}
	}
	targets := take(a.targets.Data, r.rewards, a.batch)
	for i, next := range a.next {
		if next >= 0 {
			targets[i] += float32(a.gamma * float64(a.valueOf(next)))
		}
	}
	a.loss.Forward(take(a.observed, r.observations, a.batch), take(a.actions, r.actions, a.batch))
	a.loss.Backward()
	a.updates++
	a.lastRate = s.LearningRate.At(a.steps, a.updates, a.total)
	a.descent.step(a.lastRate, limitAt(s.MaxGradNorm, a.steps, a.updates, a.total))
	a.online.forget()
	return a.loss.Mean(a.huber)
}

func (a *dqn) valueOf(observation int32) float32 {
	values := a.target.at(observation)
	if a.settings.Double {
		return values[greedyAction(a.online.at(observation), a.replayStream.Uint64())]
	}
	return slices.Max(values)
}

func (a *dqn) updateTarget() {
	tau := float32(a.settings.Tau.At(a.steps, a.steps/a.settings.TargetUpdateInterval, a.total))
	target := a.target.network.Params
	for i, weight := range a.descent.params {
		target[i] = float32((1-tau)*target[i]) + float32(tau*weight) // the conversions forbid a fused multiply-add
	}
	a.target.forget()
}

func (a *dqn) Check() error { return a.descent.check() }

func (a *dqn) Estimates() Estimates {
	width, e := a.observations.MaxActions, &a.estimates
	if size := a.observations.Count() * width; e.Policy == nil {
		*e = Estimates{Policy: make([]float64, size), Behavior: make([]float64, size), Values: make([]float64, size), Target: QOptimal}
	}
	outputsOf(e.Values, a.online.network, a.rewardScale)
	for observation, actions := range a.observations.Actions {
		epsilon := a.epsilon.peek(observation, a.steps+1)
		if a.steps < a.settings.LearningStarts {
			epsilon = 1
		}
		values := e.Values[observation*width:][:actions]
		epsilonGreedyRow(e.Policy[observation*width:], values, 0)
		epsilonGreedyRow(e.Behavior[observation*width:], values, epsilon)
	}
	return *e
}

func (a *dqn) Metrics(report func(name string, value float64)) {
	report("rollout/exploration_rate", a.lastEpsilon)
	report("train/loss", a.lastLoss)
	a.updateCount.Metrics(report)
	report("train/grad_norm", a.descent.gradNorm())
	report("train/grad_clip_fraction", a.descent.clipFraction())
}

func (a *dqn) Export() policy.File {
	shape := a.online.network.Shape
	return policy.QNetwork(a.observations, exportLayers(shape, a.descent.params), exportLayers(shape, a.target.network.Params),
		string(shape.Activation), a.rewardScale)
}

func (a *dqn) State(archive *state.Archive) {
	a.walker.State(archive)
	a.updateCount.State(archive)
	a.epsilon.State(archive.Sub("epsilon"))
	a.descent.State(archive.Sub("descent"))
	a.replay.state(archive.Sub("replay"), &a.walker)
	state.Slice(archive, "target", a.target.network.Params)
	state.Value(archive, "replay_stream", &a.replayStream)
	state.Value(archive, "last_epsilon", &a.lastEpsilon)
	state.Value(archive, "last_loss", &a.lastLoss)
	if archive.Restoring() {
		a.online.forget()
		a.target.forget()
	}
}
