package agent

import (
	"cmp"
	"slices"

	"github.com/gridtruth/gridtruth/agent/policy"
	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/optim"
)

// The gradient bandit (Sutton and Barto, section 2.8) draws from π = softmax(H), and after arm A
// pays r moves every preference up the gradient of the expected reward:
//
//	H(a) ← H(a) + α (r − baseline) (1[a = A] − π(a))
//
// The baseline is the mean of the rewards before this one; for the first pull, its own reward.

// GradientBandit holds the settings of `gradient_bandit`.
type GradientBandit struct {
	LearningRate optim.Schedule `yaml:"learning_rate" doc:"Step size of the preferences; n counts all pulls."`
	Baseline     bool           `yaml:"baseline" doc:"Subtract the mean reward so far."`
}

// NewGradientBandit returns the defaults.
func NewGradientBandit() *GradientBandit {
	return &GradientBandit{LearningRate: optim.Constant(0.1), Baseline: true}
}

// Validate implements Settings.
func (s *GradientBandit) Validate(task Task) (Plan, error) {
	return task.tablePlan(24), cmp.Or(task.needBandit(), task.scheduleUpTo("learning_rate", &s.LearningRate, unbounded))
}

// New implements Settings.
func (s *GradientBandit) New(setup Setup) (Agent, error) {
	arms := setup.Observations.MaxActions
	a := &gradientBandit{
		stepper: newStepper(setup), rate: newCoefficient(s.LearningRate, 1, setup.Steps), useBaseline: s.Baseline,
		preferences: make([]float64, arms), probabilities: make([]float64, arms), gradient: make([]float64, arms),
	}
	policy.Softmax(a.probabilities, a.preferences)
	return a, nil
}

type gradientBandit struct {
	stepper
	rate        coefficient
	useBaseline bool
	baseline    float64

	preferences, probabilities, gradient []float64 // by arm
}

func (a *gradientBandit) Advance(steps int64) {
	for range steps {
		a.steps++
		pulled := policy.Sample(a.probabilities, a.stream.Float64())
		advantage := a.advantage(a.world.Step(pulled).Reward)
		for arm, probability := range a.probabilities {
			a.gradient[arm] = -advantage * probability
		}
		a.gradient[pulled] += advantage
		rate := a.rate.use(0, a.steps)
		for arm, slope := range a.gradient {
			a.preferences[arm] += rate * slope
		}
		policy.Softmax(a.probabilities, a.preferences)
	}
}

// advantage returns the reward less the baseline, and then adds the reward to the baseline.
func (a *gradientBandit) advantage(reward float64) float64 {
	if !a.useBaseline {
		return reward
	}
	if a.steps == 1 {
		a.baseline = reward
	}
	advantage := reward - a.baseline
	a.baseline += advantage / float64(a.steps)
	return advantage
}

// PullBack implements PolicyGradient. The parameters are the logits themselves.
func (a *gradientBandit) PullBack(u []float64) []float64 { return slices.Clone(u) }

// LastGradient implements PolicyGradient.
func (a *gradientBandit) LastGradient() []float64 { return a.gradient }

func (a *gradientBandit) Check() error { return checkTable(a.preferences) }

func (a *gradientBandit) Estimates() Estimates { return Estimates{Policy: a.probabilities} }

func (a *gradientBandit) Metrics(report func(name string, value float64)) {
	report("train/learning_rate", a.rate.latest)
}

func (a *gradientBandit) State(archive *state.Archive) {
	a.stepper.State(archive)
	state.Slice(archive, "preferences", a.preferences)
	state.Value(archive, "baseline", &a.baseline)
	a.rate.State(archive.Sub("learning_rate"))
	if archive.Restoring() {
		policy.Softmax(a.probabilities, a.preferences)
	}
}
