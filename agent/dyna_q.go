package agent

import (
	"cmp"

	"github.com/gridtruth/gridtruth/env/state"
)

// Dyna-Q (Sutton, 1990; Sutton and Barto, section 8.2): Q-learning on each real step, and then
// on steps drawn from a model of the ones before. The book's model keeps an action's last
// outcome, which is wrong in a slippery world. This one keeps all, with their counts.

// DynaQ holds the settings of `dyna_q`.
type DynaQ struct {
	TableSettings `yaml:",inline"`
	PlanningSteps int `yaml:"planning_steps" doc:"Updates from the learned model after each real step."`
}

// NewDynaQ returns the defaults.
func NewDynaQ() *DynaQ { return &DynaQ{TableSettings: tableDefaults("0.1"), PlanningSteps: 5} }

// Validate implements Settings.
func (s *DynaQ) Validate(task Task) (Plan, error) {
	return task.tablePlan(tableBytes + experienceBytes), cmp.Or(s.check(task), within("planning_steps", s.PlanningSteps, 0, 100_000))
}

// New implements Settings.
func (s *DynaQ) New(setup Setup) (Agent, error) {
	return &dynaQ{tableAgent: s.newTableAgent(setup), model: newExperience(setup.Observations), planningSteps: s.PlanningSteps}, nil
}

type dynaQ struct {
	tableAgent
	model         *experience
	planningSteps int
}

func (a *dynaQ) Advance(steps int64) {
	for range steps {
		observation, action, step := a.act()
		a.learn(observation, action, a.q.greedyTarget(step, a.gamma))
		a.model.record(a.q.entry(observation, action), step)
		for range a.planningSteps {
			recalled := a.model.tried[a.stream.IntN(len(a.model.tried))]
			observation, action = int(recalled.observation), int(recalled.action)
			step = a.model.sample(a.q.entry(observation, action), &a.stream)
			a.learn(observation, action, a.q.greedyTarget(step, a.gamma))
		}
	}
}

func (a *dynaQ) State(archive *state.Archive) {
	a.tableAgent.State(archive)
	a.model.State(archive.Sub("model"))
}
