package agent

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
)

// Certainty equivalence (Sutton and Barto, section 6.3): estimate the MDP by counting, solve
// the estimate as if it were true, and act ε-greedily on the solution. An action that was
// never tried is worth initial_value, so a high one sends the agent to try everything.

// ModelBased holds the settings of `model_based`. Its learning rate is the share of the
// way from the table to each new plan.
type ModelBased struct {
	TableSettings `yaml:",inline"`
	PlanEvery     *int64 `yaml:"plan_every" doc:"Steps between plans; by default the most of 20, the actions tried, and 1% of the steps so far."`
}

// NewModelBased returns the defaults.
func NewModelBased() *ModelBased { return &ModelBased{TableSettings: tableDefaults("1")} }

// Validate implements Settings.
func (s *ModelBased) Validate(task Task) (Plan, error) {
	err := s.check(task)
	if s.PlanEvery != nil {
		err = cmp.Or(err, within("plan_every", *s.PlanEvery, 1, task.Steps))
	}
	return task.tablePlan(2 * (tableBytes + experienceBytes)), err // Model makes a copy
}

// New implements Settings.
func (s *ModelBased) New(setup Setup) (Agent, error) {
	a := &modelBased{
		tableAgent: s.newTableAgent(setup), settings: s, model: newExperience(setup.Observations),
		solution: newActionValues(setup.Observations, s.InitialValue), starts: make([]float64, setup.Observations.Count()),
	}
	a.starts[a.world.Observation()]++
	a.schedulePlan()
	return a, nil
}

// A plan is over when a sweep changes no value by more than planTolerance of the largest.
// It is cut short at either limit, so that a run can always be stopped; the next goes on from there.
const (
	planTolerance = 1e-7
	planSweeps    = 2000
	planOutcomes  = 20_000_000
)

type modelBased struct {
	tableAgent
	settings  *ModelBased
	model     *experience
	starts    []float64    // by observation: the episodes begun there
	solution  actionValues // of the model, as of the last plan
	converged bool         // whether that plan was finished
	sweeps    int64        // that it took
	nextPlan  int64        // a step
}

func (a *modelBased) Advance(steps int64) {
	for range steps {
		observation, action, step := a.act()
		a.model.record(a.q.entry(observation, action), step)
		if step.Terminated || step.Truncated {
			a.starts[a.world.Observation()]++
		}
		if a.steps >= a.nextPlan {
			a.plan()
			a.schedulePlan()
		}
	}
}

// schedulePlan by default keeps the cost of planning, for each step, from growing with the model.
func (a *modelBased) schedulePlan() {
	a.nextPlan = a.steps + max(20, int64(len(a.model.tried)), a.steps/100)
	if a.settings.PlanEvery != nil {
		a.nextPlan = a.steps + *a.settings.PlanEvery
	}
}

// plan runs value iteration in place, from the last solution and on the tried actions alone.
// Unlike an exact solver, it copes with an early model in which some states never finish.
func (a *modelBased) plan() {
	if a.gamma == 1 && a.converged {
		// Without a discount, a loop that pays nothing would keep an outdated value for ever.
		for _, p := range a.model.tried {
			a.solution.set(int(p.observation), int(p.action), 0)
		}
	}
	limit := int64(max(1, min(planSweeps, planOutcomes/len(a.model.entries))))
	for a.sweeps, a.converged = 0, false; a.sweeps < limit && !a.converged; a.sweeps++ {
		a.converged = a.sweep()
	}
	for _, p := range a.model.tried {
		observation, action := int(p.observation), int(p.action)
		a.learn(observation, action, a.solution.row(observation)[action])
	}
}

// sweep goes from the newest entry to the oldest, which is mostly the way that values flow.
func (a *modelBased) sweep() (converged bool) {
	change, scale := 0.0, 0.0
	for _, p := range slices.Backward(a.model.tried) {
		observation, action := int(p.observation), int(p.action)
		entry := a.solution.entry(observation, action)
		value := a.model.backup(entry, &a.solution, a.gamma)
		change, scale = max(change, math.Abs(value-a.solution.values[entry])), max(scale, math.Abs(value))
		a.solution.set(observation, action, value)
	}
	return change <= planTolerance*scale
}

// Model implements Modeler.
func (a *modelBased) Model() *env.MDP {
	start := floats.ScaleTo(make([]float64, len(a.starts)), 1/floats.Sum(a.starts), a.starts)
	return a.model.mdp(start, a.settings.InitialValue)
}

func (a *modelBased) Metrics(report func(name string, value float64)) {
	a.tableAgent.Metrics(report)
	report("train/planning_sweeps", float64(a.sweeps))
}

func (a *modelBased) State(archive *state.Archive) {
	a.tableAgent.State(archive)
	a.model.State(archive.Sub("model"))
	a.solution.State(archive.Sub("solution"))
	state.Slice(archive, "starts", a.starts)
	state.Value(archive, "converged", &a.converged)
	state.Value(archive, "sweeps", &a.sweeps)
	state.Value(archive, "next_plan", &a.nextPlan)
}
