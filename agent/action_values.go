package agent

import (
	"math"

	"github.com/gridtruth/gridtruth/env"
	"github.com/gridtruth/gridtruth/env/state"
)

// actionValues is a table of Q values that keeps track of the best in each row, so that acting
// and bootstrapping take one load, and most updates one comparison, at any number of actions.
type actionValues struct {
	values  []float64 // [observation][width]; 0 for an action that the observation lacks
	leaders []leader  // by observation
	width   int
}

// leader is what is known of one row's order. It follows from the row, so it is not saved.
type leader struct {
	value   float64 // the row's highest
	rival   float64 // no other action's value is above this
	action  int32   // the only action with the highest value, or tied
	actions int32   // the row's length
}

const tied = -1

func newActionValues(observations *env.Observations, initial float64) actionValues {
	q := actionValues{
		values:  make([]float64, observations.Count()*observations.MaxActions),
		leaders: make([]leader, observations.Count()),
		width:   observations.MaxActions,
	}
	for observation, actions := range observations.Actions {
		q.leaders[observation].actions = actions
		row := q.row(observation)
		for action := range row {
			row[action] = initial
		}
		q.rank(observation)
	}
	return q
}

func (q *actionValues) entry(observation, action int) int { return observation*q.width + action }

func (q *actionValues) row(observation int) []float64 {
	return q.values[observation*q.width:][:q.leaders[observation].actions]
}

// best returns max Q(observation, ·).
func (q *actionValues) best(observation int) float64 { return q.leaders[observation].value }

// choose is epsilonGreedyAction on a row.
func (q *actionValues) choose(observation int, epsilon float64, draw uint64) int {
	leader := &q.leaders[observation]
	switch {
	case explores(epsilon, draw):
		return oneOf(int(leader.actions), draw)
	case leader.action != tied:
		return int(leader.action)
	}
	return greedyAction(q.row(observation), draw)
}

// expected returns a row's mean under the ε-greedy policy.
func (q *actionValues) expected(observation int, epsilon float64) float64 {
	row, sum := q.row(observation), 0.0
	for _, value := range row {
		sum += value
	}
	return (1-epsilon)*q.best(observation) + epsilon/float64(len(row))*sum
}

// move sets Q ← Q + rate (target − Q).
func (q *actionValues) move(observation, action int, rate, target float64) {
	q.set(observation, action, toward(q.values[q.entry(observation, action)], target, rate))
}

// toward returns value + rate (target − value). An estimate that decays to 0 would come to rest
// among the denormal numbers, which are slow on many processors. Adding and taking away 2⁻⁹⁰⁰
// stops it above them, with no branch, and changes no number larger than 2⁻⁸⁴⁵.
func toward(value, target, rate float64) float64 {
	return value + rate*(target-value) + 0x1p-900 - 0x1p-900
}

func (q *actionValues) set(observation, action int, value float64) {
	entry := &q.values[q.entry(observation, action)]
	old, leader := *entry, &q.leaders[observation]
	*entry = value
	switch leads := action == int(leader.action); {
	case leads && value > leader.rival:
		leader.value = value
	case !leads && value < leader.value && leader.action != tied:
		leader.rival = max(leader.rival, value)
	case value != old:
		q.rank(observation)
	}
}

// rank finds a row's leader afresh, without a branch on the values.
func (q *actionValues) rank(observation int) {
	row := q.row(observation)
	first, second, action := row[0], math.Inf(-1), 0
	for i := 1; i < len(row); i++ {
		if row[i] > first {
			action = i
		}
		first, second = max(first, row[i]), max(second, min(first, row[i]))
	}
	if first == second {
		action = tied
	}
	leader := &q.leaders[observation]
	leader.value, leader.rival, leader.action = first, second, int32(action)
}

func (q *actionValues) State(archive *state.Archive) {
	state.Slice(archive, "values", q.values)
	if archive.Restoring() {
		for observation := range q.leaders {
			q.rank(observation)
		}
	}
}
