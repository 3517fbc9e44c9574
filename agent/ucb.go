package agent

import (
	"cmp"
	"math"

	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/optim"
)

// Upper confidence bounds (Sutton and Barto, section 2.7). Pull each arm once, and then
//
//	argmax Q(a) + c √(ln t / N(a))
//
// With c = √2 this is UCB1 (Auer, Cesa-Bianchi and Fischer, 2002).

// UCB holds the settings of `ucb`.
type UCB struct {
	C            optim.Schedule `yaml:"c" doc:"Weight of the confidence bonus, in units of reward; n counts all pulls."`
	LearningRate optim.Schedule `yaml:"learning_rate" doc:"Step size; n counts the pulls of each arm."`
}

// NewUCB returns the defaults.
func NewUCB() *UCB {
	return &UCB{C: optim.Constant(2), LearningRate: optim.MustSchedule("1/n")}
}

// Validate implements Settings.
func (s *UCB) Validate(task Task) (Plan, error) {
	return task.tablePlan(48), cmp.Or(
		task.needBandit(),
		task.scheduleUpTo("c", &s.C, unbounded),
		task.scheduleUpTo("learning_rate", &s.LearningRate, unbounded),
	)
}

// New implements Settings.
func (s *UCB) New(setup Setup) (Agent, error) {
	arms := setup.Observations.MaxActions
	return &ucb{
		stepper: newStepper(setup), c: s.C, total: setup.Steps, rate: newCoefficient(s.LearningRate, arms, setup.Steps),
		values: make([]float64, arms), pulls: make([]float64, arms),
		scratch: make([]float64, arms), policy: make([]float64, arms), behavior: make([]float64, arms),
	}, nil
}

type ucb struct {
	stepper
	c     optim.Schedule
	total int64
	rate  coefficient

	values, pulls             []float64 // by arm
	scratch, policy, behavior []float64
}

// bounds returns each arm's upper bound for the next pull.
func (a *ucb) bounds() []float64 {
	t := a.steps + 1
	width := a.c.At(t, t, a.total) * math.Sqrt(math.Log(float64(t)))
	for arm, pulls := range a.pulls {
		a.scratch[arm] = math.Inf(1)
		if pulls > 0 {
			a.scratch[arm] = a.values[arm] + width/math.Sqrt(pulls)
		}
	}
	return a.scratch
}

func (a *ucb) Advance(steps int64) {
	for range steps {
		arm := greedyAction(a.bounds(), a.stream.Uint64())
		a.steps++
		a.pulls[arm]++
		a.values[arm] = toward(a.values[arm], a.world.Step(arm).Reward, a.rate.use(arm, a.steps))
	}
}

func (a *ucb) Check() error { return checkTable(a.values) }

func (a *ucb) Estimates() Estimates {
	epsilonGreedyRow(a.policy, a.values, 0)
	epsilonGreedyRow(a.behavior, a.bounds(), 0)
	return Estimates{Policy: a.policy, Behavior: a.behavior, Values: a.values, Target: QOptimal}
}

func (a *ucb) Metrics(report func(name string, value float64)) {
	report("train/learning_rate", a.rate.latest)
}

func (a *ucb) State(archive *state.Archive) {
	a.stepper.State(archive)
	state.Slice(archive, "values", a.values)
	state.Slice(archive, "pulls", a.pulls)
	a.rate.State(archive.Sub("learning_rate"))
}
