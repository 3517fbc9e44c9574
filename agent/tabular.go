package agent

import (
	"cmp"
	"errors"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
	"github.com/gridtruth/gridtruth/optim"
)

// stepper is the part of an agent that acts in one copy of the world and learns at every step.
type stepper struct {
	world  *env.Env
	stream env.Stream
	steps  int64
}

func newStepper(setup Setup) stepper {
	return stepper{world: setup.Simulator.Open(1)[0], stream: env.NewStream(setup.Seed, "policy")}
}

func (s *stepper) Steps() int64 { return s.steps }

func (s *stepper) State(archive *state.Archive) {
	state.Value(archive, "stream", &s.stream)
	state.Value(archive, "steps", &s.steps)
	archive.Require("steps", s.steps >= 0)
}

// tablePlan is the Plan of a stepper that keeps that many bytes for each observation and action.
func (t Task) tablePlan(bytesPerEntry int64) Plan {
	return Plan{StepsPerUpdate: 1, Bytes: bytesPerEntry * int64(t.Observations.Count()) * int64(t.Observations.MaxActions)}
}

// needBandit refuses any other world.
func (t Task) needBandit() error {
	if t.Bandit {
		return nil
	}
	return env.Invalid("algo", "a bandit agent sees no states and plans for no future, and this world is not a bandit; "+
		"use q_learning here, or a bandit such as bandit-10")
}

// checkTable is the Check of an agent whose estimates are moved by a step size.
func checkTable(values []float64) error {
	if env.AllFinite(values) {
		return nil
	}
	return errors.New("an estimate is not finite: learning_rate is too high (above 1, an update overshoots its target)")
}

// TableSettings are the settings of every agent that is ε-greedy on a table of Q values.
type TableSettings struct {
	LearningRate optim.Schedule `yaml:"learning_rate" doc:"Step size; n counts the updates of each table entry."`
	Epsilon      optim.Schedule `yaml:"epsilon" doc:"Chance of a uniformly random action; n counts the visits to each state."`
	InitialValue float64        `yaml:"initial_value" doc:"The first value of every entry; a high one encourages exploration."`
}

func tableDefaults(learningRate string) TableSettings {
	return TableSettings{LearningRate: optim.MustSchedule(learningRate), Epsilon: optim.Constant(0.1)}
}

// Validate implements Settings for an agent that adds nothing to them.
func (s *TableSettings) Validate(task Task) (Plan, error) {
	return task.tablePlan(tableBytes), s.check(task)
}

func (s *TableSettings) check(task Task) error {
	return cmp.Or(
		task.scheduleUpTo("learning_rate", &s.LearningRate, unbounded),
		task.scheduleUpTo("epsilon", &s.Epsilon, 1),
		within("initial_value", s.InitialValue, -env.MaxReward, env.MaxReward),
	)
}

// tableBytes is what a tableAgent keeps for an entry: a value, a count, two probabilities, and
// a share of its row's leader and visit count.
const tableBytes = 40

// tableAgent is all of such an agent but its Advance.
type tableAgent struct {
	stepper
	gamma            float64
	q                actionValues
	rate             coefficient // by entry
	epsilon          coefficient // by observation
	target           Target
	policy, behavior []float64 // for Estimates
}

func (s *TableSettings) newTableAgent(setup Setup) tableAgent {
	q := newActionValues(setup.Observations, s.InitialValue)
	return tableAgent{
		stepper: newStepper(setup), gamma: setup.Gamma, q: q, target: QOptimal,
		rate:    newCoefficient(s.LearningRate, len(q.values), setup.Steps),
		epsilon: newCoefficient(s.Epsilon, len(q.leaders), setup.Steps),
		policy:  make([]float64, len(q.values)), behavior: make([]float64, len(q.values)),
	}
}

// act counts a step, and takes an ε-greedy one.
func (a *tableAgent) act() (observation, action int, step env.Step) {
	a.steps++
	observation = int(a.world.Observation())
	action = a.q.choose(observation, a.epsilon.use(observation, a.steps), a.stream.Uint64())
	return observation, action, a.world.Step(action)
}

// learn moves an entry toward a target by its step size.
func (a *tableAgent) learn(observation, action int, target float64) {
	a.q.move(observation, action, a.rate.use(a.q.entry(observation, action), a.steps), target)
}

// greedyTarget returns r + γ max Q(s′, ·). A step that the time limit cut off keeps its successor's value.
func (q *actionValues) greedyTarget(step env.Step, gamma float64) float64 {
	if step.Terminated {
		return step.Reward
	}
	return step.Reward + gamma*q.best(int(step.Next))
}

func (a *tableAgent) Check() error { return checkTable(a.q.values) }

func (a *tableAgent) Estimates() Estimates {
	for observation := range a.q.leaders {
		values, first := a.q.row(observation), a.q.entry(observation, 0)
		epsilonGreedyRow(a.policy[first:], values, 0)
		epsilonGreedyRow(a.behavior[first:], values, a.epsilon.peek(observation, a.steps+1))
	}
	return Estimates{Policy: a.policy, Behavior: a.behavior, Values: a.q.values, Target: a.target}
}

func (a *tableAgent) Metrics(report func(name string, value float64)) {
	report("rollout/exploration_rate", a.epsilon.latest)
	report("train/learning_rate", a.rate.latest)
}

func (a *tableAgent) State(archive *state.Archive) {
	a.stepper.State(archive)
	a.q.State(archive.Sub("q"))
	a.rate.State(archive.Sub("learning_rate"))
	a.epsilon.State(archive.Sub("epsilon"))
}
