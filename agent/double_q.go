package agent

import "github.com/gridtruth/gridtruth/env/state"

// Double Q-learning (van Hasselt, 2010; Sutton and Barto, section 6.7). A coin picks one of two
// tables to update. That one chooses the successor's action and the other values it, so noise
// that lifts an action to the top does not also lift the target:
//
//	Q₁(s, a) ← Q₁(s, a) + α (r + γ Q₂(s′, argmax Q₁(s′, ·)) − Q₁(s, a))
//
// The agent acts on, and reports, the mean of the two.

// DoubleQ holds the settings of `double_q`.
type DoubleQ struct {
	TableSettings `yaml:",inline"`
}

// NewDoubleQ returns the defaults.
func NewDoubleQ() *DoubleQ { return &DoubleQ{tableDefaults("0.1")} }

// Validate implements Settings.
func (s *DoubleQ) Validate(task Task) (Plan, error) {
	return task.tablePlan(2 * tableBytes), s.check(task)
}

// New implements Settings.
func (s *DoubleQ) New(setup Setup) (Agent, error) {
	a := &doubleQ{tableAgent: s.newTableAgent(setup)}
	a.rate = newCoefficient(s.LearningRate, 2*len(a.q.values), setup.Steps) // each half counts its own updates
	for i := range a.halves {
		a.halves[i] = newActionValues(setup.Observations, s.InitialValue)
	}
	return a, nil
}

type doubleQ struct {
	tableAgent
	halves [2]actionValues
}

func (a *doubleQ) Advance(steps int64) {
	for range steps {
		observation, action, step := a.act()
		draw := a.stream.Uint64()
		coin := int(draw >> 63) // a greedy choice reads only the low half
		own, other := &a.halves[coin], &a.halves[1-coin]
		target := step.Reward
		if next := int(step.Next); !step.Terminated {
			target += a.gamma * other.row(next)[own.choose(next, 0, draw)]
		}
		entry := a.q.entry(observation, action)
		own.move(observation, action, a.rate.use(2*entry+coin, a.steps), target)
		a.q.set(observation, action, (own.values[entry]+other.values[entry])/2)
	}
}

func (a *doubleQ) State(archive *state.Archive) {
	a.tableAgent.State(archive)
	a.halves[0].State(archive.Sub("q1"))
	a.halves[1].State(archive.Sub("q2"))
}
