package agent

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gridtruth/gridtruth/agent/policy"
	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/nets"
	"github.com/gridtruth/gridtruth/optim"
)

// approximator is a function of the observation that learns from samples: a table, or a
// network, which may be linear. It is either a state value or a softmax policy.
type approximator interface {
	// at returns the value, or each action's probability, valid until the next call.
	at(observation int32) []float64
	// all returns a row for each observation, as Estimates holds them.
	all() []float64
	// learn takes one step, at environment step t, down the sum of the samples' losses:
	// ½·weight·(target − value)² for a value, and −weight·log π(action) for a policy.
	learn(samples []sample, t int64)
	// layers returns the weights to save, or nil for a table.
	layers() []policy.Layer
	check() error
	Metrics(report func(name string, value float64))
	State(archive *state.Archive)
}

// softmaxApproximator is an approximator that is a policy.
type softmaxApproximator interface {
	approximator
	PolicyGradient
}

type sample struct {
	observation, action int32
	weight, target      float64
}

// ApproximatorSettings choose a table, a linear function or a network, and how it learns.
//
// A linear function starts from 0 and, as in Sutton and Barto, has no bias term, so on one-hot
// observations it equals the table. On `coords` and `view`, which hold no constant, it has one.
type ApproximatorSettings struct {
	Hidden         []int           `yaml:"hidden" doc:"null is a table, [] is linear in the observation, and otherwise the widths of a network's hidden layers."`
	LearningRate   *optim.Schedule `yaml:"learning_rate" doc:"The step size; null is the algorithm's default for a table, a linear function or a network."`
	InitialWeights []float64       `yaml:"initial_weights" doc:"Where a linear function starts: a weight for each input, and for a policy one action after another; null is 0."`
	Activation     nets.Activation `yaml:"activation" enum:"tanh,relu" doc:"Of a network's hidden layers."`
	Optimizer      *optim.Method   `yaml:"optimizer" enum:"adam,sgd,rmsprop" doc:"null is adam for a network, and otherwise sgd."`
	MaxGradNorm    *optim.Schedule `yaml:"max_grad_norm" doc:"Longer gradients are scaled down to this norm; null for no clipping. Not for a table."`
	RewardScale    float64         `yaml:"reward_scale" doc:"Multiplies the rewards that the agent learns from. Results stay in the world's units."`
}

func approximatorDefaults() ApproximatorSettings {
	return ApproximatorSettings{Activation: nets.Tanh, RewardScale: 1}
}

// defaultRates are an algorithm's step sizes. No one schedule suits all three forms.
type defaultRates struct{ table, linear, network string }

func (s *ApproximatorSettings) rate(defaults defaultRates) optim.Schedule {
	switch {
	case s.LearningRate != nil:
		return *s.LearningRate
	case s.Hidden == nil:
		return optim.MustSchedule(defaults.table)
	case len(s.Hidden) == 0:
		return optim.MustSchedule(defaults.linear)
	}
	return optim.MustSchedule(defaults.network)
}

func (s *ApproximatorSettings) network() NetworkSettings {
	n := networkDefaults()
	n.Hidden, n.Activation, n.MaxGradNorm, n.RewardScale = s.Hidden, s.Activation, s.MaxGradNorm, s.RewardScale
	switch {
	case s.Optimizer != nil:
		n.Optimizer = *s.Optimizer
	case len(s.Hidden) == 0:
		n.Optimizer = optim.SGD
	}
	return n
}

// plan checks the settings for one approximator per entry of outputs. The first takes InitialWeights.
func (s *ApproximatorSettings) plan(task Task, outputs ...int) (Plan, error) {
	if err := cmp.Or(
		task.scheduleUpTo("learning_rate", s.LearningRate, unbounded),
		positive("reward_scale", s.RewardScale),
		s.checkInitialWeights(task.Observations.Width, outputs[0]),
	); err != nil {
		return Plan{}, err
	}
	plan := Plan{StepsPerUpdate: 1, Bytes: episodeBytes + 32*int64(task.Observations.Count())*int64(task.Observations.MaxActions+1)}
	switch {
	case s.Hidden != nil:
		bytes, err := s.network().validate(task, chunkSamples, outputs...)
		plan.Bytes += bytes
		return plan, err
	case s.network().Optimizer != optim.SGD:
		return Plan{}, env.Invalid("optimizer", "a table takes plain sgd steps; set hidden to [] or to a network's widths")
	case s.MaxGradNorm != nil:
		return Plan{}, env.Invalid("max_grad_norm", "a table's steps are not clipped; set hidden to [] or to a network's widths")
	}
	return plan, nil
}

func (s *ApproximatorSettings) checkInitialWeights(inputs, outputs int) error {
	switch {
	case s.InitialWeights == nil:
		return nil
	case s.Hidden == nil || len(s.Hidden) > 0:
		return env.Invalid("initial_weights", "is only for a linear function; set hidden to []")
	case len(s.InitialWeights) != inputs*outputs:
		return env.Invalid("initial_weights", fmt.Sprintf("has %d numbers and needs %d: inputs × outputs is %d × %d", len(s.InitialWeights), inputs*outputs, inputs, outputs))
	}
	for _, weight := range s.InitialWeights {
		if err := within("initial_weights", weight, -unbounded, unbounded); err != nil {
			return err
		}
	}
	return nil
}

// newValues returns a state-value function. initial is in the world's units: linear weights, or nil.
func (s *ApproximatorSettings) newValues(setup Setup, rate optim.Schedule, initial []float64) approximator {
	if s.Hidden == nil {
		return &valueTable{newEntries(setup, rate, 1), s.RewardScale}
	}
	return newValueNetwork(s.network(), setup, rate, initial)
}

func (s *ApproximatorSettings) newPolicy(setup Setup, rate optim.Schedule) softmaxApproximator {
	if s.Hidden == nil {
		return newPolicyTable(setup, rate)
	}
	return newPolicyNetwork(s.network(), setup, rate, s.InitialWeights)
}

// updateCount is what every approximator reports.
type updateCount struct {
	updates  int64
	lastRate float64
}

func (c *updateCount) Metrics(report func(name string, value float64)) {
	rate := c.lastRate
	if c.updates == 0 {
		rate = math.NaN()
	}
	report("train/learning_rate", rate)
	report("train/n_updates", float64(c.updates))
}

func (c *updateCount) State(archive *state.Archive) {
	state.Value(archive, "updates", &c.updates)
	state.Value(archive, "last_rate", &c.lastRate)
	archive.Require("updates", c.updates >= 0)
}
